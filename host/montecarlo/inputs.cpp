#include "montecarlo/inputs.hpp"

#include "io/error.hpp"
#include "montecarlo/copula.hpp"
#include "montecarlo/families.hpp"
#include "montecarlo/normal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <utility>

namespace lockstep::montecarlo {
namespace {

using Kind = Variable::Kind;
using formula::Type;

}  // namespace

Inputs::Inputs(const ModelDefinition& definition, const Binding& binding)
    : real_(definition.real), for_budget_(definition.for_budget),
      derivative_(definition.derivative), names_{normal_quantile(real_)},
      sources_(1), case_{.settings = std::vector<double>(2),
                         .rarest_outcome = std::numeric_limits<double>::infinity()} {
    const std::vector<Variable>& variables = binding.variables;
    if (definition.outputs().size() > 1) selector_ = add_setting(0);
    const std::vector<std::string> bridges = add_bridges(variables);
    std::vector<std::string> uniforms;
    for (std::size_t i = 0; const Variable& variable : variables) {
        const bool draws = variable.kind != Kind::constant && variable.kind != Kind::bridge;
        const bool sums = variable.is_erlang();
        uniforms.push_back(
            draws ? add_uniform(i, sums ? static_cast<std::uint32_t>(variable.arguments[0]) : variable.length) : "");
        ++i;
    }
    const std::vector<std::string> normals = correlated_normals(binding, uniforms);
    for (std::size_t i = 0; i < variables.size(); ++i) {
        const Variable& variable = variables[i];
        if (variable.kind == Kind::constant)
            define(variable.name, constant(variable));
        else
            define(variable.name, definition_of(variable, {i, uniforms[i], bridges[i] + normals[i]}));
        note_resolution(variable);
    }
    if (!(case_.volume > 0 && std::isfinite(case_.volume)))
        throw input_error("the product of the intervals' lengths is outside the range of a double; rescale them");
    find_groups(binding, definition.per_element);
}

Case Inputs::case_of(std::size_t output) const {
    Case chosen = case_;
    chosen.output = output;
    if (!selector_.empty()) chosen.settings[2] = static_cast<double>(output);
    return chosen;
}

std::uint32_t Inputs::data_offset() const {
    return 4 * static_cast<std::uint32_t>(splits_.size()) + (for_budget_ ? dimensions() : 0);
}

std::vector<double> Inputs::table() const {
    std::vector<double> table;
    for (const Split& split : splits_)
        table.insert(table.end(),
                     {static_cast<double>(split.left), static_cast<double>(split.right), split.share, split.sd});
    for (std::uint32_t dimension = 0; for_budget_ && dimension < dimensions(); ++dimension)
        table.push_back(group_of(dimension));
    for (const Data& data : data_) table.insert(table.end(), data->begin(), data->end());
    return table;
}

std::string Inputs::add(std::string name, std::uint32_t length, Source source) {
    const bool is_stored = source.kind == Source::Kind::table || source.kind == Source::Kind::settings;
    names_.push_back({.name = std::move(name), .type = real_, .length = length, .is_stored = is_stored});
    sources_.push_back(source);
    return names_.back().name;
}

std::string Inputs::add_uniform(std::size_t owner, std::uint32_t length) {
    const std::uint32_t first = dimensions();
    owners_.resize(first + std::max(1U, length), owner);
    return add(fmt::format("__u{}", first), length, {Source::Kind::point, first});
}

std::string Inputs::add_setting(double value) {
    const auto place = static_cast<std::uint32_t>(case_.settings.size());
    case_.settings.push_back(value);
    return add(fmt::format("__k{}", place), 0, {Source::Kind::settings, place});
}

std::string Inputs::add_data(const Data& data, bool varies) {
    const auto length = static_cast<std::uint32_t>(data->size());
    if (varies) {
        const auto first = static_cast<std::uint32_t>(case_.settings.size());
        case_.settings.insert(case_.settings.end(), data->begin(), data->end());
        return add(fmt::format("__k{}", first), length, {Source::Kind::settings, first});
    }
    const std::uint32_t first = std::exchange(data_size_, data_size_ + length);
    if (data_size_ > 10 * max_data_values)
        throw input_error("the data and the quantile tables have more than ten million numbers in all");
    data_.push_back(data);
    return add(fmt::format("__d{}", first), length, {Source::Kind::table, first});
}

std::string Inputs::define(const std::string& name, std::string definition) {
    names_.push_back({.name = name, .type = real_, .definition = std::move(definition)});
    sources_.emplace_back();
    return name;
}

/// For each variable that is a bridge, the name of its standard normal increments. All bridges take turns at the
/// first dimensions, with their coarse splits first, where Sobol's points are most even: Moskowitz and Caflisch,
/// "Smoothness and dimension reduction in quasi-Monte Carlo methods", Math. Comput. Modelling 23(8), 1996.
std::vector<std::string> Inputs::add_bridges(const std::vector<Variable>& variables) {
    struct Span {
        std::size_t owner;
        std::uint32_t first, length;
    };
    std::vector<std::string> names(variables.size());
    std::deque<Span> spans;
    std::vector<std::uint32_t> coarse(variables.size());  // those that each still has to come
    std::vector<std::vector<Split>> fine(variables.size());
    const auto add_split = [&](std::size_t owner, const Split& split) {
        if (coarse[owner] == 0) return fine[owner].push_back(split);
        --coarse[owner];
        splits_.push_back(split);
        owners_.push_back(owner);
    };
    for (std::uint32_t i = 0, first = 0; i < variables.size(); ++i) {
        if (variables[i].kind != Kind::bridge) continue;
        const std::uint32_t length = variables[i].length;
        names[i] = add(fmt::format("__b{}", first), length, {Source::Kind::bridge, first});
        coarse[i] = 16 + length % 2;  // which leaves whole pairs
        add_split(i, {first, first, 0, std::sqrt(length)});
        spans.push_back({i, std::exchange(first, first + length), length});
    }
    for (; !spans.empty(); spans.pop_front()) {
        const auto [owner, first, length] = spans.front();
        if (length == 1) continue;
        const std::uint32_t before = length / 2, after = length - before;
        const double share = static_cast<double>(before) / length;
        add_split(owner, {first, first + before, share, std::sqrt(share * after)});
        spans.insert(spans.end(), {{owner, first, before}, {owner, first + before, after}});
    }
    coarse_splits_ = dimensions();
    for (std::size_t i = 0; i < variables.size(); ++i) {
        splits_.insert(splits_.end(), fine[i].begin(), fine[i].end());
        owners_.resize(splits_.size(), i);
    }
    return names;
}

/// For each variable that is correlated, the name of its standard normal number.
std::vector<std::string> Inputs::correlated_normals(const Binding& binding, const std::vector<std::string>& uniforms) {
    const auto [variables, factor] = copula_of(binding);
    const std::vector<std::size_t> groups = correlated_groups(binding);
    std::vector<bool> group_varies(groups.size());
    for (const Correlation& pair : binding.correlations) {
        if (pair.varies) group_varies[groups[pair.first]] = true;
        if (pair.is_differentiated) hides_derivative_ = true;
    }
    std::vector<std::string> normals(groups.size());
    for (std::size_t row = 0; row < variables.size(); ++row) {
        const std::size_t group = groups[variables[row]];
        define(fmt::format("__n{}", row), fmt::format("__normal({})", uniforms[variables[row]]));
        std::vector<std::string> terms;
        for (std::size_t column = 0; column <= row; ++column) {
            const double weight = factor[row][column];
            if (group_varies[group] ? groups[variables[column]] != group : weight == 0) continue;
            terms.push_back(
                fmt::format("{} * __n{}", group_varies[group] ? add_setting(weight) : literal(weight), column));
        }
        normals[variables[row]] = define(fmt::format("__c{}", row), fmt::format("{}", fmt::join(terms, " + ")));
    }
    return normals;
}

void Inputs::find_groups(const Binding& binding, bool per_element) {
    const std::vector<std::size_t> leaders = correlated_groups(binding);
    const auto parts_of = [&](std::size_t i) { return per_element ? binding.variables[i].length : 0; };
    std::vector<std::uint32_t> firsts(leaders.size());  // each variable's first group
    for (std::size_t i = 0; i < leaders.size(); ++i) {
        const std::string& name = binding.variables[i].name;
        if (binding.variables[i].kind == Kind::constant) continue;
        firsts[i] = leaders[i] == i ? static_cast<std::uint32_t>(groups_.size()) : firsts[leaders[i]];
        for (std::uint32_t part = 0; part < parts_of(i); ++part) groups_.push_back({fmt::format("{}[{}]", name, part)});
        if (parts_of(i) != 0) continue;
        if (leaders[i] == i) groups_.emplace_back();
        groups_[firsts[i]].push_back(name);
    }
    std::vector<std::uint32_t> seen(leaders.size());
    for (const std::size_t owner : owners_)
        group_numbers_.push_back(firsts[owner] + seen[owner]++ % std::max(1U, parts_of(owner)));
}

std::string Inputs::number(const Variable& variable, double value) {
    return variable.varies ? add_setting(value) : literal(value);
}

/// Replaces each [formula] of the variable's arguments a, b, c and d. The host computes it, unless the kernel must
/// differentiate it.
std::string Inputs::with_numbers(const Variable& variable, std::string_view text) {
    const auto defined = [&](std::string definition) {
        return define(fmt::format("__a{}", names_.size()), std::move(definition));
    };
    std::string arguments;
    for (std::size_t i = 0; !derivative_.empty() && !variable.formulas.empty() && i < variable.arguments.size(); ++i) {
        const bool follows = i < variable.formulas.size() && !variable.formulas[i].empty();
        arguments += fmt::format("{} = {}({}); ", "abcd"[i], to_string(real_),
                                 follows ? defined(variable.formulas[i]) : add_setting(variable.arguments[i]));
    }
    std::string written;
    for (std::size_t open = 0; (open = text.find('[')) != std::string_view::npos;) {
        const std::string inside(text.substr(open + 1, text.find(']') - open - 1));
        written += text.substr(0, open);
        written +=
            arguments.empty() ? number(variable, value_at(inside, variable.arguments)) : defined(arguments + inside);
        text.remove_prefix(open + inside.size() + 2);
    }
    return written.append(text);
}

std::string Inputs::constant(const Variable& variable) {
    if (variable.length != 0) {
        if (!variable.formulas.empty()) hides_derivative_ = true;
        return add_data(std::make_shared<std::vector<double>>(variable.arguments), variable.varies);
    }
    if (variable.name != derivative_)
        return variable.formulas.empty() ? number(variable, variable.arguments[0]) : with_numbers(variable, "[a]");
    add_setting(1);
    seeds_[names_.size()] = names_.size() - 1;
    return add_setting(variable.arguments[0]);
}

void Inputs::note_resolution(const Variable& variable) {
    const std::vector<double>& a = variable.arguments;
    const auto note = [&](double place, double width, std::optional<std::uint32_t> scale = {}) {
        const int digits = real_ == Type::f32 ? 24 : 53;
        if (place != 0 && std::isfinite(place) && width > 0)
            case_.resolutions.push_back({variable.name, std::ldexp(1, std::ilogb(place) + 1 - digits), width, scale});
    };
    switch (variable.kind) {
    case Kind::interval:
        if (std::isinf(a[1] - a[0])) return note(std::isinf(a[0]) ? a[1] : a[0], 1, unbounded_.back().scale);
        [[fallthrough]];
    case Kind::uniform:
    case Kind::arcsine:
    case Kind::trapezoid:
    case Kind::curvilinear_trapezoid: return note(std::max(-a[0], a[1]), a[1] - a[0]);
    case Kind::triangular: return note(std::max(-a[0], a[2]), a[2] - a[0]);
    case Kind::beta: return note(std::max(-a[2], a[3]), a[3] - a[2]);
    case Kind::normal:
    case Kind::bridge: return note(a[0], 10 * a[1]);
    case Kind::truncated_normal: return note(std::clamp(a[0], a[2], a[3]), std::min(10 * a[1], a[3] - a[2]));
    case Kind::student_t: return note(a[1], 10 * a[2]);
    default: return;
    }
}

}  // namespace lockstep::montecarlo
