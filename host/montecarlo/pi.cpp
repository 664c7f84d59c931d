#include "montecarlo/pi.hpp"

#include "io/text.hpp"
#include "lockstep/error.hpp"
#include "montecarlo/hit_counter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace lockstep::montecarlo {
namespace {

/// What the reference counts in about a second.
constexpr std::uint64_t max_verified_points = 200'000'000;

/// Adds up the pieces of a job, and compares those that are to be verified.
class Tally {
public:
    Tally(std::uint64_t points, const runtime::Execution& execution)
        : points_(points), progress_(execution.progress), clock_(execution.device) {}

    /// `count` and `expected` take a Progress and return the hits among the piece's `points`.
    template <class Count, class Expected>
    void add(std::uint64_t points, bool verify, Count&& count, Expected&& expected) {
        if (points == 0) return;
        const auto progress = progress_.part(share(done_), share(done_ + points));
        const std::uint64_t hits = count(progress);
        hits_ += hits;
        done_ += points;
        if (!verify) return;
        verified_ += points;
        clock_.excluding([&] {
            const std::uint64_t reference = expected(progress.part(1, 1));
            if (hits == reference || !difference_.empty()) return;
            difference_ = fmt::format("{} have {}, and the reference gives {}", io::counted(points, "point"),
                                      io::counted(hits, "hit"), io::with_commas(reference));
        });
    }

    [[nodiscard]] std::uint64_t hits() const { return hits_; }

    [[nodiscard]] runtime::Report report() const {
        runtime::Report report{clock_.seconds()};
        if (verified_ != 0) report.verification = runtime::Verification::of(verified_, points_, "point", difference_);
        return report;
    }

private:
    [[nodiscard]] double share(std::uint64_t points) const {
        return static_cast<double>(points) / static_cast<double>(points_);
    }

    std::uint64_t points_;
    runtime::Progress progress_;
    runtime::ComputeClock clock_;
    std::uint64_t hits_ = 0, done_ = 0, verified_ = 0;
    std::string difference_;
};

/// A big job is verified at the ends of 16 equal parts.
void count_philox(const PiRequest& request, const runtime::Execution& execution, Tally& tally) {
    const auto reference = make_reference_philox(request.seed);
    const auto counter = execution.device != nullptr ? make_device_philox(request.seed, *execution.device)
                                                     : make_reference_philox(request.seed);
    const auto add = [&](std::uint64_t first, std::uint64_t end, bool verify) {
        tally.add(
            end - first, verify, [&](const auto& progress) { return counter->count(first, end - first, progress); },
            [&](const auto& progress) { return reference->count(first, end - first, progress); });
    };
    if (!execution.verify || request.samples <= max_verified_points) return add(0, request.samples, execution.verify);
    constexpr std::uint64_t parts = 16;
    for (std::uint64_t part = 0; part < parts; ++part) {
        const std::uint64_t end = request.samples * (part + 1) / parts;
        add(request.samples * part / parts, end - max_verified_points / parts, false);
        add(end - max_verified_points / parts, end, true);
    }
}

/// A stream cannot be entered in the middle, so a big job is verified on the first draws of its first streams.
void count_xoroshiro(const PiRequest& request, const runtime::Execution& execution, Tally& tally) {
    constexpr std::uint64_t max_verified_streams = std::uint64_t{4} * XoroshiroCounter::max_batch;
    const auto reference = make_reference_xoroshiro(request.seed);
    const auto counter = execution.device != nullptr ? make_device_xoroshiro(request.seed, *execution.device)
                                                     : make_reference_xoroshiro(request.seed);
    const std::uint64_t used = std::min(request.streams, request.samples);
    const std::uint64_t draws = request.samples / request.streams;
    const std::uint64_t longer = request.samples % request.streams;
    const std::uint64_t verified_draws = max_verified_points / std::min(used, max_verified_streams);

    for (std::uint64_t first = 0; first < used; first += XoroshiroCounter::max_batch) {
        const auto batch =
            static_cast<std::uint32_t>(std::min<std::uint64_t>(XoroshiroCounter::max_batch, used - first));
        const bool verify = execution.verify && first < max_verified_streams;
        bool reference_has_batch = false;
        const auto add = [&](std::uint32_t streams, std::uint64_t each, bool compare) {
            tally.add(
                streams * each, compare, [&](const auto& progress) { return counter->count(streams, each, progress); },
                [&](const auto& progress) {
                    if (!std::exchange(reference_has_batch, true)) reference->take_streams(batch);
                    return reference->count(streams, each, progress);
                });
        };
        counter->take_streams(batch);
        const std::uint64_t head = verify ? std::min(draws, verified_draws) : 0;
        add(batch, head, true);
        add(batch, draws - head, false);
        add(static_cast<std::uint32_t>(std::clamp(longer, first, first + batch) - first), 1, verify && head == draws);
    }
}

}  // namespace

void PiRequest::validate() const {
    if (samples < 1 || samples > max_samples)
        throw InputError(fmt::format("the number of samples cannot be {}; it is 1 to 1e18", samples));
    if (streams < 1 || streams > max_streams)
        throw InputError(fmt::format("the number of streams cannot be {}; it is 1 to {}", streams, max_streams));
}

PiResult estimate_pi(const PiRequest& request, const runtime::Execution& execution) {
    request.validate();
    Tally tally(request.samples, execution);
    (request.generator == Generator::philox ? count_philox : count_xoroshiro)(request, execution, tally);

    constexpr double z = 1.959963984540054;  // the 97.5% point of the normal distribution
    const auto n = static_cast<double>(request.samples);
    const double p = static_cast<double>(tally.hits()) / n;
    const double variance = p * (1 - p) / n;
    const double middle = (p + z * z / (2 * n)) / (1 + z * z / n);
    const double half = z * std::sqrt(variance + z * z / (4 * n * n)) / (1 + z * z / n);
    return {.hits = tally.hits(),
            .estimate = 4 * p,
            .standard_error = 4 * std::sqrt(variance),
            .interval = {4 * std::max(0.0, middle - half), 4 * std::min(1.0, middle + half)},
            .report = tally.report()};
}

}  // namespace lockstep::montecarlo
