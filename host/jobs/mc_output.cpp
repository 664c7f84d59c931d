#include "jobs/mc_output.hpp"

#include "io/csv.hpp"
#include "io/error.hpp"
#include "io/text.hpp"
#include "jobs/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lockstep::jobs {
namespace {

using McRequest = montecarlo::Request;
using McResult = montecarlo::Result;
using montecarlo::SobolIndex;
using montecarlo::Study;

const char* stop_name(const McResult& result) {
    return std::array{"samples", "tolerance", "time", "interrupt", "digits"}.at(static_cast<std::size_t>(result.stop));
}

std::uint32_t digits_of(const McRequest& request) {
    return request.digits.value_or(McRequest::standard_digits);
}

// ---- JSON ----

Json result_json(const McRequest& request, const McResult& result) {
    Json json{{"estimate", result.estimate},         {"standard_error", result.standard_error},
              {"interval", result.interval},         {"samples", result.samples},
              {"method", to_string(request.method)}, {"stopped_by", stop_name(result)},
              {"sd", result.distribution.sd},        {"quantiles", result.distribution.quantiles}};
    if (const auto& coverage = result.coverage) {
        json["coverage"] = *request.coverage;
        json["coverage_interval"] = coverage->equal_tails;
        json["shortest_interval"] = coverage->shortest;
        json["standard_errors"] = {{"sd", coverage->errors.sd},
                                   {"coverage_interval", coverage->errors.equal_tails},
                                   {"shortest_interval", coverage->errors.shortest}};
        json["numerical_tolerance"] = montecarlo::numerical_tolerance(result.distribution.sd, digits_of(request));
    }
    for (const SobolIndex& index : result.budget) {
        json["budget"].push_back({{"name", index.name},
                                  {"inputs", index.inputs},
                                  {"first_order", index.first_order},
                                  {"first_order_error", index.first_order_error},
                                  {"total", index.total},
                                  {"total_error", index.total_error}});
    }
    if (!result.budget.empty()) json["budget_samples"] = result.budget_samples;
    return json;
}

Json row_json(const McRequest& request, const Study& study, const montecarlo::Row& row) {
    Json json = Json::object();
    for (std::size_t i = 0; i < row.constants.size(); ++i) json[study.swept[i]] = row.constants[i];
    const std::size_t count = row.outputs.size();
    if (count == 1) {
        json.update(result_json(request, row.outputs[0]));
        if (!study.swept.empty()) json["warnings"] = row.outputs[0].report.warnings;
        return json;
    }
    for (std::size_t i = 0; i < count; ++i) {
        Json& output = json["outputs"][study.outputs[i]] = result_json(request, row.outputs[i]);
        output["warnings"] = row.outputs[i].report.warnings;
    }
    for (std::size_t i = 0; i < count; ++i) {
        const auto coefficients = std::span(row.correlation).subspan(i * count, count);
        json["correlation"].push_back(std::vector(coefficients.begin(), coefficients.end()));
    }
    json["samples"] = row.outputs[0].samples;
    json["method"] = to_string(request.method);
    return json;
}

// ---- Text ----

/// `value` down to the place of the last of `digits` significant digits of `unit`, as the GUM's section 7.2.6 asks.
std::string rounded(double value, double unit, std::uint32_t digits) {
    if (unit == 0 || !std::isfinite(unit) || !std::isfinite(value)) return fmt::format("{}", value);
    const int last = montecarlo::last_place(unit, digits);
    const double step = std::pow(10, last), units = std::round(value / step);
    const int first = montecarlo::last_place(std::max(std::abs(units) * step, unit), 15) + 14;
    if (last <= 0 && first >= -7) return fmt::format("{:.{}f}", units == 0 ? 0 : value, -last);
    if (units == 0) return "0";
    const int decimals = static_cast<int>(fmt::format("{:.0f}", std::abs(units)).size()) - 1;
    return fmt::format("{:.{}e}", decimals < 15 ? units * step : value, std::min(decimals, 16));
}

std::string span_text(const std::array<double, 2>& ends, double unit, std::uint32_t digits) {
    return rounded(ends[0], unit, digits) + " to " + rounded(ends[1], unit, digits);
}

std::string error_text(double error) {
    return rounded(error, error, 2);
}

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

/// That of a value of one sign keeps two digits of its own, however skewed the value is.
std::string quantile_text(double quantile, const montecarlo::Distribution& distribution) {
    const double spread = spread_of(distribution);
    const bool keeps_its_sign = distribution.histogram.low * distribution.histogram.high > 0 && quantile != 0;
    return rounded(quantile, keeps_its_sign ? std::min(spread, 10 * std::abs(quantile)) : spread, 3);
}

std::string quantiles_text(const McRequest& request, const montecarlo::Distribution& distribution) {
    std::string text;
    for (std::size_t i = 0; i < request.quantiles.size(); ++i)
        text += fmt::format("{} {:g}%: {}", i == 0 ? "Quantiles" : ",", 100 * request.quantiles[i],
                            quantile_text(distribution.quantiles[i], distribution));
    return text.empty() ? text : text + '\n';
}

std::string estimate_text(const McResult& result) {
    const double error = result.standard_error, sd = result.distribution.sd;
    std::string text = fmt::format("{} +- {} (sampling error; 95% interval {})\n", rounded(result.estimate, error, 2),
                                   error_text(error), span_text(result.interval, error, 2));
    if (!(sd > 0)) return text;
    return text +
           fmt::format("The value itself has the sd {:.4g}; for a measurement, that is the standard uncertainty\n", sd);
}

/// The figures of one measurement, in one notation and to one place.
class MeasurementText {
public:
    MeasurementText(double mean, double sd, std::uint32_t digits) : sd_(sd), digits_(digits) {
        if (!(sd_ > 0) || !std::isfinite(sd_)) return;
        last_ = montecarlo::last_place(sd_, digits);
        const int first = montecarlo::last_place(std::max(std::abs(mean), sd_), 15) + 14;
        if (first < -4 || first >= 15 || last_ > 3) exponent_ = first;
    }

