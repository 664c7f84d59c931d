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

/// llvmpipe vectorises across work-items by itself, and takes minutes to compile a formula's explicit vectors on top.
inline bool compiles_vectors_slowly(const DeviceInfo& device) {
    return device.name.starts_with("llvmpipe");
}

/// rusticl's events on llvmpipe carry counters in place of times.
inline bool has_useless_timers(const DeviceInfo& device) {
    return device.name.starts_with("llvmpipe");
}

/// PoCL hands a kernel straight to Clang, which has vectors of any length. Other drivers go through SPIR-V, which ends
/// at 16 lanes, as emulated reals do.
inline bool has_wide_vectors(const DeviceInfo& device) {
    return device.platform == "Portable Computing Language" && device.type == DeviceType::cpu &&
           device.fp32.is_exact() && device.fp64.is_exact();
}

/// Oclgrind interprets kernels, some thousand times slower than a CPU runs them.
inline bool is_simulator(const DeviceInfo& device) {
    return device.name.starts_with("Oclgrind");
}

/// Oclgrind reports initialised memory as uninitialised in a buffer that has a freed one's address, and in one that was
/// filled or copied into. There, buffers are never freed, and the host writes them whole.
inline bool loses_track_of_buffers(const DeviceInfo& device) {
    return is_simulator(device);
}

/// Whether copies cross a bus. A simulator claims a bus, but has none.
inline bool is_discrete(const DeviceInfo& device) {
    return !device.shares_host_memory && !is_simulator(device);
}

/// Whether kernels can use any memory of the host's where it lies. An integrated GPU's driver must pin it first, which
/// costs as much as a copy, and needs whole pages.
inline bool borrows_host_memory(const DeviceInfo& device) {
    return device.shares_host_memory && device.type == DeviceType::cpu && !is_simulator(device);
}

/// The passes that one work-item's main loop may make in a launch, leaving room for its other loops.
inline std::uint32_t max_loop_passes(const DeviceInfo& device) {
    return cuts_loops_short(device) ? 30'000 : std::numeric_limits<std::int32_t>::max();
}

}  // namespace lockstep::runtime
