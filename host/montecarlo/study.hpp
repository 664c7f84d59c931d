#pragma once
// Monte Carlo has four nouns:
//
//   Request  what the user asks for, as text. A CompiledRequest has been checked, and holds the model and the cases.
//   Model    the formulas as one function on the unit cube. Its ModelDefinition is the data that a worker is sent.
//   Case     the numbers that the model is run with, for one output in one row of a sweep.
//   Study    a Result for every case.

#include "montecarlo/compiled_request.hpp"
#include "montecarlo/result.hpp"
#include "montecarlo/sampler.hpp"

namespace lockstep::montecarlo {

/// A callback that gets the values of all `total` samples in turn, a block at a time, with those of one sample side by
/// side. Sobol's replicates take turns.
using SampleSink = std::function<void(std::uint64_t total, std::span<const double> values)>;

/// Runs every case. Every row draws the same random numbers, and so does every output. `sink` is called if the request
/// exports samples. A study of one result that is cancelled after its first samples returns the estimate so far,
/// without budgets or derivatives.
Study run_study(const CompiledRequest& compiled, const runtime::Execution& execution, const SampleSink& sink = {});

/// The first result of a request's study, with the study's report.
Result integrate(const Request& request, const runtime::Execution& execution);

}  // namespace lockstep::montecarlo
