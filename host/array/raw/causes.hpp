#pragma once
// Why two devices give different bits. OpenCL leaves a few things to the driver: each is taken away from both drivers
// in turn, until they agree.

#include "array/raw/kernel.hpp"

namespace lockstep::array::raw {

struct Causes {
    std::vector<std::string> names;  ///< "contraction", "division", "relaxed math" or a function's; may be empty
    std::string explanation;
};

/// Builds the kernel on both devices, each with its options, runs it, and says whether they agree.
using Retrial = std::function<bool(const BuildOptions& first, const BuildOptions& second)>;

Causes find_causes(const Source& source, const BuildOptions& options, const runtime::DeviceInfo& first,
                   const runtime::DeviceInfo& second, const Retrial& agree);

}  // namespace lockstep::array::raw
