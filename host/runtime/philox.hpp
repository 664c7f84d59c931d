#pragma once
// The serial counterpart of kernels/common/philox.cl, from Random123.

#include <Random123/philox.h>

#include <array>
#include <cstdint>

namespace lockstep::runtime {

/// The third word of the counter, which keeps the workloads' numbers apart.
enum class PhiloxStream : std::uint32_t { pi = 0, soup = 1, first_dimensions = 2, scrambles = 1U << 31 };

inline std::array<std::uint32_t, 4> philox_block(std::uint64_t index, PhiloxStream stream, std::uint64_t seed) {
    const auto low = [](std::uint64_t value) { return static_cast<std::uint32_t>(value); };
    const philox4x32_ctr_t counter{{low(index), low(index >> 32), static_cast<std::uint32_t>(stream), 0}};
    return std::to_array(philox4x32_R(10, counter, philox4x32_key_t{{low(seed), low(seed >> 32)}}).v);
}

}  // namespace lockstep::runtime
