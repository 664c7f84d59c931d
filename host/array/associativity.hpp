#pragma once
// A tree gives the answer of a loop from left to right, up to rounding, only if its operator is associative.

#include "array/map_plan.hpp"

namespace lockstep::array {

/// Whether a formula in a and b has one of the forms that are associative on all values.
bool is_known_associative(const formula::Formula& combine, Type real);

/// Whether a trial finds three values that the job meets, and on which its operator is not associative. Finding none
/// proves nothing.
bool has_counterexample(const MapPlan& plan, const runtime::Progress& progress);

}  // namespace lockstep::array
