#pragma once
// The derivatives of estimates by constants: Glasserman, "Monte Carlo Methods in Financial Engineering", 2004,
// chapter 7.
//
// The pathwise method averages each sample's own derivative. That is 0 almost everywhere beside a step, and misses the
// samples that the step sweeps over. So where the constant moves a step, central differences on common random numbers
// take its place. They also serve where the constant acts through numbers that the host computes.

#include "montecarlo/accumulator.hpp"
#include "montecarlo/compiled_request.hpp"
#include "montecarlo/result.hpp"

namespace lockstep::montecarlo {

/// Throws InputError if a derivative is not by a constant that can vary.
void check_derivatives(const CompiledRequest& compiled);

/// Adds the derivatives to each result of the row of that number, from as many samples as the result has.
void add_derivatives(const CompiledRequest& compiled, std::size_t number, const runtime::Execution& execution,
                     JobRecord& record, const runtime::Progress& progress, Row& row);

}  // namespace lockstep::montecarlo
