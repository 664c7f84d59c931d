#include "montecarlo/case_integration.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "montecarlo/estimate.hpp"
#include "montecarlo/vegas.hpp"
#include "runtime/arithmetic.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace lockstep::montecarlo {
namespace {

using Stop = Result::Stop;

constexpr std::uint64_t max_kept_values = Accumulator::max_values;
/// A doubtful error bar does not end a run before this many samples, and digits that are not stable end it there.
constexpr std::uint64_t max_doubtful_samples = 1U << 28;
/// Where many intervals are about as short, as for a uniform value, no count fixes the ends of the shortest.
constexpr std::uint64_t max_samples_for_shortest_ends = 1U << 25;
constexpr std::uint64_t most_replicates = 32;

std::uint64_t sample_limit(const Request& request) {
    if (request.samples) return *request.samples;
    if (request.has_tolerance() || request.max_seconds) return Request::max_samples;
    return request.stops_by_digits() ? max_doubtful_samples : Request::standard_samples;
}

/// The samples that are summed, and where each stage ends, depend only on the request and on earlier sums.
class Integration {
public:
    Integration(const Request& request, const Model& model, const Case& chosen, Accumulator& accumulator,
                const runtime::Progress& progress)
        : request_(request), model_(model), case_(chosen), progress_(progress), accumulator_(accumulator),
          has_tolerance_(request.has_tolerance()),
          may_end_early_(has_tolerance_ || request.max_seconds || request.stops_by_digits()),
          keeps_values_(request.sweeps.empty() || !request.quantiles.empty()), limit_(sample_limit(request)),
          least_(least_samples(request, model)), start_(accumulator.seconds()), expected_(static_cast<double>(limit_)) {
    }

    Result run() {
        const std::uint64_t count = request_.method != Method::sobol ? 1
                                    : request_.samples               ? replicates_for(Method::sobol, limit_)
                                                                     : most_replicates;
        const std::span replicates = accumulator_.start(case_, count);
        if (request_.coverage) estimator_.emplace(*request_.coverage, count);
        if (request_.method == Method::vegas) adapt(replicates.front());
        if (request_.method == Method::sobol)
            run_replicates(replicates);
        else
            run_independent(replicates.front());
        if (!estimate_) throw Cancelled();
        const bool sweeps_to_zero = !request_.sweeps.empty() && std::ranges::count(case_.settings, 0.0) != 0;
        if (!model_.is_users_value() && stop_ != Stop::cancelled && !sweeps_to_zero &&
            estimate_->samples.minimum == 0 && estimate_->samples.maximum == 0)
            throw input_error("the formula is 0 at every sample, which over an infinite interval says nothing of the "
                              "integral; shift the variable to where it is not, or give a finite interval");
        Result result{.estimate = estimate_->value,
                      .standard_error = estimate_->standard_error,
                      .interval = {estimate_->value - estimate_->half_width, estimate_->value + estimate_->half_width},
                      .samples = estimate_->samples.count + training_,
                      .training = training_,
                      .stop = stop_.value_or(Stop::samples),
                      .distribution = keeps_values_ ? accumulator_.distribution(std::move(values_), request_.quantiles)
                                                    : Distribution(),
                      .coverage = coverage_};
        add_warnings(result.report.warnings);
        if (coverage_) add_coverage_warnings(result.report.warnings);
        complete_distribution(result);
        return result;
    }

private:
    void expect(std::span<const PointSource> replicates, std::uint64_t kept_each) {
        if (!keeps_values_) return;
        values_.reserve(replicates.size() * kept_each);
        if (!estimator_) accumulator_.expect(replicates, kept_each);
    }

    /// Returns false if it was cut short. Time cannot run out before there is an estimate.
    bool accumulate(std::span<const PointSource> replicates, std::uint64_t first, std::uint64_t end,
                    std::span<MomentTree> trees, std::vector<double>* values) {
        Accumulator::Uses uses{values};
        if (estimator_) uses.observer = std::bind_front(&CoverageEstimator::add, &*estimator_);
        return accumulator_.accumulate(replicates, first, end, trees, uses, [&](std::uint64_t samples) {
            drawn_ += static_cast<double>(samples);

            if (time_used() >= 1 && estimate_) stop_ = Stop::time;
            try {
                progress_.report(std::min(1.0, std::max(time_used(), drawn_ / expected_)));
            } catch (const Cancelled&) {
                if (!estimate_) throw;
                stop_ = Stop::cancelled;
            }
            return !stop_;
        });
    }

