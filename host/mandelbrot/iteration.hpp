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

/// The part of a complex number that an opcode from `absx` on works on.
template <class Number>
auto& part_for(Opcode opcode, Number& z) {
    return opcode == Opcode::absx || opcode == Opcode::negx ? z.re : z.im;
}

/// The derivatives of z by the sample's point, for distance estimation: along the real axis, and for a formula that is
/// not conformal also along the imaginary one. They are for a step of `unit`, about a sample's size, and so stay small.
template <class Number>
struct Tangents {
    unsigned count = 0;
    std::array<Number, 2> along{};

    [[nodiscard]] std::span<Number> all() { return {along.data(), count}; }

    /// Follows an opcode, given the values of z and of what is stored before it.
    void apply(Opcode opcode, const Number& z, const Number& stored_z, const Tangents& stored, bool negates) {
        for (unsigned i = 0; i < count; ++i) {
            if (opcode == Opcode::sqr) along[i] = (z + z) * along[i];
            if (opcode == Opcode::mul) along[i] = along[i] * stored_z + z * stored.along[i];
            if (negates) part_for(opcode, along[i]) = -part_for(opcode, along[i]);
        }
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

template <class Real>
struct Dual {
    Complex<Real> z;
    Tangents<Complex<Real>> tangents;
};

/// `c` has tangents of zero in a Julia set.
template <class Real>
Dual<Real> iterate(const Line& line, Dual<Real> now, const Dual<Real>& c) {
    Dual<Real> stored = now;
    for (const Instruction& instruction : line) {
        const Opcode opcode = instruction.opcode;
        if (opcode == Opcode::rot) {
            const Complex<Real> factor{static_cast<Real>(instruction.cos), static_cast<Real>(instruction.sin)};
            now.z = now.z * factor;
            now.tangents.rotate(factor);
        }
        const bool negates = is_fold(opcode) ? part_for(opcode, now.z) < 0 : opcode >= Opcode::negx;
        now.tangents.apply(opcode, now.z, stored.z, stored.tangents, negates);
        if (opcode == Opcode::store) stored = now;
        if (opcode == Opcode::sqr) now.z = squared(now.z);
        if (opcode == Opcode::mul) now.z = now.z * stored.z;
        if (negates) part_for(opcode, now.z) = -part_for(opcode, now.z);
    }
    now.z = now.z + c.z;
    now.tangents.add(c.tangents);
    return now;
}

}  // namespace lockstep::mandelbrot
