#pragma once

#include "diagnostics/peaks.hpp"

namespace lockstep::diagnostics {

struct Speed {
    std::string name;
    std::string unit;
    double rate = 0;            ///< units a second
    double reference_rate = 0;  ///< the serial reference's rate
    std::string limit;          ///< the name of the peak that bounds the rate
    double share_of_peak = 0;
    runtime::Verification verification;
    double seconds = 0;                    ///< the time of one more run, in which the driver timed the kernels
    std::optional<double> kernel_seconds;  ///< the kernels' part of it; nothing if the timers are useless
    double kernel_rate = 0;                ///< the rate if the host and the copies took no time
};

struct BenchResult {
    std::vector<Peak> peaks;
    std::vector<Speed> speeds;
};

/// Measures the peaks and the workloads. Each speed is the best of three runs, which all gave a verified result.
/// `before_each` is told the results so far, and the name of the step that starts.
BenchResult bench(runtime::Device& device, const runtime::Progress& progress,
                  const std::function<void(const BenchResult&, const std::string&)>& before_each = {});

}  // namespace lockstep::diagnostics
