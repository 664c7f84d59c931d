#pragma once

#include "io/input_file.hpp"
#include "life/formats/annotations.hpp"
#include "life/pattern.hpp"

namespace lockstep::life {

/// Reads a 2-D .npy of cell states, in any numeric dtype. It lies on a torus of its shape.
Pattern read_array(io::InputFile& file, const Overrides& overrides, Annotations& annotations);

/// A pattern of `height` rows of `width` states in memory, on a torus of that shape.
Pattern from_states(const std::uint8_t* states, std::int64_t width, std::int64_t height, const Overrides& overrides);

/// Fills `states` with those of the cells in `box`, row by row.
void to_states(const Cells& cells, const Box& box, std::span<std::uint8_t> states);

}  // namespace lockstep::life
