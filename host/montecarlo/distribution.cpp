#include "montecarlo/distribution.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

namespace lockstep::montecarlo {
namespace {

constexpr std::uint32_t histogram_bins = 60;

class HostValues final : public Values {
public:
    explicit HostValues(std::vector<double> values) : values_(std::move(values)) {}

    [[nodiscard]] std::uint32_t size() const override { return static_cast<std::uint32_t>(values_.size()); }

    std::vector<double> at_ranks(std::span<const std::uint32_t> ranks) override {
        select(0, values_.size(), ranks);
        std::vector<double> found;
        for (const std::uint32_t rank : ranks) found.push_back(values_[rank]);
        if (std::ranges::count(found, 0.0) == 0) return found;
        const auto negative = std::ranges::count_if(values_, [](double value) { return std::signbit(value); });
        for (std::size_t i = 0; i < found.size(); ++i) found[i] = std::copysign(found[i], ranks[i] < negative ? -1 : 1);
        return found;
    }

    std::vector<std::uint32_t> count_in_bins(double low, double high, std::uint32_t bins) override {
        std::vector<std::uint32_t> counts(bins);
        for (const double value : values_) {
            const double place = (value - low) / (high - low);
            if (place >= 0 && place <= 1) ++counts[std::min(static_cast<std::uint32_t>(place * bins), bins - 1)];
        }
        return counts;
    }

private:
    /// Puts the values of some ranks where sorting would. Splitting at the middle rank first makes k ranks cost log k
    /// passes.
    void select(std::size_t first, std::size_t end, std::span<const std::uint32_t> ranks) {
        if (ranks.empty()) return;
        const std::size_t middle = ranks.size() / 2, rank = ranks[middle];
        const std::span part(&values_[first], end - first);
        if (rank == first)
            std::iter_swap(part.begin(), std::ranges::min_element(part));
        else if (rank + 1 == end)
            std::iter_swap(part.end() - 1, std::ranges::max_element(part));
        else
            std::nth_element(part.data(), &values_[rank], part.data() + part.size());
        select(first, rank, ranks.first(middle));
        select(rank + 1, end, ranks.subspan(middle + 1));
    }

    std::vector<double> values_;
};

std::vector<double> quantiles_of(Values& values, const std::vector<double>& probabilities) {
    const auto place_of = [&](double probability) { return probability * static_cast<double>(values.size() - 1); };
    std::set<std::uint32_t> wanted;
    for (const double probability : probabilities) {
        wanted.insert({static_cast<std::uint32_t>(place_of(probability)),
                       static_cast<std::uint32_t>(std::ceil(place_of(probability)))});
    }
    const std::vector ranks(wanted.begin(), wanted.end());
    const std::vector<double> found = values.at_ranks(ranks);
    std::vector<double> quantiles;
    for (const double probability : probabilities) {
        const double place = place_of(probability), fraction = place - std::floor(place);
        const std::size_t i = std::ranges::lower_bound(ranks, static_cast<std::uint32_t>(place)) - ranks.begin();
        quantiles.push_back(fraction == 0 ? found[i] : found[i] + fraction * (found[i + 1] - found[i]));
    }
    return quantiles;
}

}  // namespace

std::unique_ptr<Values> host_values(std::vector<double> values) {
    return std::make_unique<HostValues>(std::move(values));
}

Distribution distribution_of(Values& values, const std::vector<double>& probabilities) {
    std::vector<double> with_ends = probabilities;
    with_ends.insert(with_ends.end(), {0.001, 0.999});
    Distribution distribution{.samples = values.size(), .quantiles = quantiles_of(values, with_ends)};
    Histogram& histogram =
        distribution.histogram = {distribution.quantiles[probabilities.size()], distribution.quantiles.back()};
    distribution.quantiles.resize(probabilities.size());
    if (histogram.low == histogram.high) {
        const double margin = histogram.low == 0 ? 1 : std::abs(histogram.low) / 100;
        histogram.low -= margin;
        histogram.high += margin;
    }
    for (const std::uint32_t count : values.count_in_bins(histogram.low, histogram.high, histogram_bins))
        histogram.shares.push_back(static_cast<double>(count) / values.size());
    return distribution;
}

}  // namespace lockstep::montecarlo
