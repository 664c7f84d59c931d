#pragma once

#include "diagnostics/peaks.hpp"

#include <functional>

namespace lockstep::diagnostics {

/// One run of a benchmark's job.
struct Sample {
    double amount = 0;         ///< the work done, in the benchmark's unit
    std::uint64_t digest = 0;  ///< a hash of the result, which depends on nothing but the scale
    runtime::Report report;
    /// The kernels' time by the driver's own timers, if they were asked and are of any use.
    std::optional<double> kernel_seconds = {};

    [[nodiscard]] double rate() const { return amount / report.compute_seconds; }
    [[nodiscard]] double kernel_rate() const { return amount / kernel_seconds.value_or(report.compute_seconds); }
};

/// A job that `bench` times and `tune` optimises.
struct Benchmark {
    std::string name;
    std::string unit;
    Limit limit;
    double cost = 0;  ///< the operations or bytes that one unit of work takes at the least
    /// Runs the job, whose work grows in proportion to `scale`. At 1 the reference takes some hundredths of a second.
    std::function<Sample(std::uint32_t scale, const runtime::Execution&)> run;
    std::vector<runtime::Tunable> tunables;  ///< the parameters that `tune` tunes on this job
};

/// The benchmarks that the device can run.
std::vector<Benchmark> benchmarks_for(const runtime::Device& device);

void add_array_benchmarks(std::vector<Benchmark>& benchmarks);

/// Runs a benchmark with its kernels timed by their events.
Sample run_timing_kernels(const Benchmark& benchmark, std::uint32_t scale, const runtime::Execution& execution);

/// A scale at which the job's kernels take about `seconds` on the device, or else the whole job four times that.
std::uint32_t scale_for(const Benchmark& benchmark, double seconds, const runtime::Execution& execution);

}  // namespace lockstep::diagnostics