    [[nodiscard]] double time_used() const {
        return request_.max_seconds && !case_.cutoff ? (accumulator_.seconds() - start_) / *request_.max_seconds : 0;
    }

    void add_warnings(std::vector<std::string>& warnings) const {
        if (!estimate_->doubt.empty()) warnings.push_back(estimate_->doubt);
        if (has_tolerance_ && !meets_tolerance() && stop_ != Stop::digits) {
            warnings.push_back(
                fmt::format("the run ended before it reached the tolerance{}",
                            may_be_zero() ? format_message("; the answer may be 0, so use [:abs-tol:]") : ""));
        }
        if (training_ != 0) {
            const double error = case_.volume * std::sqrt(trained_.variance() / static_cast<double>(training_));
            if (std::abs(case_.volume * trained_.mean - estimate_->value) > 4 * (error + estimate_->standard_error))
                throw input_error("the samples on which vegas adapted disagree with its estimate, so the grid has "
                                  "probably lost a peak; use more samples, or [:method=sobol:]");
        }
    }

    [[nodiscard]] double digits_tolerance() const {
        return numerical_tolerance(std::sqrt(estimate_->samples.variance()), request_.digits_or_standard());
    }

    /// The samples that lie outside a coverage interval.
    [[nodiscard]] double uncovered() const {
        return static_cast<double>(estimate_->samples.count) * (1 - *request_.coverage);
    }

    [[nodiscard]] bool has_stable_digits() const {
        constexpr double least_a_batch = 100;  // as in JCGM 101, 7.9.4 b)
        // JCGM 101, 8.2: a validation needs the interval's ends to a fifth of the tolerance.
        if (request_.first_order && 10 * std::ranges::max(coverage_->errors.equal_tails) > digits_tolerance())
            return false;
        return uncovered() >= most_replicates * least_a_batch && coverage_->is_stable(digits_tolerance()) &&
               (coverage_->has_stable_shortest_ends(digits_tolerance()) ||
                estimate_->samples.count >= max_samples_for_shortest_ends);
    }

    void add_coverage_warnings(std::vector<std::string>& warnings) const {
        if (uncovered() < 10 * most_replicates)
            warnings.push_back(
                fmt::format("only about {:.0f} samples lie outside the coverage interval, too few to trust "
                            "its ends or their errors; use more samples",
                            uncovered()));
        else if (!coverage_->is_stable(digits_tolerance()))
            warnings.push_back(
                fmt::format("the results are not stable to {} of the standard uncertainty; use more samples, "
                            "unless the value has no finite variance",
                            io::counted(request_.digits_or_standard(), "digit")));
        else if (!coverage_->has_stable_shortest_ends(digits_tolerance()))
            warnings.push_back(fmt::format(
                "the shortest interval's ends are known only to {:.2g}, because other intervals are nearly as short",
                2 * std::ranges::max(coverage_->errors.shortest)));
    }

    void complete_distribution(Result& result) const {
        const auto count = static_cast<double>(result.distribution.samples);
        const Moments& unweighted = request_.method == Method::vegas ? unadapted_ : estimate_->samples;
        result.distribution.mean = unweighted.mean;
        result.distribution.sd = std::sqrt(unweighted.variance());
        if (!model_.is_users_value()) {
            result.distribution.sd = std::numeric_limits<double>::quiet_NaN();
            std::ranges::fill(result.distribution.quantiles, result.distribution.sd);
        } else if (std::ranges::any_of(request_.quantiles,
                                       [&](double p) { return p * (1 - p) != 0 && count * p * (1 - p) < 5; })) {
            result.report.warnings.push_back(
                fmt::format("the quantiles come from {} samples, too few for the outer ones", count));
        }
    }

    [[nodiscard]] bool may_be_zero() const {
        return !request_.absolute_tolerance && std::abs(estimate_->value) <= 2 * estimate_->half_width;
    }

    [[nodiscard]] double tolerance() const {
        return std::max(request_.absolute_tolerance.value_or(0),
                        request_.relative_tolerance.value_or(0) * std::abs(estimate_->value));
    }

