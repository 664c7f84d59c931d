#pragma once

#include "diagnostics/peaks.hpp"

namespace lockstep::diagnostics {

struct Speed {
    std::string name;
    std::string unit;
    double rate = 0;            ///< a second
    double reference_rate = 0;  ///< of the serial code
    std::string limit;          ///< the name of the peak that bounds it
    double share_of_peak = 0;
    runtime::Verification verification;
    double seconds = 0;                    ///< of one more run, in which the driver timed the kernels
    std::optional<double> kernel_seconds;  ///< of those; nothing if the driver's timers are useless
    double kernel_rate = 0;                ///< as if the host and the copies took no time
};

struct BenchResult {
    std::vector<Peak> peaks;
    std::vector<Speed> speeds;
};

/// Each speed is the best of three runs, which all gave the result of a run that was verified.
/// `before_each` is told the results so far, and the name of the step that starts.
BenchResult bench(runtime::Device& device, const runtime::Progress& progress,
                  const std::function<void(const BenchResult&, const std::string&)>& before_each = {});

}  // namespace lockstep::diagnostics
