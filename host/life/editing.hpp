#pragma once
// Limits and conversions for an editor, whose every call must be quick.

#include "life/universe.hpp"

namespace lockstep::life {

/// Throws InputError for a grid, or for cells on an infinite one, with more than `slack` times the area of 16384 x
/// 16384 cells of two states.
void check_editable(const Pattern& pattern, unsigned slack = 1);
/// Applies that limit to cells that have evolved, without reading them.
void check_editable(Universe& universe);

/// False for a tree that would be past that limit if it were expanded, as drawing on it or reading it from RLE needs.
bool is_drawable(const Snapshot& pattern);
/// Throws InputError unless it is.
void check_drawable(const Pattern& pattern);

/// A pattern that has been moved to another rule or grid.
struct Transfer {
    Pattern pattern;
    std::uint64_t lost = 0;  ///< cells that had no place, or no state
};

/// The same cells under another rule or grid. They are centred on it, unless they come from a grid and fit as they are.
/// Where the marks of a History or Super form have no state, the marked cells stay live or dead.
Transfer transferred(const Pattern& pattern, const Automaton& automaton);

}  // namespace lockstep::life
