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
};

struct BenchResult {
    std::vector<Peak> peaks;
    std::vector<Speed> speeds;
};

/// Each speed is the best of three runs, which all gave the result of a run that was verified.
BenchResult bench(runtime::Device& device, const runtime::Progress& progress);

}  // namespace lockstep::diagnostics
