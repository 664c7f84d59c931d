#include "mandelbrot/deep/accuracy.hpp"

#include "mandelbrot/deep/big_iteration.hpp"
#include "mandelbrot/reference.hpp"

#include <fmt/core.h>

#include <random>

namespace lockstep::mandelbrot::deep {
namespace {

constexpr std::uint32_t fewest_pixels = 4;
/// In the units of `iteration_cost`: some seconds.
constexpr double budget = 5e9;

/// Roughly in nanoseconds. It is not measured, so that the sample is the same on every machine.
double iteration_cost(long bits) {
    const double limbs = static_cast<double>(bits) / 64;
    return 150 + 8 * limbs * std::sqrt(limbs);
}

/// How many of the stable pixels may differ by chance.
double tolerated(const Accuracy& accuracy, Precision precision) {
    return 2 + (precision == Precision::deep ? 0.2 : 0.5) * accuracy.stable;
}

std::uint32_t direct_count(const Scene& scene, Point offset, long bits, const runtime::Progress& progress) {
    const Lattice& lattice = scene.lattice;
    BigIteration z(bits, scene.formula);
    z.place_at(lattice.center().re, lattice.center().im).add({offset.re, offset.im, lattice.exponent()});
    std::uint32_t k = 0;
    while (k < scene.limit && !z.has_escaped()) {
        z.iterate();
        if (++k % 256 == 0) progress.report(0);
    }
    return k;
}

}  // namespace

Accuracy measure_accuracy(const Scene& scene, std::uint32_t most, const runtime::Progress& progress) {
    const Lattice& lattice = scene.lattice;
    // Near 0, a Julia set's pixels differ only in the power of their offsets.
    const long own_bits = bits_for(lattice.exponent()) * (scene.formula.julia ? scene.formula.degree() : 1);
    const long bits = std::max(own_bits, scene.orbit_bits) + 64;
    const std::uint64_t pixels = std::uint64_t{lattice.width()} * lattice.height();
    std::mt19937_64 random;
    Accuracy accuracy;
    for (double spent = 0; accuracy.sampled < std::min<std::uint64_t>(most, pixels); ++accuracy.sampled) {
        if (spent > budget && accuracy.sampled >= fewest_pixels) break;
        const std::uint64_t index = pixels <= most ? accuracy.sampled : random() % pixels;
        const auto column = static_cast<std::uint32_t>(index % lattice.width()) * lattice.side();
        const auto row = static_cast<std::uint32_t>(index / lattice.width()) * lattice.side();
        const Point here = lattice.offset(column, row), next = lattice.offset(column + lattice.side(), row);
        const Point shifted{here.re + 0x1p-12 * (next.re - here.re), here.im + 0x1p-12 * (next.im - here.im)};

        const std::uint32_t count = direct_count(scene, here, bits, progress);
        spent += 2 * iteration_cost(bits) * (2 * scene.formula.degree() - 3) * count;
        if (direct_count(scene, shifted, bits, progress) != count) continue;
        ++accuracy.stable;
        if (Reference(scene, progress).count(column, row) == count) ++accuracy.equal;
    }
    accuracy.conclusive = accuracy.stable > tolerated(accuracy, scene.precision);
    return accuracy;
}

std::string shortfall(const Accuracy& accuracy, Precision precision) {
    if (accuracy.stable - accuracy.equal <= tolerated(accuracy, precision)) return {};
    return fmt::format("only {} of {} stable pixels equal direct iteration", accuracy.equal, accuracy.stable);
}

}  // namespace lockstep::mandelbrot::deep
