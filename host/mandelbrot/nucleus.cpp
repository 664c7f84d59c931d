#include "mandelbrot/nucleus.hpp"

#include "io/error.hpp"
#include "mandelbrot/deep/orbit.hpp"

#include <numbers>

namespace lockstep::mandelbrot {
namespace {

using deep::BigComplex;
using deep::BigIteration;
using deep::Matrix;
using Wide = deep::FloatExp<double>;

constexpr unsigned max_newton_steps = 64;

const Matrix identity = Matrix::of({1, 0, 0});

double log_scale(const Matrix& m) {
    return m.exponent + std::log2(std::abs(m.terms[0] * m.terms[3] - m.terms[1] * m.terms[2])) / 2;
}

/// An orbit from 0, with its derivatives in low precision.
struct Walk {
    BigIteration big;
    const Formula& formula;
    Wide z;
    Matrix by_c, by_first = identity;  ///< the second is by z after the first iteration
    std::uint32_t n = 0;

    Walk(const Formula& of, const BigComplex& c, unsigned tangents)
        : big(mpfr_get_prec(c.re), of, 0, tangents), formula(of) {
        big.c.set(c);
    }

    /// False once it is far out.
    bool step() {
        big.iterate();
        const Matrix jacobian = deep::linearise(formula.line_at(n), z, big.folded()).jacobian;
        by_c = jacobian * by_c + identity;
        if (n++ != 0) by_first = jacobian * by_first;
        z = big.z.rounded();
        return z.exponent < 8;
    }

    /// Whether a period can end here.
    [[nodiscard]] bool ends_a_round() const { return n % formula.lines.size() == 0; }

