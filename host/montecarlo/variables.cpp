#include "montecarlo/variables.hpp"

#include "formula/evaluator.hpp"
#include "formula/lexer.hpp"
#include "io/error.hpp"
#include "io/text.hpp"
#include "montecarlo/families.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace lockstep::montecarlo {
namespace {

using Kind = Variable::Kind;
using Numbers = std::vector<double>;

/// Splits at the commas that are outside all brackets.
std::vector<std::string_view> split_arguments(std::string_view text) {
    std::vector<std::string_view> parts;
    std::size_t start = 0;
    for (std::size_t i = 0, depth = 0; i <= text.size(); ++i) {
        if (i == text.size() || (text[i] == ',' && depth == 0)) {
            parts.push_back(text.substr(start, i - start));
            start = i + 1;
        }
        if (i < text.size()) depth += text[i] == '(' ? 1 : text[i] == ')' ? -1 : 0;
    }
    return parts;
}

bool is_list(std::string_view text) {
    return text.starts_with('[') && text.ends_with(']');
}

/// The scalar constants so far, which a number may use.
class Constants {
public:
    struct Argument {
        double value = 0;
        bool varies = false;
        std::string formula;  ///< as in Variable::formulas
    };

    void add(const Variable& variable) {
        if (variable.kind != Kind::constant || variable.length != 0) return;
        names_.push_back({variable.name, formula::Type::f64, formula::Value::of(variable.arguments[0])});
        if (variable.varies) varying_.emplace(variable.name, !variable.formulas.empty());
    }

    Argument read(std::string_view text) {
        Argument argument;
        for (const formula::Token& token : formula::tokenize(text)) {
            const auto found = varying_.find(*words_.emplace(token.text).first);
            if (found == varying_.end()) continue;
            argument.varies = true;
            if (found->second) argument.formula = text;
        }
        const formula::Formula value = formula::compile(
            text, names_,
            {.result = formula::Type::f64,
             .for_unknown_names = "a variable can use only the constants before it, such as k=2.5; what depends on "
                                  "another variable goes into the formula, as in 'y = x + 2*z; ...'"});
        argument.value = formula::Evaluator(value)({}).as<double>();
        return argument;
    }

    Argument read_finite(std::string_view text) {
        Argument argument = read(text);
        if (!std::isfinite(argument.value))
            throw input_error("'{}' must be a finite number", io::printable(io::trim(text)));
        return argument;
    }

    /// Marks those of the variables that the numbers so far have used.
    void mark_used(std::vector<Variable>& variables) const {
        for (Variable& variable : variables)
            if (variable.kind == Kind::constant && words_.contains(variable.name)) variable.used_by_another = true;
    }

private:
    std::vector<formula::Variable> names_;
    std::map<std::string, bool> varying_;  ///< with whether each depends on the constant to differentiate by
    std::set<std::string> words_;          ///< in the numbers so far
};

void append(Variable& variable, const Constants::Argument& argument) {
    variable.arguments.push_back(argument.value);
    variable.varies = variable.varies || argument.varies;
    if (argument.formula.empty()) return;
    variable.formulas.resize(variable.arguments.size());
    variable.formulas.back() = argument.formula;
}

const Family& family_named(const std::string& name) {
    std::vector<std::string> known;
    for (const Family& family : families()) {
        const auto names = io::split(family.names, ' ');
        if (std::ranges::count(names, name) != 0) return family;
        known.emplace_back(family.kind == Kind::uniform ? "uniform (or rectangular)" : names.front());
    }
    throw input_error("the distributions are {} and {}", fmt::join(known.begin(), known.end() - 1, ", "), known.back());
}

class VariableParser {
public:
    explicit VariableParser(const VariableOptions& options) : options_(options) {}

