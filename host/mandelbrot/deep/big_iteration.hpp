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
    void add(const FloatExp<double>& offset);
    [[nodiscard]] FloatExp<double> rounded() const;
};

/// As a real part alone.
FloatExp<double> to_floatexp(const BigFloat& x);

/// An orbit in MPFR. z and c start at 0.
class BigIteration {
public:
    /// The first iteration takes the formula's line of that number. `tangents` is as in `Tangents`, by c.
    BigIteration(long bits, Formula formula, unsigned first_line = 0, unsigned tangents = 0);

    /// For the sample at a point: that is c, or in a Julia set z.
    BigComplex& place_at(const Decimal& re, const Decimal& im);

    /// A second core may share a square's two multiplications.
    void iterate(SecondCore* helper = nullptr);
    /// What each absx and absy of the last iteration was applied to, as real parts.
    [[nodiscard]] const std::vector<FloatExp<double>>& folded() const { return folded_; }

    /// 4 - |z|^2 from all of z's bits, which is negative once z has escaped. It lasts until the next call of any kind.
    const BigFloat& margin();
    bool has_escaped();

    BigComplex c, z;
    std::deque<BigComplex> tangents;

private:
    void square(SecondCore* helper, bool adds_c);
    void multiply(BigComplex& product, const BigComplex& factor);
    void apply_to_tangents(Opcode opcode);

    Formula formula_;
    std::uint64_t line_;
    std::vector<FloatExp<double>> folded_;
    BigComplex stored_, term_;
    std::deque<BigComplex> stored_tangents_;
    alignas(64) BigFloat a_;
    BigFloat b_;
    alignas(64) BigFloat next_im_;  // in a cache line of its own
};

}  // namespace lockstep::mandelbrot::deep
