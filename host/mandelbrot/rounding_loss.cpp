#include "mandelbrot/rounding_loss.hpp"

#include "mandelbrot/iteration.hpp"

#include <bit>

namespace lockstep::mandelbrot {
namespace {

constexpr unsigned loss_samples = 64, tolerated_share = 16;
/// The iterations of all samples together, and of one. They bound the time that slow orbits take.
constexpr std::uint32_t loss_budget = 1U << 18, longest_orbit = 1U << 20;
/// A count is in doubt once the error of z is this share of its distance from the bailout.
constexpr double doubtful_share = 0x1p-8;

/// A linear map of the plane, as what it makes of 1 and of i.
struct Columns {
    Point of_re, of_im;

    /// The mean square of the factors by which it stretches.
    [[nodiscard]] double norm() const { return (of_re.norm() + of_im.norm()) / 2; }
    [[nodiscard]] Columns transposed() const { return {{of_re.re, of_im.re}, {of_re.im, of_im.im}}; }
    [[nodiscard]] Columns plus(double diagonal) const {
        return {of_re + Point{diagonal, 0}, of_im + Point{0, diagonal}};
    }
    Point operator()(Point v) const { return {of_re.re * v.re + of_im.re * v.im, of_re.im * v.re + of_im.im * v.im}; }
    Columns operator()(const Columns& inner) const { return {(*this)(inner.of_re), (*this)(inner.of_im)}; }
};

class LossAnalysis {
public:
    LossAnalysis(const Formula& formula, const Lattice& lattice, int bits, std::uint32_t limit)
        : formula_(formula), lattice_(lattice), roundoff_(std::ldexp(1.0, -2 * bits)), limit_(limit),
          spacing_(lattice.relative_spacing() * std::max(1.0, lattice.largest_coordinate())) {}

    /// Whether more than a few samples are lost. They are Roberts's R2 sequence, which avoids the picture's axes.
    bool loses_an_area(double pixels) {
        unsigned followed = 0, lost = 0;
        for (; followed < loss_samples && spent_ < loss_budget; ++followed) {
            const auto place = [&](double step, std::uint32_t length) {
                return static_cast<std::uint32_t>(std::fmod(0.45 + step * followed, 1.0) * length) * lattice_.side();
            };
            const Point point =
                lattice_.point(place(0.7548776662, lattice_.width()), place(0.5698402910, lattice_.height()));
            lost += is_lost({0, spacing_}, point, pixels) ? 1 : 0;
        }
        return lost * tolerated_share > followed;
    }

    /// After `loses_an_area`: whether a Julia set loses a spot round a point whose orbit meets 0. Samples miss a small
    /// one.
    bool loses_a_spot() {
        if (!critical_) return false;
        const Start start = *critical_;
        return is_lost(start, {0.8 * start.spacing, 0.6 * start.spacing}, 0.5);
    }

    /// After those: whether an automatic limit is likely to be higher, since orbits still escape late or not at all.
    [[nodiscard]] bool needs_higher_limit() const {
        return has_reached_limit_ && (latest_escape_ == 0 || latest_escape_ > limit_ / 8);
    }

private:
    struct Start {
        std::uint32_t iteration;
        double spacing;  ///< of the pixels' z then
    };

    /// Whether the count comes into doubt, by an error that is more than so many pixels. Lengths are squared here.
    bool is_lost(Start start, Point point, double pixels) {
        const bool is_julia = formula_.julia.has_value();
        const Point c = is_julia ? Point{formula_.julia->re.rounded(), formula_.julia->im.rounded()} : point;
        // The point is about so many pixels from the next sample.
        const double reach = 1.0 * lattice_.width() * lattice_.height() / loss_samples;
        Point z = is_julia ? point : Point{}, saved = z;
        Columns by_start = Columns().plus(1), by_c, covariance = Columns().plus(z.norm());
        double growth_since_saved = 1;
        for (std::uint32_t n = start.iteration, saved_at = n; n < limit_; ++n, ++spent_) {
            const double spacing = (is_julia ? by_start : by_c).norm() * start.spacing * start.spacing;
            // Each iteration rounds anew, so those errors add as variances. That of c is the same each time.
            const double error = roundoff_ * ((covariance.of_re.re + covariance.of_im.im) / 2 + by_c.norm() * c.norm());
            const double margin = (z.norm() - 4) / 4 * doubtful_share;
            if (error > margin * margin && error > pixels * pixels * spacing) return true;
            if (!(z.norm() <= 4) || spacing > 1) {
                latest_escape_ = std::max(latest_escape_, n + 1);
                return false;
            }
            if (is_julia && z.norm() < reach * spacing &&
                (!critical_ || spacing < critical_->spacing * critical_->spacing))
                critical_ = {n, std::sqrt(spacing)};

            const Dual<double> next = iterate<double>(formula_.line_at(n), {z, unit_tangents(2, 1.0)}, {c, {2}});
            const Columns jacobian{next.tangents.along[0], next.tangents.along[1]};
            z = next.z;
            by_start = jacobian(by_start);
            by_c = jacobian(by_c).plus(1);
            covariance = jacobian(jacobian(covariance).transposed()).plus(std::max(z.norm(), c.norm()));

            // Brent's search for a cycle. Rounding can also hold an orbit on a cycle that repels.
            growth_since_saved *= jacobian.norm();
            if (z == saved && growth_since_saved < 1 && (n + 1 - saved_at) % formula_.lines.size() == 0) return false;
            if (std::has_single_bit(n + 1)) std::tie(saved, saved_at, growth_since_saved) = std::tuple(z, n + 1, 1.0);
        }
        has_reached_limit_ = true;
        return false;
    }

    const Formula& formula_;
    const Lattice& lattice_;
    double roundoff_;  ///< squared
    std::uint32_t limit_, spent_ = 0, latest_escape_ = 0;
    bool has_reached_limit_ = false;
    double spacing_;
    std::optional<Start>
        critical_;  ///< of the orbits that meet 0 within the picture, the one with the finest pixels there
};

}  // namespace

bool loses_pixels(const Fractal& fractal, const Lattice& lattice, int bits, double pixels) {
    // Where the pixel is c, each iteration adds it afresh, and so the loss stays within a small factor of the first.
    constexpr double small_factor = 64;
    if (!fractal.formula.julia && std::ldexp(lattice.relative_spacing(), bits) * pixels > small_factor) return false;
    for (std::uint32_t limit = std::min(fractal.iterations.value_or(1024), longest_orbit);; limit *= 4) {
        LossAnalysis analysis(fractal.formula, lattice, bits, limit);
        if (analysis.loses_an_area(pixels) || analysis.loses_a_spot()) return true;
        if (fractal.iterations || limit >= loss_budget || !analysis.needs_higher_limit()) return false;
    }
}

}  // namespace lockstep::mandelbrot
