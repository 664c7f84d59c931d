#include "mandelbrot/locate.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "mandelbrot/deep/ball_orbit.hpp"
#include "mandelbrot/deep/orbit.hpp"
#include "mandelbrot/nucleus.hpp"

#include <map>
#include <utility>

namespace lockstep::mandelbrot {
namespace {

using deep::BigComplex;
using deep::Matrix;
using Wide = deep::FloatExp<double>;

/// A minibrot's edge is sharp after this many periods.
constexpr std::uint64_t periods_to_draw = 300;
/// The search gives up after this many cells, or this many iterations beyond those of a few cells.
constexpr std::uint64_t max_cells = 200'000, max_search_iterations = 40'000'000, few_cells = 32;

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

/// A branch and bound over cells of the plane. A cell is halved until its orbits either rule a period out, or lead
/// Newton's method to a nucleus. The cell that could hold the best nucleus goes first.
class Locator {
public:
    Locator(const Fractal& fractal, const runtime::Progress& progress)
        : formula_(fractal.formula), lattice_(fractal.view), progress_(progress),
          centre_(std::make_shared<BigComplex>(deep::bits_for(lattice_.exponent()) + 64)),
          to_plane_(Matrix{lattice_.steps().matrix, lattice_.steps().exponent}.normalised()),
          to_pixels_(to_plane_.inverse()) {
        centre_->set(lattice_.center().re, lattice_.center().im);
    }

    /// In the view. Of several with that period, the nearest to the centre.
    Nucleus lowest_period(std::uint32_t most, bool accepts_bulbs) {
        accepts_bulbs_ = accepts_bulbs;
        last_period_ = most;
        search(lattice_.width() / 2.0, lattice_.height() / 2.0);
        if (best_) return *best_;
        if (has_passed_bulbs_ && !has_unsettled_cells_) {
            throw input_error("there is only a bulb in the view, and no small copy of the set; centre it on a "
                              "filament, or give [:bulbs:]");
        }
        if (!has_unsettled_cells_) {
            throw input_error("there is no minibrot in the view: all of it escapes, or lies within a bulb whose "
                              "nucleus is elsewhere; centre it on the set's edge");
        }
        throw input_error("there is no minibrot of a period up to {} in the view; centre it on the set's edge, or "
                          "raise [:iterations:]",
                          io::with_commas(most));
    }

    /// To the centre, in the view or around it.
    Nucleus nearest_of(std::uint32_t period) {
        constexpr double views_around = 1000, furthest = 1e100;
        wanted_period_ = last_period_ = period;
        double radius = views_around * std::max(lattice_.width(), lattice_.height());
        const auto direct = converge(formula_, period, *centre_, std::max(lattice_.exponent() + 10, 2),
                                     lattice_.exponent(), progress_.part(0, 0.9));
        done_ = 0.9;
        if (direct && direct->period == period && rank_of(*direct).distance < furthest) {
            best_ = direct;
            known_.push_back(*direct);
            radius = rank_of(*direct).distance;
        }
        if (radius > 0) search(radius, radius);
        if (best_ && rank_of(*best_).distance <= radius) return *best_;
        throw input_error(
            "there is no nucleus of period {} within {} times the view; zoom out, or leave the period out",
            io::with_commas(period), views_around);
    }

private:
    /// What makes a nucleus better than another. For a cell, it is the best that a nucleus there could be.
    struct Rank {
        std::uint32_t period = 0;
        double distance = 0;  ///< from the centre, in pixels

        auto operator<=>(const Rank&) const = default;
    };

    struct Cell {
        std::shared_ptr<BigComplex> middle;
        Wide half;                 ///< its half width and half height, in pixels
        std::uint32_t period = 0;  ///< lower ones are ruled out
        std::unique_ptr<deep::BallOrbit> orbit;
    };

