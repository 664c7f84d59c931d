#include "jobs/mc_text.hpp"

#include "io/text.hpp"
#include "jobs/mc_figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lockstep::jobs {
namespace {

using montecarlo::FirstOrder;

std::string histogram_text(const montecarlo::Histogram& histogram) {
    constexpr std::size_t bins_a_row = 5;
    const auto& [low, high, shares] = histogram;
    std::vector<double> rows;
    for (auto bin = shares.begin(); bin != shares.end(); bin += bins_a_row)
        rows.push_back(std::accumulate(bin, bin + bins_a_row, 0.0));
    const double step = (high - low) / static_cast<double>(rows.size());
    const double tallest = std::max(std::ranges::max(rows), 1e-9);
    std::string text;
    for (double row = 0; const double share : rows)
        text += fmt::format("{:>14} {:5.1f}% |{:#<{}}\n", rounded(low + step * row++, step, 2), 100 * share, "",
                            std::lround(50 * share / tallest));
    return text + fmt::format("{:>14}\n", rounded(high, step, 2));
}

/// The spread to whose digits quantiles are shown. Heavy tails make the sd far larger than that of most values.
double spread_of(const montecarlo::Distribution& distribution) {
    const std::vector<double>& quantiles = distribution.quantiles;
    const double between = quantiles.size() > 1 ? std::ranges::max(quantiles) - std::ranges::min(quantiles)
                                                : (distribution.histogram.high - distribution.histogram.low) / 4;
    return between > 0 ? std::min(distribution.sd, between) : distribution.sd;
}

/// The quantile of a value of one sign keeps two digits of its own, however skewed the value is.
std::string quantile_text(double quantile, const montecarlo::Distribution& distribution) {
    const double spread = spread_of(distribution);
    const bool keeps_its_sign = distribution.histogram.low * distribution.histogram.high > 0 && quantile != 0;
    return rounded(quantile, keeps_its_sign ? std::min(spread, 10 * std::abs(quantile)) : spread, 3);
}

std::string quantiles_text(const montecarlo::Request& request, const montecarlo::Distribution& distribution) {
    std::string text;
    for (std::size_t i = 0; i < request.quantiles.size(); ++i)
        text += fmt::format("{} {:g}%: {}", i == 0 ? "Quantiles" : ",", 100 * request.quantiles[i],
                            quantile_text(distribution.quantiles[i], distribution));
    return text;
}

std::string share_bar(double share) {
    return "|" + std::string(share > 0 ? static_cast<std::size_t>(std::lround(30 * std::min(share, 1.0))) : 0, '#');
}

/// With a space before it, if there is one.
std::string unit_text(const montecarlo::Labels& labels, const std::string& name) {
    const std::string unit = labels.unit_of(std::string(montecarlo::declared_name(name)));
    return unit.empty() ? unit : " " + unit;
}

std::string name_text(const std::string& name) {
    return name.empty() ? name : name + " = ";
}

/// Rounded down, so that its whole part is the one that gives k.
std::string freedom_text(double freedom) {
    return std::isinf(freedom) ? "infinite" : fmt::format("{:g}", std::floor(10 * freedom * (1 + 1e-9)) / 10);
}

std::string lines_text(const StudyWords::Lines& lines) {
    return lines.empty() ? "" : fmt::format("{}\n", fmt::join(lines, "\n"));
}

std::vector<std::string> sweep_cells(const montecarlo::Request& request, const montecarlo::Result& result) {
    const double sd = result.distribution.sd;
    const MeasurementText text(result.distribution.mean, sd, request.digits_or_standard());
    std::vector<std::string> cells{rounded(result.estimate, result.standard_error, 2),
                                   error_text(result.standard_error), fmt::format("{:.4g}", sd)};
    if (const auto& coverage = result.coverage)
        cells = {text(result.distribution.mean), text(sd), text(coverage->equal_tails), text(coverage->shortest)};
    for (const double quantile : result.distribution.quantiles)
        cells.push_back(quantile_text(quantile, result.distribution));
    for (const montecarlo::SobolIndex& index : result.budget) cells.push_back(fmt::format("{:.3f}", index.total));
    if (const auto& budget = result.first_order)
        cells.insert(cells.end(), {text(budget->value), text(budget->standard_uncertainty),
                                   text(budget->expanded_uncertainty), budget->validated ? "yes" : "no"});
    for (const montecarlo::Derivative& slope : result.derivatives)
        cells.insert(cells.end(), {rounded(slope.estimate, slope.standard_error, 2), error_text(slope.standard_error)});
    return cells;
}

std::uint64_t samples_of(const montecarlo::Study& study) {
    std::uint64_t samples = 0;
    for (const montecarlo::Row& row : study.rows) samples += row.outputs[0].samples;
    return samples;
}

std::string output_text(const StudyWords& words, std::size_t output) {
    const montecarlo::Result& result = words.study.rows[0].outputs[output];
    const bool is_alone = words.study.outputs.size() == 1, varies = result.distribution.sd > 0;
    std::string text = lines_text(words.result(output)) + lines_text(words.derivatives(output));
    if (result.first_order)
        text += "\nThe GUM's first-order budget:\n" + aligned(words.first_order_budget(output)) +
                lines_text(words.first_order_result(output));
    if (!result.budget.empty())
        text += "\nShares of the variance (Sobol' indices), +- their sampling errors:\n" +
                aligned(words.sobol_indices(output));
    if (result.budget.empty() && !result.first_order && varies && is_alone)
        text += '\n' + histogram_text(result.distribution.histogram);
    return varies || !is_alone ? text + '\n' : text;
}

}  // namespace

