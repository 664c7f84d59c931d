#include "montecarlo/spread.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

namespace lockstep::montecarlo {
namespace {

constexpr std::size_t histogram_bins = 60;

/// Each quantile leaves the values partitioned at its rank, so a later one searches only between two earlier ranks.
class Quantiles {
public:
    explicit Quantiles(std::span<double> values) : values_(values), cuts_{0, values.size()} {}

    double operator()(double probability) {
        const double place = probability * static_cast<double>(values_.size() - 1);
        const auto rank = static_cast<std::size_t>(place);
        const std::span<double> part = part_with(rank);
        std::nth_element(part.data(), &values_[rank], part.data() + part.size());
        cuts_.insert({rank, rank + 1});
        const double below = values_[rank];
        if (place == std::floor(place)) return below;
        return below + (place - std::floor(place)) * (std::ranges::min(part_with(rank + 1)) - below);
    }

private:
    [[nodiscard]] std::span<double> part_with(std::size_t rank) const {
        const auto end = cuts_.upper_bound(rank);
        const std::size_t first = *std::prev(end);
        return values_.subspan(first, *end - first);
    }

    std::span<double> values_;
    std::set<std::size_t> cuts_;  ///< no value before a cut is greater than one after it
};

}  // namespace

Spread spread_of(std::vector<double> values, const std::vector<double>& probabilities) {
    Spread spread{values.size()};
    Quantiles quantile(values);
    for (const double probability : probabilities) spread.quantiles.push_back(quantile(probability));
    Histogram& histogram = spread.histogram = {quantile(0.001), quantile(0.999), std::vector<double>(histogram_bins)};
    if (histogram.low == histogram.high) {
        const double margin = histogram.low == 0 ? 1 : std::abs(histogram.low) / 100;
        histogram.low -= margin;
        histogram.high += margin;
    }
    for (const double value : values) {
        const double place = (value - histogram.low) / (histogram.high - histogram.low);
        if (place >= 0 && place <= 1)
            histogram.shares[std::min(static_cast<std::size_t>(place * histogram_bins), histogram_bins - 1)] += 1;
    }
    for (double& share : histogram.shares) share /= static_cast<double>(values.size());
    return spread;
}

}  // namespace lockstep::montecarlo
