#include "mandelbrot/lattice.hpp"

#include "formula/elementary.hpp"
#include "mandelbrot/big_float.hpp"

#include <cmath>
#include <numbers>

namespace lockstep::mandelbrot {
namespace {

using formula::elementary;
using formula::Operation;

}  // namespace

Point direction(double turns) {
    const double quarters = std::round(4 * turns), rest = (turns - quarters / 4) * (2 * std::numbers::pi);
    Point point{elementary(Operation::cos, rest), elementary(Operation::sin, rest)};
    for (auto left = static_cast<std::int64_t>(quarters) & 3; left > 0; --left) point = {-point.im, point.re};
    return point;
}

Lattice::Lattice(View view, std::uint32_t side)
    : view_(std::move(view)), side_(side), center_(view_.center()), matrix_(center_.transform.matrix()),
      upright_(std::holds_alternative<Region>(view_.place) || center_.transform.upright()) {
    const double aspect = static_cast<double>(width()) / height();
    set_scale(std::sqrt(aspect * aspect + 1) / 2, 0);
}

Lattice::Lattice(const Ring& ring, std::uint32_t side)
    : view_{ring.columns, ring.rows, ring.center}, side_(side), center_(ring.center),
      matrix_(center_.transform.matrix()), octave_(ring.octave) {
    set_scale(1, ring.octave);
    const std::uint32_t columns = ring.columns * side, rows = ring.rows * side;
    for (std::uint32_t x = 0; x < columns; ++x) directions_.push_back(direction((x + 0.5) / columns));
    for (std::uint32_t y = 0; y <= rows; ++y) radii_.push_back(elementary(Operation::exp2, -(y + 0.5) / rows));
}

/// The farthest sample is `radius` times 2^octave picture heights from the centre, before the stretch.
void Lattice::set_scale(double radius, int octave) {
    BigFloat height(64, center_.zoom);
    mpfr_ui_div(height, 4, height, MPFR_RNDN);
    long height_exponent = 0;
    const double mantissa = mpfr_get_d_2exp(&height_exponent, height, MPFR_RNDN);
    const double stretch = elementary(Operation::exp2, std::abs(center_.transform.stretch_amount));
    const int excess = std::ilogb(mantissa * radius * stretch) + 1;
    scale_ = std::ldexp(mantissa, -excess);
    exponent_ = static_cast<int>(height_exponent) + excess + octave;
}

Lattice Lattice::coarse() const {
    if (octave_) return Lattice(Ring{center_, *octave_, 96, 10});
    const double aspect = std::clamp(static_cast<double>(width()) / height(), 1 / 24.0, 24.0);
    return Lattice(View{static_cast<std::uint32_t>(std::lround(24 * aspect)), 24, view_.place});
}

Point Lattice::transformed(double right, double up) const {
    return {matrix_[0] * right + matrix_[1] * up, matrix_[2] * right + matrix_[3] * up};
}

Point Lattice::column_term(std::uint32_t column) const {
    if (octave_) return directions_[column % directions_.size()];
    const double columns = width() * side_, rows = height() * side_;
    return {(column - columns / 2) / rows * scale_};
}

double Lattice::row_term(std::uint32_t row) const {
    const double rows = height() * side_;
    return octave_ ? radii_[row] : (rows / 2 - row) / rows * scale_;
}

Point Lattice::offset(std::uint32_t column, std::uint32_t row) const {
    const Point across = column_term(column);
    const double down = row_term(row);
    return octave_ ? transformed(across.re * down * scale_, across.im * down * scale_) : transformed(across.re, down);
}

Point Lattice::point(std::uint32_t column, std::uint32_t row) const {
    const double re = center_.re.rounded(), im = center_.im.rounded();
    if (!upright_) {
        const Point away = offset(column, row);
        return {flush_tiny(re + std::ldexp(away.re, exponent_)), flush_tiny(im + std::ldexp(away.im, exponent_))};
    }
    const double x = static_cast<double>(column) / side_, y = static_cast<double>(row) / side_;
    if (const auto* region = std::get_if<Region>(&view_.place)) {
        const double xmin = region->xmin.rounded(), ymax = region->ymax.rounded();
        return {xmin + (region->xmax.rounded() - xmin) * x / width(),
                ymax - (ymax - region->ymin.rounded()) * y / height()};
    }
    const double spacing = 4 / (center_.zoom.rounded() * height());
    return {re + (x - width() / 2.0) * spacing, im - (y - height() / 2.0) * spacing * matrix_[3]};
}

Lattice::Steps Lattice::steps() const {
    int exponent = 0;
    const double size = std::frexp(scale_ / (height() * side_), &exponent);
    return {{matrix_[0] * size, -matrix_[1] * size, matrix_[2] * size, -matrix_[3] * size}, exponent_ + exponent};
}

Point Lattice::along_axes(Point vector, std::uint32_t column) const {
    if (!octave_) return vector;
    const auto [cos, sin] = column_term(column);
    return {-sin * vector.re - cos * vector.im, sin * vector.im - cos * vector.re};
}

double Lattice::row_spacing() const {
    return octave_ ? std::numbers::ln2 / height() * width() / (2 * std::numbers::pi) : 1;
}

double Lattice::largest_coordinate() const {
    double largest = 0;
    for (const std::uint32_t column : {0U, width() * side_}) {
        for (const std::uint32_t row : {0U, height() * side_}) {
            const auto [re, im] = point(column, row);
            if (std::isnan(re + im)) return HUGE_VAL;
            largest = std::max({largest, std::abs(re), std::abs(im)});
        }
    }
    return largest;
}

double Lattice::relative_spacing() const {
    double step = 0;
    if (const auto* region = std::get_if<Region>(&view_.place)) {
        step = std::min((region->xmax.rounded() - region->xmin.rounded()) / width(),
                        (region->ymax.rounded() - region->ymin.rounded()) / height());
    } else {
        step = octave_ ? std::ldexp(scale_ * std::numbers::pi / width(), exponent_)
                       : 4 / (center_.zoom.rounded() * height());
        step *= elementary(Operation::exp2, -std::abs(center_.transform.stretch_amount));
    }
    return step / std::max(1.0, largest_coordinate());
}

}  // namespace lockstep::mandelbrot
