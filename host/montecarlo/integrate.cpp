#include "montecarlo/integrate.hpp"

#include "lockstep/error.hpp"
#include "montecarlo/accumulator.hpp"
#include "montecarlo/estimate.hpp"
#include "montecarlo/vegas.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace lockstep::montecarlo {
namespace {

using Stop = Result::Stop;

constexpr std::uint64_t max_kept_values = 1U << 20;
/// A doubtful error bar does not end a run before this many samples.
constexpr std::uint64_t max_doubtful_samples = 1U << 28;

/// The samples that are summed, and where each stage ends, depend only on the request and on earlier sums.
class Integration {
public:
    Integration(const Request& request, const Model& model, const runtime::Execution& execution)
        : request_(request), model_(model), progress_(execution.progress), accumulator_(request, model, execution),
          has_tolerance_(request.relative_tolerance || request.absolute_tolerance),
          budget_(request.samples.value_or(has_tolerance_ || request.max_seconds ? Request::max_samples
                                                                                 : Request::standard_samples)),
          expected_(static_cast<double>(budget_)) {}

    Result run() {
        if (request_.method == Method::sobol) {
            run_replicates();
        } else {
            PointSource points{request_.seed};
            if (request_.method == Method::vegas) adapt(points);
            run_independent(points);
        }
        if (!estimate_) throw Cancelled();
        Result result{.estimate = estimate_->value,
                      .standard_error = estimate_->standard_error,
                      .interval = {estimate_->value - estimate_->half_width, estimate_->value + estimate_->half_width},
                      .samples = estimate_->samples.count + training_,
                      .stop = stop_.value_or(Stop::samples),
                      .distribution = accumulator_.distribution(std::move(values_), request_.quantiles),
                      .report = accumulator_.report()};
        add_warnings(result.report.warnings);
        complete_distribution(result);
        return result;
    }

private:
    void expect(std::span<const PointSource> replicates, std::uint64_t kept_each) {
        values_.reserve(replicates.size() * kept_each);
        accumulator_.expect(replicates, kept_each);
    }

