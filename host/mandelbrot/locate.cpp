#include "mandelbrot/locate.hpp"

#include "io/text.hpp"
#include "lockstep/error.hpp"
#include "mandelbrot/deep/big_iteration.hpp"
#include "mandelbrot/deep/orbit.hpp"

#include <fmt/core.h>

namespace lockstep::mandelbrot {
namespace {

using deep::BigComplex;
using deep::BigIteration;
using deep::Matrix;
using Wide = deep::FloatExp<double>;

constexpr unsigned max_newton_steps = 64, max_candidates = 48;
/// The nucleus is found to this many bits of the minibrot's size.
constexpr int spare_bits = 48;
/// A minibrot's edge is sharp after this many periods.
constexpr std::uint64_t periods_to_draw = 300;

const Matrix identity = Matrix::of({1, 0, 0});

/// 0.25 for 2.5e-1, and so on where that takes only a few zeros.
Decimal positional(const Decimal& number) {
    const std::string_view text = number.text();
    const std::size_t mark = text.find('e'), sign = text.starts_with('-') ? 1 : 0;
    const int exponent = mark == std::string_view::npos ? 0 : io::to_integer<int>(text.substr(mark + 1)).value();
    if (exponent == 0 || std::abs(exponent) > 5 || text.size() + 5 > Decimal::max_digits) return number;
    std::string digits(text.substr(sign, mark - sign));
    std::erase(digits, '.');
    const auto point = static_cast<std::size_t>(std::max(exponent, 0)) + 1;
    digits.insert(0, std::max(-exponent, 0), '0');
    digits.resize(std::max(digits.size(), point + 1), '0');
    return Decimal::read(std::string(text.substr(0, sign)) + digits.insert(point, "."), "");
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

    /// Near a nucleus, the map of a whole period is the formula itself in other coordinates. This takes the c of those
    /// to the plane, and is given as its shape and the base-2 logarithm of its scale.
    [[nodiscard]] std::pair<Matrix, double> placement() const {
        const auto log_scale = [](const Matrix& m) {
            return m.exponent + std::log2(std::abs(m.terms[0] * m.terms[3] - m.terms[1] * m.terms[2])) / 2;
        };
        const double degree = degree_of(formula.lines[0]);
        Matrix shape = by_c.inverse() * by_first;
        if (formula.is_conformal()) {
            const double angle = -std::atan2(by_first.terms[2], by_first.terms[0]) * degree / (degree - 1);
            shape = shape * Matrix::of({std::cos(angle), std::sin(angle), 0});
        }
        return {shape, -log_scale(by_c) - log_scale(by_first) / (degree - 1)};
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

class Locator {
public:
    Locator(const Fractal& fractal, const runtime::Progress& progress)
        : fractal_(fractal), formula_(fractal.formula), lattice_(fractal.view), progress_(progress),
          centre_(deep::bits_for(lattice_.exponent()) + 64), nucleus_(64),
          to_samples_(Matrix{lattice_.steps().matrix, lattice_.steps().exponent}.normalised().inverse()) {
        centre_.set(lattice_.center().re, lattice_.center().im);
    }

    /// From the centre, and then from a grid: a view of low periods is too curved for one point to see all of it.
    std::uint32_t find_lowest() {
        constexpr std::size_t most_from_grid = 200;
        const std::uint32_t most = std::max(fractal_.iterations.value_or(0), Search::standard_periods);
        const Scan central = scan_centre(most);
        std::vector<Candidate> candidates = grid_candidates(central.period.value_or(most) - 1);
        candidates.resize(std::min(candidates.size(), most_from_grid));
        for (const Candidate& candidate : candidates) {
            if (const auto period = converge(candidate.period, candidate.start);
                period && is_in_view(offset_of_nucleus(), 1))
                return *period;
        }
        if (!central.period) refuse(central, most);
        return candidates.empty() ? *central.period : converge(central.tried.back()).value();
    }

    /// Newton's method from an offset of the centre. It gives the nucleus's own period, which divides `period`.
    std::optional<std::uint32_t> converge(std::uint32_t period, const Wide& start = {}) {
        set_bits(mpfr_get_prec(centre_.re));
        nucleus_.set(centre_);
        nucleus_.add(start);
        for (steps_ = 1; steps_ <= max_newton_steps; ++steps_) {
            Walk walk(formula_, nucleus_, formula_.is_conformal() ? 1 : 2);
            const std::uint32_t own_period = walk_for(period, walk);
            if (own_period == 0) return std::nullopt;
            period = own_period;
            const int step = take_newton_step(walk.big, nucleus_).exponent;
            std::tie(shape_, log_size_) = walk.placement();
            if (offset_of_nucleus().exponent > std::max(lattice_.exponent() + 10, 2) || !std::isfinite(log_size_))
                return std::nullopt;
            if (log_size_ < -View::max_zoom_exponent * 3.3 && step < log_size_ / 2)
                throw InputError(
                    fmt::format("the minibrot is deeper than the limit, a zoom of 1e{}", View::max_zoom_exponent));
            // Each step doubles the digits that are right, and needs no more than that.
            const long needed = deep::bits_for(static_cast<int>(std::max(log_size_, -4e5)) - spare_bits) + 64,
                       bits = mpfr_get_prec(nucleus_.re);
            if (step < log_size_ - spare_bits && bits >= needed) return period;
            set_bits(std::max(bits, std::min(needed, deep::bits_for(4 * std::max(step, -100'000) -
                                                                    3 * std::min(lattice_.exponent(), 0)) +
                                                         64)));
            const double to_go = lattice_.exponent() - (log_size_ - spare_bits);
            done_ =
                std::clamp(std::log2(std::max(1.0, 1.0 * lattice_.exponent() - step)) / std::log2(std::max(to_go, 2.0)),
                           done_, 0.99);
        }
        return std::nullopt;
    }

    [[nodiscard]] Minibrot result(std::uint32_t period, double depth) const {
        const auto digits = static_cast<std::size_t>(std::max(spare_bits - log_size_, 0.0) * 0.30103) + 8;
        const auto decimal = [&](const BigFloat& part) {
            const long exponent = deep::to_floatexp(part).exponent;
            if (static_cast<double>(exponent) < log_size_ - spare_bits) return Decimal(0);
            return positional(part.to_decimal(std::min(digits, Decimal::max_digits)));
        };
        Minibrot found{period, positional(Decimal(1).scaled(log_size_)), fractal_, steps_};
        const Transform before = lattice_.center().transform;
        auto shape = shape_.terms;
        if (before.flip) shape = {shape[0], -shape[1], shape[2], -shape[3]};
        Transform transform = Transform::of(shape);
        transform.stretch_amount = std::min(transform.stretch_amount, Transform::max_stretch);
        const double log_zoom = std::max(-log_size_ * depth, std::min(-log_size_, lattice_.center().zoom.log2()));
        found.fractal.view.place =
            Center{decimal(nucleus_.re), decimal(nucleus_.im), positional(Decimal(1).scaled(log_zoom)), transform};
        found.fractal.iterations = std::clamp<std::uint64_t>(periods_to_draw * period, 1000, Fractal::max_iterations);
        found.fractal.precision = Precision::automatic;
        return found;
    }

private:
    struct Scan {
        std::optional<std::uint32_t> period;  ///< of a nucleus in the view, which the last that was tried led to
        std::vector<std::uint32_t> tried;
        std::uint32_t iterations = 0;
    };

    struct Candidate {
        std::uint32_t period = 0;
        Wide start;  ///< from the centre
    };

    /// Iterates at an offset of the centre. For each period up to `most`, `see` gets the first step of Newton's method,
    /// until it returns false. Gives the iterations made.
    template <class See>
    std::uint32_t walk_from(const Wide& start, std::uint32_t most, See&& see) {
        BigComplex c(mpfr_get_prec(centre_.re));
        c.set(centre_);
        c.add(start);
        Walk walk(formula_, c, 0);
        for (bool goes_on = true; goes_on && walk.n < most;) {
            goes_on = walk.step();
            if (walk.n % report_every(centre_) == 0) progress_.report(done_);
            const Matrix inverse = walk.by_c.inverse();
            if (walk.ends_a_round() && inverse.exponent != deep::zero_exponent && !see(walk, inverse * walk.z)) break;
        }
        return walk.n;
    }

    /// Tries each period whose nucleus may be in the view, lowest first.
    Scan scan_centre(std::uint32_t most) {
        Scan found;
        found.iterations = walk_from({}, most, [&](const Walk& walk, const Wide& step) {
            // The estimate is only of the first order, so it gets some room, and less once it has often been wrong.
            if (!is_in_view(step, std::ldexp(2.0, -static_cast<int>(found.tried.size() / 8)))) return true;
            found.tried.push_back(walk.n);
            if (const auto period = converge(walk.n); period && is_in_view(offset_of_nucleus(), 1))
                found.period = period;
            return !found.period && found.tried.size() < max_candidates;
        });
        return found;
    }

    /// Each cell's first periods whose nucleus seems to be about a cell away, lowest first. The grid is as fine as a
    /// second allows, and so coarse for long periods, where the centre sees the whole view anyway.
    std::vector<Candidate> grid_candidates(std::uint32_t most) {
        const double cost = static_cast<double>(mpfr_get_prec(centre_.re)) / 128;
        const std::uint32_t longest = std::min(most, cost < 2 ? 128U : 10'000U);
        const int side = static_cast<int>(std::clamp(std::sqrt(3e5 / (cost * cost * (longest + 1))), 4.0, 48.0));
        std::vector<Candidate> candidates;
        for (int cell = 0; cell < side * side; ++cell) {
            const int column = cell % side, row = cell / side;
            const Wide start = to_samples_.inverse() * Wide{lattice_.width() * ((column + 0.5) / side - 0.5),
                                                            lattice_.height() * ((row + 0.5) / side - 0.5), 0};
            walk_from(start, longest, [&, left = 2](const Walk& walk, const Wide& step) mutable {
                if (walk.z.exponent > 1 || !is_in_view(step, 2.0 / side)) return true;
                if (!is_in_view(step + Wide{-start.re, -start.im, start.exponent}, 1 + 0.5 / side)) return true;
                candidates.push_back({walk.n, start});
                return --left > 0;
            });
        }
        std::ranges::stable_sort(candidates, {}, &Candidate::period);
        return candidates;
    }

    [[noreturn]] static void refuse(const Scan& central, std::uint32_t most) {
        if (!central.tried.empty()) {
            throw InputError(fmt::format("Newton's method does not converge within the view for {} from {} on; centre "
                                         "it on the set's edge, or zoom in on the minibrot's surroundings",
                                         io::counted(central.tried.size(), "likely period"),
                                         io::with_commas(central.tried.front())));
        }
        if (central.iterations < most) {
            throw InputError(fmt::format(
                "there is no minibrot in the view: its centre escapes after {}; centre it on the set's edge",
                io::counted(central.iterations, "iteration")));
        }
        throw InputError(fmt::format("there is no minibrot of a period up to {} in the view; centre it on the set's "
                                     "edge, or raise --iterations",
                                     io::with_commas(most)));
    }

    static std::uint32_t report_every(const BigComplex& c) {
        return static_cast<std::uint32_t>(std::max(1L, (1L << 16) / mpfr_get_prec(c.re)));
    }

    /// Goes to the end of `period`, or of a divisor whose nucleus this is already. Gives that, or 0 for an escape.
    std::uint32_t walk_for(std::uint32_t period, Walk& walk) const {
        while (walk.n < period) {
            if (!walk.step() && walk.z.exponent > 1 << 20) return 0;
            if (walk.n % report_every(nucleus_) == 0) progress_.report(done_);
            if (period % walk.n != 0 || !walk.ends_a_round()) continue;
            if ((walk.by_c.inverse() * walk.z).exponent < walk.placement().second - 8) break;
        }
        return walk.n;
    }

    void set_bits(long bits) {
        mpfr_prec_round(nucleus_.re, bits, MPFR_RNDN);
        mpfr_prec_round(nucleus_.im, bits, MPFR_RNDN);
    }

    [[nodiscard]] Wide offset_of_nucleus() const {
        BigComplex offset(64);
        mpfr_sub(offset.re, nucleus_.re, centre_.re, MPFR_RNDN);
        mpfr_sub(offset.im, nucleus_.im, centre_.im, MPFR_RNDN);
        return offset.rounded();
    }

    /// Whether an offset from the centre lies within so many times the view.
    [[nodiscard]] bool is_in_view(const Wide& offset, double times) const {
        const Wide samples = to_samples_ * offset;
        if (samples.exponent > 30) return false;
        const Wide plain = samples.aligned(0);
        return 2 * std::abs(plain.re) <= times * lattice_.width() &&
               2 * std::abs(plain.im) <= times * lattice_.height();
    }

    const Fractal& fractal_;
    const Formula& formula_;
    Lattice lattice_;
    const runtime::Progress& progress_;
    BigComplex centre_, nucleus_;
    Matrix to_samples_, shape_;
    double log_size_ = 0, done_ = 0;
    unsigned steps_ = 0;
};

}  // namespace

Minibrot locate(const Fractal& fractal, const Search& search, const runtime::Progress& progress) {
    fractal.validate();
    if (fractal.formula.julia)
        throw InputError("a Julia set has no minibrots; locate one in the set that its constant is from");
    if (!(search.depth > 0 && search.depth <= 1))
        throw InputError(
            fmt::format("the depth cannot be {}; it is a share above 0 and up to 1, such as 3/4", search.depth));
    const std::size_t lines = fractal.formula.lines.size();
    if (search.period &&
        (*search.period == 0 || *search.period % lines != 0 || *search.period > Fractal::max_iterations)) {
        throw InputError(fmt::format("the period cannot be {}; it is a multiple of the formula's {}, up to {}",
                                     *search.period, io::counted(lines, "line"),
                                     io::with_commas(Fractal::max_iterations)));
    }
    Locator locator(fractal, progress);
    const auto period = search.period ? locator.converge(*search.period) : locator.find_lowest();
    if (!period) {
        throw InputError(fmt::format("Newton's method does not converge to a nucleus of period {}; zoom in on its "
                                     "surroundings, or leave the period out",
                                     io::with_commas(search.period.value())));
    }
    if (search.period && period != search.period) {
        throw InputError(fmt::format("Newton's method does not converge to a nucleus of period {}, but to one of "
                                     "period {}; ask for that, or move the view",
                                     io::with_commas(*search.period), io::with_commas(*period)));
    }
    Minibrot found = locator.result(*period, search.depth);
    found.fractal.validate();
    return found;
}

}  // namespace lockstep::mandelbrot
