#include "montecarlo/coverage.hpp"

#include "io/text.hpp"
#include "montecarlo/moments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace lockstep::montecarlo {
namespace {

using Ends = Coverage::Ends;

constexpr std::size_t edges_a_tail = 1024;
/// The lower tails that are tried for the shortest interval, less one.
constexpr int tail_steps = 1024;

/// Linear within each bin, from its least value to its greatest. So a value that many samples share comes out exactly.
class QuantileFunction {
public:
    QuantileFunction(const std::vector<std::uint64_t>& counts, const std::vector<Ends>& ranges, double probability)
        : ranges_(ranges), probability_(probability), below_(counts.size() + 1) {
        std::partial_sum(counts.begin(), counts.end(), below_.begin() + 1);
    }

    [[nodiscard]] double count() const { return static_cast<double>(below_.back()); }

    /// The interval that leaves this part of the uncovered probability below it.
    [[nodiscard]] Ends interval(double part) const {
        const double tail = std::clamp(part, 0.0, 1.0) * (1 - probability_);
        return {at(tail), at(tail + probability_)};
    }

    [[nodiscard]] double length(double part) const {
        const auto [low, high] = interval(part);
        return high - low;
    }

    [[nodiscard]] double shortest_part() const {
        double best = 0.5, least = length(best);
        for (int step = 0; step <= tail_steps; ++step) {
            const double part = static_cast<double>(step) / tail_steps, tried = length(part);
            if (tried < least) std::tie(best, least) = std::pair(part, tried);
        }
        return best;
    }

    struct Place {
        std::size_t bin;
        double within;  ///< from 0 to 1
    };

    [[nodiscard]] Place place_of(double probability) const {
        const double rank = std::clamp(probability, 0.0, 1.0) * count();
        const auto end = std::ranges::lower_bound(below_, std::max(rank, 0.5), {},
                                                  [](std::uint64_t count) { return static_cast<double>(count); });
        return {static_cast<std::size_t>(end - below_.begin() - 1),
                (rank - static_cast<double>(end[-1])) / static_cast<double>(end[0] - end[-1])};
    }

    [[nodiscard]] double share_below(Place place) const {
        return std::lerp(static_cast<double>(below_[place.bin]), static_cast<double>(below_[place.bin + 1]),
                         place.within) /
               count();
    }

    [[nodiscard]] double at(double probability) const {
        const auto [bin, within] = place_of(probability);
        const auto [low, high] = ranges_[bin];
        return low + (high - low) * within;
    }

private:
    const std::vector<Ends>& ranges_;
    double probability_;
    std::vector<std::uint64_t> below_;
};

/// One quantity from each batch.
struct BatchMean {
    Moments moments;

    void add(double value) { moments = moments.merged({1, value}); }
    [[nodiscard]] double error() const { return std::sqrt(moments.variance() / static_cast<double>(moments.count)); }
};

/// From the spread of the batches' shares below the quantile (Woodruff, J. Am. Stat. Assoc. 47, 1952). Where Sobol's
/// points stratify the value, the spread of the batches' own quantiles is too small.
double woodruff_error(const QuantileFunction& pooled, std::span<const QuantileFunction> batches, double probability) {
    BatchMean share;
    for (const QuantileFunction& own : batches) share.add(own.share_below(pooled.place_of(probability)));
    return (pooled.at(probability + 2 * share.error()) - pooled.at(probability - 2 * share.error())) / 4;
}

}  // namespace

bool Coverage::is_stable(double tolerance) const {
    return 2 * std::max(
                   {errors.mean, errors.sd, errors.shortest_length, errors.equal_tails[0], errors.equal_tails[1]}) <=
           tolerance;
}

bool Coverage::has_stable_shortest_ends(double tolerance) const {
    return 2 * std::ranges::max(errors.shortest) <= tolerance;
}

int last_place(double uncertainty, std::uint32_t digits) {
    const std::string text = fmt::format("{:.{}e}", uncertainty, digits - 1);
    return io::to_integer<int>(text.substr(text.find('e') + 1)).value_or(0) + 1 - static_cast<int>(digits);
}

double numerical_tolerance(double uncertainty, std::uint32_t digits) {
    return uncertainty == 0 ? 0 : io::to_real(fmt::format("0.5e{}", last_place(uncertainty, digits))).value_or(0);
}

CoverageEstimator::CoverageEstimator(double probability, std::size_t replicates)
    : probability_(probability), interleaves_(replicates == 1), batches_(interleaves_ ? 32 : replicates) {}

void CoverageEstimator::add(std::size_t replicate, std::uint64_t first_sample, std::span<const double> values) {
    for (const double value : values) {
        Tally& batch = batches_[interleaves_ ? first_sample++ % 32 : replicate];
        edges_.empty() ? batch.waiting.push_back(value) : count(batch, value);
    }
}

