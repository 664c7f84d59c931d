#include "montecarlo/spread.hpp"

#include <algorithm>
#include <cmath>

namespace lockstep::montecarlo {
namespace {

constexpr std::size_t histogram_bins = 60;

double quantile(std::vector<double>& values, double probability) {
    const double place = probability * static_cast<double>(values.size() - 1);
    const auto below = values.begin() + static_cast<std::ptrdiff_t>(place);
    std::ranges::nth_element(values, below);
    if (place == std::floor(place)) return *below;
    return *below + (place - std::floor(place)) * (*std::min_element(below + 1, values.end()) - *below);
}

}  // namespace

Spread spread_of(std::vector<double> values, const std::vector<double>& probabilities) {
    Spread spread{values.size()};
    for (const double probability : probabilities) spread.quantiles.push_back(quantile(values, probability));
    Histogram& histogram =
        spread.histogram = {quantile(values, 0.001), quantile(values, 0.999), std::vector<double>(histogram_bins)};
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
