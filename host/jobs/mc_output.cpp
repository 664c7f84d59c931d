#include "jobs/mc_output.hpp"

#include "io/csv.hpp"
#include "io/error.hpp"
#include "io/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::jobs {
namespace {

using McRequest = montecarlo::Request;
using McResult = montecarlo::Result;
using montecarlo::SobolIndex;
using montecarlo::Study;

const char* stop_name(const McResult& result) {
    return std::array{"samples", "tolerance", "time", "interrupt", "digits"}.at(static_cast<std::size_t>(result.stop));
}

// ---- JSON ----

Json first_order_json(const montecarlo::FirstOrder& budget) {
    Json json{{"value", budget.value},
              {"standard_uncertainty", budget.standard_uncertainty},
              {"degrees_of_freedom", budget.degrees_of_freedom},
              {"coverage_factor", budget.coverage_factor},
              {"expanded_uncertainty", budget.expanded_uncertainty},
              {"validated", budget.validated},
              {"distances", budget.distances},
              {"numerical_tolerance", budget.tolerance},
              {"covariance", budget.covariance}};
    if (!budget.correlation.empty()) json["correlation"] = budget.correlation;
    for (const montecarlo::FirstOrder::Input& input : budget.inputs) {
        json["inputs"].push_back({{"name", input.name},
                                  {"value", input.value},
                                  {"standard_uncertainty", input.standard_uncertainty},
                                  {"degrees_of_freedom", input.degrees_of_freedom},
                                  {"sensitivity", input.sensitivity},
                                  {"contribution", input.contribution}});
    }
    return json;
}

Json result_json(const McRequest& request, const McResult& result) {
    Json json{{"estimate", result.estimate},         {"standard_error", result.standard_error},
              {"interval", result.interval},         {"samples", result.samples},
              {"method", to_string(request.method)}, {"stopped_by", stop_name(result)},
              {"sd", result.distribution.sd},        {"quantiles", result.distribution.quantiles}};
    json["quantile_probabilities"] = request.quantiles;
    if (const auto& coverage = result.coverage) {
        json["coverage"] = *request.coverage;
        json["coverage_interval"] = coverage->equal_tails;
        json["shortest_interval"] = coverage->shortest;
        json["standard_errors"] = {{"sd", coverage->errors.sd},
                                   {"coverage_interval", coverage->errors.equal_tails},
                                   {"shortest_interval", coverage->errors.shortest}};
        json["numerical_tolerance"] =
            montecarlo::numerical_tolerance(result.distribution.sd, request.digits_or_standard());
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
    if (result.first_order) json["gum"] = first_order_json(*result.first_order);
    for (const auto& [name, estimate, error, step] : result.derivatives)
        json["derivatives"][name] = {{"estimate", estimate}, {"standard_error", error}, {"step", step}};
    return json;
}

/// A swept constant that is called `name` or `unit` keeps its key.
void add_labels(const montecarlo::Labels& labels, const std::string& name, Json& json) {
    if (!name.empty()) json.emplace("name", name);
    if (labels.units.contains(name)) json.emplace("unit", labels.unit_of(name));
}

Json row_json(const McRequest& request, const montecarlo::Labels& labels, const Study& study,
              const montecarlo::Row& row) {
    Json json = Json::object();
    for (std::size_t i = 0; i < row.constants.size(); ++i) json[study.swept[i]] = row.constants[i];
    const std::size_t count = row.outputs.size();
    if (count == 1) {
        add_labels(labels, study.outputs[0], json);
        json.update(result_json(request, row.outputs[0]));
        if (!study.swept.empty()) json["warnings"] = row.outputs[0].report.warnings;
        return json;
    }
    for (std::size_t i = 0; i < count; ++i) {
        Json& output = json["outputs"][study.outputs[i]];
        add_labels(labels, study.outputs[i], output);
        output.update(result_json(request, row.outputs[i]));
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
    if (const auto& budget = result.first_order) {
        const Json all = first_order_json(*budget);
        for (const std::string key : {"value", "standard_uncertainty", "degrees_of_freedom", "coverage_factor",
                                      "expanded_uncertainty", "validated"})
            cells["gum " + key] = all[key];
    }
    for (const montecarlo::Derivative& slope : result.derivatives) {
        cells["derivative " + slope.name] = slope.estimate;
        cells["derivative " + slope.name + " error"] = slope.standard_error;
    }
    return cells;
}

/// The cells of each input of the budgets, or one set of none. A Sobol' index of a group is on each of its inputs'
/// lines.
std::vector<Json> input_cells(const McResult& result) {
    std::vector<Json> lines;
    std::map<std::string, Json> indices;
    for (const SobolIndex& index : result.budget) {
        lines.push_back({{"input", index.name},
                         {"first_order", index.first_order},
                         {"first_order_error", index.first_order_error},
                         {"total", index.total},
                         {"total_error", index.total_error}});
        for (const std::string& name : index.inputs) indices[name] = lines.back();
    }
    if (!result.first_order) return lines.empty() ? std::vector(1, Json::object()) : lines;
    lines.clear();
    for (const montecarlo::FirstOrder::Input& input : result.first_order->inputs) {
        lines.push_back(indices[input.name]);
        lines.back().update({{"input", input.name},
                             {"input value", input.value},
                             {"input standard_uncertainty", input.standard_uncertainty},
                             {"input degrees_of_freedom", input.degrees_of_freedom},
                             {"input sensitivity", input.sensitivity},
                             {"input contribution", input.contribution}});
    }
    return lines;
}

}  // namespace

void check_swept_names(const std::vector<std::string>& names) {
    const auto taken = io::split(
        "estimate standard_error interval samples method stopped_by sd quantiles warnings coverage "
        "coverage_interval shortest_interval standard_errors numerical_tolerance budget budget_samples outputs "
        "correlation output interval_low interval_high coverage_low coverage_high shortest_low shortest_high "
        "input first_order first_order_error total total_error quantile_probabilities gum derivatives",
        ' ');
    if (const auto name = std::ranges::find_first_of(names, taken); name != names.end())
        throw input_error("a row of a sweep has its own '{}'; give the swept constant another name", *name);
}

Json study_json(const McRequest& request, const montecarlo::Labels& labels, const Study& study) {
    if (study.swept.empty()) return row_json(request, labels, study, study.rows[0]);
    Json json{{"method", to_string(request.method)}, {"samples", 0}};
    std::uint64_t samples = 0;
    for (const montecarlo::Row& row : study.rows) {
        json["rows"].push_back(row_json(request, labels, study, row));
        samples += row.outputs[0].samples;
    }
    json["samples"] = samples;
    return json;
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
            for (const Json& input : input_cells(row.outputs[output])) {
                cells.update(input);
                write(cells);
            }
        }
    }
}

}  // namespace lockstep::jobs
