#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

namespace lockstep::mandelbrot {

struct Region {
    double xmin = 0, xmax = 0, ymin = 0, ymax = 0;
};

/// At zoom 1 the picture is 4 high.
struct Center {
    double re = -0.65, im = 0, zoom = 1.65;
};

enum class Precision { automatic, single, double_ };

std::string_view to_string(Precision precision);

/// A part of the complex plane and the pixels that cover it. The imaginary axis points up.
struct View {
    static constexpr std::uint32_t max_side = 1U << 18;

    std::uint32_t width = 1920;
    std::uint32_t height = 1080;
    std::variant<Center, Region> place;

    /// The point at a position counted in pixels from the top left.
    [[nodiscard]] double re(double x) const;
    [[nodiscard]] double im(double y) const;

    /// The pixel spacing divided by the largest coordinate (at least 1): how much precision the view needs.
    [[nodiscard]] double relative_spacing() const;

    /// Throws InputError for an empty, absurd or non-finite view.
    void validate() const;
};

/// `wanted`, or for `automatic` the cheapest precision that draws the view well. Throws if doubles cannot draw it.
Precision resolve(Precision wanted, const View& view);

/// Whether neighbouring pixels round to the same point.
bool too_deep_for(Precision precision, const View& view);

}  // namespace lockstep::mandelbrot