    void search(double half_width, double half_height) {
        add({centre_, Wide{half_width, half_height, 0}.normalised(), wanted_period_.value_or(1)});
        while (!queue_.empty()) {
            auto next = queue_.extract(queue_.begin());
            // Of two nuclei that are about as near, such as mirror images, the first serves.
            const Rank rank{next.key().period, next.key().distance * (1 + 0x1p-10)};
            if (best_ && rank >= rank_of(*best_)) return;
            if (cells_ > max_cells || iterations_ > max_search_iterations + few_cells * rank.period)
                give_up(rank.period);
            examine(std::move(next.mapped()));
        }
    }

    void add(Cell cell) {
        const Point middle = pixel_of(*cell.middle);
        const Wide half = cell.half.aligned(0);
        const double distance =
            std::hypot(std::max(std::abs(middle.re) - half.re, 0.0), std::max(std::abs(middle.im) - half.im, 0.0));
        const Rank rank{cell.period, distance};
        queue_.emplace_hint(queue_.lower_bound(rank), rank, std::move(cell));  // among equals, the latest goes first
    }

    /// Follows a cell's orbits until they leave a period open. After twice its last period, other cells get their turn.
    void examine(Cell cell) {
        if (!cell.orbit) {
            cell.orbit = std::make_unique<deep::BallOrbit>(formula_, *cell.middle, shape_of(cell));
            ++cells_;
        }
        deep::BallOrbit& orbit = *cell.orbit;
        const std::uint32_t last = best_ ? best_->period : last_period_;
        const auto pause = static_cast<std::uint32_t>(std::min<std::uint64_t>(last, 2 * std::uint64_t{cell.period}));
        for (bool was_waiting = orbit.iteration() == cell.period; was_waiting || orbit.iteration() < pause;) {
            if (!std::exchange(was_waiting, false)) orbit.step();
            if (++iterations_ % report_every(*cell.middle) == 0) progress_.report(done_);
            const std::uint32_t n = orbit.iteration();
            const bool is_open = n >= cell.period && n % formula_.lines.size() == 0 && orbit.may_be_zero();
            if (!is_open && orbit.is_settled()) return;
            if (!is_open && !orbit.is_vague()) continue;
            cell.period = std::max(cell.period, n);
            if (!is_open) return split(cell);
            // Newton's method is slow, so it waits until no other cell could have a lower period.
            if (!queue_.empty() && queue_.begin()->first.period < n) return add(std::move(cell));
            if (!settles_period(cell)) return split(cell);
            if (best_ && best_->period <= n) return;
        }
        cell.period = pause + 1;
        if (pause < last) return add(std::move(cell));
        has_unsettled_cells_ = true;
    }

    /// Looks for a nucleus of the cell's period. True if the cell can have no other.
    bool settles_period(const Cell& cell) {
        if (!cell.orbit->suits_newton()) return false;
        const auto is_near = [&](const Nucleus& nucleus) {
            return (shape_of(cell).inverse() * difference(*nucleus.c, *cell.middle)).exponent < 1;
        };
        // The centre is tried first, since a view is usually centred on what is wanted.
        if (!wanted_period_ && std::exchange(tried_period_, cell.period) != cell.period) {
            known_.clear();
            if (cell.middle != centre_) try_from(*centre_, cell.period, lattice_.exponent() + 3);
        }
        if (std::ranges::any_of(known_, is_near)) return cell.orbit->is_linear();
        const auto found = try_from(*cell.middle, cell.period, shape_of(cell).norm().exponent + 3);
        return found && cell.orbit->is_linear() && is_near(*found);
    }

    /// Newton's method. It keeps the nucleus if that is the best so far.
    std::optional<Nucleus> try_from(const BigComplex& start, std::uint32_t period, int reach) {
        auto found = converge(formula_, period, start, reach, lattice_.exponent(), progress_.part(done_, 0.99));
        iterations_ += std::uint64_t{period} * (found ? found->newton_steps : 4);
        if (!found) return found;
        known_.push_back(*found);
        const Point pixel = pixel_of(*found->c);
        const bool counts = wanted_period_ ? found->period == *wanted_period_
                                           : 2 * std::abs(pixel.re) <= lattice_.width() + 1e-3 &&
                                                 2 * std::abs(pixel.im) <= lattice_.height() + 1e-3;
        if (counts && (!best_ || rank_of(*found) < rank_of(*best_)) && is_wanted(*found)) {
            best_ = found;
            done_ = 0.99;
        }
        return found;
    }

