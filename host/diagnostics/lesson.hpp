#pragma once

#include "runtime/device.hpp"

namespace lockstep::diagnostics {

/// What one work-item recorded of itself.
struct WorkItem {
    std::array<std::uint32_t, 2> group, local, global;
    std::uint32_t active;  ///< 0 for a work-item that only fills up its group
    std::uint32_t sum;
};

struct Lesson {
    static constexpr std::size_t max_items = std::size_t{1} << 22;

    runtime::Extent group;
    runtime::Extent groups;
    std::vector<WorkItem> items;  ///< row by row
    bool correct = false;         ///< whether the sums are right
    double compute_seconds = 0;
};

/// Adds a[i] = i and b[i] = 10 i, with a work-item for each element. Without a `group`, a usual size is taken.
Lesson launch_lesson(runtime::Device& device, runtime::Extent elements, std::optional<runtime::Extent> group);

}  // namespace lockstep::diagnostics
