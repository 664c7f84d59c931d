#include "life/analysis/growth.hpp"

#include "os/hash.hpp"
#include <fmt/core.h>
#include <fmt/format.h>

#include <array>
#include <cmath>
#include <vector>

namespace lockstep::life::analysis {
namespace {

/// A logarithm to base 2, a bit at a time by squaring, since the C library's last bit differs between machines.
double binary_logarithm(double value) {
    int exponent = 0;
    value = 2 * std::frexp(value, &exponent);
    double logarithm = exponent - 1;
    for (int bit = 1; bit <= 30; ++bit) {
        value *= value;
        const bool is_set = value >= 2;
        value *= is_set ? 0.5 : 1;
        logarithm += is_set ? 1.0 / (1 << bit) : 0;
    }
    return logarithm;
}

/// The least-squares slope of `logarithms` over the logarithms of first, first + step, and so on.
double fitted_exponent(const std::vector<double>& logarithms, double first, double step) {
    const auto count = static_cast<double>(logarithms.size());
    double x_sum = 0, y_sum = 0, xx_sum = 0, xy_sum = 0;
    for (const double y : logarithms) {
        const double x = binary_logarithm(first);
        x_sum += x;
        y_sum += y;
        xx_sum += x * x;
        xy_sum += x * y;
        first += step;
    }
    return (count * xy_sum - x_sum * y_sum) / (count * xx_sum - x_sum * x_sum);
}

/// The difference of that order between populations that are `lag` apart, modulo 2^64.
std::uint64_t difference_of(const PopulationAt& population, unsigned order, std::uint64_t lag, std::uint64_t from) {
    if (order == 0) return population(from);
    return difference_of(population, order - 1, lag, from + lag) - difference_of(population, order - 1, lag, from);
}

/// The least lag up to `longest` at which `is_zero` holds for all of the first `window` generations.
std::optional<std::uint64_t> least_lag(std::uint64_t longest, std::uint64_t window, const auto& is_zero) {
    for (std::uint64_t lag = 1; lag <= longest; ++lag) {
        std::uint64_t generation = 0;
        while (generation < window && is_zero(lag, generation)) ++generation;
        if (generation == window) return lag;
    }
    return std::nullopt;
}

}  // namespace

std::optional<std::uint64_t> period_of_growth(const PopulationAt& population, unsigned degree, std::uint64_t longest,
                                              std::uint64_t window) {
    return least_lag(longest, window, [&](std::uint64_t lag, std::uint64_t from) {
        return difference_of(population, degree + 1, lag, from) == 0;
    });
}

std::optional<std::string> linear_growth_code(const PopulationAt& population) {
    constexpr std::uint64_t window = 4800;
    const auto period = period_of_growth(population, 1, window - 1, window);
    if (!period) return std::nullopt;
    // A period's gain varies as the debris oscillates.
    const auto gain = [&](std::uint64_t from) { return difference_of(population, 1, *period, from); };
    const std::uint64_t debris_period = least_lag(*period, window, [&](std::uint64_t lag, std::uint64_t from) {
                                            return gain(from) == gain(from + lag);
                                        }).value_or(*period);
    // The code has the sums of the first three powers of the changes, as signed 32-bit integers.
    std::array<std::uint64_t, 3> sums{};
    for (std::uint64_t generation = 0; generation < *period; ++generation) {
        const std::uint64_t change = difference_of(population, 1, debris_period, generation);
        sums = {sums[0] + change, sums[1] + change * change, sums[2] + change * change * change};
    }
    if (sums[0] == 0) return std::nullopt;
    return fmt::format(
        "yl{}_{}_{}_{}", *period, debris_period, static_cast<std::int32_t>(sums[0]),
        md5_of(fmt::format("{}#{}", static_cast<std::int32_t>(sums[1]), static_cast<std::int32_t>(sums[2]))));
}

std::optional<std::string> irregular_growth_code(const PopulationAt& population, int stride_log) {
    constexpr std::uint64_t samples = 8000, assumed_age = 4800;
    // The running total is smoother than the population, and its exponent is greater by one.
    std::vector<double> totals;
    for (std::uint64_t sample = 1, total = 1; sample <= samples; ++sample) {
        total += population(sample << stride_log);
        totals.push_back(binary_logarithm(static_cast<double>(total)));
    }
    if (fitted_exponent(totals, 1, 1) < 1.15) return std::nullopt;
    const double exponent = fitted_exponent(totals, assumed_age, 1 << growth_stride_log);
    return exponent < 1.65  ? "zz_REPLICATOR"
           : exponent < 2.1 ? "zz_LINEAR"
           : exponent < 2.9 ? "zz_EXPLOSIVE"
                            : "zz_QUADRATIC";
}

bool starts_as_growth_code(std::string_view text) {
    return text.starts_with("yl") || text.starts_with("zz_");
}

std::string md5_of(std::string_view text) {
    return fmt::format("{:02x}", fmt::join(os::md5(text), ""));
}

}  // namespace lockstep::life::analysis