    std::string operator()(double value) const {
        if (!(sd_ > 0) || !std::isfinite(sd_ + value)) return fmt::format("{}", value);
        const double units = std::round(value / std::pow(10, last_)) + 0.0;
        const double shown =
            exponent_ == 0 && last_ <= 0 && units != 0 ? value : units * std::pow(10, last_ - exponent_);
        return fmt::format("{:.{}f}", shown, std::max(exponent_ - last_, 0)) +
               (exponent_ == 0 ? "" : fmt::format("e{:+03}", exponent_));
    }

    /// Where heavy tails make the sd far larger than an interval, that has the digits of its own half-width.
    std::string operator()(const std::array<double, 2>& ends) const {
        const double half = (ends[1] - ends[0]) / 2;
        const MeasurementText text =
            half > 0 && half < sd_ / 2 ? MeasurementText(ends[0] + half, half, digits_) : *this;
        return text(ends[0]) + " to " + text(ends[1]);
    }

private:
    double sd_;
    std::uint32_t digits_;
    int last_ = 0, exponent_ = 0;
};

std::string coverage_text(const McRequest& request, const McResult& result) {
    const montecarlo::Coverage& coverage = *result.coverage;
    const double sd = result.distribution.sd, percent = 100 * *request.coverage;
    const MeasurementText text(result.distribution.mean, sd, digits_of(request));
    return fmt::format("{} with standard uncertainty {}, and {:g}% coverage interval {} (equal tails)\n"
                       "The shortest {:g}% interval is {}\n"
                       "Sampling errors: {:.2g} of the value, {:.2g} of its uncertainty, {:.2g} of the interval's "
                       "ends, {:.2g} of the shortest's\n",
                       text(result.distribution.mean), text(sd), percent, text(coverage.equal_tails), percent,
                       text(coverage.shortest), coverage.errors.mean, coverage.errors.sd,
                       std::ranges::max(coverage.errors.equal_tails), std::ranges::max(coverage.errors.shortest));
}

std::string budget_text(std::vector<SobolIndex> budget) {
    const auto figure = [](double share, double error) {
        const double shown = std::ceil(1e4 * error) / 1e4;
        return fmt::format("{:7.4f} +- {:.4f}", std::abs(share) < 5e-5 ? 0 : share, shown);
    };
    std::ranges::stable_sort(budget, std::greater(), &SobolIndex::total);
    Table table{{"input", " first order", " total"}};
    for (const SobolIndex& index : budget) {
        table.push_back(
            {index.name + (index.inputs.size() > 1 ? " (correlated, as a group)" : ""),
             figure(index.first_order, index.first_order_error), figure(index.total, index.total_error),
             "|" + std::string(static_cast<std::size_t>(std::lround(30 * std::clamp(index.total, 0.0, 1.0))), '#')});
    }
    return "Shares of the variance (Sobol' indices), +- their sampling errors:\n" + aligned(table);
}

std::string row_text(const McRequest& request, const Study& study) {
    const montecarlo::Row& row = study.rows[0];
    std::string text;
    for (std::size_t i = 0; i < row.outputs.size(); ++i) {
        const McResult& result = row.outputs[i];
        if (!study.outputs[i].empty()) text += study.outputs[i] + " = ";
        text += result.coverage ? coverage_text(request, result) : estimate_text(result);
        if (result.distribution.sd > 0) text += quantiles_text(request, result.distribution);
        if (!result.budget.empty())
            text += '\n' + budget_text(result.budget);
        else if (result.distribution.sd > 0 && row.outputs.size() == 1)
            text += '\n' + histogram_text(result.distribution.histogram);
        if (result.distribution.sd > 0 || row.outputs.size() > 1) text += '\n';
    }
    if (row.outputs.size() == 1) return text;
    Table table{{"correlation"}};
    for (std::size_t i = 0; const std::string& name : study.outputs) {
        table.front().push_back(" " + name);
        table.push_back({name});
        while (table.back().size() <= study.outputs.size())
            table.back().push_back(fmt::format("{: .3f}", row.correlation[i++]));
    }
    return text + aligned(table) + '\n';
}

std::vector<std::string> sweep_cells(const McRequest& request, const McResult& result) {
    const double sd = result.distribution.sd;
    const MeasurementText text(result.distribution.mean, sd, digits_of(request));
    std::vector<std::string> cells{rounded(result.estimate, result.standard_error, 2),
                                   error_text(result.standard_error), fmt::format("{:.4g}", sd)};
    if (const auto& coverage = result.coverage)
        cells = {text(result.distribution.mean), text(sd), text(coverage->equal_tails), text(coverage->shortest)};
    for (const double quantile : result.distribution.quantiles)
        cells.push_back(quantile_text(quantile, result.distribution));
    for (const SobolIndex& index : result.budget) cells.push_back(fmt::format("{:.3f}", index.total));
    return cells;
}

std::string sweep_text(const McRequest& request, const Study& study) {
    std::vector<std::string> heading = study.swept;
    if (study.outputs.size() > 1) heading.emplace_back("output");
    if (request.coverage)
        heading.insert(heading.end(), {"value", "standard uncertainty",
                                       fmt::format("{:g}% coverage interval", 100 * *request.coverage), "shortest"});
    else
        heading.insert(heading.end(), {"estimate", "sampling error", "sd of the value"});
    for (const double probability : request.quantiles) heading.push_back(fmt::format("{:g}%", 100 * probability));
    for (const SobolIndex& index : study.rows[0].outputs[0].budget) heading.push_back("total index of " + index.name);
    Table table{heading};
    for (const montecarlo::Row& row : study.rows) {
        for (std::size_t i = 0; i < row.outputs.size(); ++i) {
            std::vector<std::string>& cells = table.emplace_back();
            for (const double constant : row.constants) cells.push_back(fmt::format("{}", constant));
            if (row.outputs.size() > 1) cells.push_back(study.outputs[i]);
            std::ranges::copy(sweep_cells(request, row.outputs[i]), std::back_inserter(cells));
        }
    }
    return aligned(table) + '\n';
}

// ---- CSV ----

/// A line's cells under their headings.
Json csv_cells(const McRequest& request, const Study& study, const montecarlo::Row& row, std::size_t output) {
    const McResult& result = row.outputs[output];
    Json cells = Json::object();
    const auto add_ends = [&](const std::string& name, const std::array<double, 2>& ends) {
        cells[name + "_low"] = ends[0];
        cells[name + "_high"] = ends[1];
    };
    for (std::size_t i = 0; i < row.constants.size(); ++i) cells[study.swept[i]] = row.constants[i];
    if (row.outputs.size() > 1) cells["output"] = study.outputs[output];
    cells["estimate"] = result.estimate;
    cells["standard_error"] = result.standard_error;
    add_ends("interval", result.interval);
    cells["samples"] = result.samples;
    cells["sd"] = result.distribution.sd;
    for (std::size_t i = 0; i < request.quantiles.size(); ++i)
        cells[fmt::format("quantile {}", request.quantiles[i])] = result.distribution.quantiles[i];
    if (result.coverage) {
        add_ends("coverage", result.coverage->equal_tails);
        add_ends("shortest", result.coverage->shortest);
    }
    return cells;
}

}  // namespace

