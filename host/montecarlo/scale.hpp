#pragma once

#include "montecarlo/model.hpp"
#include "montecarlo/result.hpp"

namespace lockstep::montecarlo {

/// The case with a scale for each infinite interval: the power of two within which about half of the integral lies. A
/// scale stays 1 if that is within a factor of 64, or if the integrand is 0 or does not die away wherever it was tried.
/// The serial reference finds it, so it is the same on every device.
Case with_scales(const Model& model, Case chosen);

/// Adds a warning if more of the integral than the result's error lies at scales that its samples have not reached.
void warn_of_other_scales(const Model& model, Case scaled, Result& result);

}  // namespace lockstep::montecarlo
