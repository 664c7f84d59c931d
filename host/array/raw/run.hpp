#pragma once

#include "array/raw/arguments.hpp"

namespace lockstep::array::raw {

struct Outcome {
    /// For each parameter, its bytes after the launch. Null for one that is no array on the host.
    std::vector<io::SharedBytes> contents;
    std::vector<Finding> stray_stores;
    double kernel_seconds = 0, copy_seconds = 0;
    bool is_timed_by_device = true;
    std::uint64_t global_bytes = 0, local_bytes = 0;  ///< the second is each group's
};

/// Is called just before the launch, with each parameter's address on a simulator, and else with nothing.
using BeforeLaunch = std::function<void(std::span<const std::uint64_t> addresses)>;

/// Copies the arrays to the device between guard zones, launches the kernel once, waits, and copies them back.
/// Arguments with the very same contents share a buffer. Throws InputError for a group that the device cannot run.
Outcome run(const Kernel& kernel, const Grid& grid, std::span<const Argument> arguments,
            const BeforeLaunch& before_launch = {});

}  // namespace lockstep::array::raw