void check_swept_names(const std::vector<std::string>& names) {
    const auto taken = io::split(
        "estimate standard_error interval samples method stopped_by sd quantiles warnings coverage "
        "coverage_interval shortest_interval standard_errors numerical_tolerance budget budget_samples outputs "
        "correlation output interval_low interval_high coverage_low coverage_high shortest_low shortest_high "
        "input first_order first_order_error total total_error",
        ' ');
    if (const auto name = std::ranges::find_first_of(names, taken); name != names.end())
        throw input_error("a row of a sweep has its own '{}'; give the swept constant another name", *name);
}

Json study_json(const McRequest& request, const Study& study) {
    if (study.swept.empty()) return row_json(request, study, study.rows[0]);
    Json json{{"method", to_string(request.method)}, {"samples", 0}};
    std::uint64_t samples = 0;
    for (const montecarlo::Row& row : study.rows) {
        json["rows"].push_back(row_json(request, study, row));
        samples += row.outputs[0].samples;
    }
    json["samples"] = samples;
    return json;
}

std::string study_text(const McRequest& request, const Study& study) {
    const McResult& first = study.rows[0].outputs[0];
    std::uint64_t samples = 0;
    for (const montecarlo::Row& row : study.rows) samples += row.outputs[0].samples;
    const std::array<std::string, 5> reasons{"", ", stopped by the tolerance", ", stopped by the time limit",
                                             ", stopped by the interrupt",
                                             ", until stable to " + io::counted(digits_of(request), "digit")};
    return fmt::format("{}{} by {}{}\n{}", study.swept.empty() ? row_text(request, study) : sweep_text(request, study),
                       io::counted(samples, "sample"), to_string(request.method),
                       study.swept.empty() ? reasons.at(static_cast<std::size_t>(first.stop))
                                           : ", in " + io::counted(study.rows.size(), "row"),
                       speed(static_cast<double>(samples), "samples", study.report.compute_seconds));
}

void write_study_csv(const McRequest& request, const Study& study, io::OutputFile& file) {
    io::CsvWriter csv(file);
    auto write = [&, is_first = true](const Json& cells) mutable {
        if (std::exchange(is_first, false)) {
            for (const auto& cell : cells.items()) csv.text(cell.key());
            csv.end_row();
        }
        for (const Json& cell : cells) {
            if (cell.is_string())
                csv.text(cell.get<std::string>());
            else
                csv.number(cell.is_number_float() ? fmt::format("{}", cell.get<double>()) : cell.dump());
        }
        csv.end_row();
    };
    for (const montecarlo::Row& row : study.rows) {
        for (std::size_t output = 0; output < row.outputs.size(); ++output) {
            Json cells = csv_cells(request, study, row, output);
            if (!request.budget) write(cells);
            for (const SobolIndex& index : row.outputs[output].budget) {
                cells.update({{"input", index.name},
                              {"first_order", index.first_order},
                              {"first_order_error", index.first_order_error},
                              {"total", index.total},
                              {"total_error", index.total_error}});
                write(cells);
            }
        }
    }
}

}  // namespace lockstep::jobs
