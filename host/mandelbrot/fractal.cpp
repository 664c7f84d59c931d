#include "mandelbrot/fractal.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "mandelbrot/palette.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lockstep::mandelbrot {
namespace {

/// A band holds at least one row of pixels, and this keeps it within the smallest buffer that OpenCL allows.
constexpr std::uint32_t max_samples_a_row = 1U << 22;

void validate_colouring(const Colouring& colouring, std::uint32_t width) {
    if (const auto names = palette_names();
        colouring.colours.empty() && std::ranges::find(names, colouring.palette) == names.end()) {
        throw bad_value("palette", "there is no palette '{}'; choose from {}", io::printable(colouring.palette),
                        fmt::join(names, ", "));
    }
    if (colouring.colours.size() > Colouring::max_colours)
        throw bad_value("palette", "a palette has at most {} colours", Colouring::max_colours);
    if (colouring.cycle && !(*colouring.cycle >= 0x1p-7 && *colouring.cycle <= 1e15))
        throw bad_value("cycle", "the palette cannot cycle in {} iterations; give 0.01 to 1e15", *colouring.cycle);
    if (colouring.transfer != Transfer::count && is_classic(colouring))
        throw bad_value("transfer", "a transfer applies only to a palette that cycles, which is any but classic");
    if (!(std::abs(colouring.phase) <= 1e6))
        throw bad_value("offset", "the palette cannot be shifted by {} rounds; the limit is 1e6", colouring.phase);
    const auto [strength, angle, power] = colouring.slope;
    if (!(strength >= 0 && strength <= 100))
        throw bad_value("slope", "the slopes' strength cannot be {}; it is 0 to 100 percent", strength);
    if (!(std::abs(angle) <= 1e6 && power > 0 && power <= 1e9))
        throw bad_value(std::abs(angle) <= 1e6 ? "slope-power" : "slope-angle",
                        "the slopes' angle is in degrees, and their power is above 0 and at most 1e9");
    const std::uint32_t side = colouring.supersample;
    if (side < 1 || side > Colouring::max_supersample)
        throw bad_value("supersample", "supersampling cannot be {}; it is 1 to {}", side, Colouring::max_supersample);
    if (width * side * side > max_samples_a_row) {
        throw bad_value("supersample",
                        "with {0}x{0} samples a pixel a picture is at most {1} wide; lower one of the two", side,
                        max_samples_a_row / (side * side));
    }
}

}  // namespace

Center home_of(const Formula& formula) {
    if (formula.is_plain()) return {};
    if (formula.julia || formula.degree() > 2) return {0, 0, 1.3};
    return {-0.45, formula.name == "burning-ship" ? -0.45 : 0, 1.1};
}

void Colouring::set_palette(const std::string& name, const std::vector<Colour>& keys) {
    palette = name;
    colours = keys;
    cycle.reset();
    phase = 0;
    transfer = Transfer::count;
}

void Fractal::validate() const {
    view.validate();
    const std::uint32_t limit = iterations.value_or(1);
    if (limit < 1 || limit > max_iterations)
        throw bad_value("iterations", "the iteration limit cannot be {}; it is 1 to {}", limit,
                        io::with_commas(max_iterations));
    if (std::uint64_t{view.width} * view.height > std::numeric_limits<std::uint64_t>::max() / limit)
        throw bad_value("iterations", "the sum of the counts could pass 2^64; lower the size or the iteration limit");
    validate_colouring(colouring, view.width);
    if (formula.julia && !(std::hypot(formula.julia->re.rounded(), formula.julia->im.rounded()) <= 1e3))
        throw bad_value("julia",
                        "a Julia set's constant is at most 1000 from the origin; those with any detail are within 2");
}

bool Fractal::has_samples_of(const Fractal& other) const {
    return view == other.view && iterations == other.iterations && precision == other.precision &&
           formula == other.formula && colouring.supersample == other.colouring.supersample;
}

}  // namespace lockstep::mandelbrot
