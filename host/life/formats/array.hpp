#pragma once

#include "io/input_file.hpp"
#include "life/pattern.hpp"

namespace lockstep::life {

/// Reads a 2-D .npy of cell states, in any numeric dtype. It lies on a torus of its shape.
Pattern read_array(io::InputFile& file, const Overrides& overrides);

}  // namespace lockstep::life
