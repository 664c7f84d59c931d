#pragma once

#include "io/input_file.hpp"
#include "life/formats/annotations.hpp"
#include "life/pattern.hpp"

namespace lockstep::life {

/// Reads RLE, plaintext, Life 1.05 and 1.06, macrocell, MCell or a 2-D .npy, gzipped or not. The content decides which.
/// What is passed over is added to `warnings`.
Pattern read_pattern(io::InputFile& file, const Overrides& overrides, std::vector<std::string>& warnings);
/// Reads a pattern, and also fills in `annotations`.
Pattern read_pattern(io::InputFile& file, const Overrides& overrides, std::vector<std::string>& warnings,
                     Annotations& annotations);

}  // namespace lockstep::life
