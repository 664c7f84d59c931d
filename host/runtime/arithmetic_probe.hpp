#pragma once
// Tries the floating-point operations that the promise of equal bits rests on, through the functions that jobs call.

#include "runtime/device.hpp"

#include <cstdint>

namespace lockstep::runtime {

/// How a device's results compare with the host's, for one floating-point type.
struct ProbeResult {
    struct Tally {
        std::uint32_t tried = 0, wrong = 0;
    };

    Tally contraction;  ///< a * b + c, which must round twice, and sums that must stay as they are written
    Tally fma;          ///< a fused multiply-add, which must round once
    Tally divide_sqrt;
    Tally denormals;  ///< all operations again, with a denormal operand or result
};

/// Tries the operations on `count` sets of operands. `count` is a multiple of 16.
template <class Real>
ProbeResult probe_arithmetic(Device& device, std::uint32_t count, Reals reals);

/// How many times as long multiply-adds take in doubles as in floats; 1 if that is less than 4.
unsigned measure_double_slowdown(Device& device);

}  // namespace lockstep::runtime
