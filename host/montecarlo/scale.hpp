#pragma once

#include "montecarlo/model.hpp"
#include "montecarlo/result.hpp"

namespace lockstep::montecarlo {

/// The case with a scale for each infinite interval: the power of two within which about half of the integral lies. A
/// scale stays 1 if that is within a factor of 64, or if the integrand is 0 or does not die away wherever it was tried.
/// The serial reference finds it, so it is the same on every device.
Case with_scales(const Model& model, Case chosen);

/// Throws InputError if more of the integral than the result's error lies where its samples have not reached: at other
/// scales, or in a peak at one of the formula's own numbers.
void check_reach(const Model& model, Case scaled, const Result& result);

}  // namespace lockstep::montecarlo