    Variable parse(const Declaration& declaration) {
        const std::string_view text = declaration.text;
        const std::size_t sign = text.find_first_of("=~");
        if (sign == std::string_view::npos)
            throw input_error("write it as x=0..1, k=2.5, z~normal(0,1) or z[12]~normal(0,1)");
        Variable variable = named(io::trim(text.substr(0, sign)));
        const std::string_view rest = io::trim(text.substr(sign + 1));
        if (text[sign] == '~') {
            read_distribution(declaration, rest, variable);
        } else if (is_list(rest)) {
            read_list(rest, variable);
            if (variable.length != 0 && variable.length != variable.arguments.size())
                throw input_error("the list has {}", io::counted(variable.arguments.size(), "number"));
            variable.length = static_cast<std::uint32_t>(variable.arguments.size());
        } else if (const std::size_t dots = rest.find(".."); dots != std::string_view::npos) {
            if (rest.find("...") != std::string_view::npos)
                throw input_error("three dots are ambiguous; write 0..0.5 or 0..5");
            variable.kind = Kind::interval;
            append(variable, constants_.read(rest.substr(0, dots)));
            append(variable, constants_.read(rest.substr(dots + 2)));
            if (!(variable.arguments[0] < variable.arguments[1]))
                throw input_error("an interval runs from its lower end to its higher one");
        } else {
            read_constant(rest, variable);
        }
        if (options_.swept.contains(variable.name) && (variable.kind != Kind::constant || variable.length != 0))
            throw input_error("only a constant can be swept; name the number that is to change, as in 'x~normal(0,s)' "
                              "[:sweep=s=1,2:]");
        constants_.add(variable);
        return variable;
    }

    [[nodiscard]] const Constants& constants() const { return constants_; }

private:
    void read_constant(std::string_view text, Variable& variable) {
        if (variable.length != 0) throw input_error("a constant is one number, or a list such as [1, 2]");
        Constants::Argument argument = constants_.read_finite(text);
        if (const auto swept = options_.swept.find(variable.name); swept != options_.swept.end())
            argument = {swept->second, true, variable.name == options_.differentiated ? variable.name : ""};
        append(variable, argument);
    }

    void read_list(std::string_view text, Variable& variable) {
        const auto parts = split_arguments(text.substr(1, text.size() - 2));
        if (parts.size() > max_data_values)
            throw input_error("a list has at most {}", io::counted(max_data_values, "number"));
        for (const std::string_view part : parts) {
            const auto plain = io::to_real(io::trim(part));
            append(variable, plain ? Constants::Argument{*plain} : constants_.read_finite(part));
        }
    }

    Data data(const Declaration& declaration, std::string_view source) {
        if (!is_list(source) && options_.read_column) return options_.read_column(declaration, source);
        if (!is_list(source)) throw input_error("no file can be read here; give a list, as in resample([1, 2, 3])");
        Variable list;
        read_list(source, list);
        if (list.varies) throw input_error("a sweep cannot change the data, nor can a derivative");
        std::ranges::stable_sort(list.arguments);
        return std::make_shared<Numbers>(std::move(list.arguments));
    }

    Variable named(std::string_view text) {
        const std::size_t bracket = text.ends_with(']') ? text.find('[') : std::string_view::npos;
        Variable variable{std::string(io::trim(text.substr(0, bracket)))};
        formula::check_name(variable.name);
        if (variable.name.starts_with("__")) throw input_error("a name cannot start with two underscores");
        if (bracket == std::string_view::npos) return variable;
        const auto [length, varies, unused] = constants_.read(text.substr(bracket + 1, text.size() - bracket - 2));
        if (varies)
            throw input_error(
                "a sweep cannot change a vector's length, nor can a derivative; run each length on its own");
        if (!(length >= 1 && length <= max_dimensions && length == std::floor(length)))
            throw input_error("a vector has a whole number of elements, from 1 to the limit of {} dimensions",
                              io::with_commas(max_dimensions));
        variable.length = static_cast<std::uint32_t>(length);
        return variable;
    }

