#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

namespace lockstep::mandelbrot::deep {

/// The constants of perturbation in floats and in doubles. They define its bits, and the kernel is built with them.
/// Each is an exponent of two.
template <class Real>
struct Tolerances {
    static constexpr bool doubles = sizeof(Real) == 8;

    /// From here up a difference is a plain number: its square, and the square of that, are still normal.
    static constexpr int plain = doubles ? -250 : -28;
    /// An addend this much smaller than the other is dropped before it can become a denormal.
    static constexpr int negligible = doubles ? -300 : -40;
    /// A mantissa below this is zero.
    static constexpr int flush = doubles ? -900 : -100;
    /// Iterations are skipped while the difference is this much smaller than the reference.
    static constexpr int linear = doubles ? -32 : -24;
    /// A sample rebases to the start of the reference when z is this much smaller than its difference. Doubles have
    /// bits to spare, and spend them on rebasing seldom. The power of such a z loses `degree` times as many bits.
    static constexpr int rebase(unsigned degree) { return doubles ? -std::min(6, 42 / static_cast<int>(degree)) : 0; }
    /// Where the reference's squared length is this close to 4, a plain test cannot tell an escape.
    static constexpr int near_bailout = doubles ? -26 : -10;
    /// Tangents stop growing here, where the distance is as good as zero.
    static constexpr int max_tangent = 100;

    /// Below this |z|^2, a plain iteration of a higher power could underflow.
    static constexpr int least_norm(unsigned degree) { return 2 * plain / static_cast<int>(degree - 1); }
};

inline constexpr std::int32_t zero_exponent = -(1 << 28);

/// For an exponent within the range of normal numbers.
template <class Real>
Real power_of_two(int exponent) {
    using Bits = std::conditional_t<sizeof(Real) == 8, std::int64_t, std::int32_t>;
    using Limits = std::numeric_limits<Real>;
    return std::bit_cast<Real>(static_cast<Bits>(exponent + Limits::max_exponent - 1) << (Limits::digits - 1));
}

/// The complex number (re, im) times 2^exponent, for magnitudes beyond the range of `Real`.
template <class Real>
struct FloatExp {
    Real re = 0, im = 0;
    std::int32_t exponent = zero_exponent;

    /// The same number with its larger part in [1, 2).
    [[nodiscard]] FloatExp normalised() const {
        const Real larger = std::max(std::abs(re), std::abs(im));
        if (larger < power_of_two<Real>(Tolerances<Real>::flush)) return {};
        const int excess = std::ilogb(larger);
        if (exponent + excess <= zero_exponent) return {};
        return {re * power_of_two<Real>(-excess), im * power_of_two<Real>(-excess), exponent + excess};
    }

    /// The same number without a part that is far below the other, so that no product of two parts is a denormal.
    template <class To = Real>
    [[nodiscard]] FloatExp<To> without_negligible_part() const {
        const auto kept = [](Real part) {
            return std::abs(part) < power_of_two<Real>(Tolerances<To>::negligible) ? 0 : static_cast<To>(part);
        };
        return {kept(re), kept(im), exponent};
    }

    /// The mantissa that goes with the exponent `wanted`, which is not far below this one's.
    [[nodiscard]] FloatExp aligned(std::int32_t wanted, int cutoff = Tolerances<Real>::negligible) const {
        const Real factor = exponent - wanted < cutoff ? 0 : power_of_two<Real>(exponent - wanted);
        return {re * factor, im * factor, wanted};
    }

    /// A product is not normalised, because a sum follows every product.
    friend FloatExp operator*(const FloatExp& a, const FloatExp& b) {
        return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re, a.exponent + b.exponent};
    }

    friend FloatExp operator+(const FloatExp& a, const FloatExp& b) {
        const FloatExp x = a.aligned(std::max(a.exponent, b.exponent)), y = b.aligned(x.exponent);
        return FloatExp{x.re + y.re, x.im + y.im, x.exponent}.normalised();
    }
};

}  // namespace lockstep::mandelbrot::deep
