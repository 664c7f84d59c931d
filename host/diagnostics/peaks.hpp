#pragma once

#include "runtime/device.hpp"
#include "runtime/job.hpp"

namespace lockstep::diagnostics {

/// What can limit a workload.
enum class Limit { float_arithmetic, double_arithmetic, integer_arithmetic, bandwidth, upload, download, launches };

struct Peak {
    Limit limit;
    std::string name;
    double rate = 0;  ///< a second
    std::string unit;
    bool verified = false;
};

/// The best of a few runs of each. A multiply-add counts as two operations. There is none for doubles if the device
/// lacks them.
std::vector<Peak> measure_peaks(runtime::Device& device, const runtime::Progress& progress);

}  // namespace lockstep::diagnostics
