// A bounded grid, in slabs that take turns with one spare buffer. Memory is therefore little more than one copy of the
// grid, no buffer or launch grows with it, and on a CPU the buffer being written is still in the cache.

#include "life/engines/halos.hpp"
#include "life/engines/readback.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/job.hpp"
#include "runtime/pacer.hpp"

#include <algorithm>
#include <utility>

namespace lockstep::life {
namespace {

using runtime::Buffer;
using runtime::Device;

/// How many cells deep the ghosts can be. Ghost cells evolve like their originals only where the joined edges are a
/// symmetry of the rule, and the corners of a sphere and a cross-surface are none.
std::int32_t ghost_depth(const Rule& rule, const Arena& arena) {
    const Grid& grid = arena.grid;
    const bool twisted = grid.twist_x || grid.twist_y;
    if (grid.edges == Grid::Edges::sphere || (grid.twist_x && grid.twist_y) || (twisted && !rule.isotropic)) return 1;
    return static_cast<std::int32_t>(std::min<std::int64_t>(
        {Slab::ghost, arena.dead_sides ? Slab::ghost : grid.width, arena.dead_top ? Slab::ghost : grid.height}));
}

/// How some rows of a grid are cut into buffers of one size.
struct SlabPlan {
    std::size_t row_words;  ///< 64-bit words in all the planes of a row
    std::int64_t count = 1;
    std::size_t slab_words;

    /// A twisted or shifted edge meets rows anywhere in the grid, so such a grid is one slab, as is one whose rule sees
    /// further than the ghosts go. A strip with halos has a slab between its outer ones. Throws SystemError if the
    /// device cannot hold them.
    SlabPlan(const Rule& rule, const Grid& grid, std::int64_t rows, std::size_t words_a_row, bool has_halos,
             const Device& device)
        : row_words(words_a_row) {
        const runtime::DeviceInfo& info = device.info();
        constexpr std::int64_t ghosts = 2 * std::int64_t{Slab::ghost};
        const std::uint64_t row_bytes = 8 * row_words;
        const std::uint64_t wanted = std::uint64_t{info.type == runtime::DeviceType::cpu ? 4U : 32U} << 20;
        const auto fitting = static_cast<std::int64_t>(info.max_buffer_bytes / row_bytes) - ghosts;
        const std::int64_t most_rows = std::max(
            ghosts, std::min(fitting, std::max<std::int64_t>(512, static_cast<std::int64_t>(wanted / row_bytes))));
        const std::int64_t fewest = has_halos ? std::min<std::int64_t>(3, rows / Slab::ghost) : 1;
        if (grid.is_plain() && rule.range == 1) count = std::max(runtime::divide_up(rows, most_rows), fewest);
        slab_words = (runtime::divide_up(rows, count) + ghosts) * row_words;
        device.require_memory(bytes(), 8 * slab_words);
    }

    /// With the spare.
    [[nodiscard]] std::uint64_t bytes() const { return 8 * slab_words * (count + 1); }
};

class GridEngine final : public StripEngine {
public:
    GridEngine(const Rule& rule, const Arena& arena, const Cells& cells, Device& device, const Halos* halos)
        : arena_(arena), device_(device), halos_(halos),
          strip_(halos != nullptr ? halos->strip() : Strip{.rows = arena.grid.height, .depth = Slab::ghost}),
          states_(rule.states), planes_(Cells(rule.states).planes()), stepper_(rule, arena, device),
          depth_(std::min({stepper_.depth(), ghost_depth(rule, arena), strip_.depth})),
          plan_(rule, arena.grid, strip_.rows, std::size_t{planes_} * stepper_.pitch() / 2, halos != nullptr, device),
          spare_(blank_slab()), tallies_(device), window_(device),
          pacer_((std::uint64_t{1} << (rule.tree || rule.range > 1 ? 23 : 28)) / (arena.grid.width * arena.grid.height),
                 std::uint64_t{256} * depth_) {
        const auto first_row = [&](std::int64_t slab) {
            return static_cast<std::int32_t>(strip_.first_row + strip_.rows * slab / plan_.count);
        };
        for (std::int64_t i = 0; i < plan_.count; ++i) {
            Slab& slab = slabs_.emplace_back(
                Slab{first_row(i), first_row(i + 1) - first_row(i), device.buffer<std::uint64_t>(plan_.slab_words)});
            if (cells.tiles().empty()) {
                slab.words.clear();
                continue;
            }
            slab.words.overwrite(plan_.slab_words, [&](std::span<std::uint64_t> words) {
                std::ranges::fill(words, 0);
                cells.to_bits(box_of(slab), words, layout());
            });
        }
        const runtime::Defines defines = slab_defines();
        if (!arena.grid.is_plain()) {
            gather_.emplace(Gather{device.kernel("life/slab.cl", "gather_ghosts", defines),
                                   device.kernel("life/slab.cl", "store_ghosts", defines),
                                   device.buffer<std::uint32_t>(std::size_t{ghost_words(depth_)} * planes_)});
        }
    }

