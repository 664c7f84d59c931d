#include "life/run_check.hpp"

#include "io/text.hpp"
#include "life/engines/engine.hpp"
#include "life/engines/reference.hpp"
#include "life/rules/larger_than_life.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <random>

namespace lockstep::life {
namespace {

// What the reference does in about two seconds: cells of a finite grid, and occupied cells of an infinite one.
constexpr double max_grid_updates = 4e8;
constexpr double max_plane_updates = 8e6;
constexpr std::size_t max_patches = 48;

std::string describe(Point cell, const Pattern& got, unsigned expected) {
    return fmt::format("cell ({}, {}) is in state {} at generation {}, and the reference gives {}", cell.x, cell.y,
                       got.cells.at(cell), got.generation, expected);
}

/// The cells that a patch depends on, found by following the grid's edges wherever they lead.
class LightCone {
public:
    LightCone(const Grid& grid, const Box& patch, std::uint64_t generations) {
        std::unordered_map<Point, std::uint32_t, PointHash> numbers;
        const auto number = [&](Point cell) {
            const auto [entry, fresh] = numbers.try_emplace(cell, static_cast<std::uint32_t>(cells_.size()));
            if (fresh) cells_.push_back(cell);
            return entry->second;
        };
        for (std::int64_t y = patch.y0; y <= patch.y1; ++y) {
            for (std::int64_t x = patch.x0; x <= patch.x1; ++x) number({x, y});
        }
        patch_cells_ = cells_.size();
        for (std::uint64_t i = 0; i < generations; ++i) {
            within_.push_back(cells_.size());
            while (blocks_.size() < within_.back()) {
                const Point cell = cells_[blocks_.size()];
                auto& block = blocks_.emplace_back();
                for (int n = 0; n < 9; ++n) {
                    const auto seen = cell_seen_at(grid, {cell.x + n % 3 - 1, cell.y + n / 3 - 1});
                    block[n] = seen ? number(*seen) : beyond_the_edge;
                }
            }
        }
    }

    /// Describes the first cell of the patch in `end` that is not what follows from `from`.
    [[nodiscard]] std::string difference(const Pattern& from, const Pattern& end) const {
        std::vector<unsigned> states;
        for (const Point cell : cells_) states.push_back(from.cells.at(cell));
        for (std::uint64_t generation = from.generation; generation < end.generation; ++generation) {
            std::vector<unsigned> next(within_[end.generation - generation - 1]);
            for (std::size_t i = 0; i < next.size(); ++i) {
                std::array<std::uint8_t, 9> around{};
                for (int n = 0; n < 9; ++n) {
                    if (blocks_[i][n] != beyond_the_edge) around[n] = static_cast<std::uint8_t>(states[blocks_[i][n]]);
                }
                next[i] = next_state(from.automaton, generation, around);
            }
            states = std::move(next);
        }
        for (std::size_t i = 0; i < patch_cells_; ++i) {
            if (end.cells.at(cells_[i]) != states[i]) return describe(cells_[i], end, states[i]);
        }
        return {};
    }

private:
    static constexpr std::uint32_t beyond_the_edge = ~0U;

    std::vector<Point> cells_;  ///< the patch's first, then by distance from it
    std::size_t patch_cells_ = 0;
    std::vector<std::size_t> within_;  ///< how many cells are within each distance
    std::vector<std::array<std::uint32_t, 9>> blocks_;
};

std::string patch_difference(const Box& patch, const Pattern& from, const Pattern& to) {
    const std::uint64_t generations = to.generation - from.generation;
    if (to.automaton.rule.range == 1) return LightCone(to.automaton.grid, patch, generations).difference(from, to);
    const Cells expected = evolve_patch(from, patch, generations);
    const auto cell = to.cells.tiles_meeting(patch).difference(expected);
    return cell ? describe(*cell, to, expected.at(*cell)) : "";
}

std::vector<Point> tiles_in_use(const Pattern& from, const Pattern& to) {
    std::vector<Point> tiles;
    for (const auto& [place, tile] : to.cells.tiles()) tiles.push_back(place);
    for (const auto& [place, tile] : from.cells.tiles()) {
        if (!to.cells.tiles().contains(place)) tiles.push_back(place);
    }
    return tiles;
}

/// The four corner tiles of a finite grid, then a random choice of `tiles`.
std::vector<Point> choose_patches(const Grid& grid, const std::vector<Point>& tiles) {
    std::vector<Point> chosen;
    if (const Box box = grid.box(); grid.is_finite()) {
        for (const Point corner : {Point{box.x0, box.y0}, {box.x1, box.y0}, {box.x0, box.y1}, {box.x1, box.y1}})
            chosen.push_back(Cells::tile_of(corner));
    }
    std::ranges::sample(tiles, std::back_inserter(chosen), max_patches, std::mt19937_64());
    std::ranges::sort(chosen, {}, [](Point place) { return std::pair(place.y, place.x); });
    chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
    return chosen;
}

/// What has been compared in patches, as cells times generations.
struct Coverage {
    std::uint64_t updates = 0;
    std::uint64_t most_cells = 0;  ///< that a stage has in use
    std::string difference;