    void read_distribution(const Declaration& declaration, std::string_view text, Variable& variable) {
        const std::size_t open = text.find('(');
        const Family& family = family_named(io::lower_case(io::trim(text.substr(0, open))));
        if (open == std::string_view::npos || !text.ends_with(')')) throw input_error("write it as {}", family.form);
        const std::string_view inside = io::trim(text.substr(open + 1, text.size() - open - 2));
        variable.kind = family.kind;
        if (family.kind == Kind::resample && !inside.empty()) {
            variable.data = data(declaration, inside);
            return;
        }
        if (family.kind == Kind::bridge && variable.length == 0)
            throw input_error("a bridge is a vector of steps, as in z[252]~bridge(0,1)");
        const auto given = split_arguments(inside);
        if (given.size() < family.required || given.size() > family.defaults.size() ||
            (family.kind == Kind::beta && given.size() == 3))
            throw input_error("write it as {}", family.form);
        for (std::size_t i = 0; i < family.defaults.size(); ++i) {
            const bool may_be_infinite = family.kind == Kind::truncated_normal && i >= 2;
            append(variable, i >= given.size() ? Constants::Argument{family.defaults[i]}
                             : may_be_infinite ? constants_.read(given[i])
                                               : constants_.read_finite(given[i]));
            if (i < family.shapes) variable.shape_varies = variable.varies;
        }
        if (value_at(family.condition, variable.arguments) == 0)
            throw input_error("in {} {}", family.form, family.condition_in_words);
    }

    const VariableOptions& options_;
    Constants constants_;
};

}  // namespace

bool Variable::is_erlang() const {
    constexpr double most_terms = 1000;
    return kind == Kind::gamma && length == 0 && !shape_varies && !data && arguments[0] <= most_terms &&
           arguments[0] == std::floor(arguments[0]);
}

std::string_view declared_name(std::string_view text) {
    return io::trim(text.substr(0, text.find_first_of("[=~")));
}

std::vector<Variable> parse_variables(const std::vector<Declaration>& declarations, const VariableOptions& options) {
    VariableParser parser(options);
    std::vector<Variable> variables;
    std::size_t dimensions = 0;
    for (const Declaration& declaration : declarations) {
        try {
            Variable variable = parser.parse(declaration);
            if (std::ranges::count(variables, variable.name, &Variable::name) != 0)
                throw input_error("{} is defined twice; drop one", variable.name);
            if (variable.kind != Kind::constant) dimensions += std::max(1U, variable.length);
            if (variable.is_erlang()) dimensions += static_cast<std::size_t>(variable.arguments[0]) - 1;
            if (dimensions > max_dimensions)
                throw input_error("with it there are {} dimensions, and the limit is {}", io::with_commas(dimensions),
                                  io::with_commas(max_dimensions));
            variables.push_back(std::move(variable));
        } catch (const InputError& error) {
            throw_at(declaration.place,
                     input_error("in the variable '{}': {}", io::printable(declaration.text), message_of(error)));
        }
    }
    parser.constants().mark_used(variables);
    return variables;
}

Correlation parse_correlation(std::string_view text, std::vector<Variable>& variables) try {
    const auto sides = io::split(text, '=');
    const auto names = io::split(sides.front(), ',');
    if (sides.size() != 2 || names.size() != 2 || io::trim(sides.back()).empty())
        throw input_error("write it as a,b=0.6");
    const auto place = [&](std::string_view name) -> std::size_t {
        const auto found = std::ranges::find(variables, io::trim(name), &Variable::name);
        if (found == variables.end()) throw input_error("'{}' is not a variable", io::printable(io::trim(name)));
        if (found->length != 0 || found->kind == Kind::constant || found->kind == Kind::interval)
            throw input_error("{} must be a scalar with a distribution", found->name);
        return found - variables.begin();
    };
    Constants::Argument coefficient;
    if (const auto plain = io::to_real(io::trim(sides.back()))) {
        coefficient.value = *plain;
    } else {
        Constants constants;
        for (const Variable& variable : variables) constants.add(variable);
        coefficient = constants.read_finite(sides.back());
        constants.mark_used(variables);
    }
    if (std::abs(coefficient.value) > 1) throw input_error("a coefficient is from -1 to 1");
    const Correlation correlation{place(names[0]), place(names[1]), coefficient.value, coefficient.varies,
                                  !coefficient.formula.empty()};
    if (correlation.first == correlation.second) throw input_error("it needs two different variables");
    return correlation;
} catch (const InputError& error) {
    throw input_error("in the correlation '{}': {}", io::printable(text), message_of(error));
}

}  // namespace lockstep::montecarlo
