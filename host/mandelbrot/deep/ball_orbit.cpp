#include "mandelbrot/deep/ball_orbit.hpp"

namespace lockstep::mandelbrot::deep {
namespace {

FloatExp<double> times(double factor, const FloatExp<double>& x) {
    return FloatExp<double>{factor * x.re, 0, x.exponent}.normalised();
}

/// The distance to the furthest corner of the square's image.
FloatExp<double> reach_of(const Matrix& map) {
    const auto [a, b, c, d] = map.terms;
    const double longest = a * a + b * b + c * c + d * d + 2 * std::abs(a * b + c * d);
    return FloatExp<double>{std::sqrt(longest), 0, map.exponent}.normalised();
}

}  // namespace

BallOrbit::BallOrbit(const Formula& formula, const BigComplex& middle, const Matrix& cell)
    : formula_(formula), big_(mpfr_get_prec(middle.re), formula), cell_(cell) {
    big_.c.set(middle);
}

void BallOrbit::step() {
    const Line& line = formula_.line_at(n_);
    const unsigned degree = degree_of(line);
    big_.iterate();
    const auto [jacobian, unfolded_radius] = linearise(line, z_, big_.folded());
    const Number furthest = length(z_) + radius_, lower_power = raised(furthest, degree - 2);
    const Number steepest = times(degree, lower_power * furthest);
    if (!big_.folded().empty() && is_shorter(unfolded_radius, radius_)) {
        // Across a fold there is no derivative, but a fold makes no distance longer.
        if (!slope_) slope_ = linear_;
        remainder_ = times(1, steepest * radius_);
        linear_ = cell_;
    } else {
        remainder_ = jacobian.norm() * remainder_ + times(degree * (degree - 1) / 2.0, lower_power * radius_ * radius_);
        linear_ = jacobian * linear_ + cell_;
    }
    if (slope_) slope_ = jacobian * *slope_ + cell_;
    if (n_++ != 0) growth_ = times(1, growth_ * steepest);
    z_ = big_.z.rounded();
    radius_ = reach_of(linear_) + remainder_;
}

/// It looks for a separating axis: along z, or across a side of the parallelogram.
bool BallOrbit::may_be_zero() const {
    constexpr double rounding = 0x1p-30;
    if (z_.exponent > radius_.exponent + 1) return false;
    const Number z = z_.aligned(radius_.exponent), remainder = remainder_.aligned(radius_.exponent);
    const double scale = Number{1, 0, linear_.exponent}.aligned(radius_.exponent).re;
    const std::array<double, 4>& m = linear_.terms;
    const auto separates = [&](double x, double y) {
        const double width = scale * (std::abs(x * m[0] + y * m[2]) + std::abs(x * m[1] + y * m[3]));
        return std::abs(x * z.re + y * z.im) > width + (remainder.re + rounding) * std::sqrt(x * x + y * y);
    };
    return !separates(z.re, z.im) && !separates(-m[2], m[0]) && !separates(-m[3], m[1]);
}

bool BallOrbit::is_settled() const {
    // A hybrid's orbit can also pass through 0 in the middle of a round of its lines, with no cycle.
    constexpr int attracted = -64;
    if (growth_.exponent < attracted && formula_.lines.size() == 1) return true;
    return z_.exponent >= 0 && is_shorter(radius_ + Number{1.001, 0, 1}, length(z_));
}

bool BallOrbit::is_linear() const {
    return !slope_ && is_shorter(times(8, remainder_), linear_.least_growth());
}

bool BallOrbit::suits_newton() const {
    const Matrix inverse = slope_.value_or(linear_).inverse();
    if (inverse.exponent == zero_exponent || (inverse * z_).exponent >= 1) return false;
    return slope_ ? radius_.exponent < 0 : is_shorter(remainder_, linear_.norm());
}

}  // namespace lockstep::mandelbrot::deep