    bool is_wanted(const Nucleus& nucleus) {
        if (accepts_bulbs_) return true;
        iterations_ += 3 * std::uint64_t{nucleus.period};
        const bool copy = is_copy(formula_, nucleus, progress_.part(done_, done_));
        has_passed_bulbs_ = has_passed_bulbs_ || !copy;
        return copy;
    }

    /// Across its longer side.
    void split(const Cell& cell) {
        const auto [width, height, exponent] = cell.half;
        const Wide shift = width >= height ? Wide{width / 2, 0, exponent} : Wide{0, height / 2, exponent};
        const Wide half = Wide{width - shift.re, height - shift.im, exponent}.normalised();
        const long bits = std::max(mpfr_get_prec(cell.middle->re), deep::bits_for(to_plane_.exponent + half.exponent));
        for (const double side : {1.0, -1.0}) {
            const auto middle = std::make_shared<BigComplex>(bits);
            middle->set(*cell.middle);
            middle->add(to_plane_ * Wide{side * shift.re, side * shift.im, exponent});
            add({middle, half, cell.period});
        }
    }

    [[noreturn]] void give_up(std::uint32_t period) const {
        if (wanted_period_) {
            throw input_error("the nuclei of period {} are too many here to tell which is the nearest; zoom in on the "
                              "minibrot's surroundings",
                              io::with_commas(period));
        }
        throw input_error("the view has no minibrot of a period below {}, and is too intricate to search for the "
                          "lowest; zoom in on the set's edge, or give [:period:]",
                          io::with_commas(period));
    }

    [[nodiscard]] Matrix shape_of(const Cell& cell) const {
        return to_plane_ * Matrix{{cell.half.re, 0, 0, cell.half.im}, cell.half.exponent};
    }

    /// From the centre.
    [[nodiscard]] Point pixel_of(const BigComplex& c) const {
        const Wide pixel = to_pixels_ * difference(c, *centre_);
        return {std::ldexp(pixel.re, pixel.exponent), std::ldexp(pixel.im, pixel.exponent)};
    }

    [[nodiscard]] Rank rank_of(const Nucleus& nucleus) const {
        const Point pixel = pixel_of(*nucleus.c);
        return {nucleus.period, std::hypot(pixel.re, pixel.im)};
    }

    const Formula& formula_;
    Lattice lattice_;
    const runtime::Progress& progress_;
    std::shared_ptr<BigComplex> centre_;
    Matrix to_plane_, to_pixels_;

