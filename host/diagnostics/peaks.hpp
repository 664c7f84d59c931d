#pragma once

#include "runtime/device.hpp"
#include "runtime/job.hpp"

namespace lockstep::diagnostics {

/// What can limit a workload.
enum class Limit { float_arithmetic, double_arithmetic, integer_arithmetic, bandwidth, upload, download, launches };

struct Peak {
    Limit limit;
    std::string name;
    double rate = 0;  ///< units a second
    std::string unit;
    bool verified = false;
};

/// Measures each limit as the best of a few runs. A multiply-add counts as two operations. A device without doubles
/// has no peak for them.
std::vector<Peak> measure_peaks(runtime::Device& device, const runtime::Progress& progress);

}  // namespace lockstep::diagnostics
