#pragma once
// A step may hide behind a pole, as in x / sqrt(x * x) or atan(1 / x). Most poles hide none, and many divisors are
// never 0, so only the formula's values can tell.

#include "montecarlo/model.hpp"

namespace lockstep::montecarlo {

/// Follows a constant from some samples to their nearest poles, and says whether the output jumps at one from a finite
/// value to another. `nearness` is that of the poles. The model's `settings` change at `rates` with the constant.
bool jumps_at_a_pole(const Model& model, std::size_t output, const formula::Formula& nearness,
                     std::span<const double> settings, std::span<const double> rates,
                     const std::function<void()>& now_and_then);

}  // namespace lockstep::montecarlo