    [[nodiscard]] bool meets_tolerance() const { return has_tolerance_ && estimate_->half_width <= tolerance(); }

    /// By how much the samples would have to grow, if the error falls with their root.
    double update(std::span<const MomentTree> replicates) {
        estimate_ = estimate_from(model_, case_, replicates);
        if (estimator_) coverage_ = estimator_->summary();
        const double growth = check_goals();
        const std::uint64_t drawn = estimate_->samples.count + training_;
        if (case_.cutoff && drawn >= case_.cutoff->samples && drawn < limit_) stop_ = stop_.value_or(Stop::time);
        return growth;
    }

    double check_goals() {
        const std::uint64_t count = estimate_->samples.count;
        if (count < std::min(least_, limit_ - training_)) return std::numeric_limits<double>::infinity();
        if (request_.stops_by_digits() && has_stable_digits()) stop_ = stop_.value_or(Stop::digits);
        if (!has_tolerance_) return std::numeric_limits<double>::infinity();
        const bool trusted = estimate_->doubt.empty() || count >= max_doubtful_samples;
        if (meets_tolerance() && trusted) stop_ = stop_.value_or(Stop::tolerance);
        // A relative tolerance of 0, or one below the rounding, would never be reached.
        if ((count >= 4 * max_doubtful_samples && may_be_zero()) || (trusted && estimate_->at_rounding))
            stop_ = stop_.value_or(Stop::samples);
        const double excess = meets_tolerance() ? 2 : estimate_->half_width / tolerance();
        expected_ = std::min(static_cast<double>(limit_), static_cast<double>(count) * excess * excess);
        return excess * excess;
    }

    /// A coverage takes its edges from the first stage. A sweep that is cancelled has no use for an early estimate.
    [[nodiscard]] std::uint64_t first_stage(std::uint64_t usual, std::uint64_t replicates) const {
        if (estimator_) return max_kept_values / replicates;
        return keeps_values_ || may_end_early_ ? usual : Request::max_samples;
    }

    void run_independent(const PointSource& points) {
        const std::uint64_t limit = limit_ - training_;
        const bool keeps_values = keeps_values_ && request_.method == Method::plain;
        if (keeps_values) expect({&points, 1}, std::min(limit, max_kept_values));
        std::array<MomentTree, 1> tree;
        for (std::uint64_t done = 0, next = first_stage(std::uint64_t{4} * chunk_length, 1); done < limit && !stop_;) {
            const bool keeping = keeps_values && done < max_kept_values;
            next = std::min(next, keeping ? std::min(limit, max_kept_values) : limit);
            if (case_.cutoff && case_.cutoff->samples > training_ + done + 1)
                next = std::min(next, case_.cutoff->samples - training_);
            accumulate({&points, 1}, done, next, tree, keeping ? &values_ : nullptr);
            const double growth = std::clamp(1.05 * update(tree), 1.1, request_.stops_by_digits() ? 2.0 : 4.0);
            done = next;
            next = runtime::round_up(static_cast<std::uint64_t>(growth * static_cast<double>(done)), chunk_length);
            if (done < least_) next = std::min(next, least_);
        }
    }

    /// Each replicate is a power of two long, and all double together. A doubling that is cut short is dropped.
    void run_replicates(std::span<const PointSource> replicates) {
        const std::uint64_t length = replicate_length(limit_), count = replicates.size();
        expect(replicates, std::min(length, std::bit_floor(max_kept_values / count)));
        std::vector<MomentTree> trees(count);
        if (!has_tolerance_) expected_ = static_cast<double>(count * length);
        // Long first stages fill the device. Short ones let an easy tolerance or a short time end the run early.
        const std::uint64_t usual = may_end_early_ ? chunk_length : max_kept_values / most_replicates;
        for (std::uint64_t done = 0, next = std::min(length, first_stage(usual, most_replicates));
             done < length && !stop_; done = std::exchange(next, 2 * next)) {
            const bool keeping = keeps_values_ && next * count <= max_kept_values;
            const std::size_t kept = values_.size();
            if (!accumulate(replicates, done, next, trees, keeping ? &values_ : nullptr)) return values_.resize(kept);
            update(trees);
        }
    }