    void fill(const Soup& soup, const runtime::Progress& progress) override {
        const auto paste = device_.kernel("life/slab.cl", "paste", slab_defines());
        const auto paste_band = [&](const Buffer<std::uint64_t>& bits, std::uint32_t first_bit, const Box& band) {
            for (const Slab& slab : slabs_) {
                const Box own = box_of(slab);
                const std::int64_t top = std::max(own.y0, band.y0), rows = std::min(own.y1, band.y1) + 1 - top;
                if (rows <= 0) continue;
                paste({{std::size_t(band.width() / 32 + 2), std::size_t(rows)}, {32, 4}}, slab.words, bits,
                      kernels::slab_paste{.pitch = stepper_.pitch(),
                                          .first_bit = narrow(first_bit + (top - band.y0) * band.width()),
                                          .left = narrow(band.x0 - own.x0),
                                          .top = narrow(top - own.y0),
                                          .width = narrow(band.width()),
                                          .height = narrow(rows)});
            }
        };
        for_each_soup_band(soup, arena_.grid, arena_.rows(strip_.first_row, strip_.rows), device_, progress,
                           paste_band);
    }

    std::uint64_t advance(std::uint64_t most) override {
        const std::uint64_t generations = halos_ != nullptr ? most : std::min(most, paced());
        const runtime::ComputeClock clock(&device_);
        queue_generations(generations);
        device_.finish();
        pacer_.record(generations, clock.seconds());
        return generations;
    }

    std::uint64_t advance_counting(std::uint64_t most, std::uint64_t every, Populations& populations) override {
        // A row of few generations takes about as long as a whole round.
        const std::uint64_t cost = runtime::round_up(every, depth_);
        if (most < every || paced() < every) return advance(std::min(most, every));
        const std::size_t rows =
            tallies_.prepare(count_groups(), std::min(most / every, runtime::divide_up(paced(), cost)));
        const runtime::ComputeClock clock(&device_);
        for (std::size_t row = 0; row < rows; ++row) {
            queue_generations(every);
            queue_count(row);
        }
        for (const Tallies::Sum& row : tallies_.read(rows)) populations.push_back(row.count.population);
        pacer_.record(rows * cost, clock.seconds());
        return rows * every;
    }

    [[nodiscard]] Cells cells() const override { return cells_in(arena_.box); }

    [[nodiscard]] Cells cells_in(const Box& box) const override {
        Cells result(states_);
        for (const Slab& slab : slabs_) {
            const Box own = box_of(slab), part{own.x0, std::max(own.y0, box.y0), own.x1, std::min(own.y1, box.y1)};
            BitLayout bits = layout();
            bits.first += (part.y0 - own.y0) * bits.row_stride;
            if (part.height() > 0) result.from_bits(part, slab.words.map_for_reading(), bits);
        }
        return result;
    }

    [[nodiscard]] CellCount count() const override {
        tallies_.prepare(count_groups(), 1);
        queue_count(0);
        return tallies_.read(1).front().count;
    }

    [[nodiscard]] std::vector<std::uint32_t> window_values(const Window& window) const override {
        if (window.shift <= max_shift_on_device) return values_on_device(window);
        // Larger blocks are summed from the grid's blocks of the largest size.
        const Box& box = arena_.box;
        const Point corner{box.x0 >> max_shift_on_device, box.y0 >> max_shift_on_device};
        const Window finer{corner, static_cast<std::uint32_t>((box.x1 >> max_shift_on_device) - corner.x + 1),
                           static_cast<std::uint32_t>((box.y1 >> max_shift_on_device) - corner.y + 1),
                           max_shift_on_device};
        return window.values_of(finer, values_on_device(finer));
    }

private:
    /// A work-item counts a whole block, and a larger one would pass the shortest loop limit of any driver.
    static constexpr unsigned max_shift_on_device = 8;

