#include "montecarlo/declarations.hpp"

#include "io/error.hpp"
#include "io/input_file.hpp"
#include "io/text.hpp"
#include "montecarlo/families.hpp"
#include "montecarlo/quantile_table.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace lockstep::montecarlo {
namespace {

/// The sorted numbers of one column of a CSV file.
Column column_from(const std::string& path, const std::string& text, std::string_view column,
                   const io::CsvOptions& options) {
    std::vector<std::string> warnings;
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
    return {std::make_shared<std::vector<double>>(std::move(table.values)), std::move(warnings)};
}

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

bool needs_table(const Binding& binding, std::size_t place) {
    const Variable& variable = binding.variables[place];
    const bool is_correlated = std::ranges::any_of(
        binding.correlations, [&](const Correlation& pair) { return pair.first == place || pair.second == place; });
    if (variable.kind == Variable::Kind::student_t || variable.is_erlang()) return is_correlated;
    return family_of(variable).shapes != 0;
}

std::vector<double> shapes_of(const Variable& variable) {
    const auto shapes = std::span(variable.arguments).first(family_of(variable).shapes);
    return {shapes.begin(), shapes.end()};
}

std::vector<double> table_for(const Variable& variable) {
    const std::vector<double>& a = variable.arguments;
    switch (variable.kind) {
    case Variable::Kind::gamma: return gamma_table(a[0]);
    case Variable::Kind::beta: return beta_table(a[0], a[1]);
    case Variable::Kind::poisson: return poisson_table(a[0]);
    case Variable::Kind::binomial: return binomial_table(a[0], a[1]);
    default: break;
    }
    if (a[0] < 0.1 || a[0] > 1e9)
        throw input_error("{} is correlated, so its degrees of freedom must be from 0.1 to 1e9", variable.name);
    return beta_table(a[0] / 2, a[0] / 2);
}

}  // namespace

Declarations::Declarations(const Request& request, const Sweep& sweep, const ReadFile& read_file)
    : variables_(declarations_of(request, sweep)) {
    for (const std::string& text : request.correlations) correlations_.push_back({text});
    if (request.model) std::ranges::copy(request.model->correlations, std::back_inserter(correlations_));
    const auto column = [&](const Declaration& declaration, std::string_view source) {
        const auto recorded = request.columns.find(declaration.text);
        return (columns_[declaration.text] = recorded != request.columns.end()
                                                 ? recorded->second
                                                 : read_column(request, read_file, declaration, source))
            .values;
    };
    sweep.at_row(0, [&] { parse_variables(variables_, {.swept = sweep.constants(0), .read_column = column}); });
}

Column Declarations::read_column(const Request& request, const ReadFile& read_file, const Declaration& declaration,
                                 std::string_view source) {
    constexpr std::size_t max_bytes = 256 << 20;
    const std::size_t colon = source.rfind(':');
    const bool has_column =
        colon != std::string_view::npos && source.substr(0, colon).find('.') != std::string_view::npos;
    std::filesystem::path path(io::trim(has_column ? source.substr(0, colon) : source));
    if (!declaration.place.empty() && request.model) path = request.model->folder / path;
    Column column = column_from(path.string(), read_file ? read_file(path) : io::read_file(path, max_bytes),
                                has_column ? io::trim(source.substr(colon + 1)) : "", request.csv);
    if (!files_.insert(path).second)
        column.warnings.push_back(fmt::format(
            "each variable draws from {} on its own, so the values of a row do not stay together", path.string()));
    return column;
}

Binding Declarations::bind(const Constants& constants, const std::string& differentiated) const {
    const auto column = [&](const Declaration& declaration, std::string_view) {
        return columns_.at(declaration.text).values;
    };
    Binding binding{parse_variables(variables_, {constants, differentiated, column})};
    binding.correlations = correlations_of(binding.variables);
    return binding;
}

std::vector<Correlation> Declarations::correlations_of(std::vector<Variable>& variables) const {
    std::vector<Correlation> all;
    std::map<std::pair<std::size_t, std::size_t>, bool> is_files;
    for (const Declaration& declaration : correlations_) {
        at_place(declaration.place, [&] {
            const Correlation pair = parse_correlation(declaration.text, variables);
            const auto [known, is_new] =
                is_files.emplace(std::minmax(pair.first, pair.second), !declaration.place.empty());
            if (is_new) return all.push_back(pair);
            if (known->second || declaration.place.empty())
                throw input_error("the correlation of {} and {} is given twice; drop one", variables[pair.first].name,
                                  variables[pair.second].name);
        });
    }
    return all;
}

void Tabulator::add(const Binding& binding) {
    for (std::size_t place = 0; place < binding.variables.size(); ++place) {
        if (!needs_table(binding, place)) continue;
        const Variable& variable = binding.variables[place];
        Data& table = tables_[{variable.kind, shapes_of(variable)}];
        if (!table) numbers_ += (table = std::make_shared<std::vector<double>>(table_for(variable)))->size();
        if (numbers_ > max_case_numbers)
            throw input_error("the quantile tables have more than {} in all; use fewer rows or variables",
                              io::counted(max_case_numbers, "number"));
        const bool counts = variable.kind == Variable::Kind::poisson || variable.kind == Variable::Kind::binomial;
        std::size_t& length = lengths_[variable.name];
        length = std::max({length, counts ? std::bit_ceil(table->size()) : table->size(), std::size_t{2}});
    }
}

void Tabulator::fill(Binding& binding) const {
    constexpr double above_all_probabilities = 2;
    for (Variable& variable : binding.variables) {
        const auto length = lengths_.find(variable.name);
        if (length == lengths_.end()) continue;
        variable.data = tables_.at({variable.kind, shapes_of(variable)});
        if (variable.data->size() == length->second) continue;
        variable.data = std::make_shared<std::vector<double>>(*variable.data);
        variable.data->resize(length->second, above_all_probabilities);
    }
}

}  // namespace lockstep::montecarlo
