#pragma once

#include "mandelbrot/decimal.hpp"

#include <array>
#include <cstdint>
#include <variant>

namespace lockstep::mandelbrot {

/// How the picture lies in the plane. An offset from its middle is flipped, then rotated, then stretched.
struct Transform {
    static constexpr double max_stretch = 30;

    bool flip = false;          ///< the imaginary axis points down
    double rotate = 0;          ///< degrees, anticlockwise in the plane
    double stretch_angle = 0;   ///< degrees from the real axis
    double stretch_amount = 0;  ///< lengths grow by 2^amount along that angle, and shrink as much across it

    /// The matrix, row by row, that takes (right, up) to (re, im).
    [[nodiscard]] std::array<double, 4> matrix() const;
    /// The transform that is a multiple of `matrix`, to nine decimal places. `matrix` must have an inverse.
    static Transform of(const std::array<double, 4>& matrix);
    /// Whether the picture's rows run along the real axis.
    [[nodiscard]] bool upright() const { return rotate == 0 && stretch_amount == 0; }

    bool operator==(const Transform&) const = default;
};

struct Region {
    Decimal xmin, xmax, ymin, ymax;

    bool operator==(const Region&) const = default;
    void serialize(auto& archive) { archive(xmin, xmax, ymin, ymax); }
};

/// At zoom 1 the picture is 4 high.
struct Center {
    Decimal re = -0.65, im = 0, zoom = 1.65;
    Transform transform;

    bool operator==(const Center&) const = default;
    void serialize(auto& archive) { archive(re, im, zoom, transform); }
};

/// A part of the complex plane and the pixels that cover it.
struct View {
    static constexpr std::uint32_t max_side = 1U << 18;
    static constexpr int max_zoom_exponent = 100'000;  ///< the deepest zoom, as a power of ten

    std::uint32_t width = 1920;
    std::uint32_t height = 1080;
    std::variant<Center, Region> place;

    /// The place as a centre. A region gives one that is stretched, unless its pixels are square.
    [[nodiscard]] Center center() const;

    /// Throws InputError for an empty, absurd or non-finite view.
    void validate() const;

    bool operator==(const View&) const = default;
    void serialize(auto& archive) { archive(width, height, place); }
};

}  // namespace lockstep::mandelbrot
