#pragma once

#include "mandelbrot/formula.hpp"
#include "mandelbrot/precision.hpp"
#include "mandelbrot/view.hpp"

#include <optional>
#include <vector>

namespace lockstep::mandelbrot {

/// sRGB, with red in the low byte and 0 in the high one.
using Colour = std::uint32_t;

/// Light from the side on the counts as a landscape, in Kalles Fraktaler's terms.
struct Slope {
    double strength = 0;  ///< percent; its SlopeRatio
    double angle = 45;    ///< degrees, clockwise from the left, from which the light comes
    double power = 50;    ///< how steep the landscape is

    bool operator==(const Slope&) const = default;
};

struct Colouring {
    static constexpr std::uint32_t max_supersample = 8;
    static constexpr std::size_t max_colours = 1024;

    std::string palette = "dusk";
    bool smooth = true;             ///< blend between counts; else they show as bands
    std::uint32_t supersample = 1;  ///< samples along each side of a pixel
    bool shading = false;           ///< darken the samples by how close they are to the set
    std::vector<Colour> colours;    ///< if not empty, a cycle that replaces the named palette
    /// The iterations in which the palette goes round once. Without it, the palette is fitted to the view.
    std::optional<double> cycle;
    double phase = 0;  ///< the share of the palette by which its colours are shifted
    /// Shading and slopes follow each sample's own estimate of its distance, and not its neighbours' counts.
    bool analytic = false;
    Slope slope;

    [[nodiscard]] bool uses_distances() const { return analytic && (shading || slope.strength != 0); }

    bool operator==(const Colouring&) const = default;
};

/// All that a picture depends on. settings.hpp reads and writes it as text.
struct Fractal {
    static constexpr std::uint32_t max_iterations = 2'000'000'000;

    View view;
    std::optional<std::uint32_t> iterations;  ///< the limit; by default enough for the place
    Precision precision = Precision::automatic;
    Colouring colouring;
    Formula formula;

    /// Throws InputError if the fractal cannot be rendered.
    void validate() const;

    /// Whether the two fractals differ at most in how their samples are coloured.
    [[nodiscard]] bool has_samples_of(const Fractal& other) const;

    bool operator==(const Fractal&) const = default;
};

}  // namespace lockstep::mandelbrot
