// Gives each term of a parsed formula its meaning.

#include "formula/compiler.hpp"
#include "formula/functions.hpp"
#include "formula/numpy_spellings.hpp"
#include "formula/shadows.hpp"
#include "io/error.hpp"
#include "io/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <numeric>
#include <utility>

namespace lockstep::formula {
namespace {

constexpr std::string_view vector_as_result =
    "the result is a vector; make one number of it with sum, prod, mean, min, max or an index";

/// The insertions, deletions, changes and swaps of neighbours that turn one word into the other.
std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> older(b.size() + 1), old(b.size() + 1), row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= a.size(); ++i) {
        older.swap(old);
        old.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = std::min(row[j], older[j - 2] + 1);
        }
    }
    return row.back();
}

std::optional<std::string> suggestion(std::string_view word, const std::vector<std::string_view>& known) {
    constexpr std::size_t longest = 64;
    std::optional<std::string> best;
    std::size_t least = word.size() / 3 + 1;
    for (const std::string_view name : known) {
        const std::size_t distance =
            edit_distance(io::lower_case(word.substr(0, longest)), io::lower_case(name.substr(0, longest)));
        if (distance >= least + (word.size() == 2 && !best ? 1 : 0)) continue;
        least = distance;
        best = fmt::format("did you mean '{}'?", io::printable(name));
    }
    return best;
}

}  // namespace

Formula Compiler::compile(std::string_view text) {
    Operand result = value_of_script(text, run_steps());
    if (builder_.length(result) != 0) fail_at(text, 0, vector_as_result);
    if (!options_.factor.empty()) result = call("multiply", {result, expand(options_.factor)});
    if (!options_.then.empty()) {
        expanded_nodes_ = builder_.size();
        result = value_of(options_.then, {{"__value", result}});
    }
    Formula formula = with_shadows(builder_.finish(result, options_.result), options_);
    formula.script = std::make_shared<const Script>(Script{std::move(script_), builder_.names()});
    for (Formula& guard : formula.guard) guard.functions = functions_, guard.script = formula.script;
    formula.functions = std::move(functions_);
    formula.warnings = std::move(warnings_);
    formula.arrays = std::move(arrays_);
    choose_sums(formula);
    return formula;
}

Bindings Compiler::run_steps() {
    Bindings names;
    for (const Step& step : options_.steps) {
        try {
            const Operand value = builder_.named(value_of_script(step.text, names), step.name);
            if (step.is_scalar && builder_.length(value) != 0) fail_at(step.text, 0, vector_as_result);
            names[step.name] = value;
        } catch (const InputError& error) {
            const std::uint32_t line = std::max(error.diagnostic().formula_line, 1U);
            throw input_error("{}:{}: in {}, {}", step.file, step.line + line - 1, step.name, message_of(error));
        }
    }
    return names;
}

Operands Compiler::values_of(const Statement& statement) {
    Operands all;
    for (const Term& term : statement.terms) {
        Operands operands;
        for (const std::size_t operand : term.operands) operands.push_back(all[operand]);
        const auto function =
            term.kind == Term::Kind::call && term.module.empty() ? definitions_.find(term.word) : definitions_.end();
        Operands results;
        if (function != definitions_.end())
            results = inlined(function->second, operands, term.offset);
        else
            at(term.offset, [&] {
                const auto pair = call_for_pair(term, operands);
                results = pair ? *pair : Operands{meaning(term, operands)};
            });
        if (statement.values.size() == 1 && &term == &statement.terms[statement.values[0]]) return results;
        if (results.size() != 1)
            fail_at(text_, term.offset, fmt::format("this gives {}", io::counted(results.size(), "value")));
        all.push_back(results[0]);
    }
    Operands values;
    for (const std::size_t place : statement.values) values.push_back(all[place]);
    return values;
}

void Compiler::at(std::size_t offset, const std::function<void()>& work) {
    constexpr std::size_t max_steps = 100 * max_operations;  // loops are read several times, or unrolled
    try {
        work();
    } catch (const InputError& error) {
        fail_at(text_, offset, error.diagnostic());
    }
    if (builder_.size() - expanded_nodes_ > max_operations || ++steps_ > max_steps)
        fail_at(text_, offset,
                make_error<InputError>(ErrorKind::too_long,
                                       "more than {}; split the job into steps, or in mc use a vector such as z[99]",
                                       io::counted(max_operations, "operation"))
                    .diagnostic());
}

