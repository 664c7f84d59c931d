#include "life/editing.hpp"

#include "io/error.hpp"
#include "life/hashlife/hashlife.hpp"
#include "runtime/arithmetic.hpp"

#include <algorithm>

namespace lockstep::life {
namespace {

constexpr std::uint64_t max_live_tiles = 1U << 16;

/// `tiles` are the occupied ones on the plane, and `box` holds the cells on a grid with an infinite side.
void check_size(const Automaton& automaton, std::uint64_t tiles, const Box& box, unsigned slack) {
    const Grid& grid = automaton.grid;
    const auto along = [](std::int64_t side, std::int64_t occupied) {
        return runtime::divide_up(side != 0 ? side : std::min(occupied, Grid::max_side), Cells::tile_side);
    };
    if (!grid.is_plane()) tiles = along(grid.width, box.width()) * along(grid.height, box.height());
    if (tiles * Cells(automaton.rule.states).planes() <= (grid.is_finite() ? 1 : slack) * max_live_tiles) return;
    throw input_error("the {} is too large to run live, where the limit is the area of 16384x16384 two-state cells; "
                      "`lockstep life` runs larger ones",
                      grid.is_finite() ? "grid" : "pattern");
}

/// Whether the states of a History or Super form mean something else under another rule.
bool loses_marks(const Rule& from, const Rule& to) {
    return from.base && !to.base;
}

/// The nearest that another rule has to a state. It may still be one that the rule lacks.
unsigned state_under(const Rule& to, const Rule& from, unsigned state) {
    constexpr unsigned boundary = 6;
    if (!from.base || (to.base && state < to.states)) return state;
    return state == boundary ? to.states : state % 2;
}

}  // namespace

void check_editable(const Pattern& pattern, unsigned slack) {
    if (pattern.tree && !hashlife::obstacle(pattern.automaton)) return;
    if (pattern.tree)
        return check_size(pattern.automaton, static_cast<std::uint64_t>(std::min(pattern.tree->tiles(), 0x1p50)),
                          *pattern.box(), slack);
    check_size(pattern.automaton, pattern.cells.tiles().size(), pattern.cells.box().value_or(Box{}), slack);
}

void check_editable(Universe& universe) {
    const Grid& grid = universe.automaton().grid;
    if (grid.is_finite() || universe.is_hashing()) return;  // it cannot have grown, or its size costs nothing
    check_size(universe.automaton(), grid.is_plane() ? universe.tiles() : 0, universe.count().box.value_or(Box{}), 1);
}

bool is_drawable(const Snapshot& pattern) {
    const Quadtree* const tree = pattern.cells->tree();
    return tree == nullptr || tree->tiles() * Cells(pattern.automaton.rule.states).planes() <= max_live_tiles;
}

void check_drawable(const Pattern& pattern) {
    if (!is_drawable(pattern))
        throw input_error("the pattern is too large to draw on; the limit is the area of 16384x16384 two-state cells");
}

Transfer transferred(const Pattern& pattern, const Automaton& automaton) {
    const Rule &from = pattern.automaton.rule, &to = automaton.rule;
    const bool keeps_states = to.states == from.states && !loses_marks(from, to);
    if (pattern.tree) {
        if (automaton.grid.is_plane() && keeps_states)
            return {{automaton, pattern.cells, pattern.generation, pattern.tree}};
        return transferred({pattern.automaton, pattern.tree->cells(), pattern.generation}, automaton);
    }
    const Box room = automaton.grid.box(), box = pattern.cells.box().value_or(Box{});
    Point shift;
    if (!automaton.grid.is_plane() && (pattern.automaton.grid.is_plane() || !room.contains(box))) {
        const Point corner = default_corner(automaton.grid, box.width(), box.height());
        shift = {corner.x - box.x0, corner.y - box.y0};
    }
    Transfer result{{automaton, Cells(automaton.rule.states), pattern.generation}};
    const Box moved{box.x0 + shift.x, box.y0 + shift.y, box.x1 + shift.x, box.y1 + shift.y};
    if (keeps_states && room.contains(moved)) {
        result.pattern.cells = pattern.cells.moved(shift);
        return result;
    }
    pattern.cells.for_each([&](Point cell, unsigned old_state) {
        const unsigned state = state_under(to, from, old_state);
        if (state == 0) return;
        if (const Point place{cell.x + shift.x, cell.y + shift.y}; state < to.states && room.contains(place))
            result.pattern.cells.set(place, state);
        else
            ++result.lost;
    });
    return result;
}

}  // namespace lockstep::life
