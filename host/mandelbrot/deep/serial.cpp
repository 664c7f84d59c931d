#include "mandelbrot/deep/serial.hpp"

namespace lockstep::mandelbrot::deep {
namespace {

/// |x + difference| - |x|, without the cancellation.
template <class Real>
Real folded_difference(Real x, Real difference) {
    if (x + difference < 0) return x < 0 ? -difference : -(x + x + difference);
    return x < 0 ? x + x + difference : difference;
}

template <class Real>
Complex<Real> tidied(Complex<Real> z) {
    return z;
}

template <class Real>
FloatExp<Real> tidied(const FloatExp<Real>& z) {
    return z.normalised();
}

/// A fold's operand on the scale of dz's mantissa. Any that is much larger does what a little larger would.
template <class Real>
Real operand_for(const typename Tables<Real>::Fold& fold, const FloatExp<Real>& dz) {
    return FloatExp<Real>{fold.mantissa, 0, std::min(fold.exponent, dz.exponent + 10)}.aligned(dz.exponent).re;
}

template <class Real>
Real operand_for(const typename Tables<Real>::Fold& fold, const Complex<Real>& /*dz*/) {
    return fold.plain;
}

/// A number for `apply_line`: a sample's z as a reference and a difference. `Form` is Complex or FloatExp.
template <template <class> class Form, class Real>
struct Perturbed {
    using Number = Form<Real>;

    Number reference, dz;
    Tangents<Number> tangents;
    const typename Tables<Real>::Fold* next_fold = nullptr;

    /// All of an iteration but adding c.
    void apply(const Line& line) {
        Perturbed stored{};
        apply_line(line, *this, stored);
    }

    void square() {
        const Number z = reference + dz;
        tangents.square(z);
        dz = (z + reference) * dz;
        reference = tidied(reference * reference);
    }
    void multiply(const Perturbed& other) {
        const Number factor = other.reference + other.dz;
        tangents.multiply(reference + dz, factor, other.tangents);
        dz = reference * other.dz + dz * factor;
        reference = tidied(reference * other.reference);
    }
    void rotate(float cos, float sin) {
        Number factor{static_cast<Real>(cos), static_cast<Real>(sin)};
        if constexpr (std::same_as<Number, FloatExp<Real>>) factor.exponent = 0;
        tangents.rotate(factor);
        dz = dz * factor;
        reference = tidied(reference * factor);
    }
    void fold(Axis axis) {
        const Real x = operand_for(*next_fold, dz);
        Real& difference = part_of(dz, axis);
        if (x + difference < 0) tangents.negate(axis);
        difference = folded_difference(x, difference);
        if (next_fold++->mantissa < 0) part_of(reference, axis) = -part_of(reference, axis);
    }
    void negate(Axis axis) {
        tangents.negate(axis);
        part_of(dz, axis) = -part_of(dz, axis);
        part_of(reference, axis) = -part_of(reference, axis);
    }
};

/// Each step is the first of three that is allowed: a plain one, a BLA, or an exact iteration.
template <class Real>
class Sample {
public:
    Sample(const Formula& formula, const Tables<Real>& tables, const Start& start)
        : formula_(formula), tables_(tables), cursor_(tables), folds_(formula.folds()), degree_(formula.degree()) {
        dz_ = Wide{static_cast<Real>(start.offset.re), static_cast<Real>(start.offset.im), start.exponent}.normalised();
        tangents_ = {start.tangents, {{{1, 0, start.unit_exponent}, {0, 1, start.unit_exponent}}}};
        units_.count = start.tangents;
        if (formula.julia) {
            n_ = 0;
            m_ = static_cast<std::uint32_t>(formula.lines.size()) * tables.stride();
        } else {
            dc_ = dz_;
            units_ = tangents_;
        }
        plain_dc_ = plain_of(dc_);
        plain_units_ = plain_of(units_);
    }

    Escape follow(std::uint32_t limit, const runtime::Progress& progress) {
        for (std::uint32_t steps = 1; n_ < limit; ++steps) {
            if (steps % (1U << 16) == 0) progress.report(0);
            result_.steps = steps;
            if (!plain_step() && !bla_step() && !exact_iteration()) break;
        }
        result_.count = std::min(n_, limit);
        return result_;
    }

private:
    using Limits = Tolerances<Real>;
    using Table = Tables<Real>;
    using Plain = Complex<Real>;
    using Wide = FloatExp<Real>;

    static Plain plain_of(Wide z) {
        z.exponent = std::min(z.exponent, Limits::max_tangent);
        z = z.aligned(0, 3 * Limits::plain);
        return {z.re, z.im};
    }
    static Tangents<Plain> plain_of(const Tangents<Wide>& tangents) {
        return {tangents.count, {plain_of(tangents.along[0]), plain_of(tangents.along[1])}};
    }

    [[nodiscard]] const Line& line() const { return formula_.line_at(n_); }
    [[nodiscard]] const typename Table::Fold* folds() const { return tables_.folds.data() + m_ * folds_; }

    void rebase(const Wide& z) {
        dz_ = z;
        m_ = static_cast<std::uint32_t>(n_ % formula_.lines.size()) * tables_.stride();
    }