/// A text of the caller's. It sees none of the user's intermediates, and does not count towards the limit.
Operand Compiler::expand(std::string_view text) {
    if (const auto known = expansions_.find(text); known != expansions_.end()) return known->second;
    const std::size_t users_nodes = builder_.size() - expanded_nodes_, users_steps = steps_;
    expanded_nodes_ = builder_.size();
    const Operand result = value_of(text, {});
    expanded_nodes_ = builder_.size() - users_nodes;
    steps_ = users_steps;
    return expansions_[text] = result;
}

/// Nothing if this is no function of one vector.
std::optional<Operand> Compiler::call_on_vector(std::string_view word, const Operands& operands) {
    static const std::map<std::string_view, Operation> folds{
        {"sum", Operation::sum},      {"mean", Operation::sum},    {"prod", Operation::product},
        {"min", Operation::smallest}, {"max", Operation::largest}, {"cumsum", Operation::cumsum}};
    const auto fold = folds.find(word);
    if (fold == folds.end()) return std::nullopt;
    if (operands.size() != 1 || builder_.length(operands[0]) == 0) {
        if (functions().contains(word) && operands.size() != 1) return std::nullopt;
        throw input_error("{}(...) of one argument takes a vector variable of mc, such as z[12]; for an array use {}, "
                          "and [:axis:] for one axis",
                          word,
                          word == "cumsum" ? format_message("[:scan=sum:]") : format_message("[:reduce={}:]", word));
    }
    // A product of a few dozen small integers would overflow.
    const Type type = word == "prod" ? builder_.real_type(operands) : builder_.arithmetic_type(operands);
    const Operand result = builder_.apply(fold->second, type, operands);
    return word == "mean" ? call("divide", {result, builder_.literal(std::int64_t{builder_.length(operands[0])})})
                          : result;
}

/// An index beyond the choices takes the nearest.
Operand Compiler::choose(Operand index, std::span<const Operand> choices) {
    if (is_real(builder_.type(index))) throw input_error("choose takes a whole number, and then the choices");
    const Type type = builder_.common_type({choices.begin(), choices.end()});
    const bool weak = std::ranges::all_of(choices, &Operand::weak);
    if (const auto number = builder_.number(index)) {
        const double place = std::clamp(number->real(), 0.0, static_cast<double>(choices.size() - 1));
        const Operand chosen = choices[static_cast<std::size_t>(place)];
        return {builder_.cast(chosen, type).node, weak, builder_.is_untyped(chosen)};
    }
    // This is how a Python function indexes a vector.
    const Operand vector{builder_.node(choices[0]).operands[0]};
    const auto is_element = [&](const Operand& choice) {
        const Node& node = builder_.node(choice);
        return node.operation == Operation::element && node.operands[0] == vector.node &&
               node.value.bits == static_cast<std::uint64_t>(&choice - choices.data());
    };
    if (is_real(type) && builder_.length(index) == 0 && std::ranges::all_of(choices, is_element))
        return builder_.gather(vector, call("clip", {index, builder_.literal(std::int64_t{0}),
                                                     builder_.literal(std::int64_t{std::ssize(choices) - 1})}));
    Operand result = choices[0];
    for (std::int64_t i = 1; i < std::ssize(choices); ++i)
        result = builder_.select(call("less", {index, builder_.literal(i)}), result, choices[i]);
    return result;
}

/// A negative index counts from the end.
Operand Compiler::indexed(std::string_view word, Operand value, const Operands& indices) {
    const std::int64_t length = builder_.length(value);
    if (indices.empty()) return value;
    if (length == 0) throw input_error("'{}' is one value, and takes no index", word);
    const auto number = builder_.number(indices[0]);
    if (!number && indices.size() == 1 && is_real(builder_.type(value))) return gathered(word, value, indices[0]);
    wants_constant_ = !number;
    const auto index = number && number->fits(Type::i32) ? number->as(Type::i64).as<std::int64_t>() : length;
    if (indices.size() != 1 || index < -length || index >= length)
        throw input_error("'{}' takes one constant index, from 0 to {}, or from -1 for the last", word, length - 1);
    return builder_.element(value, static_cast<std::uint32_t>(index < 0 ? index + length : index));
}