    [[nodiscard]] Placement placement() const {
        const double degree = degree_of(formula.lines[0]);
        Matrix shape = by_c.inverse() * by_first;
        if (formula.is_conformal()) {
            const double angle = -std::atan2(by_first.terms[2], by_first.terms[0]) * degree / (degree - 1);
            shape = shape * Matrix::of({std::cos(angle), std::sin(angle), 0});
        }
        return {shape, -log_scale(by_c) - log_scale(by_first) / (degree - 1),
                log_scale(by_c) / 2 + log_scale(by_first)};
    }
};

/// Subtracts the inverse of the tangents' matrix times z from c, and returns that step.
Wide take_newton_step(const BigIteration& big, BigComplex& c) {
    const long bits = mpfr_get_prec(c.re);
    const BigComplex& u = big.tangents.front();
    BigComplex v(bits), step(bits);
    v.set(big.tangents.back());
    if (big.tangents.size() == 1) {
        mpfr_swap(v.re, v.im);
        mpfr_neg(v.re, v.re, MPFR_RNDN);
    }
    BigFloat determinant(bits);
    mpfr_fmms(determinant, u.re, v.im, v.re, u.im, MPFR_RNDN);
    if (mpfr_zero_p(determinant) != 0) return {1, 0, 8};
    mpfr_fmms(step.re, big.z.re, v.im, v.re, big.z.im, MPFR_RNDN);
    mpfr_fmms(step.im, u.re, big.z.im, big.z.re, u.im, MPFR_RNDN);
    for (const auto& [part, of_step] : {std::pair(&c.re, &step.re), std::pair(&c.im, &step.im)}) {
        mpfr_div(*of_step, *of_step, determinant, MPFR_RNDN);
        mpfr_sub(*part, *part, *of_step, MPFR_RNDN);
    }
    return step.rounded();
}

/// Goes to the end of `period`, or of a divisor whose nucleus this is already. Gives that, or 0 for an escape.
std::uint32_t walk_for(std::uint32_t period, int reach, Walk& walk, const runtime::Progress& progress) {
    while (walk.n < period) {
        if (!walk.step() && walk.z.exponent > 1 << 20) return 0;
        if (walk.n % report_every(walk.big.c) == 0) progress.report(0);
        if (period % walk.n != 0 || !walk.ends_a_round()) continue;
        // Near a parabolic point the estimate of the size is far too large, so the step must also be within reach.
        const int step = (walk.by_c.inverse() * walk.z).exponent;
        if (step < reach && step < walk.placement().log_size - 8) break;
    }
    return walk.n;
}

Placement placement_beside(const Formula& formula, const Nucleus& nucleus, std::initializer_list<Wide> offsets,
                           const runtime::Progress& progress) {
    BigComplex c(mpfr_get_prec(nucleus.c->re));
    c.set(*nucleus.c);
    for (const Wide& offset : offsets) c.add(offset);
    Walk walk(formula, c, 0);
    while (walk.n < nucleus.period) {
        walk.step();
        if (walk.n % report_every(c) == 0) progress.report(0);
    }
    return walk.placement();
}

}  // namespace

std::optional<Nucleus> converge(const Formula& formula, std::uint32_t period, const BigComplex& start, int reach,
                                int view_exponent, const runtime::Progress& progress) {
    const auto c = std::make_shared<BigComplex>(mpfr_get_prec(start.re));
    c->set(start);
    double done = 0;
    for (unsigned steps = 1; steps <= max_newton_steps; ++steps) {
        Walk walk(formula, *c, formula.is_conformal() ? 1 : 2);
        period = walk_for(period, reach, walk, progress.part(done, done));
        if (period == 0) return std::nullopt;
        const int step = take_newton_step(walk.big, *c).exponent;
        const double log_size = walk.placement().log_size, goal = log_size - Nucleus::spare_bits;
        if (difference(*c, start).exponent > reach || !std::isfinite(log_size)) return std::nullopt;
        if (log_size < -View::max_zoom_exponent * 3.3 && step < log_size / 2)
            throw input_error("the minibrot is deeper than the limit, a zoom of 1e{}", View::max_zoom_exponent);
        const long needed = deep::bits_for(static_cast<int>(std::max(log_size, -4e5)) - Nucleus::spare_bits) + 64,
                   bits = mpfr_get_prec(c->re);
        if (step < goal && bits >= needed) return Nucleus{period, c, steps};
        // Each step doubles the digits that are right, and needs no more than that.
        const long next = deep::bits_for(4 * std::max(step, -100'000) - 3 * std::min(view_exponent, 0)) + 64;
        for (BigFloat* part : {&c->re, &c->im})
            mpfr_prec_round(*part, std::max(bits, std::min(needed, next)), MPFR_RNDN);
        done = std::clamp(std::log2(std::max(1.0, 1.0 * view_exponent - step)) /
                              std::log2(std::max(view_exponent - goal, 2.0)),
                          done, 0.99);
    }
    return std::nullopt;
}

Placement placement_of(const Formula& formula, const Nucleus& nucleus, const runtime::Progress& progress) {
    const auto placement_at = [&](const Wide& offset) {
        Placement found = placement_beside(formula, nucleus, {offset}, progress);
        found.side = offset;
        return found;
    };
    const Placement own = placement_at({});
    if (formula.folds() == 0) return own;
    // A nucleus on a fold, such as the Burning Ship's real axis, has other derivatives on each side. The minibrot's
    // body lies on the side where it is largest.
    const int near = static_cast<int>(own.log_size) - 60;
    Placement largest = placement_at({-1, -1.25, near});
    for (const Wide& offset : {Wide{1.25, -1, near}, Wide{1, 1.25, near}, Wide{-1.25, 1, near}}) {
        const Placement side = placement_at(offset);
        if (side.log_size > largest.log_size + 1e-9) largest = side;
    }
    return largest;
}

bool is_copy(const Formula& formula, const Nucleus& nucleus, const runtime::Progress& progress) {
    // The estimate is 0 for a perfect copy, and about 1 for a disc.
    constexpr double most_distortion = 0.4, step = 1.0 / 64;
    const Placement own = placement_of(formula, nucleus, progress);
    const double log_unit = own.log_size - log_scale(own.shape);
    if (!std::isfinite(log_unit)) return false;
    const auto change_towards = [&](double re, double im) {
        const double length = step * std::exp2(log_unit - std::floor(log_unit));
        const Wide offset = own.shape * Wide{re * length, im * length, static_cast<int>(std::floor(log_unit))};
        return std::abs(placement_beside(formula, nucleus, {own.side, offset}, progress).log_bend - own.log_bend);
    };
    // Across a fold the derivatives jump, so the smoother way counts.
    const auto change_along = [&](double re, double im) {
        return formula.folds() == 0 ? change_towards(re, im)
                                    : std::min(change_towards(re, im), change_towards(-re, -im));
    };
    return std::hypot(change_along(1, 0), change_along(0, 1)) * std::numbers::ln2 / step < most_distortion;
}

Wide difference(const BigComplex& a, const BigComplex& b) {
    BigComplex offset(64);
    mpfr_sub(offset.re, a.re, b.re, MPFR_RNDN);
    mpfr_sub(offset.im, a.im, b.im, MPFR_RNDN);
    return offset.rounded();
}

std::uint32_t report_every(const BigComplex& c) {
    return static_cast<std::uint32_t>(std::max(1L, (1L << 16) / mpfr_get_prec(c.re)));
}

}  // namespace lockstep::mandelbrot