    static std::int32_t narrow(std::int64_t value) { return static_cast<std::int32_t>(value); }

    /// Slabs keep each launch short already, so several of them always run at full depth.
    [[nodiscard]] std::uint64_t paced() const {
        return pacer_.size() < std::uint64_t(depth_) && slabs_.size() == 1 ? pacer_.size()
                                                                           : runtime::round_up(pacer_.size(), depth_);
    }

    void queue_generations(std::uint64_t generations) {
        for (std::uint64_t left = generations; left > 0;) {
            const auto steps = static_cast<std::int32_t>(std::min<std::uint64_t>(left, depth_));
            refresh_ghosts(steps);
            if (halos_ != nullptr) {
                advance_with_halos(steps);
            } else {
                for (Slab& slab : slabs_) advance_slab(slab, steps);
            }
            left -= steps;
        }
    }

    /// A CPU's work-item takes whole rows, unless they are longer than a driver's limit on loops.
    [[nodiscard]] runtime::Extent count_group() const {
        const bool whole_rows = device_.shape() == runtime::Shape::cpu && arena_.grid.width < (1 << 18);
        return whole_rows ? runtime::Extent{1, 64} : runtime::Extent{16, 8};
    }

    [[nodiscard]] std::size_t count_groups() const {
        return std::min(runtime::divide_up(std::size_t(slabs_.front().rows), count_group().y), Tallies::max_groups);
    }

    void queue_count(std::size_t row) const {
        const auto kernel = device_.kernel("life/count.cl", "count", slab_defines());
        const runtime::Extent group = kernel.fit(count_group());
        for (const Slab& slab : slabs_) {
            kernel({{group.x, tallies_.groups() * group.y}, group}, tallies_.buffer(), slab.words,
                   kernels::slab_count{.x0 = arena_.box.x0,
                                       .y0 = box_of(slab).y0,
                                       .pitch = stepper_.pitch(),
                                       .width = narrow(arena_.grid.width),
                                       .height = slab.rows,
                                       .first = tallies_.first_of(row),
                                       .adding = &slab != slabs_.data()});
        }
    }

    [[nodiscard]] std::vector<std::uint32_t> values_on_device(const Window& window) const {
        const auto add = device_.kernel("life/window.cl", "window", slab_defines());
        return window_.values(window.size(), [&](const Buffer<std::uint32_t>& values) {
            for (const Slab& slab : slabs_) {
                const Box cells = box_of(slab);
                const auto blocks = window.blocks_meeting(cells);
                if (!blocks) continue;
                const runtime::Extent items{std::size_t(blocks->width()), std::size_t(blocks->height())};
                add({items, {64, 2}}, values, slab.words,
                    kernels::window_part{.pitch = stepper_.pitch(),
                                         .width = narrow(cells.width()),
                                         .height = slab.rows,
                                         .columns = narrow(blocks->width()),
                                         .rows = narrow(blocks->height()),
                                         .left = narrow(((window.corner.x + blocks->x0) << window.shift) - cells.x0),
                                         .top = narrow(((window.corner.y + blocks->y0) << window.shift) - cells.y0),
                                         .shift = narrow(window.shift),
                                         .first = static_cast<std::uint32_t>(blocks->y0 * window.columns + blocks->x0),
                                         .stride = window.columns});
            }
        });
    }

    struct Gather {
        runtime::Kernel gather, store;
        Buffer<std::uint32_t> ghosts;
    };

    [[nodiscard]] runtime::Defines slab_defines() const {
        return {{"PLANES", planes_}, {"LANES", 1}, {"DEAD_EDGES", 0}};
    }

    Buffer<std::uint64_t> blank_slab() {
        auto buffer = device_.buffer<std::uint64_t>(plan_.slab_words);
        buffer.clear();
        return buffer;
    }

    [[nodiscard]] Box box_of(const Slab& slab) const { return arena_.rows(slab.first_row, slab.rows); }

    [[nodiscard]] BitLayout layout() const {
        return {Slab::ghost * plan_.row_words * 64 + 32, plan_.row_words * 64, std::uint64_t{stepper_.pitch()} * 32};
    }

    [[nodiscard]] std::uint32_t ghost_words(std::int32_t depth) const {
        const std::int64_t words_a_row = runtime::divide_up(arena_.grid.width, 32) + 2;
        return static_cast<std::uint32_t>(2 * words_a_row * depth + 3 * arena_.grid.height);
    }

