#pragma once

#include <concepts>
#include <type_traits>

namespace lockstep::runtime {

/// The quotient of two non-negative numbers, rounded up.
template <std::integral T>
constexpr T divide_up(T value, std::type_identity_t<T> divisor) {
    return value / divisor + (value % divisor != 0 ? 1 : 0);
}

/// The least multiple of `step` that is not below `value`.
template <std::integral T>
constexpr T round_up(T value, std::type_identity_t<T> step) {
    return divide_up(value, step) * step;
}

}  // namespace lockstep::runtime
