#pragma once

#include "io/output_file.hpp"
#include "life/snapshot.hpp"

namespace lockstep::life {

/// Comment lines, as in `Annotations::comments`.
using Comments = std::span<const std::string>;

/// Writes extended RLE with the position, the generation and the grid, so that a run can go on from it, here or in
/// Golly. An inline rule follows the cells.
void write_rle(io::OutputFile& file, const Snapshot& pattern, Comments comments = {});

/// Writes Golly's quadtree format, with the same facts as RLE. Its length follows the pattern's variety, and not its
/// size.
void write_macrocell(io::OutputFile& file, const Snapshot& pattern, Comments comments = {});

/// Whether the pattern is a tree whose RLE would be long, if it could be written at all.
bool is_best_as_macrocell(const Snapshot& pattern);

/// Writes the bounding box in `.` and `O`. Only for two states.
void write_plaintext(io::OutputFile& file, const Snapshot& pattern, Comments comments = {});

/// Writes the states as uint8: the whole of a finite grid, else the bounding box.
void write_npy(io::OutputFile& file, const Snapshot& pattern);

/// The whole of a finite grid, else the bounding box if there are any cells.
std::optional<Box> extent_of(const Snapshot& pattern);

/// Throws if `box`, at a byte a cell as in plaintext and .npy, is past the limit or the disk's free space.
void check_room_for_rows(const io::OutputFile& file, const Box& box);

}  // namespace lockstep::life
