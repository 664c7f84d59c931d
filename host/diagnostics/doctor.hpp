#pragma once

#include "diagnostics/finding.hpp"

#include <filesystem>

namespace lockstep::diagnostics {

struct DoctorRequest {
    std::filesystem::path root = "/";  ///< where /etc, /sys, /dev and /usr are looked for
    double max_seconds = 20;           ///< for each driver
};

struct Diagnosis {
    Findings findings;  ///< the gravest first
    std::size_t usable_devices = 0;
};

/// Finds out why an OpenCL device is missing or wrong. It loads no driver in this process, but starts the program
/// again for each, as driver_probe.hpp describes.
Diagnosis doctor(const DoctorRequest& request);

}  // namespace lockstep::diagnostics
