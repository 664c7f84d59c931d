#include "montecarlo/compiled_request.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "montecarlo/copula.hpp"
#include "montecarlo/derivatives.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lockstep::montecarlo {
namespace {

void check_stopping(const Request& request) {
    const std::uint64_t least = request.method == Method::vegas ? 1000 : 2;
    if (request.samples && (*request.samples < least || *request.samples > Request::max_samples))
        throw bad_value("samples", "the number of samples cannot be {}; for {} it is {} to 1e18", *request.samples,
                        to_string(request.method), least);
    for (const auto& [setting, limit] : {std::pair("rel-tol", request.relative_tolerance),
                                         {"abs-tol", request.absolute_tolerance},
                                         {"max-seconds", request.max_seconds},
                                         {"budget-tol", request.budget_tolerance}}) {
        if (limit && !(*limit > 0))
            throw bad_value(setting, "a tolerance or a time limit cannot be {}; it is a positive number", *limit);
    }
    const double finest = request.single_precision ? 2e-7 : 1e-15;
    if (request.relative_tolerance && *request.relative_tolerance < finest)
        throw bad_value("rel-tol", "rounding keeps this precision from a relative tolerance below {}; loosen it",
                        finest);
    for (const double probability : request.quantiles) {
        if (!(probability >= 0 && probability <= 1))
            throw bad_value("quantiles", "a quantile cannot be {}; it is from 0 to 1", probability);
    }
}

void check_purpose(const Request& request) {
    if (request.model && !request.formula.empty()) refuse_formula_beside_model();
    if (request.coverage && !(*request.coverage >= 0.01 && *request.coverage <= 0.9999))
        throw bad_value("coverage", "a coverage probability cannot be {}; it is from 0.01 to 0.9999, as in 0.95",
                        *request.coverage);
    if (request.digits && !request.coverage)
        throw input_error("the digits are those of a coverage; add [:coverage=0.95:]");
    if (request.digits && (*request.digits < 1 || *request.digits > 6))
        throw bad_value("digits", "the significant digits cannot be {}; they are 1 to 6, and usually 2",
                        *request.digits);
    if (request.budget_tolerance && !request.budget) throw input_error("that tolerance is a budget's; add [:budget:]");
    if (request.per_element && !request.budget && !request.first_order)
        throw input_error("the elements are those of a budget; add [:budget:] or [:gum:]");
    if (request.exports_samples && !request.sweeps.empty())
        throw input_error("the samples of a sweep cannot be exported; run the row that you want on its own");
}

/// These need samples that all have the same weight.
void check_weights(const Request& request, const Model& model) {
    const std::string_view wanted = request.coverage          ? "a coverage interval"
                                    : request.budget          ? "a budget"
                                    : request.exports_samples ? "an export of samples"
                                                              : "";
    const std::string_view beyond_vegas = !request.derivatives.empty()              ? "a derivative"
                                          : !wanted.empty()                         ? wanted
                                          : model.definition().outputs().size() > 1 ? "several outputs"
                                                                                    : "";
    if (request.method == Method::vegas && !beyond_vegas.empty())
        throw input_error("vegas weights its samples for one formula, so it cannot serve {}; use sobol or plain",
                          beyond_vegas);
    if (!model.is_users_value() && !wanted.empty())
        throw input_error("over an infinite interval the value has no distribution, which {} needs; give that variable "
                          "a distribution with ~",
                          wanted);
    if ((request.budget || request.first_order) && model.dimensions() == 0)
        throw input_error("a budget needs random inputs, and there are none");
}

ModelDefinition definition_from(const Request& request, Binding binding) {
    ModelDefinition definition{.formula = request.formula,
                               .steps = request.model ? request.model->steps : std::vector<formula::Step>(),
                               .binding = std::move(binding),
                               .method = request.method,
                               .seed = request.seed,
                               .real = request.single_precision ? formula::Type::f32 : formula::Type::f64,
                               .max_seconds = request.cutoffs.empty() ? request.max_seconds.value_or(0) : 0};
    for (const formula::Step& step : definition.steps) {
        if (std::ranges::count(definition.binding.variables, step.name, &Variable::name) != 0)
            throw input_error("{}:{}: {} is a formula here, so it cannot be a variable or be swept too; rename one",
                              step.file, step.line, step.name);
    }
    return definition;
}

/// If the fault is the correlation matrix's, the message gets the place of the file's correlations.
Model model_of(const Request& request, ModelDefinition definition) {
    try {
        return Model(std::move(definition));
    } catch (const ContradictoryCorrelations& error) {
        if (!request.model || request.model->correlations.empty()) throw;
        throw_at(request.model->correlations.front().place, error);
    }
}

Labels labels_of(const Request& request, const ModelDefinition& definition) {
    Labels labels = request.labels;
    if (request.model) {
        Labels files = request.model->labels;
        if (labels.title.empty()) labels.title = files.title;
        labels.units.merge(files.units);
        labels.descriptions.merge(files.descriptions);
    }
    for (const auto& [name, unit] : labels.units) {
        if (std::ranges::any_of(unit, [](unsigned char letter) { return letter < ' '; }))
            throw input_error("the unit '{}' has a control character; write it as plain text", io::printable(unit));
    }
    for (const auto* const texts : {&labels.units, &labels.descriptions}) {
        for (const auto& [name, text] : *texts) {
            if (std::ranges::count(definition.binding.variables, name, &Variable::name) != 0 ||
                std::ranges::count(definition.steps, name, &formula::Step::name) != 0 ||
                (name.empty() && definition.steps.empty()))
                continue;
            if (name.empty())
                throw input_error("say which name '{}' is for, as in NAME={}", io::printable(text),
                                  io::printable(text));
            throw input_error("{} has a unit or a description, but the model has no such name; check its spelling",
                              io::printable(name));
        }
    }
    return labels;
}

/// Adds the cases of a row.
void add_row(CompiledRequest& compiled, const Inputs& inputs) {
    const Request& request = compiled.request;
    const auto form = [](const formula::Variable& name) { return std::tie(name.definition, name.length); };
    if (!std::ranges::equal(inputs.names(), compiled.model.inputs().names(), {}, form, form))
        throw input_error("a sweep cannot change whether an interval is infinite; run this row on its own");
    const std::size_t outputs = compiled.model.definition().outputs().size(), all = compiled.sweep.rows() * outputs;
    if (!request.cutoffs.empty() && request.cutoffs.size() != all)
        throw input_error("the record is damaged: it does not say where each result ended");
    const std::size_t first = compiled.cases.size() * outputs;
    std::vector<Case>& cases = compiled.cases.emplace_back();
    for (std::size_t output = 0; output < outputs; ++output) {
        cases.push_back(inputs.case_of(output));
        if (!request.cutoffs.empty()) cases.back().cutoff = request.cutoffs[first + output];
    }
    if (cases[0].settings.size() * all > max_case_numbers)
        throw input_error("the rows have more than {} in all; use fewer", io::counted(max_case_numbers, "number"));
    if (request.coverage && cases[0].volume != 1)
        throw input_error("x=a..b integrates over x, and a coverage is of a distribution; write x~uniform(a,b)");
}

}  // namespace

