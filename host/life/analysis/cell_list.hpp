#pragma once

#include "life/cells.hpp"

#include <array>
#include <functional>

namespace lockstep::life::analysis {

/// Live cells in reading order: by row, then by column.
using CellList = std::vector<Point>;

struct ReadingOrder {
    bool operator()(Point a, Point b) const { return a.y != b.y ? a.y < b.y : a.x < b.x; }
};

struct CellListHash {
    std::size_t operator()(const CellList& cells) const noexcept;
};

/// Puts cells in reading order, and drops those that repeat.
CellList in_order(std::vector<Point> cells);
/// The live cells of a two-state pattern, and the reverse.
CellList list_of(const Cells& cells);
Cells cells_of(const CellList& list);
/// The cell's index, if it is there.
std::optional<std::size_t> place_in(const CellList& cells, Point cell);

/// The bounding box of a list that is not empty.
Box box_of(const CellList& cells);
CellList moved(CellList cells, Point by);
/// The cells, moved so that their box starts at (0, 0).
CellList at_origin(CellList cells);
/// The cells after one of the square's eight symmetries, of which 0 is the identity, and then `at_origin`.
CellList turned(CellList cells, unsigned symmetry);

/// For each cell, a label that it shares with the cells that are at most `distance` away along both axes.
/// Without `corners`, they must be nearer than that along one.
std::vector<std::size_t> connect(const CellList& cells, int distance, bool corners = true);

/// Splits `cells` as their `envelope`, which holds them, falls into connected parts. The largest comes first. At a
/// `distance` of 2 these are clusters, of which no cell can see two. At 1 they are islands.
std::vector<CellList> parts_of(const CellList& cells, const CellList& envelope, int distance, bool corners = true);

/// For bit 3 * row + column of a block, the index of the live cell there, or -1.
using Neighbours = std::array<int, 9>;

/// Visits every place that has a live cell in its block of 3 x 3.
void for_each_block(const CellList& cells, const std::function<void(Point, const Neighbours&)>& visit);

}  // namespace lockstep::life::analysis
