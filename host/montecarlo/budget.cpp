#include "montecarlo/budget.hpp"

#include "io/text.hpp"
#include "montecarlo/case_integration.hpp"
#include "runtime/arithmetic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace lockstep::montecarlo {
namespace {

constexpr std::size_t budget_replicates = 32;

/// The ratio of two means over the replicates, and its standard error by the delta method.
std::pair<double, double> ratio_of(const std::vector<double>& numerators, const std::vector<double>& denominators) {
    Moments above, below, residuals;
    for (const double value : numerators) above = above.merged({1, value});
    for (const double value : denominators) below = below.merged({1, value});
    if (below.mean == 0) return {0, 0};
    const double ratio = above.mean / below.mean;
    for (std::size_t i = 0; i < numerators.size(); ++i)
        residuals = residuals.merged({1, numerators[i] - ratio * denominators[i]});
    return {ratio, std::sqrt(residuals.variance() / static_cast<double>(residuals.count)) / below.mean};
}

std::vector<SobolIndex> indices_from(const Model& model, std::span<const MomentTree> trees) {
    const auto total = [&](std::size_t replicate, std::size_t column) {
        return trees[replicate * model.columns() + column].total();
    };
    Moments all;
    for (std::size_t i = 0; i < budget_replicates; ++i) all = all.merged(total(i, 0).merged(total(i, 1)));
    std::vector<double> variances;
    for (std::size_t i = 0; i < budget_replicates; ++i) {
        const Moments own = total(i, 0).merged(total(i, 1));
        variances.push_back(own.squares / static_cast<double>(own.count) +
                            (own.mean - all.mean) * (own.mean - all.mean));
    }
    const auto share = [&](std::size_t column, double factor) {
        std::vector<double> means;
        for (std::size_t i = 0; i < budget_replicates; ++i) means.push_back(factor * total(i, column).mean);
        return ratio_of(means, variances);
    };
    std::vector<SobolIndex> indices;
    for (const Inputs::Group& group : model.inputs().groups()) {
        const auto [first_order, first_order_error] = share(2 + 2 * indices.size(), 1);
        const auto [all_orders, total_error] = share(3 + 2 * indices.size(), 0.5);
        indices.push_back(
            {fmt::format("{}", fmt::join(group, ",")), group, first_order, first_order_error, all_orders, total_error});
    }
    return indices;
}

}  // namespace

ModelDefinition budget_definition(ModelDefinition definition, bool per_element) {
    // No dimension of a bridge is one element's own.
    for (Variable& variable : definition.binding.variables)
        if (per_element && variable.kind == Variable::Kind::bridge) variable.kind = Variable::Kind::normal;
    definition.per_element = per_element;
    definition.method = Method::sobol;
    definition.for_budget = true;
    return definition;
}

void add_budget(const Request& request, const Model& model, Case chosen, Accumulator& accumulator,
                const runtime::Progress& progress, Result& result) {
    constexpr std::uint64_t standard_samples = 1U << 20, most_samples = 1U << 30, first_stage = 1U << 12;
    const std::uint64_t wanted = request.budget_tolerance ? most_samples : request.samples.value_or(standard_samples);
    const std::uint64_t length = std::bit_ceil(runtime::divide_up<std::uint64_t>(wanted, budget_replicates));
    const double start = accumulator.seconds();
    chosen.settings[0] = result.distribution.mean;
    chosen.settings[1] = result.distribution.sd > 0 ? 1 / result.distribution.sd : 1;
    const std::span replicates = accumulator.start(chosen, budget_replicates);
    std::vector<MomentTree> trees(budget_replicates * model.columns());

    double drawn = 0, expected = static_cast<double>(length * budget_replicates), widest = 0;
    const auto goes_on = [&](std::uint64_t samples) {
        const double time_used =
            request.max_seconds && !chosen.cutoff ? (accumulator.seconds() - start) / *request.max_seconds : 0;
        progress.report(std::min(1.0, std::max(time_used, (drawn += static_cast<double>(samples)) / expected)));
        return time_used < 1 || result.budget.empty();
    };
    for (std::uint64_t done = 0, next = std::min(length, first_stage);
         done < length && accumulator.accumulate(replicates, done, next, trees, {}, goes_on);
         done = std::exchange(next, 2 * next)) {
        result.budget = indices_from(model, trees);
        result.budget_samples = next * budget_replicates;
        widest = 0;
        for (const SobolIndex& index : result.budget)
            widest = std::max({widest, index.first_order_error, index.total_error});
        widest *= student_factor(budget_replicates);
        if (chosen.cutoff && result.budget_samples >= chosen.cutoff->budget_samples) break;
        if (!request.budget_tolerance) continue;
        if (widest <= *request.budget_tolerance && result.budget_samples >= least_samples(request, model)) break;
        expected = drawn * std::max(2.0, widest / *request.budget_tolerance);
    }
    std::vector<std::string>& warnings = result.report.warnings;
    if (request.budget_tolerance && widest > *request.budget_tolerance)
        warnings.emplace_back("the budget ended before it reached its tolerance");
    if (result.budget_samples < 1024)
        warnings.push_back(
            fmt::format("{} are too few for a reliable budget", io::counted(result.budget_samples, "sample")));
    if (result.distribution.sd == 0)
        warnings.emplace_back("the value does not vary, so the budget has no variance to share out");
}

}  // namespace lockstep::montecarlo
