#pragma once
// The serial definition of an iteration, whose order of roundings defines the counts.

#include "mandelbrot/formula.hpp"
#include "mandelbrot/lattice.hpp"

#include <cmath>
#include <span>

namespace lockstep::mandelbrot {

template <class Real>
Complex<Real> operator+(Complex<Real> a, Complex<Real> b) {
    return {a.re + b.re, a.im + b.im};
}

template <class Real>
Complex<Real> operator*(Complex<Real> a, Complex<Real> b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <class Real>
Complex<Real> squared(Complex<Real> z) {
    return {z.re * z.re - z.im * z.im, 2 * z.re * z.im};
}

/// The derivatives of z by the sample's point, for distance estimation: along the real axis, and for a formula that is
/// not conformal also along the imaginary one. They are for a step of `unit`, about a sample's size, and so stay small.
template <class Number>
struct Tangents {
    unsigned count = 0;
    std::array<Number, 2> along{};

    [[nodiscard]] std::span<Number> all() { return {along.data(), count}; }

    // These follow an operation on z, and are given the values from before it.
    void square(const Number& z) {
        for (Number& tangent : all()) tangent = (z + z) * tangent;
    }

    void multiply(const Number& z, const Number& factor, const Tangents& of_factor) {
        for (unsigned i = 0; i < count; ++i) along[i] = along[i] * factor + z * of_factor.along[i];
    }

    void negate(Axis axis) {
        for (Number& tangent : all()) part_of(tangent, axis) = -part_of(tangent, axis);
    }

    void rotate(const Number& factor) {
        for (Number& tangent : all()) tangent = tangent * factor;
    }

    void add(const Tangents& units) {
        for (unsigned i = 0; i < count; ++i) along[i] = along[i] + units.along[i];
    }
};

template <class Real>
Tangents<Complex<Real>> unit_tangents(unsigned count, Real unit) {
    return {count, {{{unit, 0}, {0, unit}}}};
}

/// A dual number for `apply_line`: z with its derivatives.
template <class Real>
struct Dual {
    Complex<Real> z;
    Tangents<Complex<Real>> tangents;

    void square() {
        tangents.square(z);
        z = squared(z);
    }
    void multiply(const Dual& other) {
        tangents.multiply(z, other.z, other.tangents);
        z = z * other.z;
    }
    void rotate(float cos, float sin) {
        const Complex<Real> factor{static_cast<Real>(cos), static_cast<Real>(sin)};
        tangents.rotate(factor);
        z = z * factor;
    }
    void fold(Axis axis) {
        if (part_of(z, axis) < 0) negate(axis);
    }
    void negate(Axis axis) {
        tangents.negate(axis);
        part_of(z, axis) = -part_of(z, axis);
    }
};

/// One whole iteration. `c` has tangents of zero in a Julia set.
template <class Real>
Dual<Real> iterate(const Line& line, Dual<Real> now, const Dual<Real>& c) {
    Dual<Real> stored;
    apply_line(line, now, stored);
    now.z = now.z + c.z;
    now.tangents.add(c.tangents);
    return now;
}

}  // namespace lockstep::mandelbrot
