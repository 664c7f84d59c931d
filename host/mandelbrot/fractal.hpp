#pragma once

#include "mandelbrot/formula.hpp"
#include "mandelbrot/precision.hpp"
#include "mandelbrot/view.hpp"

#include <array>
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

/// What a palette follows: a function of the count, or of the nearness to the set. These are Kalles Fraktaler's colour
/// methods, in the order of its numbers.
enum class Transfer {
    count,
    square_root,
    cube_root,
    logarithm,
    stretched,
    distance,
    distance_or_count,
    distance_log,
    distance_root,
    log_log,
    arctangent,
    fourth_root,
};
inline constexpr std::array<std::string_view, 12> transfer_names{
    "count",        "sqrt",          "cbrt",    "log",  "stretched",  "distance", "distance-or-count",
    "distance-log", "distance-sqrt", "log-log", "atan", "fourth-root"};

constexpr bool is_by_distance(Transfer transfer) {
    return transfer >= Transfer::distance && transfer <= Transfer::distance_root;
}

struct Colouring {
    static constexpr std::uint32_t max_supersample = 8;
    static constexpr std::size_t max_colours = 1024;

    std::string palette = "dusk";
    bool smooth = true;             ///< blend between counts; else they show as bands
    std::uint32_t supersample = 1;  ///< samples along each side of a pixel
    bool shading = false;           ///< darken the samples by how close they are to the set
    std::vector<Colour> colours;    ///< if not empty, a cycle that replaces the named palette
    /// The rise of the transfer in which the palette goes round once. Without it, a palette that follows the count is
    /// fitted to the view.
    std::optional<double> cycle;
    double phase = 0;  ///< the share of the palette by which its colours are shifted
    /// Shading and slopes follow each sample's own estimate of its distance, and not its neighbours' counts.
    bool analytic = false;
    Slope slope;
    Transfer transfer = Transfer::count;
    /// A transfer by distance adds up four differences of the neighbours' counts, and not the squares of two.
    bool traditional_differences = false;
    Colour inside = 0;

    /// Another palette starts afresh, fitted to the view.
    void set_palette(const std::string& name, const std::vector<Colour>& keys);

    /// Whether a point's colour depends on how large a pixel is.
    [[nodiscard]] bool measures_pixels() const { return shading || slope.strength != 0 || is_by_distance(transfer); }
    [[nodiscard]] bool uses_distances() const { return analytic && measures_pixels(); }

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

/// The view of a whole set.
Center home_of(const Formula& formula);

}  // namespace lockstep::mandelbrot