Operand Compiler::gathered(std::string_view word, Operand vector, Operand index) {
    const auto variable = std::ranges::find(variables_, word, &Variable::name);
    const bool is_stored = variable != variables_.end() && variable->is_stored && !flow_.names().contains(word);
    if (is_real(builder_.type(index)) || (builder_.length(index) != 0 && !is_stored))
        throw input_error("'{}' takes one whole number as its index; write int(...)", word);
    const std::int64_t length = builder_.length(vector);
    if (!counters_.empty() && counters_.back().every_pass.node == flow_.predicate().node) {
        for (const std::int64_t end : counters_.back().ends) {
            const auto reached = builder_.value_if(index, counters_.back().value, Value::of(end));
            if (reached && (reached->as<std::int64_t>() < -length || reached->as<std::int64_t>() >= length))
                throw input_error("the loop reaches {}[{}], and the index is from 0 to {}", word,
                                  reached->as<std::int64_t>(), length - 1);
        }
    }
    return builder_.gather(vector, index);
}

/// Nothing if this is neither frexp nor modf, which give two values as they do in Python.
std::optional<Operands> Compiler::call_for_pair(const Term& term, const Operands& operands) {
    if (term.kind != Term::Kind::call || (term.word != "frexp" && term.word != "modf")) return std::nullopt;
    if (operands.size() != 1) throw input_error("{} takes 1 argument, and has {}", term.word, operands.size());
    const Operand x = builder_.cast(operands[0], builder_.real_type(operands)),
                  zero = builder_.literal(std::int64_t{0});
    if (term.word == "modf") {
        const Operand whole = call("trunc", {x});
        const Operand rest = builder_.select(call("isinf", {x}), zero, call("subtract", {x, whole}));
        return Operands{call("copysign", {rest, x}), whole};
    }
    const Operand above = call("add", {call("logb", {x}), builder_.literal(std::int64_t{1})});
    const Operand exponent = builder_.select(call("isfinite", {above}), above, zero);
    return Operands{call("ldexp", {x, call("negative", {exponent})}), builder_.cast(exponent, Type::i32)};
}

Operand Compiler::meaning(const Term& term, const Operands& operands) {
    switch (term.kind) {
    case Term::Kind::number: return builder_.literal(term.number);
    case Term::Kind::call:
        if (!term.array.empty()) return atomic(term, operands);
        if (const auto result = call_in_kernel(term.word, operands)) return *result;
        return call(function_meant(term, builder_, operands, warnings_), operands);
    default: return array_named(term.word) ? access(Operation::load, term.word, operands) : name(term.word, operands);
    }
}

/// One of the caller's functions, which is compiled once however often it is used.
Operand Compiler::apply(const Variable& function, Operand argument) {
    const auto [known, added] = function_numbers_.try_emplace(function.name, functions_.size());
    const Type real = builder_.real();
    if (added) functions_.push_back(formula::compile(function.definition, {{function.argument, real}}, {real, real}));
    return builder_.call(known->second, argument);
}

Operand Compiler::call(std::string_view word, const Operands& operands) {
    const auto check_arity = [&](std::size_t arity) {
        if (arity == Function::two_or_more ? operands.size() >= 2 : operands.size() == arity) return;
        throw input_error("{} takes {}, and has {}{}", word,
                          arity == 0 ? "2 or more arguments" : io::counted(arity, "argument"), operands.size(),
                          advice_on_arguments(word));
    };
    if (const auto result = call_on_vector(word, operands)) return *result;
    if (word == "choose") {
        check_arity(Function::two_or_more);
        return choose(operands[0], std::span(operands).subspan(1));
    }
    if (const auto type = type_named(word)) {
        check_arity(1);
        return builder_.cast(operands[0], *type);
    }
    const auto own = std::ranges::find(variables_, word, &Variable::name);
    if (own != variables_.end() && !own->argument.empty()) {
        check_arity(1);
        return apply(*own, operands[0]);
    }
    if (const auto found = functions().find(word); found != functions().end()) {
        check_arity(found->second->arity);
        return found->second->build(builder_, found->second->operation, operands);
    }
    if (own != variables_.end() || flow_.names().contains(word))
        throw input_error("'{0}' is not a function; write a product as {0} * (...), and an index as {0}[...]", word);
    if (const std::string advice = vformat_message(advice_on_function(word)); !advice.empty())
        throw input_error("unknown function '{}'; {}", word, advice);
    std::vector<std::string_view> known;
    for (const auto& entry : functions()) known.push_back(entry.first);
    for (int type = 0; type <= static_cast<int>(Type::f64); ++type) known.push_back(to_string(Type(type)));
    throw input_error("unknown function '{}'; {}", io::printable(word),
                      suggestion(word, known).value_or("docs/formulas.md lists the functions"));
}

