#pragma once
// The GUM's own uncertainty budget, and its validation by Monte Carlo: JCGM 100:2008, and JCGM 101:2008, section 8.

#include "montecarlo/compiled_request.hpp"
#include "montecarlo/result.hpp"

namespace lockstep::montecarlo {

/// Adds the budget to each result of the row of that number. The results must have their coverage.
void add_first_order(const CompiledRequest& compiled, std::size_t number, const runtime::Progress& progress, Row& row);

}  // namespace lockstep::montecarlo
