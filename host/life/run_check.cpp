#include "life/run_check.hpp"

#include "io/text.hpp"
#include "life/engines/engine.hpp"
#include "life/engines/reference.hpp"
#include "life/hashlife/engine.hpp"
#include "life/hashlife/forest.hpp"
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
constexpr std::size_t max_tile_patches = 48, tree_patches = 24;
constexpr double following_seconds = 3;

std::string describe(Point cell, const Pattern& got, unsigned expected, std::string_view witness = "the reference") {
    return fmt::format("cell ({}, {}) is in state {} at generation {}, and {} gives {}", cell.x, cell.y,
                       got.cells.at(cell), got.generation, witness, expected);
}

std::string first_difference(const Pattern& got, const Cells& expected, std::string_view witness = "the reference") {
    const auto cell = got.cells.difference(expected);
    return cell ? describe(*cell, got, expected.at(*cell), witness) : "";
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

/// Describes the first cell of a patch of `to` that is not what the reference makes of `from`.
std::string patch_difference(const Box& patch, const Pattern& from, const Pattern& to) {
    const std::uint64_t generations = to.generation - from.generation;
    const auto expanded = [](const Pattern& pattern, const Box& box) {
        return Pattern{pattern.automaton, pattern.tree->cells_meeting(box), pattern.generation};
    };
    const auto reach = static_cast<std::int64_t>(generations * to.automaton.rule.range);
    if (from.tree) return patch_difference(patch, expanded(from, patch.grown(reach, reach)), to);
    if (to.tree) return patch_difference(patch, from, expanded(to, patch));
    if (to.automaton.rule.range == 1) return LightCone(to.automaton.grid, patch, generations).difference(from, to);
    return first_difference({to.automaton, to.cells.tiles_meeting(patch), to.generation},
                            evolve_patch(from, patch, generations));
}

std::vector<Point> tiles_in_use(const Pattern& from, const Pattern& to) {
    std::vector<Point> tiles;
    for (const auto& [place, tile] : to.cells.tiles()) tiles.push_back(place);
    for (const auto& [place, tile] : from.cells.tiles()) {
        if (!to.cells.tiles().contains(place)) tiles.push_back(place);
    }
    return tiles;
}

/// The four corner tiles of a finite grid, and a random choice of the tiles in use.
std::vector<Box> patches_by_tile(const Pattern& from, const Pattern& to) {
    constexpr std::int64_t side = Cells::tile_side;
    const Box all = to.automaton.grid.box();
    std::vector<Point> chosen;
    if (to.automaton.grid.is_finite()) {
        for (const Point corner : {Point{all.x0, all.y0}, {all.x1, all.y0}, {all.x0, all.y1}, {all.x1, all.y1}})
            chosen.push_back(Cells::tile_of(corner));
    }
    std::ranges::sample(tiles_in_use(from, to), std::back_inserter(chosen), max_tile_patches, std::mt19937_64());
    std::ranges::sort(chosen, {}, [](Point place) { return std::pair(place.y, place.x); });
    chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
    std::vector<Box> patches;
    for (const auto [x, y] : chosen) {
        patches.push_back({std::max(x * side, all.x0), std::max(y * side, all.y0),
                           std::min(x * side + side - 1, all.x1), std::min(y * side + side - 1, all.y1)});
    }
    return patches;
}

/// Squares with cells in them, found by going down through occupied quarters at random, since a tree may have too many
/// tiles to list. They come from both patterns in turn, so that cells which wrongly vanish are seen too.
std::vector<Box> patches_by_descent(const Pattern& from, const Pattern& to) {
    const std::array trees{from.tree ? from.tree : hashlife::to_quadtree(from),
                           to.tree ? to.tree : hashlife::to_quadtree(to)};
    std::mt19937_64 random;
    std::vector<Box> patches;
    while (patches.size() < tree_patches) {
        const Quadtree& tree = *trees[patches.size() % 2];
        Quadtree::Id id = tree.root();
        Point corner = Quadtree::corner_of_root(tree[id].level);
        while (tree[id].level > Bitmap::level) {
            const auto quarter = static_cast<unsigned>(random() % 4);
            if (tree[id].quarters[quarter] == 0) continue;
            corner = Quadtree::corner_of_quarter(corner, tree[id].level, quarter);
            id = tree[id].quarters[quarter];
        }
        patches.push_back({corner.x, corner.y, corner.x + Bitmap::side - 1, corner.y + Bitmap::side - 1});
    }
    return patches;
}

/// Compares the patches that `choose(from, to)` gives, at the start of a run and at its end.
runtime::Verification check_patches(const Stages& stages, decltype(patches_by_tile) choose,
                                    const runtime::Progress& progress) {
    const Grid& grid = stages.end.automaton.grid;
    const std::uint64_t run = stages.end.generation - stages.start.generation;
    std::uint64_t updates = 0, most_cells = 1;
    std::string difference;
    const auto compare = [&](const Pattern& from, const Pattern& to) {
        for (const Box& patch : choose(from, to)) {
            if (difference.empty()) difference = patch_difference(patch, from, to);
            updates += patch.width() * patch.height() * std::max<std::uint64_t>(to.generation - from.generation, 1);
            progress.report(1);
        }
        most_cells = std::max<std::uint64_t>(most_cells, grid.is_finite() ? grid.width * grid.height
                                                                          : tiles_in_use(from, to).size() *
                                                                                Cells::tile_side * Cells::tile_side);
    };
    compare(stages.start, stages.early);
    if (run > sampled_generations_of(stages.end.automaton.rule)) compare(stages.late, stages.end);
    const double all = static_cast<double>(most_cells) * std::max(1.0, static_cast<double>(run));
    return {std::min(1.0, static_cast<double>(updates) / all),
            "patches at the start and the end of " + io::counted(run, "generation"), difference};
}

struct Followed {
    std::uint64_t generations = 0;
    std::string difference;
};

/// Runs the cell engine from the start for some seconds, and compares HashLife with it where it has got to.
Followed follow_with_cells(const Pattern& start, const Pattern& end, Algorithm algorithm,
                           const runtime::Execution& execution) {
    if (start.tree && !start.tree->can_expand()) return {};
    const auto cells = make_engine(start, execution.target);
    const runtime::ComputeClock clock(execution.target);
    const std::uint64_t all = end.generation - start.generation;
    std::uint64_t done = 0;
    while (done < all && clock.seconds() < following_seconds) {
        done += cells->advance(all - done);
        execution.progress.report(1);
    }
    Pattern got{start.automaton, {}, start.generation + done};
    if (done == all) {
        if (end.tree && !end.tree->can_expand()) return {};
        got.cells = end.tree ? end.tree->cells() : end.cells;
    } else {
        algorithm.kind = Algorithm::Kind::hashlife;
        const auto hashing = hashlife::make_hashing_engine(start, algorithm, {});
        for (std::uint64_t left = done; left > 0; left -= hashing->advance(left)) execution.progress.report(1);
        if (!hashing->tree()->can_expand()) return {};
        got.cells = hashing->cells();
    }
    return {done, first_difference(got, cells->cells(), "the cell engine")};
}

/// Nothing if the reference would take more than a few seconds.
std::optional<runtime::Verification> check_whole_run(const Pattern& start, const Pattern& end,
                                                     const runtime::Progress& progress) {
    if (start.tree || end.tree) return std::nullopt;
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
    return runtime::Verification{1, "all cells over " + io::counted(generations, "generation"),
                                 first_difference(end, reference->cells())};
}

}  // namespace

runtime::Verification check_run(const Stages& stages, const runtime::Execution& execution,
                                const std::optional<Algorithm>& hashed_by) {
    if (auto whole = check_whole_run(stages.start, stages.end, execution.progress)) return *std::move(whole);
    auto found = check_patches(stages, hashed_by ? patches_by_descent : patches_by_tile, execution.progress);
    if (!hashed_by) {
        found.compared += fmt::format(", {:.2g}% of the work", 100 * found.share);
        return found;
    }
    const Followed followed = follow_with_cells(stages.start, stages.end, *hashed_by, execution);
    const std::uint64_t run = stages.end.generation - stages.start.generation;
    found.share = static_cast<double>(followed.generations) / std::max(1.0, static_cast<double>(run));
    found.compared += followed.generations == 0 ? ", which the cell engine cannot follow"
                                                : ", and to the cell engine in all cells over the first " +
                                                      io::with_commas(followed.generations);
    if (found.passed()) found.difference = followed.difference;
    return found;
}

}  // namespace lockstep::life
