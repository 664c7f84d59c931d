#pragma once

#include "montecarlo/plan.hpp"
#include "montecarlo/result.hpp"
#include "montecarlo/sampler.hpp"

namespace lockstep::montecarlo {

/// Is given the values of all `total` samples in turn, a block at a time, with those of one sample side by side.
/// Sobol's replicates take turns.
using SampleSink = std::function<void(std::uint64_t total, std::span<const double> values)>;

/// Every row draws the same random numbers, and so does every output. `sink` is called if the request exports samples.
/// A study of one result that is cancelled after its first samples returns the estimate so far, without a budget.
Study run_study(const Plan& plan, const runtime::Execution& execution, const SampleSink& sink = {});

/// The first result of a request's study, with the study's report.
Result integrate(const Request& request, const runtime::Execution& execution);

}  // namespace lockstep::montecarlo
