#pragma once
// The serial definition of Life: one cell at a time, looked up in the rule's table or tree.

#include "life/pattern.hpp"

namespace lockstep::life {

/// The cell that is seen at a place on the grid or one step off it, or any number of steps off a plain one. Nothing
/// beyond a dead edge.
std::optional<Point> cell_seen_at(const Grid& grid, Point place);

/// The next state of the centre of 3 x 3 cells. On the unbounded plane under B0, a state is the difference from the
/// background.
unsigned next_state(const Automaton& automaton, std::uint64_t generation, std::array<std::uint8_t, 9> cells);

/// The cells of `patch` some generations later, under a Larger than Life rule.
Cells evolve_patch(const Pattern& pattern, const Box& patch, std::uint64_t generations);

}  // namespace lockstep::life
