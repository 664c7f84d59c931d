#pragma once
// Kalles Fraktaler's formulas in our opcodes: the built-in ones of its formula/formula.xml, and the hybrids of its
// fraktal_sft/hybrid.h.

#include "mandelbrot/formula.hpp"

namespace lockstep::mandelbrot {

/// The formula of a `FractalType`. Only the first five types heed `power`, which is within a formula's limits. Throws
/// InputError if opcodes cannot express it.
Formula kf_formula(std::uint32_t type, unsigned power);

/// The `FractalType` of a formula, whatever its Julia constant.
std::optional<std::uint32_t> kf_type(Formula formula);

/// The value of `HybridFormula`. Throws InputError if it is malformed, or if opcodes cannot express it.
Formula parse_kf_hybrid(std::string_view text);

}  // namespace lockstep::mandelbrot
