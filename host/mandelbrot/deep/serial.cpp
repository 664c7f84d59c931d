#include "mandelbrot/deep/serial.hpp"

namespace lockstep::mandelbrot::deep {
namespace {

/// Each move is the first of three that is allowed: a plain one, a skip, or an exact iteration.
template <class Real>
class Sample {
public:
    Sample(const Tables<Real>& tables, const Wide<Real>& dc)
        : tables_(tables), dc_(dc), plain_dc_(dc.aligned(0, 3 * Limits::plain)), dz_(dc) {}

    Escape follow(std::uint32_t limit, const runtime::Progress& progress) {
        for (std::uint32_t steps = 1; n_ < limit; ++steps) {
            if (steps % (1U << 16) == 0) progress.report(0);
            result_.steps = steps;
            if (!plain_move() && !skip() && !exact_iteration()) break;
        }
        result_.count = std::min(n_, limit);
        return result_;
    }

private:
    using Limits = Tolerances<Real>;
    using Table = Tables<Real>;

    /// An iteration, or a rebase, without exponents.
    bool plain_move() {
        if (dz_.exponent < Limits::plain) return false;
        const Wide<Real> dz = dz_.aligned(0);
        const auto [reference_re, reference_im, gate, unused] = tables_.plain[m_];
        const Real re = reference_re + dz.re, im = reference_im + dz.im;
        const Real difference = dz.re * dz.re + dz.im * dz.im, norm = re * re + im * im;
        if (difference < gate || norm > 4) return false;
        if (norm < difference * power_of_two<Real>(2 * Limits::rebase)) {
            dz_ = {re, im, 0};
            m_ = 0;
            return true;
        }
        const Wide<Real> product = Wide<Real>{re + reference_re, im + reference_im, 0} * dz;
        dz_ = {product.re + plain_dc_.re, product.im + plain_dc_.im, 0};
        advance(1);
        return true;
    }

    /// The longest that is valid.
    bool skip() {
        dz_ = dz_.normalised();
        if (m_ % Table::shortest_skip != 1 || m_ == tables_.last()) return false;
        const std::uint32_t block = m_ / Table::shortest_skip;
        std::optional<std::uint32_t> best;
        for (std::uint32_t level = 0; level <= tables_.top_level && block % (1U << level) == 0; ++level) {
            if (dz_.exponent <= tables_.reaches[Table::skip_index(block, level)]) best = level;
        }
        if (!best) return false;
        const auto& skip = tables_.skips[Table::skip_index(block, *best)];
        dz_ = Wide<Real>{skip.a_re, skip.a_im, skip.a_exponent} * dz_ +
              Wide<Real>{skip.b_re, skip.b_im, skip.b_exponent} * dc_;
        advance(std::min(Table::shortest_skip << *best, tables_.last() - m_));
        return true;
    }

    /// False if the sample has escaped: |z|^2 - |Z|^2, which is the dot product of z + Z and dz, exceeds the margin.
    bool exact_iteration() {
        const auto& entry = tables_.exact[m_];
        const Wide<Real> reference{entry.re, entry.im, entry.exponent};
        const Wide<Real> z = reference + dz_;
        Wide<Real> factor = z + reference;
        const Wide<Real> rise{factor.re * dz_.re + factor.im * dz_.im, 0, factor.exponent + dz_.exponent};
        if ((rise + Wide<Real>{-entry.margin, 0, entry.margin_exponent}).re > 0) {
            result_.re = static_cast<float>(z.aligned(0).re);
            result_.im = static_cast<float>(z.aligned(0).im);
            return false;
        }
        if (m_ == tables_.last() || z.exponent < dz_.exponent + Limits::rebase) {
            factor = dz_ = z;
            m_ = 0;
        }
        dz_ = factor * dz_ + dc_;
        advance(1);
        return true;
    }

    void advance(std::uint32_t iterations) {
        n_ += iterations;
        m_ += iterations;
    }

    const Table& tables_;
    Wide<Real> dc_, plain_dc_, dz_;
    std::uint32_t n_ = 1;  ///< the sample's iteration
    std::uint32_t m_ = 1;  ///< the reference's
    Escape result_;
};

}  // namespace

template <class Real>
Escape perturb(const Tables<Real>& tables, Point offset, int exponent, std::uint32_t limit,
               const runtime::Progress& progress) {
    const Wide<Real> dc{static_cast<Real>(offset.re), static_cast<Real>(offset.im), exponent};
    return Sample<Real>(tables, dc.normalised()).follow(limit, progress);
}

template Escape perturb(const Tables<float>&, Point, int, std::uint32_t, const runtime::Progress&);
template Escape perturb(const Tables<double>&, Point, int, std::uint32_t, const runtime::Progress&);

}  // namespace lockstep::mandelbrot::deep
