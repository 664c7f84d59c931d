#include "mandelbrot/precision.hpp"

#include "io/error.hpp"
#include "mandelbrot/rounding_loss.hpp"

namespace lockstep::mandelbrot {
namespace {

constexpr int float_bits = 24, double_bits = 53;

/// Whether the points are rounded by no more than `at_first` pixels, and the orbits lose no more than `in_all`.
bool resolves(const Fractal& fractal, const Lattice& lattice, int bits, double at_first, double in_all) {
    return lattice.relative_spacing() * at_first >= std::ldexp(1.0, -bits) &&
           !loses_pixels(fractal, lattice, bits, in_all);
}

}  // namespace

void check_device(Precision precision, runtime::Target target) {
    if (needs_doubles(precision) && !target.has_doubles())
        throw input_error("\"{}\" has no double precision; use single or deep-single precision", target.name());
}

Precision cheapest_precision(const Fractal& fractal, const Lattice& lattice) {
    if (resolves(fractal, lattice, float_bits, 0x1p-9, 0x1p-6)) return Precision::single;
    return resolves(fractal, lattice, double_bits, 0x1p-9, 0x1p-6) ? Precision::double_ : Precision::deep;
}

Precision resolve(const Fractal& fractal, const Lattice& lattice, runtime::Target target,
                  std::vector<std::string>& warnings) {
    const Precision wanted = fractal.precision;
    check_device(wanted, target);
    if (is_deep(wanted)) return wanted;
    const bool has_doubles = target.has_doubles();
    if (wanted != Precision::automatic) {
        if (!resolves(fractal, lattice, wanted == Precision::single ? float_bits : double_bits, 0.5, 2)) {
            warnings.push_back(
                fmt::format("{} precision draws this view as blocks; use {} precision", to_string(wanted),
                            to_string(has_doubles ? cheapest_precision(fractal, lattice) : Precision::deep_single)));
        }
        return wanted;
    }
    const Precision cheapest = cheapest_precision(fractal, lattice);
    if (has_doubles || cheapest == Precision::single) return cheapest;
    warnings.emplace_back("the device has no double precision, so this view is drawn in deep-single, whose counts "
                          "differ a little from those of other devices");
    return Precision::deep_single;
}

}  // namespace lockstep::mandelbrot
