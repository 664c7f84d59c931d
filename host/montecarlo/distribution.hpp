#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace lockstep::montecarlo {

struct Histogram {
    double low = 0, high = 0;    ///< the ends of the first and the last bin
    std::vector<double> shares;  ///< each bin's share of all samples; the farthest thousandth on each side is in no bin

    bool operator==(const Histogram&) const = default;
};

/// How the formula's value itself is distributed.
struct Distribution {
    std::uint64_t samples = 0;  ///< how many samples the quantiles and the histogram come from
    double mean = 0, sd = 0;
    std::vector<double> quantiles;
    Histogram histogram;
};

/// Some finite values, wherever they lie.
class Values {
public:
    virtual ~Values() = default;

    [[nodiscard]] virtual std::uint32_t size() const = 0;
    /// The values that sorting would put at these places, which rise. -0 comes before +0.
    virtual std::vector<double> at_ranks(std::span<const std::uint32_t> ranks) = 0;
    /// How many values are in each of `bins` equal parts from `low` to `high`. The last includes `high`.
    virtual std::vector<std::uint32_t> count_in_bins(double low, double high, std::uint32_t bins) = 0;
};

std::unique_ptr<Values> host_values(std::vector<double> values);

/// The quantiles interpolate between neighbouring values, as NumPy's do by default. `values` must not be empty.
Distribution distribution_of(Values& values, const std::vector<double>& probabilities);

}  // namespace lockstep::montecarlo
