#pragma once

#include "montecarlo/accumulator.hpp"
#include "montecarlo/request.hpp"
#include "montecarlo/result.hpp"

namespace lockstep::montecarlo {

/// The replicates among which a method shares so many samples.
std::uint64_t replicates_for(Method method, std::uint64_t samples);

/// The length of each of Sobol's replicates.
std::uint64_t replicate_length(std::uint64_t samples);

/// The samples that are drawn before a tolerance may end a run.
std::uint64_t least_samples(const Request& request, const Model& model);

/// Draws samples of one case until the request says to stop. If it is cancelled after the first, it returns the
/// estimate so far.
Result integrate_case(const Request& request, const Model& model, const Case& chosen, Accumulator& accumulator,
                      const runtime::Progress& progress);

}  // namespace lockstep::montecarlo
