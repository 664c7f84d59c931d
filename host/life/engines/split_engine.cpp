// A grid in strips, one for each worker of a pool. The workers trade halos among themselves; this only gives the
// instructions.

#include "io/error.hpp"
#include "life/engines/strip_task.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/scheduler/scheduler.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace lockstep::life {
namespace {

using Arguments = StripTask::Arguments;
using ArgumentsForEach = std::vector<std::optional<Arguments>>;

/// Of a part that is fetched at a time.
constexpr std::int64_t most_cells = std::int64_t{1} << 25;

class SplitEngine final : public Engine, private CellSource {
public:
    SplitEngine(const Pattern& pattern, const std::optional<Soup>& soup, const runtime::Execution& execution)
        : arena_(Arena::of(pattern.automaton.grid)), states_(pattern.automaton.rule.states), setup_(pattern.automaton),
          scheduler_(execution, setup_),
          strips_(std::clamp<std::size_t>(arena_.grid.height / Slab::ghost, 1, scheduler_.pool().workers.size())),
          pacer_((std::uint64_t{1} << 28) / (arena_.grid.width * arena_.grid.height),
                 std::uint64_t{256} * Slab::ghost) {
        cut_strips();
        ArgumentsForEach arguments;
        for (const Strip& strip : strips_)
            arguments.emplace_back(Arguments{.kind = Arguments::Kind::load,
                                             .strip = strip,
                                             .soup = soup,
                                             .cells = pattern.cells.tiles_meeting(box_of(strip))});
        scheduler_.on_each_worker(std::move(arguments));
    }

    std::uint64_t advance(std::uint64_t most) override {
        const std::uint64_t generations = std::min(most, runtime::round_up(pacer_.size(), strips_.front().depth));
        const runtime::ComputeClock clock(runtime::Target({}, scheduler_.pool()));
        scheduler_.on_each_worker(to_all({Arguments::Kind::advance, generations}));
        pacer_.record(generations, clock.seconds());
        for (std::size_t i = 0; i < strips_.size(); ++i)
            scheduler_.pool().workers[i].work += static_cast<double>(generations * strips_[i].rows * arena_.grid.width);
        return generations;
    }

    [[nodiscard]] Cells cells() const override {
        Cells all(states_);
        for_each_part(arena_.box, [&](const Cells& part) { all.add(part); });
        return all;
    }

    [[nodiscard]] CellCount count() const override {
        CellCount all;
        for (const auto& result : scheduler_.on_each_worker(to_all({Arguments::Kind::count}))) {
            if (const auto& [population, box] = result->count; box)
                all = {all.population + population, box->joined(all.box.value_or(*box))};
        }
        return all;
    }

    [[nodiscard]] const CellSource* parts() const override { return this; }

private:
    [[nodiscard]] std::optional<Box> box() const override { return count().box; }

    void for_each_part(const Box& wanted, const Visit& visit) const override {
        const std::int64_t step = std::max<std::int64_t>(most_cells / arena_.grid.width, 1);
        for (std::size_t i = 0; i < strips_.size(); ++i) {
            const Box own = box_of(strips_[i]);
            for (std::int64_t y = std::max(own.y0, wanted.y0), last = std::min(own.y1, wanted.y1); y <= last;
                 y += step) {
                ArgumentsForEach arguments(i + 1);
                arguments[i] = {.kind = Arguments::Kind::fetch,
                                .box = {own.x0, y, own.x1, std::min(y + step - 1, last)}};
                visit(scheduler_.on_each_worker(std::move(arguments))[i]->cells);
            }
        }
    }

    [[nodiscard]] Box box_of(const Strip& strip) const { return arena_.rows(strip.first_row, strip.rows); }
    [[nodiscard]] ArgumentsForEach to_all(const Arguments& arguments) const { return {strips_.size(), arguments}; }

    /// Devices of one model get equal shares, whatever the noise in their measurements.
    std::vector<double> speeds() {
        const std::span workers = std::span(scheduler_.pool().workers).first(strips_.size());
        std::map<std::string, double> best;
        for (const auto& worker : workers) best[worker.device_name] = 1;
        if (best.size() > 1) {
            const auto results = scheduler_.on_each_worker(to_all({Arguments::Kind::measure}));
            for (std::size_t i = 0; i < workers.size(); ++i)
                best[workers[i].device_name] = std::max(best[workers[i].device_name], results[i]->rate);
        }
        std::vector<double> result;
        for (const auto& worker : workers) result.push_back(best[worker.device_name]);
        return result;
    }

    /// Each strip is as high as the deepest halo, and the other rows go by speed.
    void cut_strips() {
        std::int32_t depth = Slab::ghost;
        for (const auto& result : scheduler_.on_each_worker(to_all({Arguments::Kind::tell_depth})))
            depth = std::min(depth, result->depth);
        std::vector<double> ends = speeds();
        std::partial_sum(ends.begin(), ends.end(), ends.begin());
        const std::size_t count = strips_.size();
        const auto spare = static_cast<double>(arena_.grid.height - Slab::ghost * std::ssize(strips_));
        std::int64_t row = 0;
        for (std::size_t i = 0; i < count; ++i) {
            const auto end =
                static_cast<std::int64_t>(Slab::ghost * static_cast<double>(i + 1) + spare * (ends[i] / ends.back()));
            strips_[i] = {.first_row = row, .rows = end - row, .depth = depth};
            const bool wraps = count > 1 && !arena_.dead_top;
            if (i > 0 || wraps) strips_[i].above = (i + count - 1) % count;
            if (i + 1 < count || wraps) strips_[i].below = (i + 1) % count;
            row = end;
        }
    }

    Arena arena_;
    unsigned states_;
    StripTask::Setup setup_;
    mutable runtime::Scheduler<StripTask> scheduler_;
    std::vector<Strip> strips_;
    runtime::Pacer pacer_;  ///< of generations
};

}  // namespace

std::unique_ptr<Engine> make_split_engine(const Pattern& pattern, const std::optional<Soup>& soup,
                                          const runtime::Execution& execution) {
    const Grid& grid = pattern.automaton.grid;
    if (pattern.automaton.rule.range > 1) throw input_error("Larger than Life cannot be split; use one device");
    if (execution.target.is_reference() || !grid.is_finite() || !grid.is_plain()) {
        throw input_error("Life {} cannot be split; use one device, or a [:grid=WxH:] whose edges wrap or are dead",
                          execution.target.is_reference() ? "by the serial reference"
                          : grid.is_plane()               ? "on the unbounded plane"
                                                          : "on the grid " + grid.suffix());
    }
    return std::make_unique<SplitEngine>(pattern, soup, execution);
}

}  // namespace lockstep::life
