#pragma once
// A model as TOML. docs/uncertainty.md has the format.

#include "montecarlo/request.hpp"

namespace lockstep::montecarlo {

inline constexpr std::size_t max_model_bytes = 1 << 20;
inline constexpr std::size_t max_outputs = 32;

/// Reads the contents of the file `path`. It checks their form, and leaves the variables and the formulas to
/// `compile_request`. Errors start with the path and the line.
ModelFile parse_model(std::string_view text, const std::filesystem::path& path);

}  // namespace lockstep::montecarlo
