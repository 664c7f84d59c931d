#include "mandelbrot/deep/big_iteration.hpp"

#include "mandelbrot/deep/second_core.hpp"
#include "mandelbrot/iteration.hpp"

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

BigIteration::BigIteration(long bits, Formula formula, unsigned first_line, unsigned tangent_count)
    : c(bits), z(bits), formula_(std::move(formula)), line_(first_line), stored_(bits), term_(bits), a_(bits), b_(bits),
      next_im_(bits) {
    if (formula_.julia) c.set(formula_.julia->re, formula_.julia->im);
    for (unsigned i = 0; i < tangent_count; ++i) {
        tangents.emplace_back(bits);
        stored_tangents_.emplace_back(bits);
    }
}

BigComplex& BigIteration::place_at(const Decimal& re, const Decimal& im) {
    BigComplex& point = formula_.julia ? z : c;
    point.set(re, im);
    return point;
}

/// In two multiplications: (re + im)(re - im), and 2 re im.
void BigIteration::square(SecondCore* helper, bool adds_c) {
    const auto real_part = [&] {
        mpfr_add(a_, z.re, z.im, MPFR_RNDN);
        mpfr_sub(b_, z.re, z.im, MPFR_RNDN);
        mpfr_mul(a_, a_, b_, MPFR_RNDN);
        if (adds_c) mpfr_add(a_, a_, c.re, MPFR_RNDN);
    };
    const auto imaginary_part = [&] {
        mpfr_mul(next_im_, z.re, z.im, MPFR_RNDN);
        mpfr_mul_2ui(next_im_, next_im_, 1, MPFR_RNDN);
        if (adds_c) mpfr_add(next_im_, next_im_, c.im, MPFR_RNDN);
    };
    if (helper != nullptr) {
        helper->run_both(real_part, imaginary_part);
    } else {
        real_part();
        imaginary_part();
    }
    mpfr_swap(z.re, a_);
    mpfr_swap(z.im, next_im_);
}

void BigIteration::multiply(BigComplex& product, const BigComplex& factor) {
    mpfr_fmms(a_, product.re, factor.re, product.im, factor.im, MPFR_RNDN);
    mpfr_fmma(b_, product.re, factor.im, product.im, factor.re, MPFR_RNDN);
    mpfr_swap(product.re, a_);
    mpfr_swap(product.im, b_);
}

void BigIteration::apply_to_tangents(Opcode opcode) {
    for (std::size_t i = 0; i < tangents.size(); ++i) {
        BigComplex& tangent = tangents[i];
        if (opcode == Opcode::store) {
            stored_tangents_[i].set(tangent);
        } else if (opcode == Opcode::sqr || opcode == Opcode::mul) {
            if (opcode == Opcode::mul) {
                term_.set(stored_tangents_[i]);
                multiply(term_, z);
            }
            multiply(tangent, opcode == Opcode::mul ? stored_ : z);
            const BigComplex& other = opcode == Opcode::mul ? term_ : tangent;
            mpfr_add(tangent.re, tangent.re, other.re, MPFR_RNDN);
            mpfr_add(tangent.im, tangent.im, other.im, MPFR_RNDN);
        } else if (opcode == Opcode::rot) {
            multiply(tangent, term_);
        } else if (!is_fold(opcode) || mpfr_sgn(part_for(opcode, z)) < 0) {
            mpfr_neg(part_for(opcode, tangent), part_for(opcode, tangent), MPFR_RNDN);
        }
    }
}

void BigIteration::iterate(SecondCore* helper) {
    const Line& line = formula_.line_at(line_++);
    folded_.clear();
    if (std::ranges::find(line, Opcode::mul, &Instruction::opcode) <
        std::ranges::find(line, Opcode::store, &Instruction::opcode)) {
        apply_to_tangents(Opcode::store);
        stored_.set(z);
    }
    for (const Instruction& instruction : line) {
        const Opcode opcode = instruction.opcode;
        if (opcode == Opcode::rot) {
            mpfr_set_flt(term_.re, instruction.cos, MPFR_RNDN);
            mpfr_set_flt(term_.im, instruction.sin, MPFR_RNDN);
        }
        apply_to_tangents(opcode);
        BigFloat& part = part_for(opcode, z);
        switch (opcode) {
        case Opcode::store: stored_.set(z); break;
        case Opcode::sqr: square(helper, &instruction == &line.back()); break;
        case Opcode::mul: multiply(z, stored_); break;
        case Opcode::rot: multiply(z, term_); break;
        case Opcode::absx:
        case Opcode::absy:
            folded_.push_back(to_floatexp(part));
            mpfr_abs(part, part, MPFR_RNDN);
            break;
        case Opcode::negx:
        case Opcode::negy: mpfr_neg(part, part, MPFR_RNDN); break;
        }
    }
    if (line.back().opcode != Opcode::sqr) {
        mpfr_add(z.re, z.re, c.re, MPFR_RNDN);
        mpfr_add(z.im, z.im, c.im, MPFR_RNDN);
    }
    for (std::size_t i = 0; i < tangents.size(); ++i) {
        BigFloat& along = i == 0 ? tangents[i].re : tangents[i].im;
        mpfr_add_ui(along, along, 1, MPFR_RNDN);
    }
}

const BigFloat& BigIteration::margin() {
    mpfr_fmma(a_, z.re, z.re, z.im, z.im, MPFR_RNDN);
    mpfr_ui_sub(a_, 4, a_, MPFR_RNDN);
    return a_;
}

/// Doubles decide that, except close to the bailout.
bool BigIteration::has_escaped() {
    const double norm = Point{mpfr_get_d(z.re, MPFR_RNDN), mpfr_get_d(z.im, MPFR_RNDN)}.norm();
    return std::abs(norm - 4) < 0x1p-8 ? mpfr_cmp_d(margin(), 0) < 0 : norm > 4;
}

}  // namespace lockstep::mandelbrot::deep
