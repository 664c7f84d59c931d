#pragma once

#include "life/rule.hpp"
#include "runtime/device.hpp"

namespace lockstep::life {

/// The kernel `advance` of a file that includes kernels/life/tree.cl, built for a rule and with its tree.
struct TreeKernel {
    TreeKernel(std::string_view path, const Rule& rule, runtime::Device& device);

    template <class... Arguments>
    void operator()(runtime::Extent groups, const Arguments&... arguments) const {
        kernel({{groups.x * group.x, groups.y}, group}, arguments..., entries);
    }

    std::int32_t depth;  ///< the most generations a launch
    runtime::Kernel kernel;
    runtime::Extent group;
    runtime::Buffer<std::uint32_t> entries;
};

/// Whether a work-item does a work-group's job, as kernels/life/work_group.cl allows.
bool works_alone(const runtime::Device& device);

}  // namespace lockstep::life