    void advance_slab(Slab& slab, std::int32_t steps) {
        stepper_.advance(spare_, slab, steps);
        std::swap(spare_, slab.words);
    }

    /// The outer slabs go first, so that their new rows travel while the device is busy with the others.
    void advance_with_halos(std::int32_t steps) {
        Slab &top = slabs_.front(), &bottom = slabs_.back();
        const Halos::Layout layout{planes_, stepper_.pitch(),
                                   static_cast<std::size_t>(runtime::divide_up(arena_.grid.width, 32) + 2)};
        if (!std::exchange(has_halos_, true)) {
            halos_->send(top, bottom, layout);
            halos_->receive(top, bottom, layout);
        }
        advance_slab(top, steps);
        if (&bottom != &top) advance_slab(bottom, steps);
        halos_->send(top, bottom, layout);
        for (std::size_t i = 1; i + 1 < slabs_.size(); ++i) advance_slab(slabs_[i], steps);
        device_.flush();
        halos_->receive(top, bottom, layout);
    }

    void refresh_ghosts(std::int32_t depth) {
        const Grid& grid = arena_.grid;
        if (gather_) {
            const Slab& slab = slabs_.front();
            const kernels::joined_grid joined{.pitch = stepper_.pitch(),
                                              .ghost_words = ghost_words(depth),
                                              .width = static_cast<std::int32_t>(grid.width),
                                              .height = slab.rows,
                                              .depth = depth,
                                              .shift_x = static_cast<std::int32_t>(grid.shift_x),
                                              .shift_y = static_cast<std::int32_t>(grid.shift_y),
                                              .twist_top = grid.twist_x,
                                              .twist_side = grid.twist_y,
                                              .sphere = grid.edges == Grid::Edges::sphere};
            const runtime::Grid launch{{joined.ghost_words, planes_}, {64}};
            gather_->gather(launch, gather_->ghosts, slab.words, joined);
            gather_->store(launch, slab.words, gather_->ghosts, joined);
            return;
        }
        for (std::size_t i = arena_.dead_top || halos_ != nullptr || slabs_.size() == 1 ? 1 : 0; i < slabs_.size();
             ++i) {
            Slab& lower = slabs_[i];
            Slab& upper = slabs_[(i + slabs_.size() - 1) % slabs_.size()];
            const auto row = [&](std::int32_t y) { return (y + Slab::ghost) * plan_.row_words; };
            lower.words.copy_from(upper.words, row(upper.rows - depth), row(-depth), depth * plan_.row_words);
            upper.words.copy_from(lower.words, row(0), row(upper.rows), depth * plan_.row_words);
        }
    }

    Arena arena_;
    Device& device_;
    const Halos* halos_;
    Strip strip_;
    bool has_halos_ = false;
    unsigned states_, planes_;
    SlabStepper stepper_;
    std::int32_t depth_;
    SlabPlan plan_;
    Buffer<std::uint64_t> spare_;
    std::vector<Slab> slabs_;
    std::optional<Gather> gather_;
    mutable Tallies tallies_;
    mutable WindowBuffer window_;
    runtime::Pacer pacer_;  ///< of generations
};

}  // namespace

std::uint64_t require_grid_memory(const Rule& rule, const Arena& arena, std::int64_t rows, Device& device) {
    const std::size_t row_words =
        std::size_t{Cells(rule.states).planes()} * SlabStepper(rule, arena, device).pitch() / 2;
    return SlabPlan(rule, arena.grid, rows, row_words, rows != arena.grid.height, device).bytes();
}

std::unique_ptr<Engine> make_grid_engine(const Rule& rule, const Arena& arena, const Cells& cells, Device& device) {
    return std::make_unique<GridEngine>(rule, arena, cells, device, nullptr);
}

std::unique_ptr<Engine> make_soup_engine(const Automaton& automaton, const Soup& soup, Device& device,
                                         const runtime::Progress& progress) {
    auto engine = make_strip_engine(automaton.rule, Arena::of(automaton.grid), Cells(), device, nullptr);
    engine->fill(soup, progress);
    return engine;
}

std::unique_ptr<StripEngine> make_strip_engine(const Rule& rule, const Arena& arena, const Cells& cells, Device& device,
                                               const Halos* halos) {
    return std::make_unique<GridEngine>(rule, arena, cells, device, halos);
}

}  // namespace lockstep::life