Operand Compiler::name(std::string_view word, const Operands& indices) {
    const auto variable = std::ranges::find(variables_, word, &Variable::name);
    const bool is_variable =
        variable != variables_.end() && variable->argument.empty() && !flow_.names().contains(word);
    if (!is_variable) return indexed(word, other_name(word), indices);
    if (variable->constant) return indexed(word, builder_.literal({variable->type, *variable->constant}), indices);
    if (!variable->definition.empty())
        return indexed(word, builder_.named(expand(variable->definition), word), indices);
    return variable->length != 0 ? indexed(word, read(*variable, {}), indices) : read(*variable, indices);
}

Operand Compiler::other_name(std::string_view word) {
    if (const auto found = flow_.names().find(word); found != flow_.names().end()) return found->second;
    if (frames_.back()->assigned.contains(word))
        throw input_error("'{}' is not set on every way to here; give it a value beforehand", word);
    if (word == "pi" || word == "M_PI") return builder_.literal(std::numbers::pi);
    if (word == "e" || word == "M_E") return builder_.literal(std::numbers::e);
    if (const auto number = parse_number(word)) return builder_.literal(*number);
    if (functions().contains(word)) throw input_error("'{0}' is a function; write {0}(...)", word);
    if (word == "None")
        throw input_error("a formula has no None; for a clip with one bound write min(x, high) or max(x, low), and for "
                          "a missing value nan");
    std::vector<std::string_view> known;
    for (const Variable& variable : variables_) {
        if (!variable.name.starts_with("__")) known.emplace_back(variable.name);
    }
    std::string advice = known.empty() ? "" : fmt::format("the known ones are {}, so ", fmt::join(known, ", "));
    advice += fmt::format("give it a value, as in {}=...", io::printable(word));
    if (!options_.for_unknown_names.empty()) advice = options_.for_unknown_names;
    for (const auto& entry : flow_.names()) known.push_back(entry.first);
    known.emplace_back("pi");
    throw input_error("unknown name '{}'; {}", io::printable(word), suggestion(word, known).value_or(advice));
}

Operand Compiler::read(const Variable& variable, const Operands& indices) {
    if (!indices.empty() && variable.most_indices == 0)
        throw input_error("'{}' takes no index here; `lockstep stencil` reads an element's neighbours", variable.name);
    if (!indices.empty() && (indices.size() < variable.least_indices || indices.size() > variable.most_indices)) {
        const std::size_t wanted = std::clamp(indices.size(), variable.least_indices, variable.most_indices);
        throw input_error("'{}' takes {} {} here, and has {}", variable.name, wanted, wanted == 1 ? "index" : "indices",
                          indices.size());
    }
    Parameter parameter{static_cast<std::size_t>(&variable - variables_.data()), variable.type};
    for (const Operand index : indices) {
        const auto number = builder_.number(index);
        wants_constant_ = !number;
        if (!number || !number->fits(Type::i32))
            throw make_error<InputError>(ErrorKind::variable_index,
                                         "an index must be a constant whole number of up to 32 bits, such as -1");
        parameter.indices.push_back(number->as(Type::i64).as<std::int64_t>());
    }
    parameter.indices.resize(variable.most_indices);
    parameter.length = variable.length;
    return builder_.named(builder_.parameter(parameter), variable.name);
}

Formula compile(std::string_view text, const std::vector<Variable>& variables, const Options& options) {
    return Compiler(variables, options).compile(text);
}

}  // namespace lockstep::formula
