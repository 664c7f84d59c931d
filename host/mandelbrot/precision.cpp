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

Precision cheapest_precision(const Fractal& fractal, const Lattice& lattice) {
    if (resolves(fractal, lattice, float_bits, 0x1p-9, 0x1p-6)) return Precision::single;
    return resolves(fractal, lattice, double_bits, 0x1p-9, 0x1p-6) ? Precision::double_ : Precision::deep;
}

Precision resolve(const Fractal& fractal, const Lattice& lattice, std::vector<std::string>& warnings) {
    const Precision wanted = fractal.precision;
    if (wanted == Precision::automatic) return cheapest_precision(fractal, lattice);
    if (!is_deep(wanted) && !resolves(fractal, lattice, wanted == Precision::single ? float_bits : double_bits, 0.5, 2))
        warnings.push_back(fmt::format("{} precision draws this view as blocks; use {} precision", to_string(wanted),
                                       to_string(cheapest_precision(fractal, lattice))));
    return wanted;
}

}  // namespace lockstep::mandelbrot