    /// An iteration, or a rebase, without exponents.
    bool plain_step() {
        if (dz_.exponent < Limits::plain) return false;
        const Wide aligned = dz_.aligned(0);
        const auto [reference_re, reference_im, min_norm, unused] = cursor_.plain(m_);
        const Plain reference{reference_re, reference_im}, dz{aligned.re, aligned.im}, z = reference + dz;
        if (dz.norm() < min_norm || z.norm() > 4) return false;
        if (degree_ > 2 && z.norm() < power_of_two<Real>(Limits::least_norm(degree_))) return false;
        if (z.norm() < dz.norm() * power_of_two<Real>(2 * rebase_)) {
            rebase({z.re, z.im, 0});
            return true;
        }
        Perturbed<Complex, Real> next{reference, dz, {}, folds()};
        if (tangents_.count != 0) next.tangents = plain_of(tangents_);
        next.apply(line());
        dz_ = {next.dz.re + plain_dc_.re, next.dz.im + plain_dc_.im, 0};
        next.tangents.add(plain_units_);
        for (unsigned i = 0; i < tangents_.count; ++i)
            tangents_.along[i] = {next.tangents.along[i].re, next.tangents.along[i].im, 0};
        advance(1);
        return true;
    }

    /// Plain steps may have taken a tangent to any size, or to NaN.
    void bound_tangents() {
        const Real most = power_of_two<Real>(Limits::max_tangent);
        for (Wide& tangent : tangents_.all()) {
            const bool is_small = std::abs(tangent.re) < most && std::abs(tangent.im) < most;
            tangent = is_small ? tangent.normalised() : Wide{1, 0, Limits::max_tangent};
            tangent.exponent = std::min(tangent.exponent, Limits::max_tangent);
        }
    }

    [[nodiscard]] Wide approximated(std::uint32_t index, const Wide& x, const Wide& y) const {
        const auto& bla = tables_.blas[index];
        if (tables_.second_columns.empty())
            return Wide{bla.a_re, bla.a_im, bla.a_exponent} * x + Wide{bla.b_re, bla.b_im, bla.b_exponent} * y;
        const auto& second = tables_.second_columns[index];
        return Wide{bla.a_re * x.re + second.a_re * x.im, bla.a_im * x.re + second.a_im * x.im,
                    bla.a_exponent + x.exponent} +
               Wide{bla.b_re * y.re + second.b_re * y.im, bla.b_im * y.re + second.b_im * y.im,
                    bla.b_exponent + y.exponent};
    }

    /// The longest that is valid.
    bool bla_step() {
        dz_ = dz_.normalised();
        bound_tangents();
        const std::uint32_t block_length = tables_.block_length();
        if (m_ % block_length != 1 || m_ == tables_.last(m_)) return false;
        const std::uint32_t block = m_ / block_length;
        std::optional<std::uint32_t> best;
        for (std::uint32_t level = 0; level <= tables_.top_level && block % (1U << level) == 0; ++level) {
            if (dz_.exponent <= tables_.max_exponents[Table::bla_index(block, level)]) best = level;
        }
        if (!best) return false;
        const std::uint32_t index = Table::bla_index(block, *best);
        dz_ = approximated(index, dz_, dc_);
        for (unsigned i = 0; i < tangents_.count; ++i)
            tangents_.along[i] = approximated(index, tangents_.along[i], units_.along[i]);
        advance(std::min(block_length << *best, tables_.last(m_) - m_));
        return true;
    }

    /// False if the sample has escaped: |z|^2 - |Z|^2, which is the dot product of z + Z and dz, exceeds the margin.
    bool exact_iteration() {
        const auto entry = cursor_.exact(m_);
        Wide reference{entry.re, entry.im, entry.exponent};
        const Wide z = reference + dz_, both = z + reference;
        const Wide rise{both.re * dz_.re + both.im * dz_.im, 0, both.exponent + dz_.exponent};
        if ((rise + Wide{-entry.margin, 0, entry.margin_exponent}).re > 0) {
            const auto to_floats = [](auto x) {
                return Complex<float>{static_cast<float>(x.re), static_cast<float>(x.im)};
            };
            const Tangents<Plain> tangents = plain_of(tangents_);
            result_.last = {to_floats(z.aligned(0)),
                            {tangents.count, {to_floats(tangents.along[0]), to_floats(tangents.along[1])}}};
            return false;
        }
        if (m_ == tables_.last(m_) || z.exponent < dz_.exponent + rebase_) {
            rebase(z);
            reference = {};
        }
        Perturbed<FloatExp, Real> next{reference, dz_, tangents_, folds()};
        next.apply(line());
        dz_ = next.dz + dc_;
        next.tangents.add(units_);
        tangents_ = next.tangents;
        advance(1);
        return true;
    }

    void advance(std::uint32_t iterations) {
        n_ += iterations;
        m_ += iterations;
    }

    const Formula& formula_;
    const Table& tables_;
    typename Table::Cursor cursor_;
    std::size_t folds_;
    unsigned degree_;
    int rebase_ = Limits::rebase(degree_);
    Wide dz_, dc_;
    Tangents<Wide> tangents_, units_;
    Plain plain_dc_;
    Tangents<Plain> plain_units_;
    std::uint32_t n_ = 1;  ///< the sample's iteration
    std::uint32_t m_ = 1;  ///< its place in the tables
    Escape result_;
};

}  // namespace

template <class Real>
Escape perturb(const Formula& formula, const Tables<Real>& tables, const Start& start, std::uint32_t limit,
               const runtime::Progress& progress) {
    return Sample<Real>(formula, tables, start).follow(limit, progress);
}

template Escape perturb(const Formula&, const Tables<float>&, const Start&, std::uint32_t, const runtime::Progress&);
template Escape perturb(const Formula&, const Tables<double>&, const Start&, std::uint32_t, const runtime::Progress&);

}  // namespace lockstep::mandelbrot::deep
