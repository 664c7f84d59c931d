#pragma once

#include "mandelbrot/deep/floatexp.hpp"
#include "mandelbrot/formula.hpp"

#include <span>

namespace lockstep::mandelbrot::deep {

/// A linear map of the plane, times 2^exponent: what a complex factor becomes where a formula folds or mirrors.
struct Matrix {
    std::array<double, 4> terms{};  ///< row by row
    std::int32_t exponent = zero_exponent;

    static Matrix of(const FloatExp<double>& factor) {
        return {{factor.re, -factor.im, factor.im, factor.re}, factor.exponent};
    }

    /// The same map with its largest term in [1, 2).
    [[nodiscard]] Matrix normalised() const;
    /// The most and the least by which the map multiplies a length, as real parts.
    [[nodiscard]] FloatExp<double> norm() const;
    [[nodiscard]] FloatExp<double> least_growth() const;
    /// The inverse map, or zero if there is none.
    [[nodiscard]] Matrix inverse() const;

    friend Matrix operator*(const Matrix& a, const Matrix& b);
    friend Matrix operator+(const Matrix& a, const Matrix& b);
    friend FloatExp<double> operator*(const Matrix& a, const FloatExp<double>& z);
};

/// |z|, as a real part.
FloatExp<double> length(const FloatExp<double>& z);
/// The shorter of two normalised lengths.
FloatExp<double> smaller(const FloatExp<double>& x, const FloatExp<double>& y);

/// A length raised to a power.
FloatExp<double> raised(const FloatExp<double>& x, unsigned power);
/// Whether x is the shorter of two normalised lengths.
bool is_shorter(const FloatExp<double>& x, const FloatExp<double>& y);

/// One iteration's derivative, and how far it holds.
struct Linearised {
    Matrix jacobian;
    /// A difference that is shorter than this crosses no fold.
    FloatExp<double> unfolded_radius{1, 0, 0};
};

/// Linearises one iteration near z. `folded` is as `BigIteration` gives it.
Linearised linearise(const Line& line, FloatExp<double> z, std::span<const FloatExp<double>> folded);

}  // namespace lockstep::mandelbrot::deep