    void add(const Pattern& from, const Pattern& to, const runtime::Progress& progress) {
        constexpr std::int64_t side = Cells::tile_side;
        const Grid& grid = to.automaton.grid;
        const Box all = grid.box();
        const std::uint64_t generations = to.generation - from.generation;
        const std::vector<Point> in_use = tiles_in_use(from, to);
        for (const Point tile : choose_patches(grid, in_use)) {
            const Box patch{std::max(tile.x * side, all.x0), std::max(tile.y * side, all.y0),
                            std::min(tile.x * side + side - 1, all.x1), std::min(tile.y * side + side - 1, all.y1)};
            if (difference.empty()) difference = patch_difference(patch, from, to);
            updates += patch.width() * patch.height() * std::max<std::uint64_t>(generations, 1);
            progress.report(1);
        }
        most_cells = std::max<std::uint64_t>(most_cells,
                                             grid.is_finite() ? grid.width * grid.height : in_use.size() * side * side);
    }
};

runtime::Verification verify_patches(const Stages& stages, const runtime::Progress& progress) {
    const std::uint64_t run = stages.end.generation - stages.start.generation;
    Coverage coverage;
    coverage.add(stages.start, stages.early, progress);
    if (run > sampled_generations_of(stages.end.automaton.rule)) coverage.add(stages.late, stages.end, progress);
    const double all =
        std::max(1.0, static_cast<double>(coverage.most_cells)) * std::max(1.0, static_cast<double>(run));
    const double share = std::min(1.0, static_cast<double>(coverage.updates) / all);
    return {share,
            fmt::format("patches at the start and the end of {}, {:.2g}% of the work", io::counted(run, "generation"),
                        100 * share),
            coverage.difference};
}

}  // namespace

std::optional<runtime::Verification> check_whole_run(const Pattern& start, const Pattern& end,
                                                     const runtime::Progress& progress) {
    const Grid& grid = start.automaton.grid;
    const std::uint64_t generations = end.generation - start.generation;
    const auto cost = [&](double cells) { return (cells + 50) * (static_cast<double>(generations) + 1); };
    const double population = static_cast<double>(start.cells.population() + end.cells.population()) / 2;
    if (const std::int64_t range = start.automaton.rule.range; range > 1) {
        const Box around = start.box().value_or(Box{}).joined(end.box().value_or(Box{})).grown(range, range);
        const double area = static_cast<double>(grid.width != 0 ? grid.width : around.width()) *
                            static_cast<double>(grid.height != 0 ? grid.height : around.height());
        const auto& weights = start.automaton.rule.larger_than_life->weights;
        const auto edges = std::inner_product(weights.begin() + 1, weights.end(), weights.begin(), 2 * range + 8,
                                              std::plus(), std::not_equal_to());
        if (cost(area * static_cast<double>(edges) / 4) > max_grid_updates) return std::nullopt;
    } else if (grid.is_finite() ? cost(static_cast<double>(grid.width * grid.height)) > max_grid_updates
                                : cost(population) > max_plane_updates) {
        return std::nullopt;
    }
    const auto reference = make_reference_engine(start);
    for (std::uint64_t done = 0; done < generations; done += reference->advance(1)) progress.report(1);
    const Cells expected = reference->cells();
    const auto cell = end.cells.difference(expected);
    return runtime::Verification{1, "all cells over " + io::counted(generations, "generation"),
                                 cell ? describe(*cell, end, expected.at(*cell)) : ""};
}

runtime::Verification check_run(const Stages& stages, const runtime::Progress& progress) {
    const auto whole = check_whole_run(stages.start, stages.end, progress);
    return whole ? *whole : verify_patches(stages, progress);
}

}  // namespace lockstep::life