void CoverageEstimator::count(Tally& batch, double value) {
    const bool is_usual = edges_[middle_ - 1] <= value && value < edges_[middle_];
    const std::size_t bin = is_usual ? middle_ : std::ranges::upper_bound(edges_, value) - edges_.begin();
    ++batch.counts[bin];
    ranges_[bin] = {std::min(ranges_[bin][0], value), std::max(ranges_[bin][1], value)};
    batch.sum += value - median_;
    batch.squares += (value - median_) * (value - median_);
}

/// No end of an interval can lie in the middle, so only the tails get edges.
void CoverageEstimator::choose_edges() {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    std::vector<double> values;
    for (const Tally& batch : batches_) values.insert(values.end(), batch.waiting.begin(), batch.waiting.end());
    const auto wanted = static_cast<std::ptrdiff_t>(1.25 * (1 - probability_) * static_cast<double>(values.size()));
    const std::ptrdiff_t tail = std::min(wanted + 512, std::ssize(values) / 2);
    std::nth_element(values.begin(), values.begin() + tail, values.end());
    std::nth_element(values.begin() + tail, values.end() - tail, values.end());
    std::sort(values.begin(), values.begin() + tail);
    std::sort(values.end() - tail, values.end());
    edges_ = {-infinity, infinity};
    for (std::size_t i = 0, last = static_cast<std::size_t>(tail) - 1; i <= edges_a_tail; ++i) {
        const std::size_t rank = last * i / edges_a_tail;
        edges_.insert(edges_.end(), {values[rank] + 0.0, values[values.size() - 1 - rank] + 0.0});
    }
    median_ = values[tail - 1] / 2 + values.end()[-tail] / 2;
    // A value that recurs gets a bin of its own.
    std::ranges::sort(edges_);
    for (std::size_t i = edges_.size() - 1; i > 0; --i) {
        if (edges_[i] == edges_[i - 1]) edges_[i] = std::nextafter(edges_[i], infinity);
    }
    edges_.erase(std::unique(edges_.begin(), edges_.end()), edges_.end());
    middle_ = std::ranges::upper_bound(edges_, median_) - edges_.begin();
    ranges_.assign(edges_.size(), {infinity, -infinity});
    for (Tally& batch : batches_) {
        batch.counts.resize(edges_.size());
        for (const double value : std::exchange(batch.waiting, {})) count(batch, value);
    }
}

Coverage CoverageEstimator::summary() {
    if (edges_.empty()) choose_edges();
    std::vector<std::uint64_t> all(edges_.size());
    BatchMean mean, sd, part, length;
    std::array<BatchMean, 2> equal_tails, shortest;
    std::vector<QuantileFunction> functions;
    for (const Tally& batch : batches_) {
        std::ranges::transform(all, batch.counts, all.begin(), std::plus());
        const QuantileFunction own(batch.counts, ranges_, probability_);
        if (own.count() == 0) continue;
        functions.push_back(own);
        const double offset = batch.sum / own.count(), best = own.shortest_part();
        mean.add(offset);
        sd.add(std::sqrt(std::max(0.0, batch.squares / own.count() - offset * offset)));
        part.add(best);
        length.add(own.length(best));
        for (const std::size_t end : {0, 1}) {
            equal_tails.at(end).add(own.interval(0.5).at(end));
            shortest.at(end).add(own.interval(best).at(end));
        }
    }
    const QuantileFunction pooled(all, ranges_, probability_);
    Coverage found{
        .equal_tails = pooled.interval(0.5),
        .errors = {mean.error(), sd.error(), length.error(), {equal_tails[0].error(), equal_tails[1].error()}}};
    for (const std::size_t end : {0, 1}) {
        const double probability = (end == 0 ? 1 - probability_ : 1 + probability_) / 2;
        found.errors.equal_tails.at(end) =
            std::max(found.errors.equal_tails.at(end), woodruff_error(pooled, functions, probability));
    }
    // The sd divides by one less than the count. That suits independent samples, and leaves Sobol's this much too
    // large.
    const double bias = sd.moments.mean / (2 * pooled.count());
    found.errors.sd = std::sqrt(found.errors.sd * found.errors.sd + bias * bias);
    // The place of a minimum converges only with the cube root of the samples, and its mean over the batches is closer.
    // With two minima, as for the arcsine distribution, that mean lies between them and gives a longer interval.
    const double best = pooled.shortest_part(), noise = found.errors.equal_tails[0] + found.errors.equal_tails[1];
    const double chosen =
        pooled.length(part.moments.mean) <= pooled.length(best) + 4 * noise ? part.moments.mean : best;
    found.shortest = pooled.interval(chosen);
    // All batches share the edges and the steps, so their spread does not show the error that those leave.
    const double step = std::min({chosen, 1 - chosen, 1.0 / tail_steps});
    for (const std::size_t end : {0, 1}) {
        const double resolution = (pooled.interval(chosen + step).at(end) - pooled.interval(chosen - step).at(end)) / 2;
        found.errors.shortest.at(end) = std::max(shortest.at(end).error(), resolution);
    }
    return found;
}

}  // namespace lockstep::montecarlo
