#include "diagnostics/benchmark.hpp"

#include "life/engines/engine.hpp"
#include "life/life.hpp"
#include "mandelbrot/renderer.hpp"
#include "montecarlo/hit_counter.hpp"
#include "montecarlo/pi.hpp"
#include "montecarlo/study.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace lockstep::diagnostics {
namespace {

std::uint32_t side(double at_scale_one, std::uint32_t scale) {
    return static_cast<std::uint32_t>(at_scale_one * std::sqrt(scale));
}

/// A view of the boundary with next to no interior, so that no shortcut flatters the rate. It is too shallow for
/// perturbation to skip iterations.
Benchmark mandelbrot_benchmark(mandelbrot::Precision precision) {
    return {"mandelbrot " + std::string(to_string(precision)), "iterations",
            needs_doubles(precision) ? Limit::double_arithmetic : Limit::float_arithmetic,
            is_deep(precision) ? 19.0 : 7.0, [precision](std::uint32_t scale, const runtime::Execution& execution) {
                const mandelbrot::View view{side(321, scale), side(181, scale),
                                            mandelbrot::Center{-0.74529, 0.113075, 15000}};
                const auto result = mandelbrot::render({view, 1500, precision}, {.counts = false}, execution);
                return Sample{static_cast<double>(result.total_iterations), result.total_iterations, result.report};
            }};
}

Benchmark pi_benchmark(const std::string& name, montecarlo::Generator generator, double cost) {
    return {name, "samples", Limit::integer_arithmetic, cost,
            [generator](std::uint32_t scale, const runtime::Execution& execution) {
                const std::uint64_t samples = std::uint64_t{10'000'019} * scale;
                const auto result =
                    montecarlo::estimate_pi({samples, 1, generator, std::min(262'144U, 2048 * scale)}, execution);
                return Sample{static_cast<double>(samples), result.hits, result.report};
            }};
}

/// A European option. The normal quantile's polynomial, a logarithm and an exponential take some 150 operations in
/// doubles and 80 in floats.
Benchmark option_benchmark(bool doubles) {
    return {"mc option", "samples", doubles ? Limit::double_arithmetic : Limit::float_arithmetic,
            doubles ? 150.0 : 80.0, [doubles](std::uint32_t scale, const runtime::Execution& execution) {
                const auto result = montecarlo::integrate({"max(50 * exp(0.01 + 0.3 * z) - 52, 0)",
                                                           {"z~normal(0,1)"},
                                                           {},
                                                           montecarlo::Method::plain,
                                                           1,
                                                           !doubles,
                                                           std::uint64_t{50'000} * scale},
                                                          execution);
                return Sample{static_cast<double>(result.samples), std::bit_cast<std::uint64_t>(result.estimate),
                              result.report};
            }};
}

/// For 32 cells, the shortest known circuit is 7.5 operations of three inputs and two shifts.
Benchmark life_benchmark() {
    return {"life", "cells", Limit::integer_arithmetic, 9.5 / 32,
            [](std::uint32_t scale, const runtime::Execution& execution) {
                // The side and the generations grow together.
                const auto length = static_cast<std::int64_t>(300 * std::cbrt(scale));
                const life::Soup soup{length, length, 0.37};
                const std::uint64_t generations = std::uint64_t{300 * 300 * 96} * scale / (length * length);
                auto result = life::run({soup, {}}, {generations}, execution);
                return Sample{static_cast<double>(generations * length * length),
                              static_cast<std::uint64_t>(result.universe.count().population), result.report()};
            }};
}

}  // namespace

std::vector<Benchmark> benchmarks_for(const runtime::Device& device) {
    std::vector<Benchmark> all{mandelbrot_benchmark(mandelbrot::Precision::single)};
    if (device.info().fp64.is_exact()) all.push_back(mandelbrot_benchmark(mandelbrot::Precision::double_));
    all.back().tunables = mandelbrot::tunables(device);
    all.push_back(mandelbrot_benchmark(mandelbrot::Precision::deep_single));
    if (device.info().fp64.is_exact()) all.push_back(mandelbrot_benchmark(mandelbrot::Precision::deep));
    all.back().tunables = mandelbrot::deep_tunables(device);
    // In 32-bit operations a point: half a Philox block of 20 multiplies and 20 exclusive ors, or two xoroshiro steps
    // of six 64-bit operations, and then six for the test.
    all.push_back(pi_benchmark("pi philox", montecarlo::Generator::philox, 26));
    all.back().tunables = montecarlo::philox_tunables(device);
    all.push_back(pi_benchmark("pi xoroshiro", montecarlo::Generator::xoroshiro, 30));
    all.back().tunables = montecarlo::xoroshiro_tunables(device);
    all.push_back(option_benchmark(device.info().fp64.is_exact()));
    all.push_back(life_benchmark());
    all.back().tunables = life::grid_tunables(device);
    add_array_benchmarks(all);
    return all;
}

Sample run_timing_kernels(const Benchmark& benchmark, std::uint32_t scale, const runtime::Execution& execution) {
    Sample sample;
    const double kernels = execution.target.device().kernel_seconds([&] { sample = benchmark.run(scale, execution); });
    const double whole = sample.report.compute_seconds;
    if (kernels > 1e-4 * whole && kernels < 2 * whole) sample.kernel_seconds = std::min(kernels, whole);
    return sample;
}

std::uint32_t scale_for(const Benchmark& benchmark, double seconds, const runtime::Execution& execution) {
    constexpr double max_scale = 1U << 18;
    for (double scale = 1;;) {
        const Sample sample = run_timing_kernels(benchmark, static_cast<std::uint32_t>(scale), execution);
        const double whole = sample.report.compute_seconds;
        const double shortfall = seconds / std::max(sample.kernel_seconds.value_or(whole), whole / 4);
        scale = std::clamp(scale * std::min(shortfall, 16.0), 1.0, max_scale);
        if (shortfall < 2 || scale == max_scale) return static_cast<std::uint32_t>(scale);
    }
}

}  // namespace lockstep::diagnostics
