#pragma once
// Reductions that take several passes over the elements: nanmean, var, std, argmin, argmax, and histogram.

#include "array/map.hpp"

namespace lockstep::array {

bool is_statistic(const MapRequest& request);

/// What a statistic is made of: a map, and the result that it gives.
using Pass = std::function<Array(const MapRequest& request)>;

/// Calls `pass` for each map that the statistic needs, and returns the one that makes its result of theirs.
MapRequest last_pass(const MapRequest& request, const Pass& pass);

}  // namespace lockstep::array
