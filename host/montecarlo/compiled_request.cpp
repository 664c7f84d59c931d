#include "montecarlo/compiled_request.hpp"

#include "io/csv_table.hpp"
#include "io/error.hpp"
#include "io/input_file.hpp"
#include "io/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace lockstep::montecarlo {
namespace {

using ReadFile = std::function<std::string(const std::filesystem::path&)>;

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
    if (request.model && !request.formula.empty())
        throw input_error("a model file has its own formulas; drop the formula, or add it to the file's [outputs]");
    if (request.coverage && !(*request.coverage >= 0.01 && *request.coverage <= 0.9999))
        throw bad_value("coverage", "a coverage probability cannot be {}; it is from 0.01 to 0.9999, as in 0.95",
                        *request.coverage);
    if (request.digits && !request.coverage)
        throw input_error("the digits are those of a coverage; add [:coverage=0.95:]");
    if (request.digits && (*request.digits < 1 || *request.digits > 6))
        throw bad_value("digits", "the significant digits cannot be {}; they are 1 to 6, and usually 2",
                        *request.digits);
    if (request.budget_tolerance && !request.budget) throw input_error("that tolerance is a budget's; add [:budget:]");
    if (request.exports_samples && !request.sweeps.empty())
        throw input_error("the samples of a sweep cannot be exported; run the row that you want on its own");
}

/// These need samples that all have the same weight.
void check_weights(const Request& request, const Model& model) {
    const std::string_view wanted = request.coverage          ? "a coverage interval"
                                    : request.budget          ? "a budget"
                                    : request.exports_samples ? "an export of samples"
                                                              : "";
    if (request.method == Method::vegas && (!wanted.empty() || model.definition().outputs().size() > 1))
        throw input_error("vegas weights its samples for one formula, so it cannot serve {}; use sobol or plain",
                          wanted.empty() ? "several outputs" : wanted);
    if (!model.is_users_value() && !wanted.empty())
        throw input_error("over an infinite interval the value has no distribution, which {} needs; give that variable "
                          "a distribution with ~",
                          wanted);
    constexpr std::uint32_t half_of_sobols_dimensions = 1833;
    if (request.budget && (model.dimensions() == 0 || model.dimensions() > half_of_sobols_dimensions))
        throw input_error("a budget needs random inputs, of 1 to {} dimensions in all, and there are {}",
                          half_of_sobols_dimensions, model.dimensions());
}

/// The sorted numbers of one column of a CSV file.
Data column_from(const std::string& path, const std::string& text, std::string_view column,
                 const io::CsvOptions& options, std::vector<std::string>& warnings) {
    io::CsvTable table = io::read_csv(path, text, column, options);
    if (table.columns > 1)
        throw input_error("{} has {}; choose one by its name or number, as in resample({}:2)", path,
                          io::counted(table.columns, "column"), path);
    if (const std::size_t missing = std::erase_if(table.values, [](double value) { return std::isnan(value); }))
        warnings.push_back(
            fmt::format("resampling from {} leaves out {}", path, io::counted(missing, "missing value")));
    if (table.values.empty() || table.values.size() > max_data_values ||
        std::ranges::any_of(table.values, [](double value) { return std::isinf(value); }))
        throw input_error("{} must have from 1 to {}", path, io::counted(max_data_values, "finite number"));
    std::ranges::copy(table.warnings, std::back_inserter(warnings));
    std::ranges::stable_sort(table.values);
    return std::make_shared<std::vector<double>>(std::move(table.values));
}

/// Reads each column once, however many rows a sweep has.
class Columns {
public:
    Columns(const Request& request, const ReadFile& read_file, std::vector<std::string>& warnings)
        : request_(request), read_file_(read_file), warnings_(warnings) {}

    Data operator()(const Declaration& declaration, std::string_view source) {
        constexpr std::size_t max_bytes = 256 << 20;
        Data& data = known_[declaration.text];
        if (data) return data;
        const std::size_t colon = source.rfind(':');
        const bool has_column =
            colon != std::string_view::npos && source.substr(0, colon).find('.') != std::string_view::npos;
        std::filesystem::path path(io::trim(has_column ? source.substr(0, colon) : source));
        if (!declaration.place.empty()) path = request_.model->folder / path;
        if (!files_.insert(path).second)
            warnings_.push_back(fmt::format("each variable draws from {} on its own, so the values of a row do not "
                                            "stay together",
                                            path.string()));
        return data = column_from(path.string(), read_file_ ? read_file_(path) : io::read_file(path, max_bytes),
                                  has_column ? io::trim(source.substr(colon + 1)) : "", request_.csv, warnings_);
    }

    [[nodiscard]] const std::set<std::filesystem::path>& files() const { return files_; }

private:
    const Request& request_;
    const ReadFile& read_file_;
    std::vector<std::string>& warnings_;
    std::map<std::string, Data> known_;
    std::set<std::filesystem::path> files_;
};