    /// Returns false if it was cut short. Time cannot run out before there is an estimate.
    bool accumulate(std::span<const PointSource> replicates, std::uint64_t first, std::uint64_t end,
                    std::span<MomentTree> trees, std::vector<double>* values) {
        return accumulator_.accumulate(replicates, first, end, trees, values, [&](std::uint64_t samples) {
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
        return request_.max_seconds ? accumulator_.seconds() / *request_.max_seconds : 0;
    }

    void add_warnings(std::vector<std::string>& warnings) const {
        if (!estimate_->doubt.empty()) warnings.push_back(estimate_->doubt);
        if (has_tolerance_ && !meets_tolerance()) {
            warnings.push_back(fmt::format("the run ended before it reached the tolerance{}",
                                           may_be_zero() ? "; the answer may be 0, so use --abs-tol" : ""));
        }
        if (training_ != 0) {
            const double error = model_.volume() * std::sqrt(trained_.variance() / static_cast<double>(training_));
            if (std::abs(model_.volume() * trained_.mean - estimate_->value) > 4 * (error + estimate_->standard_error))
                warnings.emplace_back("the samples on which vegas adapted disagree with the estimate, so the grid may "
                                      "have lost a peak; use more samples, or compare with --method sobol");
        }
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
        estimate_ = estimate_from(model_, replicates);
        if (!has_tolerance_) return std::numeric_limits<double>::infinity();
        const std::uint64_t count = estimate_->samples.count;
        const bool trusted = estimate_->doubt.empty() || count >= max_doubtful_samples;
        if (meets_tolerance() && trusted) stop_ = stop_.value_or(Stop::tolerance);
        // A relative tolerance of 0, or one below the rounding, would never be reached.
        if ((count >= 4 * max_doubtful_samples && may_be_zero()) || (trusted && estimate_->at_rounding))
            stop_ = stop_.value_or(Stop::samples);
        const double excess = meets_tolerance() ? 2 : estimate_->half_width / tolerance();
        expected_ = std::min(static_cast<double>(budget_), static_cast<double>(count) * excess * excess);
        return excess * excess;
    }

    void run_independent(const PointSource& points) {
        const std::uint64_t limit = budget_ - training_;
        const bool keeps_values = request_.method == Method::plain;
        if (keeps_values) expect({&points, 1}, std::min(limit, max_kept_values));
        std::array<MomentTree, 1> tree;
        for (std::uint64_t done = 0, next = std::uint64_t{4} * chunk_length; done < limit && !stop_;) {
            const bool keeping = keeps_values && done < max_kept_values;
            next = std::min(next, keeping ? std::min(limit, max_kept_values) : limit);
            accumulate({&points, 1}, done, next, tree, keeping ? &values_ : nullptr);
            const double growth = std::clamp(1.05 * update(tree), 1.1, 4.0);
            done = next;
            next = runtime::round_up(static_cast<std::uint64_t>(growth * static_cast<double>(done)), chunk_length);
        }
    }

    /// Each replicate is a power of two long, and all double together. A doubling that is cut short is dropped.
    void run_replicates() {
        constexpr std::uint64_t most_replicates = 32;
        const std::uint64_t length = std::bit_ceil(runtime::divide_up(budget_, most_replicates));
        const std::uint64_t count =
            request_.samples ? std::max<std::uint64_t>(16, runtime::divide_up(budget_, length)) : most_replicates;
        std::vector<PointSource> replicates;
        for (std::uint32_t i = 0; i < count; ++i)
            replicates.push_back({request_.seed, ScrambledSobol(model_.dimensions(), request_.seed, i)});
        expect(replicates, std::min(length, std::bit_floor(max_kept_values / count)));
        std::vector<MomentTree> trees(count);
        if (!has_tolerance_) expected_ = static_cast<double>(count * length);
        // Long first stages fill the device. Short ones let an easy tolerance or a short time end the run early.
        const std::uint64_t first_stage =
            has_tolerance_ || request_.max_seconds ? chunk_length : max_kept_values / most_replicates;
        for (std::uint64_t done = 0, next = std::min(length, first_stage); done < length && !stop_;
             done = std::exchange(next, 2 * next)) {
            if (!accumulate(replicates, done, next, trees, next * count <= max_kept_values ? &values_ : nullptr))
                return;
            update(trees);
        }
    }

    /// Spends up to a quarter of the samples on refining the grid, and keeps the one that gave the least variance. The
    /// estimate uses none of these samples, so it is unbiased. The first, on the even grid, show the value's
    /// distribution.
    void adapt(PointSource& points) {
        constexpr std::uint64_t rounds = 10;
        const std::uint64_t affordable =
            std::clamp<std::uint64_t>((1U << 22) / std::max(1U, model_.dimensions()), 1U << 13, 1U << 17);
        const std::uint64_t each = std::min(
            budget_ / (4 * rounds), has_tolerance_ ? std::min<std::uint64_t>(affordable, 1U << 14) : affordable);
        std::vector<double> best = points.edges = even_edges(model_.dimensions());
        double least_relative = std::numeric_limits<double>::infinity();
        for (std::uint64_t round = 0; round < rounds && (round == 0 || time_used() < 0.25); ++round) {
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
    runtime::Progress progress_;
    Accumulator accumulator_;
    bool has_tolerance_;
    std::uint64_t budget_;
    double expected_, drawn_ = 0;  ///< samples, for the progress
    std::uint64_t training_ = 0;
    std::optional<Estimate> estimate_;
    std::optional<Stop> stop_;
    std::vector<double> values_;   ///< the first ones, for the distribution
    Moments unadapted_, trained_;  ///< of the first round of VEGAS, and of all
};

void warn_of_rounding(const Model& model, const runtime::Device* device, Result& result) {
    if (model.real() != formula::Type::f32) return;
    double largest = 0;
    for (const formula::Node& node : model.integrand().nodes) {
        if (node.operation != formula::Operation::add && node.operation != formula::Operation::subtract) continue;
        for (const std::uint32_t operand : std::span(node.operands).first(2)) {
            const formula::Node& term = model.integrand().nodes[operand];
            if (term.operation == formula::Operation::constant)
                largest = std::max(largest, std::abs(formula::Number{term.type, term.value}.real()));
        }
    }
    if (largest > 1000 * std::max(result.distribution.sd, 0.1) &&
        0x1p-24 * largest * model.volume() > result.standard_error) {
        result.report.warnings.push_back(
            fmt::format("floats near {:g} are rounded by more than the standard error, which does not "
                        "include that; use --precision double",
                        largest));
    }
    if (device != nullptr && !device->info().fp32.denormals && result.distribution.sd != 0 &&
        result.distribution.sd < 1e-12)
        result.report.warnings.emplace_back(
            "this device flushes tiny floats to zero, so its bits may differ from others'; scale the formula up");
}

}  // namespace

std::string_view to_string(Method method) {
    return std::array{"plain", "sobol", "vegas"}.at(static_cast<std::size_t>(method));
}

Model make_model(const Request& request) {
    const std::uint64_t least = request.method == Method::vegas ? 1000 : 2;
    if (request.samples && (*request.samples < least || *request.samples > Request::max_samples))
        throw InputError(fmt::format("the number of samples cannot be {}; for {} it is {} to 1e18", *request.samples,
                                     to_string(request.method), least));
    for (const auto& limit : {request.relative_tolerance, request.absolute_tolerance, request.max_seconds}) {
        if (limit && !(*limit > 0))
            throw InputError(fmt::format("a tolerance or a time limit cannot be {}; it is a positive number", *limit));
    }
    const double finest = request.single_precision ? 2e-7 : 1e-15;
    if (request.relative_tolerance && *request.relative_tolerance < finest)
        throw InputError(
            fmt::format("rounding keeps this precision from a relative tolerance below {}; loosen it", finest));
    for (const double probability : request.quantiles) {
        if (!(probability >= 0 && probability <= 1))
            throw InputError(fmt::format("a quantile cannot be {}; it is from 0 to 1", probability));
    }
    std::vector<Variable> variables = parse_variables(request.variables);
    std::vector<Correlation> correlations;
    for (const std::string& text : request.correlations) correlations.push_back(parse_correlation(text, variables));
    return {request.formula, std::move(variables), correlations,
            request.single_precision ? formula::Type::f32 : formula::Type::f64};
}

runtime::Needs needs_of(const Request& request) {
    if (!make_model(request).integrand().uses(formula::Type::f64)) return {};
    return {runtime::Needs::Doubles::required, "--precision single"};
}

Result integrate(const Request& request, const runtime::Execution& execution) {
    const Model model = make_model(request);
    Result result = Integration(request, model, execution).run();
    for (const std::string& name : model.unused())
        result.report.warnings.push_back(fmt::format("the formula does not use {}", name));
    std::ranges::copy(model.integrand().warnings, std::back_inserter(result.report.warnings));
    warn_of_rounding(model, execution.device, result);
    return result;
}

}  // namespace lockstep::montecarlo