StudyWords::Lines StudyWords::result(std::size_t output) const {
    const montecarlo::Result& found = study.rows[0].outputs[output];
    const std::string name = name_text(study.outputs[output]), unit = unit_text(labels, study.outputs[output]);
    const double error = found.standard_error, sd = found.distribution.sd;
    Lines lines;
    if (const auto& coverage = found.coverage) {
        const double percent = 100 * request.coverage.value();
        const MeasurementText text(found.distribution.mean, sd, request.digits_or_standard());
        lines = {
            fmt::format("{0}{1}{2} with standard uncertainty {3}{2}, and {4:g}% coverage interval {5}{2} (equal tails)",
                        name, text(found.distribution.mean), unit, text(sd), percent, text(coverage->equal_tails)),
            fmt::format("The shortest {:g}% interval is {}{}", percent, text(coverage->shortest), unit),
            fmt::format("Sampling errors (absolute{1}): value {0}{2:.2g}, uncertainty {0}{3:.2g}, interval's ends "
                        "{0}{4:.2g}, shortest's ends {0}{5:.2g}",
                        plus_minus, unit.empty() ? "" : ", in" + unit, coverage->errors.mean, coverage->errors.sd,
                        std::ranges::max(coverage->errors.equal_tails), std::ranges::max(coverage->errors.shortest))};
    } else {
        lines = {fmt::format("{}{} {} {}{} (sampling error; 95% interval {} to {})", name,
                             rounded(found.estimate, error, 2), plus_minus, error_text(error), unit,
                             rounded(found.interval[0], error, 2), rounded(found.interval[1], error, 2))};
        if (sd > 0)
            lines.push_back(fmt::format(
                "The value itself has the sd {:.4g}{}; for a measurement, that is the standard uncertainty", sd, unit));
    }
    if (sd > 0 && !request.quantiles.empty()) lines.push_back(quantiles_text(request, found.distribution));
    return lines;
}

StudyWords::Lines StudyWords::first_order_result(std::size_t output) const {
    const FirstOrder& budget = study.rows[0].outputs[output].first_order.value();
    const std::string unit = unit_text(labels, study.outputs[output]);
    const std::uint32_t digits = request.digits_or_standard();
    const MeasurementText expanded(budget.value, budget.expanded_uncertainty, digits);
    const MeasurementText standard(budget.value, budget.standard_uncertainty, digits);
    return {fmt::format("{}({} {} {}){}, where the expanded uncertainty U = k u is for a coverage probability of {:g}%",
                        name_text(study.outputs[output]), expanded(budget.value), plus_minus,
                        expanded(budget.expanded_uncertainty), unit, 100 * request.coverage.value()),
            fmt::format(
                "The combined standard uncertainty is u = {}{}, with {} effective degrees of freedom, so k = {:.2f}",
                standard(budget.standard_uncertainty), unit, freedom_text(budget.degrees_of_freedom),
                budget.coverage_factor),
            fmt::format(
                "Monte Carlo {0} this (JCGM 101, section 8): the intervals' ends differ by {1:.2g} and {2:.2g}{3}, and "
                "{4:g}{3} is allowed{5}",
                budget.validated ? "validates" : "does not validate", budget.distances[0], budget.distances[1], unit,
                budget.tolerance, budget.validated ? "" : ". Report the Monte Carlo result")};
}

StudyWords::Lines StudyWords::derivatives(std::size_t output) const {
    Lines lines;
    for (const auto& [name, estimate, error, step] : study.rows[0].outputs[output].derivatives) {
        lines.push_back(fmt::format("Derivative by {}: {} {} {}{}", name, rounded(estimate, error, 2), plus_minus,
                                    error_text(error),
                                    step == 0 ? "" : fmt::format(" (by central differences of {:.3g})", step)));
    }
    return lines;
}