/// The swept constants that nothing declares, and then the file's variables among the request's. A new constant comes
/// ahead of those of the file, which may use it.
std::vector<Declaration> declarations_of(const Request& request, const Sweep& sweep) {
    std::vector<Declaration> all = request.model ? request.model->variables : std::vector<Declaration>();
    const auto named = [&](std::string_view name) {
        return std::ranges::find(all, name, [](const Declaration& each) { return declared_name(each.text); });
    };
    for (std::ptrdiff_t ahead = 0; const std::string& text : request.variables) {
        const auto same = named(declared_name(text));
        const std::size_t sign = text.find('=');
        if (same != all.end() && !same->place.empty())
            *same = {text};
        else if (request.model && sign != std::string::npos && io::to_real(io::trim(text.substr(sign + 1))))
            all.insert(all.begin() + ahead++, {text});
        else
            all.push_back({text});
    }
    for (const std::string& name : sweep.names()) {
        if (named(name) == all.end()) all.insert(all.begin(), {name + "=0"});
    }
    return all;
}

std::vector<Correlation> correlations_of(const Request& request, const std::vector<Variable>& variables) {
    std::vector<Correlation> all;
    for (const std::string& text : request.correlations) all.push_back(parse_correlation(text, variables));
    if (!request.model) return all;
    const std::ptrdiff_t given = std::ssize(all);
    for (const Declaration& declaration : request.model->correlations) {
        const Correlation pair =
            at_place(declaration.place, [&] { return parse_correlation(declaration.text, variables); });
        const auto same = std::ranges::find_if(all, [&](const Correlation& other) {
            return std::minmax(other.first, other.second) == std::minmax(pair.first, pair.second);
        });
        if (same == all.end())
            all.push_back(pair);
        else if (same - all.begin() >= given)
            throw_at(declaration.place, input_error("the correlation of {} and {} is given twice; drop one",
                                                    variables[pair.first].name, variables[pair.second].name));
    }
    return all;
}

ModelDefinition definition_from(const Request& request, std::vector<Variable> variables) {
    ModelDefinition definition{.formula = request.formula,
                               .steps = request.model ? request.model->steps : std::vector<formula::Step>(),
                               .variables = std::move(variables),
                               .method = request.method,
                               .seed = request.seed,
                               .real = request.single_precision ? formula::Type::f32 : formula::Type::f64,
                               .max_seconds = request.max_seconds.value_or(0)};
    definition.correlations = correlations_of(request, definition.variables);
    for (const formula::Step& step : definition.steps) {
        if (std::ranges::count(definition.variables, step.name, &Variable::name) != 0)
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

}  // namespace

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
    const std::vector<Declaration> declarations = declarations_of(request, sweep);
    std::vector<std::string> warnings;
    Columns columns(request, read_file, warnings);
    const auto variables_at = [&](std::size_t row) {
        VariableOptions options{.read_column = std::ref(columns)};
        for (const double value : sweep.row(row)) options.swept.emplace(sweep.names()[options.swept.size()], value);
        try {
            return parse_variables(declarations, options);
        } catch (const InputError& error) {
            if (sweep.names().empty()) throw;
            throw_at("at " + sweep.describe(row), error);
        }
    };

    CompiledRequest compiled{request, sweep, model_of(request, definition_from(request, variables_at(0)))};
    check_weights(request, compiled.model);
    const ModelDefinition& definition = compiled.model.definition();
    const auto add_row = [&, outputs = definition.outputs().size()](const Inputs& inputs) {
        std::vector<Case>& cases = compiled.cases.emplace_back();
        while (cases.size() < outputs) cases.push_back(inputs.case_of(cases.size()));
        if (request.coverage && cases[0].volume != 1)
            throw input_error("x=a..b integrates over x, and a coverage is of a distribution; write x~uniform(a,b)");
    };
    add_row(compiled.model.inputs());
    for (std::size_t row = 1; row < sweep.rows(); ++row) {
        const Inputs inputs(definition, variables_at(row));
        const auto form = [](const formula::Variable& name) { return std::tie(name.definition, name.length); };
        if (!std::ranges::equal(inputs.names(), compiled.model.inputs().names(), {}, form, form))
            throw input_error("at {}: a sweep cannot change a gamma variable's shape, or whether an interval is "
                              "infinite; run this row on its own",
                              sweep.describe(row));
        add_row(inputs);
    }
    for (const std::string& name : compiled.model.unused())
        warnings.push_back(fmt::format("the formula does not use {}", name));
    std::ranges::copy(compiled.model.integrand().warnings, std::back_inserter(warnings));
    compiled.warnings = std::move(warnings);
    compiled.data_files.assign(columns.files().begin(), columns.files().end());
    return compiled;
}

}  // namespace lockstep::montecarlo
