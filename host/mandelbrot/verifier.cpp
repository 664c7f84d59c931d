#include "mandelbrot/verifier.hpp"

#include "mandelbrot/reference.hpp"

#include <fmt/core.h>

namespace lockstep::mandelbrot {
namespace {

constexpr double budget_iterations = 6e8;
constexpr double sample_overhead = 10;  // in iterations

std::string describe(const Pixel& pixel, bool coloured) {
    if (!coloured) return fmt::format("count {}", pixel.count);
    return fmt::format("count {} and colour {},{},{}", pixel.count, pixel.colour & 255, pixel.colour >> 8 & 255,
                       pixel.colour >> 16);
}

}  // namespace

void Verifier::check(const Band& band, std::uint64_t band_iterations, const runtime::Progress& progress) {
    const std::uint64_t pixels = std::uint64_t{band.rows} * band.width;
    const double samples = scene_.side * scene_.side;
    const double cost =
        (static_cast<double>(band_iterations) + sample_overhead * static_cast<double>(pixels)) * samples;
    allowance_ += budget_iterations * band.rows / scene_.view.height;
    if (allowance_ <= 0) return;

    // One pixel at random from each run of `stride`.
    const auto stride = static_cast<std::uint64_t>(std::min(cost / allowance_ + 1, static_cast<double>(pixels)));
    for (std::uint64_t run = 0; run < pixels && difference_.empty(); run += stride) {
        const std::uint64_t index = run + random_() % std::min(stride, pixels - run);
        const auto x = static_cast<std::uint32_t>(index % band.width);
        const auto row = static_cast<std::uint32_t>(index / band.width);
        const bool coloured = scene_.palette.has_value();
        const Pixel got{band.counts(row)[x], coloured ? band.colours(row)[x] : 0};
        const Pixel expected = reference_pixel(scene_, x, band.first_row + row, progress);
        if (got != expected) {
            difference_ = fmt::format("pixel ({}, {}) has {}, and the reference gives {}", x, band.first_row + row,
                                      describe(got, coloured), describe(expected, coloured));
        }
        allowance_ -= (expected.count + sample_overhead) * samples;
        if (++compared_ % 64 == 0) progress.report(0);
    }
}

runtime::Verification Verifier::result() const {
    const std::uint64_t pixels = std::uint64_t{scene_.view.width} * scene_.view.height;
    return runtime::Verification::of(compared_, pixels, "pixel", difference_);
}

}  // namespace lockstep::mandelbrot