    std::optional<std::uint32_t> wanted_period_;
    std::uint32_t last_period_ = 0, tried_period_ = 0;
    std::multimap<Rank, Cell> queue_;
    std::optional<Nucleus> best_;
    std::vector<Nucleus> known_;  ///< all that Newton's method has found for the period at hand
    bool accepts_bulbs_ = true, has_passed_bulbs_ = false, has_unsettled_cells_ = false;
    std::uint64_t cells_ = 0, iterations_ = 0;
    double done_ = 0;
};

/// A square view round a pixel. It is small enough for what is found there to be near, and large enough for a click.
Fractal around(Fractal fractal, Point pixel) {
    constexpr int log2_closer = 4;
    const Lattice lattice(fractal.view);
    if (!(pixel.re >= 0 && pixel.re < lattice.width() && pixel.im >= 0 && pixel.im < lattice.height())) {
        throw bad_value("at", "the pixel {},{} is outside the view of {}x{}", pixel.re, pixel.im, lattice.width(),
                        lattice.height());
    }
    Center center = fractal.view.center();
    const long bits = deep::bits_for(lattice.exponent()) + 64;
    BigComplex c(bits);
    c.set(center.re, center.im);
    c.add(Matrix{lattice.steps().matrix, lattice.steps().exponent}.normalised() *
          Wide{pixel.re - lattice.width() / 2.0, pixel.im - lattice.height() / 2.0, 0});
    const std::size_t digits = std::min(static_cast<std::size_t>(bits) * 3 / 10, Decimal::max_digits);
    fractal.view = {
        1024, 1024,
        Center{c.re.to_decimal(digits), c.im.to_decimal(digits), center.zoom.scaled(log2_closer), center.transform}};
    return fractal;
}

Minibrot framed(const Fractal& fractal, const Nucleus& nucleus, const Placement& placement, double depth) {
    const double log_size = placement.log_size;
    const auto digits = static_cast<std::size_t>(std::max(Nucleus::spare_bits - log_size, 0.0) * 0.30103) + 8;
    const auto decimal = [&](const BigFloat& part) {
        const long exponent = deep::to_floatexp(part).exponent;
        if (static_cast<double>(exponent) < log_size - Nucleus::spare_bits) return Decimal(0);
        return positional(part.to_decimal(std::min(digits, Decimal::max_digits)));
    };
    Minibrot found{nucleus.period, positional(Decimal(1).scaled(log_size)), fractal, nucleus.newton_steps};
    const Center before = fractal.view.center();
    auto shape = placement.shape.terms;
    if (before.transform.flip) shape = {shape[0], -shape[1], shape[2], -shape[3]};
    Transform transform = Transform::of(shape);
    transform.stretch_amount = std::min(transform.stretch_amount, Transform::max_stretch);
    // The whole set reaches 2 from its nucleus, which is half the height at a zoom of 1.
    const double aspect = static_cast<double>(fractal.view.width) / fractal.view.height;
    const double log_whole = -log_size + (aspect < 1 ? Decimal(0.95 * aspect).log2() : 0);
    const double log_zoom = std::min(log_whole, std::max(-log_size * depth, before.zoom.log2()));
    found.fractal.view.place =
        Center{decimal(nucleus.c->re), decimal(nucleus.c->im), positional(Decimal(1).scaled(log_zoom)), transform};
    found.fractal.iterations =
        std::clamp<std::uint64_t>(periods_to_draw * nucleus.period, 1000, Fractal::max_iterations);
    found.fractal.precision = Precision::automatic;
    return found;
}

}  // namespace

Minibrot locate(const Fractal& fractal, const Search& search, const runtime::Progress& progress) {
    fractal.validate();
    if (fractal.formula.julia)
        throw input_error("a Julia set has no minibrots; locate one in the set that its constant is from");
    if (!(search.depth > 0 && search.depth <= 1))
        throw bad_value("depth", "the depth cannot be {}; it is a share above 0 and up to 1, such as 3/4",
                        search.depth);
    const std::size_t lines = fractal.formula.lines.size();
    if (search.period &&
        (*search.period == 0 || *search.period % lines != 0 || *search.period > Fractal::max_iterations)) {
        throw bad_value("period", "the period cannot be {}; it is a multiple of the formula's {}, up to {}",
                        *search.period, io::counted(lines, "line"), io::with_commas(Fractal::max_iterations));
    }
    const Fractal searched = search.at ? around(fractal, *search.at) : fractal;
    Locator locator(searched, progress);
    const Nucleus nucleus =
        search.period ? locator.nearest_of(*search.period)
                      : locator.lowest_period(std::max(fractal.iterations.value_or(0), Search::standard_periods),
                                              search.accepts_bulbs);
    Minibrot found =
        framed(fractal, nucleus, placement_of(fractal.formula, nucleus, progress.part(0.99, 0.99)), search.depth);
    found.fractal.validate();
    return found;
}

}  // namespace lockstep::mandelbrot