void refuse_formula_beside_model() {
    throw input_error("a model file has its own formulas; drop the formula, or add it to the file's [outputs]");
}

std::string_view to_string(Method method) {
    return std::array{"plain", "sobol", "vegas"}.at(static_cast<std::size_t>(method));
}

runtime::Needs CompiledRequest::needs() const {
    if (!model.integrand().uses(formula::Type::f64)) return {};
    return {runtime::Needs::Doubles::exact, format_message("[:precision=single:]")};
}

std::string CompiledRequest::place_of(std::size_t row, std::size_t output) const {
    std::vector<std::string> parts;
    if (cases[row].size() > 1) parts.push_back("for " + model.definition().outputs()[output]);
    if (!sweep.names().empty()) parts.push_back("at " + sweep.describe(row));
    return fmt::format("{}", fmt::join(parts, " "));
}

CompiledRequest compile_request(const Request& request, const ReadFile& read_file) {
    check_stopping(request);
    check_purpose(request);
    const Sweep sweep(request.sweeps);
    const Declarations declarations(request, sweep, read_file);
    Binding first;
    Tabulator tabulator;
    sweep.at_row(0, [&] { tabulator.add(first = declarations.bind(sweep.constants(0))); });
    const bool tables_vary = std::ranges::any_of(first.variables, &Variable::shape_varies);
    for (std::size_t row = 1; tables_vary && row < sweep.rows(); ++row)
        sweep.at_row(row, [&] { tabulator.add(declarations.bind(sweep.constants(row))); });
    tabulator.fill(first);

    CompiledRequest compiled{request, sweep, declarations,
                             model_of(request, definition_from(request, std::move(first)))};
    const ModelDefinition& definition = compiled.model.definition();
    check_weights(request, compiled.model);
    compiled.labels = labels_of(request, definition);
    add_row(compiled, compiled.model.inputs());
    for (std::size_t row = 1; row < sweep.rows(); ++row) {
        sweep.at_row(row, [&] {
            Binding binding = declarations.bind(sweep.constants(row));
            tabulator.fill(binding);
            add_row(compiled, Inputs(definition, binding));
        });
    }
    check_derivatives(compiled);
    for (const auto& [text, column] : declarations.columns())
        std::ranges::copy(column.warnings, std::back_inserter(compiled.warnings));
    for (const std::string& name : compiled.model.unused())
        compiled.warnings.push_back(fmt::format("the formula does not use {}", name));
    std::ranges::copy(compiled.model.integrand().warnings, std::back_inserter(compiled.warnings));
    return compiled;
}

}  // namespace lockstep::montecarlo
