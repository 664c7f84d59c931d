#pragma once
// z^2 + c in each form that the host needs. kernels/mandelbrot/formula.cl has those of the kernels.

#include "mandelbrot/big_float.hpp"
#include "mandelbrot/deep/floatexp.hpp"
#include "mandelbrot/deep/second_core.hpp"
#include "mandelbrot/lattice.hpp"

namespace lockstep::mandelbrot {

/// One iteration. The order of its roundings defines the counts.
template <class Real>
Complex<Real> iterate(Complex<Real> z, Complex<Real> c) {
    return {(z.re * z.re - z.im * z.im) + c.re, 2 * z.re * z.im + c.im};
}

/// One iteration of a sample's difference from the reference orbit Z. `sum` is z + Z, which is 2Z + dz.
template <class Real>
Complex<Real> iterate_difference(Complex<Real> sum, Complex<Real> dz, Complex<Real> dc) {
    return {(sum.re * dz.re - sum.im * dz.im) + dc.re, (sum.re * dz.im + sum.im * dz.re) + dc.im};
}

template <class Real>
deep::FloatExp<Real> iterate_difference(const deep::FloatExp<Real>& sum, const deep::FloatExp<Real>& dz,
                                        const deep::FloatExp<Real>& dc) {
    return sum * dz + dc;
}

/// Of one iteration, by z.
inline deep::FloatExp<double> derivative_at(const deep::FloatExp<double>& z) {
    return {z.re, z.im, z.exponent + 1};
}

/// An orbit from z = 0 in MPFR.
class BigIteration {
public:
    BigIteration(long bits, const Decimal& real, const Decimal& imaginary)
        : c_re(bits, real), c_im(bits, imaginary), re(bits), im(bits), a_(bits), b_(bits), next_im_(bits) {}

    /// In two multiplications, which a second core may share: (re + im)(re - im), and 2 re im.
    void iterate(deep::SecondCore* helper = nullptr) {
        const auto real_part = [this] {
            mpfr_add(a_, re, im, MPFR_RNDN);
            mpfr_sub(b_, re, im, MPFR_RNDN);
            mpfr_mul(a_, a_, b_, MPFR_RNDN);
            mpfr_add(a_, a_, c_re, MPFR_RNDN);
        };
        const auto imaginary_part = [this] {
            mpfr_mul(next_im_, re, im, MPFR_RNDN);
            mpfr_mul_2ui(next_im_, next_im_, 1, MPFR_RNDN);
            mpfr_add(next_im_, next_im_, c_im, MPFR_RNDN);
        };
        if (helper != nullptr) {
            helper->run_both(real_part, imaginary_part);
        } else {
            real_part();
            imaginary_part();
        }
        mpfr_swap(re, a_);
        mpfr_swap(im, next_im_);
    }

    /// 4 - |z|^2 from all of z's bits, which is negative once z has escaped. It lasts until the next call of any kind.
    const BigFloat& margin() {
        mpfr_fmma(a_, re, re, im, im, MPFR_RNDN);
        mpfr_ui_sub(a_, 4, a_, MPFR_RNDN);
        return a_;
    }

    /// Doubles decide that, except close to the bailout.
    bool has_escaped() {
        const double norm = Point{mpfr_get_d(re, MPFR_RNDN), mpfr_get_d(im, MPFR_RNDN)}.norm();
        return std::abs(norm - 4) < 0x1p-8 ? mpfr_cmp_d(margin(), 0) < 0 : norm > 4;
    }

    BigFloat c_re, c_im, re, im;

private:
    alignas(64) BigFloat a_;
    BigFloat b_;
    alignas(64) BigFloat next_im_;  // in a cache line of its own
};

}  // namespace lockstep::mandelbrot
