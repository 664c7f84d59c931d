#pragma once

#include "mandelbrot/big_float.hpp"
#include "mandelbrot/deep/floatexp.hpp"
#include "mandelbrot/formula.hpp"

#include <deque>

namespace lockstep::mandelbrot::deep {

class SecondCore;

struct BigComplex {
    BigFloat re, im;

    explicit BigComplex(long bits) : re(bits), im(bits) {}
    void set(const BigComplex& other);
    void set(const Decimal& real, const Decimal& imaginary);
    void add(const BigComplex& other);
    void add(const FloatExp<double>& offset);
    [[nodiscard]] FloatExp<double> rounded() const;
};

/// `x` as a real part alone.
FloatExp<double> to_floatexp(const BigFloat& x);

/// A number for `apply_line`: z and its derivatives in MPFR, with scratch space so that no operation allocates.
class BigDual {
public:
    BigDual(long bits, unsigned tangent_count);
    /// Takes over z and the tangents only.
    BigDual& operator=(const BigDual& other);

    /// A second core may share the two multiplications, and the additions of `addend`.
    void square(const BigComplex* addend = nullptr);
    void multiply(const BigDual& other);
    void rotate(float cos, float sin);
    void fold(Axis axis);
    void negate(Axis axis);

    /// 4 - |z|^2 from all of z's bits, which is negative once z has escaped. It lasts until the next call of any kind.
    const BigFloat& margin();
    bool has_escaped();

    BigComplex z;
    std::deque<BigComplex> tangents;

protected:
    SecondCore* helper_ = nullptr;
    std::vector<FloatExp<double>> folded_;

private:
    void scale(BigComplex& product, const BigComplex& factor);

    BigComplex term_;
    alignas(64) BigFloat a_;
    BigFloat b_;
    alignas(64) BigFloat next_im_;  // in a cache line of its own
};

/// An orbit in MPFR. z and c start at 0.
class BigIteration : public BigDual {
public:
    /// The first iteration takes the formula's line of that number. The tangents are by c, as in `Tangents`.
    BigIteration(long bits, Formula formula, unsigned first_line = 0, unsigned tangent_count = 0);

    /// Starts the sample at a point, and returns the number that holds the point: c, or in a Julia set z.
    BigComplex& place_at(const Decimal& re, const Decimal& im);

    void iterate(SecondCore* helper = nullptr);
    /// What each absx and absy of the last iteration was applied to, as real parts.
    [[nodiscard]] const std::vector<FloatExp<double>>& folded() const { return folded_; }

    alignas(64) BigComplex c;  // out of the second core's cache line

private:
    Formula formula_;
    std::uint64_t line_;
    BigDual stored_;
};

}  // namespace lockstep::mandelbrot::deep
