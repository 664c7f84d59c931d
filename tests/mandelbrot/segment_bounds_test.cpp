#include "mandelbrot/images.hpp"

#include <complex>
#include <numbers>

using namespace lockstep;
using namespace lockstep::mandelbrot;

namespace {

using DoubleTables = deep::Tables<double>;

/// A number for `apply_line` that notes the side of each fold.
struct Sided {
    std::complex<double> z;
    std::vector<bool> sides;

    void square() { z *= z; }
    void multiply(const Sided& other) { z *= other.z; }
    void rotate(float cos, float sin) { z *= std::complex<double>(std::complex(cos, sin)); }
    void negate(Axis axis) { z = axis == Axis::re ? -std::conj(z) : std::conj(z); }
    void fold(Axis axis) {
        sides.push_back((axis == Axis::re ? z.real() : z.imag()) < 0);
        if (sides.back()) negate(axis);
    }
};

/// Whether a sample escapes, comes nearer to 0 than to the reference, or crosses a fold.
bool needs_a_test(const Formula& formula, const DoubleTables& tables, std::uint32_t first, std::complex<double> dz,
                  std::complex<double> dc) {
    for (std::uint32_t n = first; n < first + DoubleTables::segment_length; ++n) {
        Sided reference{{tables.plain[n].re, tables.plain[n].im}}, sample{reference.z + dz}, stored;
        if (std::abs(sample.z) > 2 || std::abs(sample.z) < std::abs(dz)) return true;
        apply_line(formula.line_at(n), reference, stored);
        apply_line(formula.line_at(n), sample, stored);
        if (sample.sides != reference.sides) return true;
        dz = sample.z - reference.z + dc;
    }
    return false;
}

}  // namespace

TEST_CASE("a sample that starts a segment within its bound needs no test there, and the bound is not far too low") {
    const std::tuple<const char*, const char*, const char*> places[]{
        {"mandelbrot", "-0.743643887037151", "0.131825904205330"},
        {"mandelbrot", "-1.9", "0"},
        {"burning-ship", "-0.6", "-0.2"},
        {"store sqr mul", "0.39", "0.002"},
        {"sqr absx; store absy mul", "-0.6", "0.1"}};
    for (const auto& [text, re, im] : places) {
        const std::string place = std::string(text) + " at " + re;
        INFO(place);
        const Formula formula = Formula::parse(text);
        const Center center{Decimal::read(re, "re"), Decimal::read(im, "im"), Decimal::read("1", "zoom")};
        deep::Orbit orbit(formula, center, 0, 128);
        const int exponent = -40;
        const std::array parts{orbit.part_for(exponent, 2000, {})};
        const DoubleTables tables(formula, parts, exponent, {});
        int bounded = 0, tight = 0;
        for (std::uint32_t i = 0; i < tables.segments.size(); ++i) {
            const double radius = std::sqrt(tables.segments[i].max_norm);
            if (radius == 0) continue;
            ++bounded;
            bool fails_further_out = false;
            for (int turn = 0; turn < 16; ++turn) {
                const std::complex way = std::polar(1.0, turn * std::numbers::pi / 8), dc = way * 0x1p-40;
                const std::uint32_t first = i * DoubleTables::segment_length + 1;
                REQUIRE_FALSE(needs_a_test(formula, tables, first, radius * way, dc));
                fails_further_out |= needs_a_test(formula, tables, first, 256 * radius * way, dc);
            }
            tight += fails_further_out;
        }
        CHECK(bounded > 0);
        CHECK(tight > 0.8 * bounded);
    }
}
