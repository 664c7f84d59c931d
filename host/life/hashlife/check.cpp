#include "life/hashlife/check.hpp"

#include "io/text.hpp"
#include "life/hashlife/engine.hpp"
#include "life/hashlife/forest.hpp"

#include <fmt/core.h>

#include <random>

namespace lockstep::life::hashlife {
namespace {

constexpr int patches_a_stage = 24;
constexpr double following_seconds = 3;

std::string describe_difference(Point cell, const Cells& got, std::uint64_t generation, std::string_view witness,
                                const Cells& expected) {
    return fmt::format("cell ({}, {}) is in state {} at generation {}, and {} gives {}", cell.x, cell.y, got.at(cell),
                       generation, witness, expected.at(cell));
}

/// A square with cells in it, found by going down through occupied quarters at random.
Box random_patch(const Quadtree& tree, std::mt19937_64& random) {
    Id id = tree.root();
    Point corner = Quadtree::corner_of_root(tree[id].level);
    while (tree[id].level > Bitmap::level) {
        const auto quarter = static_cast<unsigned>(random() % 4);
        if (tree[id].quarters[quarter] == 0) continue;
        corner = Quadtree::corner_of_quarter(corner, tree[id].level, quarter);
        id = tree[id].quarters[quarter];
    }
    return {corner.x, corner.y, corner.x + Bitmap::side - 1, corner.y + Bitmap::side - 1};
}

/// The first difference between patches of `to` and what the reference makes of their surroundings in `from`.
std::string compare_patches(const Pattern& from, const Pattern& to, const runtime::Progress& progress) {
    const std::array trees{from.tree ? from.tree : to_quadtree(from), to.tree ? to.tree : to_quadtree(to)};
    const auto generations = static_cast<std::int64_t>(to.generation - from.generation);
    std::mt19937_64 random;
    for (int i = 0; i < patches_a_stage; ++i) {
        // Patches are chosen in both, so that cells which wrongly vanish are seen too.
        const Box patch = random_patch(*trees[i % 2], random);
        const auto reference = make_reference_engine(
            {from.automaton, trees[0]->cells_meeting(patch.grown(generations, generations)), from.generation});
        reference->advance_exactly(generations);
        const Cells expected = reference->cells(), got = trees[1]->cells_meeting(patch);
        for (std::int64_t n = 0; n < patch.width() * patch.height(); ++n) {
            const Point cell{patch.x0 + n % patch.width(), patch.y0 + n / patch.width()};
            if (got.at(cell) != expected.at(cell))
                return describe_difference(cell, got, to.generation, "the reference", expected);
        }
        progress.report(1);
    }
    return {};
}

struct Followed {
    std::uint64_t generations = 0;
    std::string difference;
};

Followed follow_with_cells(const Pattern& start, const Pattern& end, Algorithm algorithm,
                           const runtime::Execution& execution) {
    if (start.tree && !start.tree->can_expand()) return {};
    const auto cells = make_engine(start, execution.device);
    const runtime::ComputeClock clock(execution.device);
    const std::uint64_t all = end.generation - start.generation;
    std::uint64_t done = 0;
    while (done < all && clock.seconds() < following_seconds) {
        done += cells->advance(all - done);
        execution.progress.report(1);
    }
    Cells got;
    if (done == all) {
        if (end.tree && !end.tree->can_expand()) return {};
        got = end.tree ? end.tree->cells() : end.cells;
    } else {
        algorithm.kind = Algorithm::Kind::hashlife;
        const auto hashing = make_hashing_engine(start, algorithm, {});
        for (std::uint64_t left = done; left > 0; left -= hashing->advance(left)) execution.progress.report(1);
        if (!hashing->tree()->can_expand()) return {};
        got = hashing->cells();
    }
    const Cells expected = cells->cells();
    const auto cell = got.difference(expected);
    return {done, cell ? describe_difference(*cell, got, start.generation + done, "the cell engine", expected) : ""};
}

}  // namespace

runtime::Verification check_hashed_run(const Stages& stages, const Algorithm& algorithm,
                                       const runtime::Execution& execution) {
    const auto& [start, early, late, end] = stages;
    if (auto whole = start.tree || end.tree ? std::nullopt : check_whole_run(start, end, execution.progress))
        return *std::move(whole);
    std::string difference = compare_patches(start, early, execution.progress);
    if (difference.empty()) difference = compare_patches(late, end, execution.progress);
    const Followed followed = follow_with_cells(start, end, algorithm, execution);
    const std::uint64_t all = end.generation - start.generation;
    return {static_cast<double>(followed.generations) / std::max(1.0, static_cast<double>(all)),
            fmt::format("patches at the start and the end of {}{}", io::counted(all, "generation"),
                        followed.generations == 0 ? ", which the cell engine cannot follow"
                                                  : ", and to the cell engine in all cells over the first " +
                                                        io::with_commas(followed.generations)),
            difference.empty() ? followed.difference : difference};
}

}  // namespace lockstep::life::hashlife
