#include "runtime/arithmetic_probe.hpp"

#include "runtime/job.hpp"
#include "runtime/quirks.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

namespace lockstep::runtime {
namespace {

template <class Real>
using BitsOf = std::conditional_t<sizeof(Real) == 8, std::uint64_t, std::uint32_t>;

template <class Real>
Kernel probe_kernel(Device& device, const std::string& name, unsigned lanes, Reals reals) {
    return device.kernel("common/arithmetic_probe.cl", name, {{"DOUBLE", sizeof(Real) == 8}, {"LANES", lanes}}, reals);
}

template <class Real>
unsigned lanes_for(const Device& device) {
    return compiles_vectors_slowly(device.info()) ? 1 : device.lanes(sizeof(Real));
}

/// The rows a, b and c. In turn they are near 1, where c nearly cancels a * b so that a missing rounding shows; the
/// same with denormal a and c; any bit patterns; and the values that division treats apart.
template <class Real>
std::vector<Real> make_operands(std::uint32_t count) {
    using Limits = std::numeric_limits<Real>;
    constexpr std::array<Real, 7> special{
        0, -Real{0}, -1, Limits::max(), Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()};
    std::mt19937_64 random;
    const auto near = [&](Real size) {
        return size * static_cast<Real>(1 + 0x1p-53 * static_cast<double>(random() >> 11));
    };
    const auto any = [&] { return std::bit_cast<Real>(static_cast<BitsOf<Real>>(random())); };
    const auto pick = [&] { return special.at(random() % special.size()); };
    std::vector<Real> operands(3 * count);
    for (std::uint32_t i = 0; i < count; ++i) {
        const Real size = i % 4 == 0 ? 1 : Limits::min() / 16;
        const std::array drawn = i % 4 < 2    ? std::array{near(size), near(1), near(-2 * size)}
                                 : i % 4 == 2 ? std::array{any(), any(), any()}
                                              : std::array{pick(), pick(), pick()};
        for (std::size_t row = 0; row < drawn.size(); ++row) operands[row * count + i] = drawn[row];
    }
    return operands;
}

template <class Real>
bool same(Real a, Real b) {
    return std::isnan(a) ? std::isnan(b) : std::bit_cast<BitsOf<Real>>(a) == std::bit_cast<BitsOf<Real>>(b);
}

template <class Real>
double seconds_of_multiply_adds(Device& device, std::uint32_t passes) {
    const std::size_t items = 4 * device.items_to_fill();
    const auto results = device.buffer<Real>(items);
    const ComputeClock clock(&device);
    probe_kernel<Real>(device, "multiply_adds", lanes_for<Real>(device), Reals::drivers)({{items}, {64}}, results,
                                                                                         passes);
    device.finish();
    return clock.seconds();
}

}  // namespace

template <class Real>
ProbeResult probe_arithmetic(Device& device, std::uint32_t count, Reals reals) {
    constexpr std::size_t expressions = 12;
    const std::vector<Real> operands = make_operands<Real>(count);
    const unsigned lanes = lanes_for<Real>(device);
    const auto buffer = device.buffer<Real>(expressions * count);
    probe_kernel<Real>(device, "operations", lanes, reals)({{count / lanes}, {64}}, buffer,
                                                           device.buffer_of<Real>(operands), count);
    const auto got = buffer.map_for_reading();

    ProbeResult result;
    for (std::uint32_t i = 0; i < count; ++i) {
        const Real a = operands[i], b = operands[count + i], c = operands[2 * count + i];
        const std::array<std::pair<ProbeResult::Tally*, Real>, expressions> expected{
            {{&result.contraction, a * b + c},
             {&result.contraction, b * c - a},
             {&result.fma, std::fma(a, b, c)},
             {&result.divide_sqrt, a / b},
             {&result.divide_sqrt, 1 / c},
             {&result.divide_sqrt, c / 5},
             {&result.divide_sqrt, std::sqrt(a)},
             {&result.divide_sqrt, c / b},
             {&result.divide_sqrt, 1 / std::sqrt(b)},
             {&result.contraction, ((a + b) - a) - c},
             {&result.contraction, -(b - c) - (b - b)},  // NOLINT(misc-redundant-expression)
             {&result.contraction, b * static_cast<Real>(0.1)}}};
        for (std::size_t row = 0; const auto& [own_tally, value] : expected) {
            const bool tiny = std::ranges::any_of(std::array{a, b, c, a * b, b * c, a + b, value},
                                                  [](Real x) { return std::fpclassify(x) == FP_SUBNORMAL; });
            ProbeResult::Tally& tally = tiny ? result.denormals : *own_tally;
            ++tally.tried;
            const Real seen = got[row++ * count + i];
            // Mesa's fma in software gives some zeros the wrong sign, which is too little for a warning in every job.
            const bool zero_of_fma = own_tally == &result.fma && value == 0 && seen == 0;
            if (!same(value, seen) && !zero_of_fma) ++tally.wrong;
        }
    }
    return result;
}

template ProbeResult probe_arithmetic<float>(Device&, std::uint32_t, Reals);
template ProbeResult probe_arithmetic<double>(Device&, std::uint32_t, Reals);

unsigned measure_double_slowdown(Device& device) {
    constexpr double long_enough = 1e-3;  // beside the latency of a launch
    constexpr std::uint32_t most_passes = 16384;
    std::uint32_t passes = 16;
    while (passes < most_passes && seconds_of_multiply_adds<float>(device, passes) < long_enough) passes *= 2;
    // Other programs only ever add time, so the least of several runs counts.
    double floats = HUGE_VAL, doubles = HUGE_VAL;
    for (int run = 0; run < 5; ++run) {
        floats = std::min(floats, seconds_of_multiply_adds<float>(device, passes));
        doubles = std::min(doubles, seconds_of_multiply_adds<double>(device, passes));
        if (run > 0 && doubles < 4 * floats) return 1;
    }
    return static_cast<unsigned>(std::lround(doubles / floats));
}

}  // namespace lockstep::runtime
