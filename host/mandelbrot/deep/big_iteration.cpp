#include "mandelbrot/deep/big_iteration.hpp"

#include "mandelbrot/deep/second_core.hpp"
#include "mandelbrot/lattice.hpp"

namespace lockstep::mandelbrot::deep {

FloatExp<double> to_floatexp(const BigFloat& x) {
    long exponent = 0;
    const double mantissa = mpfr_get_d_2exp(&exponent, x, MPFR_RNDN);
    if (mantissa == 0 || exponent < zero_exponent) return {};
    return {mantissa, 0, static_cast<std::int32_t>(exponent)};
}

void BigComplex::set(const BigComplex& other) {
    mpfr_set(re, other.re, MPFR_RNDN);
    mpfr_set(im, other.im, MPFR_RNDN);
}

void BigComplex::set(const Decimal& real, const Decimal& imaginary) {
    mpfr_set_str(re, real.text().c_str(), 10, MPFR_RNDN);
    mpfr_set_str(im, imaginary.text().c_str(), 10, MPFR_RNDN);
}

void BigComplex::add(const BigComplex& other) {
    mpfr_add(re, re, other.re, MPFR_RNDN);
    mpfr_add(im, im, other.im, MPFR_RNDN);
}

void BigComplex::add(const FloatExp<double>& offset) {
    for (const auto& [part, mantissa] : {std::pair(&re, offset.re), std::pair(&im, offset.im)}) {
        BigFloat scaled(64, mantissa);
        mpfr_mul_2si(scaled, scaled, offset.exponent, MPFR_RNDN);
        mpfr_add(*part, *part, scaled, MPFR_RNDN);
    }
}

FloatExp<double> BigComplex::rounded() const {
    const FloatExp<double> y = to_floatexp(im);
    return to_floatexp(re) + FloatExp<double>{0, y.re, y.exponent};
}

BigDual::BigDual(long bits, unsigned tangent_count) : z(bits), term_(bits), a_(bits), b_(bits), next_im_(bits) {
    for (unsigned i = 0; i < tangent_count; ++i) tangents.emplace_back(bits);
}

BigDual& BigDual::operator=(const BigDual& other) {
    if (this == &other) return *this;
    z.set(other.z);
    for (std::size_t i = 0; i < tangents.size(); ++i) tangents[i].set(other.tangents[i]);
    return *this;
}

/// In two multiplications: (re + im)(re - im), and 2 re im.
void BigDual::square(const BigComplex* addend) {
    for (BigComplex& tangent : tangents) {
        scale(tangent, z);
        tangent.add(tangent);
    }
    const auto real_part = [&] {
        mpfr_add(a_, z.re, z.im, MPFR_RNDN);
        mpfr_sub(b_, z.re, z.im, MPFR_RNDN);
        mpfr_mul(a_, a_, b_, MPFR_RNDN);
        if (addend != nullptr) mpfr_add(a_, a_, addend->re, MPFR_RNDN);
    };
    const auto imaginary_part = [&] {
        mpfr_mul(next_im_, z.re, z.im, MPFR_RNDN);
        mpfr_mul_2ui(next_im_, next_im_, 1, MPFR_RNDN);
        if (addend != nullptr) mpfr_add(next_im_, next_im_, addend->im, MPFR_RNDN);
    };
    if (helper_ != nullptr) {
        helper_->run_both(real_part, imaginary_part);
    } else {
        real_part();
        imaginary_part();
    }
    mpfr_swap(z.re, a_);
    mpfr_swap(z.im, next_im_);
}

void BigDual::scale(BigComplex& product, const BigComplex& factor) {
    mpfr_fmms(a_, product.re, factor.re, product.im, factor.im, MPFR_RNDN);
    mpfr_fmma(b_, product.re, factor.im, product.im, factor.re, MPFR_RNDN);
    mpfr_swap(product.re, a_);
    mpfr_swap(product.im, b_);
}

void BigDual::multiply(const BigDual& other) {
    for (std::size_t i = 0; i < tangents.size(); ++i) {
        term_.set(other.tangents[i]);
        scale(term_, z);
        scale(tangents[i], other.z);
        tangents[i].add(term_);
    }
    scale(z, other.z);
}

void BigDual::rotate(float cos, float sin) {
    mpfr_set_flt(term_.re, cos, MPFR_RNDN);
    mpfr_set_flt(term_.im, sin, MPFR_RNDN);
    for (BigComplex& tangent : tangents) scale(tangent, term_);
    scale(z, term_);
}

void BigDual::fold(Axis axis) {
    BigFloat& part = part_of(z, axis);
    folded_.push_back(to_floatexp(part));
    if (mpfr_sgn(part) < 0) negate(axis);
    mpfr_abs(part, part, MPFR_RNDN);  // for -0
}

void BigDual::negate(Axis axis) {
    for (BigComplex& tangent : tangents) mpfr_neg(part_of(tangent, axis), part_of(tangent, axis), MPFR_RNDN);
    mpfr_neg(part_of(z, axis), part_of(z, axis), MPFR_RNDN);
}

const BigFloat& BigDual::margin() {
    mpfr_fmma(a_, z.re, z.re, z.im, z.im, MPFR_RNDN);
    mpfr_ui_sub(a_, 4, a_, MPFR_RNDN);
    return a_;
}

/// Doubles decide that, except close to the bailout.
bool BigDual::has_escaped() {
    const double norm = Point{mpfr_get_d(z.re, MPFR_RNDN), mpfr_get_d(z.im, MPFR_RNDN)}.norm();
    return std::abs(norm - 4) < 0x1p-8 ? mpfr_cmp_d(margin(), 0) < 0 : norm > 4;
}

BigIteration::BigIteration(long bits, Formula formula, unsigned first_line, unsigned tangent_count)
    : BigDual(bits, tangent_count), c(bits), formula_(std::move(formula)), line_(first_line),
      stored_(bits, tangent_count) {
    if (formula_.julia) c.set(formula_.julia->re, formula_.julia->im);
}

BigComplex& BigIteration::place_at(const Decimal& re, const Decimal& im) {
    BigComplex& point = formula_.julia ? z : c;
    point.set(re, im);
    return point;
}

void BigIteration::iterate(SecondCore* helper) {
    const Line& line = formula_.line_at(line_++);
    helper_ = helper;
    folded_.clear();
    // A final square adds c as it goes, so that a second core shares the additions too.
    const bool ends_in_square = line.back().opcode == Opcode::sqr;
    apply_line<BigDual>(std::span(line).first(line.size() - (ends_in_square ? 1 : 0)), *this, stored_);
    ends_in_square ? square(&c) : z.add(c);
    for (std::size_t i = 0; i < tangents.size(); ++i) {
        BigFloat& along = i == 0 ? tangents[i].re : tangents[i].im;
        mpfr_add_ui(along, along, 1, MPFR_RNDN);
    }
}

}  // namespace lockstep::mandelbrot::deep