Table StudyWords::first_order_budget(std::size_t output) const {
    const FirstOrder& budget = study.rows[0].outputs[output].first_order.value();
    const double variance = budget.standard_uncertainty * budget.standard_uncertainty;
    Table table{{"input", "estimate", "standard uncertainty", "degrees of freedom", "sensitivity", "contribution",
                 "share", ""}};
    const auto add_share = [&](double part) {
        table.back().insert(table.back().end(), {variance > 0 ? fmt::format("{:.1f}%", 100 * part / variance) : "",
                                                 share_bar(variance > 0 ? part / variance : 0)});
    };
    for (const FirstOrder::Input& input : budget.inputs) {
        const std::string unit = unit_text(labels, input.name);
        table.push_back({input.name, rounded(input.value, input.standard_uncertainty, 3) + unit,
                         fmt::format("{:.3g}{}", input.standard_uncertainty, unit),
                         freedom_text(input.degrees_of_freedom), fmt::format("{:.4g}", input.sensitivity),
                         fmt::format("{:.3g}{}", input.contribution, unit_text(labels, study.outputs[output]))});
        add_share(input.contribution * input.contribution);
    }
    if (budget.covariance == 0) return table;
    table.push_back({"(correlations)", "", "", "", "", ""});
    add_share(budget.covariance);
    return table;
}

Table StudyWords::sobol_indices(std::size_t output) const {
    const auto figure = [&](double share, double error) {
        const double shown = std::ceil(1e4 * error) / 1e4;
        return fmt::format("{:7.4f} {} {:.4f}", std::abs(share) < 5e-5 ? 0 : share, plus_minus, shown);
    };
    std::vector<montecarlo::SobolIndex> budget = study.rows[0].outputs[output].budget;
    std::ranges::stable_sort(budget, std::greater(), &montecarlo::SobolIndex::total);
    Table table{{"input", " first order", " total", ""}};
    for (const montecarlo::SobolIndex& index : budget) {
        table.push_back({index.name + (index.inputs.size() > 1 ? " (correlated, as a group)" : ""),
                         figure(index.first_order, index.first_order_error), figure(index.total, index.total_error),
                         share_bar(index.total)});
    }
    return table;
}

Table StudyWords::correlations(bool first_order) const {
    const montecarlo::Row& row = study.rows[0];
    const std::size_t count = row.outputs.size();
    Table table{{first_order ? "to first order" : "correlation"}};
    for (std::size_t i = 0; i < count; ++i) {
        table.front().push_back(" " + study.outputs[i]);
        table.push_back({study.outputs[i]});
        for (std::size_t j = 0; j < count; ++j)
            table.back().push_back(fmt::format("{: .3f}", first_order
                                                              ? row.outputs[i].first_order.value().correlation[j]
                                                              : row.correlation[i * count + j]));
    }
    return table;
}

Table StudyWords::sweep() const {
    const montecarlo::Result& first = study.rows[0].outputs[0];
    std::vector<std::string> heading = study.swept;
    if (study.outputs.size() > 1) heading.emplace_back("output");
    if (request.coverage)
        heading.insert(heading.end(), {"value", "standard uncertainty",
                                       fmt::format("{:g}% coverage interval", 100 * *request.coverage), "shortest"});
    else
        heading.insert(heading.end(), {"estimate", "sampling error", "sd of the value"});
    for (const double probability : request.quantiles) heading.push_back(fmt::format("{:g}%", 100 * probability));
    for (const montecarlo::SobolIndex& index : first.budget) heading.push_back("total index of " + index.name);
    if (first.first_order) heading.insert(heading.end(), {"first-order value", "u", "U", "validated"});
    for (const montecarlo::Derivative& slope : first.derivatives)
        heading.insert(heading.end(), {"derivative by " + slope.name, "its error"});
    Table table{heading};
    for (const montecarlo::Row& row : study.rows) {
        for (std::size_t i = 0; i < row.outputs.size(); ++i) {
            std::vector<std::string>& cells = table.emplace_back();
            for (const double constant : row.constants) cells.push_back(fmt::format("{}", constant));
            if (row.outputs.size() > 1) cells.push_back(study.outputs[i]);
            std::ranges::copy(sweep_cells(request, row.outputs[i]), std::back_inserter(cells));
        }
    }
    return table;
}

std::string StudyWords::effort() const {
    const std::array<std::string, 5> reasons{"", ", stopped by the tolerance", ", stopped by the time limit",
                                             ", stopped by the interrupt",
                                             ", until stable to " + io::counted(request.digits_or_standard(), "digit")};
    return fmt::format("{} by {}{}", io::counted(samples_of(study), "sample"), to_string(request.method),
                       study.swept.empty() ? reasons.at(static_cast<std::size_t>(study.rows[0].outputs[0].stop))
                                           : ", in " + io::counted(study.rows.size(), "row"));
}

std::string StudyWords::text() const {
    std::string all = study.swept.empty() ? "" : aligned(sweep()) + '\n';
    for (std::size_t output = 0; study.swept.empty() && output < study.outputs.size(); ++output)
        all += output_text(*this, output);
    if (study.swept.empty() && study.outputs.size() > 1) {
        all += aligned(correlations(false)) + '\n';
        if (request.first_order) all += aligned(correlations(true)) + '\n';
    }
    return all + effort() + '\n' +
           speed(static_cast<double>(samples_of(study)), "samples", study.report.compute_seconds);
}

}  // namespace lockstep::jobs
