#pragma once
// What particular drivers do that the standard does not lead one to expect.

#include "runtime/device_info.hpp"

#include <cstdint>
#include <limits>

namespace lockstep::runtime {

/// Mesa's llvmpipe silently leaves a work-item's loops after 65,535 passes in all
/// (LP_MAX_TGSI_LOOP_ITERATIONS in src/gallium/auxiliary/gallivm/lp_bld_limits.h).
inline bool cuts_loops_short(const DeviceInfo& device) {
    return device.name.starts_with("llvmpipe");
}

/// The passes that one work-item's main loop may make in a launch, leaving room for its other loops.
inline std::uint32_t max_loop_passes(const DeviceInfo& device) {
    return cuts_loops_short(device) ? 30'000 : std::numeric_limits<std::int32_t>::max();
}

}  // namespace lockstep::runtime
