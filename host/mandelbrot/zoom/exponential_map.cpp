#include "mandelbrot/zoom/exponential_map.hpp"

#include "formula/elementary.hpp"
#include "runtime/arithmetic.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

namespace lockstep::mandelbrot::zoom {
namespace {

/// The rows of a ring at the top level are at least this many.
constexpr std::uint32_t fewest_rows = 16;
/// The top level serves some 25 to 50 pixels from the middle, and these levels reach to about 2.
constexpr int light_levels = 4;
/// In octaves: more than the half row that blending reaches past a point.
constexpr double margin = 1.0 / fewest_rows;

double portable_log2(double x) {
    return formula::elementary(formula::Operation::log2, x);
}

}  // namespace

ExponentialMap::ExponentialMap(const Film& film) : center_(film.last.view.center()) {
    const double width = film.last.view.width, height = film.last.view.height;
    const double around = std::numbers::pi * std::max(width, height);
    const auto rows =
        std::max(static_cast<std::uint32_t>(around * std::numbers::ln2 / (2 * std::numbers::pi)), fewest_rows);
    top_level_ = static_cast<int>(std::bit_width(rows / fewest_rows)) - 1;
    last_level_ = top_level_ + (film.paints_levels() ? light_levels : 0);
    rows_ = runtime::round_up(rows, 1U << top_level_);
    columns_ = runtime::round_up(static_cast<std::uint32_t>(around), 1U << top_level_);
    pixel_ = -portable_log2(height);
    corner_ = std::max(portable_log2(width * width + height * height) / 2 - 1, 0.0) + pixel_;
    unit_level_ = portable_log2(columns_ / (2 * std::numbers::pi * height));
    outer_octave_ = static_cast<int>(std::ceil(film.octaves() + corner_ + 2 * margin));
}

Ring ExponentialMap::ring(std::uint32_t index) const {
    const int level = rendered_level(index);
    return {center_, outer_octave_ - static_cast<int>(index), columns(level), rows(level)};
}

std::uint32_t ExponentialMap::first_ring(double remaining) const {
    return static_cast<std::uint32_t>(depth(remaining) - corner_ - margin);
}

std::uint32_t ExponentialMap::last_ring(double remaining) const {
    return static_cast<std::uint32_t>(depth(remaining) - pixel_ + margin);
}

int ExponentialMap::finest_level(std::uint32_t ring, double remaining) const {
    return static_cast<int>(std::clamp<double>(ring - depth(remaining) + unit_level_ - margin, 0, top_level_));
}

}  // namespace lockstep::mandelbrot::zoom