    [[nodiscard]] bool may_train() const {
        return case_.cutoff ? training_ < case_.cutoff->training : time_used() < 0.25;
    }

    /// Spends up to a quarter of the samples on refining the grid, and keeps the one that gave the least variance. The
    /// estimate uses none of these samples, so it is unbiased. The first, on the even grid, show the value's
    /// distribution.
    void adapt(PointSource& points) {
        constexpr std::uint64_t rounds = 10;
        const std::uint64_t affordable =
            std::clamp<std::uint64_t>((1U << 22) / std::max(1U, model_.dimensions()), 1U << 13, 1U << 17);
        const std::uint64_t each = std::min(
            limit_ / (4 * rounds), has_tolerance_ ? std::min<std::uint64_t>(affordable, 1U << 14) : affordable);
        std::vector<double> best = points.edges = even_edges(model_.dimensions());
        double least_relative = std::numeric_limits<double>::infinity();
        for (std::uint64_t round = 0; round < rounds && (round == 0 || may_train()); ++round) {
            const std::uint64_t first = std::uint64_t{1} << 63 | round << 32;
            std::vector<double> values;
            MomentTree tree;
            accumulate({&points, 1}, first, first + each, {&tree, 1}, &values);
            const Moments moments = tree.total();
            training_ += each;
            trained_ = trained_.merged(moments);
            if (round == 0) {
                values_ = values;
                unadapted_ = moments;
            }
            // A grid that has not yet found the peak shows a small variance too, but not one that is small for its
            // mean.
            const double relative = moments.variance() / (moments.mean * moments.mean);
            if (relative < least_relative) {
                least_relative = relative;
                best = points.edges;
            }
            points.edges = refined_edges(model_, points, first, values);
        }
        points.edges = std::move(best);
    }

    const Request& request_;
    const Model& model_;
    const Case& case_;
    const runtime::Progress& progress_;
    Accumulator& accumulator_;
    bool has_tolerance_, may_end_early_, keeps_values_;
    std::uint64_t limit_, least_;
    double start_;                 ///< on the accumulator's clock
    double expected_, drawn_ = 0;  ///< samples, for the progress
    std::optional<CoverageEstimator> estimator_;
    std::optional<Coverage> coverage_;
    std::uint64_t training_ = 0;
    std::optional<Estimate> estimate_;
    std::optional<Stop> stop_;
    std::vector<double> values_;   ///< the first ones, for the distribution
    Moments unadapted_, trained_;  ///< of the first round of VEGAS, and of all
};

/// Roughly, of the formula's loops: it runs the formula at fixed points until they have made a few thousand.
std::uint64_t passes_of_a_sample(const Model& model) {
    constexpr std::uint64_t most_points = 1024;
    struct Enough {};
    Model::Evaluator integrand(model, model.integrand(), [] { throw Enough(); });
    std::vector<double> point(model.dimensions());
    std::uint64_t points = 1;
    try {
        for (std::uint32_t random = 0; points < most_points; ++points) {
            for (double& u : point) u = ((random = random * 1664525 + 1013904223) + 0.5) * 0x1p-32;
            integrand(point);
        }
    } catch (const Enough&) {
        // `points` has counted them.
    }
    return formula::Evaluator::passes_between_calls / points;
}

}  // namespace

std::uint64_t least_samples(const Request& request, const Model& model) {
    std::uint64_t instructions = sample_cost(model).instructions;
    if (model.integrand().has(formula::Operation::loop))
        instructions = instructions / formula::Formula::usual_passes * passes_of_a_sample(model) + 1;
    return std::min(Request::standard_samples, std::bit_floor(request.least_instructions / instructions + 1));
}

std::uint64_t replicate_length(std::uint64_t samples) {
    return std::bit_ceil(runtime::divide_up(samples, most_replicates));
}

std::uint64_t replicates_for(Method method, std::uint64_t samples) {
    return method == Method::sobol ? std::max<std::uint64_t>(16, runtime::divide_up(samples, replicate_length(samples)))
                                   : 1;
}

Result integrate_case(const Request& request, const Model& model, const Case& chosen, Accumulator& accumulator,
                      const runtime::Progress& progress) {
    return Integration(request, model, chosen, accumulator, progress).run();
}

}  // namespace lockstep::montecarlo
