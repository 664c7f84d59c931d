#pragma once

#include "runtime/kernel.hpp"
#include "runtime/opencl.hpp"

#include <vector>

namespace lockstep::runtime {

/// What stands behind a `Kernel`, shared by every request for the same one.
struct Kernel::Built {
    std::shared_ptr<Queue> queue;
    cl::Kernel kernel;
    std::size_t max_group_size = 0;
    Extent max_group_sides;
    Extent required_group;                ///< the kernel's `reqd_work_group_size`; zeros if it has none
    std::vector<Extent> launched_groups;  ///< PoCL compiles once for each size of group
};

}  // namespace lockstep::runtime
