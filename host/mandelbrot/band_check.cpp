#include "mandelbrot/band_check.hpp"

#include "mandelbrot/reference.hpp"

#include <fmt/core.h>

#include <numeric>
#include <utility>

namespace lockstep::mandelbrot {
namespace {

constexpr double budget_iterations = 6e8;
constexpr double sample_overhead = 10;  // in iterations

std::string describe(const Pixel& pixel, bool coloured) {
    if (!coloured) return fmt::format("count {}", pixel.count);
    return fmt::format("count {}{} and colour {},{},{}", pixel.count,
                       pixel.fraction != 0 ? fmt::format(" {:+}", pixel.fraction) : "", pixel.colour & 255,
                       pixel.colour >> 8 & 255, pixel.colour >> 16);
}

}  // namespace

/// What the reference takes for the first samples of the band's pixels. Only plain, shallow counts tell that.
double BandCheck::work(const Band& band, std::uint64_t band_iterations, const runtime::Progress& progress) const {
    if (scene_.precision <= Precision::double_ && scene_.formula.is_plain() && !scene_.stored && !scene_.distances)
        return static_cast<double>(band_iterations);
    constexpr std::uint32_t trials = 16;
    const std::uint32_t side = scene_.lattice.side();
    Reference reference(scene_, progress);
    for (std::uint32_t i = 0; i < trials; ++i)
        reference.count(band.width * i / trials * side, (band.first_row + band.rows * i / trials) * side);
    return static_cast<double>(reference.work()) / trials * band.rows * band.width;
}

void BandCheck::check(const Band& band, const Rows& rows, const runtime::Progress& progress) {
    verifier_.check(0, [&]() -> std::string {
        if (std::accumulate(band.all_counts.begin(), band.all_counts.end(), std::uint64_t{0}) == rows.iterations &&
            std::cmp_equal(std::ranges::count(band.all_counts, band.limit), rows.inside))
            return "";
        return fmt::format("the totals of the rows from {} on are not those of their counts", band.first_row);
    });
    const std::uint64_t pixels = std::uint64_t{band.rows} * band.width;
    const double samples = scene_.lattice.side() * scene_.lattice.side() * (scene_.has_halo() ? 4 : 1);
    const double cost =
        (work(band, rows.iterations, progress) + sample_overhead * static_cast<double>(pixels)) * samples;
    allowance_ += budget_iterations * band.rows / scene_.lattice.height();
    if (allowance_ <= 0) return;

    // One pixel at random from each run of `stride`.
    const auto stride = static_cast<std::uint64_t>(std::min(cost / allowance_ + 1, static_cast<double>(pixels)));
    for (std::uint64_t run = 0; run < pixels && verifier_.active(); run += stride) {
        const std::uint64_t index = run + random_() % std::min(stride, pixels - run);
        const auto x = static_cast<std::uint32_t>(index % band.width);
        const auto row = static_cast<std::uint32_t>(index / band.width);
        const bool coloured = scene_.palette != nullptr;
        const Pixel got{band.counts(row)[x], coloured ? band.colours(row)[x] : 0,
                        scene_.fractions ? band.fractions(row)[x] : 0};
        Reference reference(scene_, progress);
        verifier_.check(1, [&]() -> std::string {
            const Pixel expected = reference.pixel(x, band.first_row + row);
            const std::uint32_t side = scene_.lattice.side();
            if (got == expected && band.samples != nullptr &&
                band.samples->at(x * side, row * side) != reference.sample(x * side, (band.first_row + row) * side))
                return fmt::format("pixel ({}, {}) has another fraction or distance than the reference gives", x,
                                   band.first_row + row);
            if (got == expected) return "";
            return fmt::format("pixel ({}, {}) has {}, and the reference gives {}", x, band.first_row + row,
                               describe(got, coloured), describe(expected, coloured));
        });
        allowance_ -= static_cast<double>(reference.work()) + sample_overhead * samples;
        if (verifier_.checked() % 64 == 0) progress.report(0);
    }
}

}  // namespace lockstep::mandelbrot
