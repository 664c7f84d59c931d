#include "runtime/emulation/operations.hpp"

#include "io/error.hpp"
#include "io/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <map>

namespace lockstep::runtime::emulation {
namespace {

Type type_named(std::string_view word) {
    if (const auto type = Type::named(word)) return *type;
    throw system_failure("{} is no type", word);
}

std::string soft_name(std::string_view operation, const Type& type) {
    return fmt::format("soft_{}_f{}", operation, 8 * type.bytes);
}

/// The library's name for a binary operator; empty if it has none.
std::string_view operation_of(std::string_view symbol) {
    static const auto& names = *new std::map<std::string_view, std::string_view>{
        {"+", "add"},     {"-", "subtract"},    {"*", "multiply"},       {"/", "divide"}, {"<", "less"},
        {">", "greater"}, {"<=", "less_equal"}, {">=", "greater_equal"}, {"==", "equal"}, {"!=", "not_equal"}};
    const auto found = names.find(symbol);
    return found == names.end() ? "" : found->second;
}

template <class Real>
double real_in(std::string_view text, bool is_hex) {
    Real value = 0;
    const char* const end = text.data() + text.size() - (sizeof value == 4 ? 1 : 0);
    const auto read = std::from_chars(text.data() + (is_hex ? 2 : 0), end, value,
                                      is_hex ? std::chars_format::hex : std::chars_format::general);
    if (read.ec != std::errc() || read.ptr != end) throw system_failure("cannot read the number {}", text);
    return static_cast<double>(value);
}

Value integer_literal(const std::string& text, bool is_hex) {
    const std::uint64_t number = std::strtoull(text.c_str(), nullptr, 0);
    const bool says_unsigned = text.find_first_of("uU") != std::string::npos;
    const bool is_long = text.find_first_of("lL") != std::string::npos || number >> (says_unsigned || is_hex ? 32 : 31);
    const bool is_unsigned = says_unsigned || number >> (is_long ? 63 : 31) != 0;
    Value value{text, {is_unsigned ? Type::Kind::unsigned_integer : Type::Kind::signed_integer, is_long ? 8 : 4}};
    if (!is_unsigned && number >> 53 == 0) value.constant = static_cast<double>(number);
    return value;
}

/// The type that a built-in function gives.
Type result_of(const std::string& name, const std::vector<Value>& arguments) {
    if (name.starts_with("as_")) return type_named(name.substr(3));
    if (name.starts_with("convert_")) return type_named(name.substr(8, name.find('_', 8) - 8));
    if (name.ends_with("prefetch")) return {};
    if (name.starts_with("get_") || arguments.empty()) return type_named("size_t");
    Type first = arguments[0].type;
    if (name.starts_with("vload")) return arguments.back().type.inner->with_lanes(std::stoi(name.substr(5)));
    if (name.starts_with("is")) return first.truth();
    if (name == "any" || name == "all") return type_named("int");
    if (name == "__builtin_reduce_or") return first.with_lanes(1);
    if (name == "__builtin_shufflevector") return first.with_lanes(static_cast<int>(arguments.size()) - 2);
    if (name == "upsample") first.bytes *= 2;
    if (name == "abs") first.kind = Type::Kind::unsigned_integer;
    if (first.kind == Type::Kind::pointer) return *first.inner;
    return arguments.size() > 1 && arguments[1].type.is_number() ? common_type(first, arguments[1].type) : first;
}

}  // namespace

Value call_of(const std::string& name, const Type& type, const std::vector<Value>& arguments) {
    Value result{name + "(", type};
    for (const Value& argument : arguments) {
        result.text += (&argument == arguments.data() ? "" : ", ") + argument.text;
        result.has_effect = result.has_effect || argument.has_effect;
    }
    result.text += ")";
    return result;
}

bool Operations::is_emulated(const Type& type) const {
    return type.kind == Type::Kind::real && (type.bytes == 8 ? emulated_.doubles : emulated_.floats);
}

std::string Operations::name_of(const Type& type) const {
    return (is_emulated(type) ? Type{Type::Kind::unsigned_integer, type.bytes, type.lanes} : type).name();
}

Value Operations::real_constant(double number, const Type& type) const {
    const auto narrow = static_cast<float>(number);
    if (type.bytes == 4) number = static_cast<double>(narrow);
    const std::string bits = type.bytes == 4 ? fmt::format("{:#x}U", std::bit_cast<std::uint32_t>(narrow))
                                             : fmt::format("{:#x}UL", std::bit_cast<std::uint64_t>(number));
    if (is_emulated(type)) return {bits, type, number};
    if (!std::isfinite(number)) return {fmt::format("as_{}({})", type.name(), bits), type, number};
    return {fmt::format("({:a}{})", number, type.bytes == 4 ? "f" : ""), type, number};
}

Value Operations::literal(const std::string& text) const {
    const std::string lower = io::lower_case(text);
    const bool is_hex = lower.starts_with("0x");
    if (lower.find_first_of(is_hex ? "p" : ".e") == std::string::npos) return integer_literal(text, is_hex);
    return lower.ends_with('f') ? real_constant(real_in<float>(lower, is_hex), type_named("float"))
                                : real_constant(real_in<double>(lower, is_hex), type_named("double"));
}

std::optional<Value> Operations::predefined(const std::string& name) const {
    if (name == "INFINITY" || name == "NAN")
        return real_constant(name == "NAN" ? std::nan("") : HUGE_VAL, type_named("float"));
    for (const auto& [prefix, type] : {std::pair{"CLK_", "int"},
                                       {"true", "int"},
                                       {"false", "int"},
                                       {"INT_M", "int"},
                                       {"UINT_M", "uint"},
                                       {"LONG_M", "long"},
                                       {"ULONG_M", "ulong"},
                                       {"__ATOMIC_", "int"}})
        if (name.starts_with(prefix)) return Value{name, type_named(type)};
    return std::nullopt;
}

/// The library's functions take scalars, so a vector goes through one lane by lane.
Value Operations::call(const std::string& function, const Type& result, const std::vector<Value>& arguments) {
    if (result.lanes == 1) return call_of(function, result, arguments);
    const std::string from = name_of(arguments[0].type), to = name_of(result);
    const std::string name = fmt::format("{}_{}_{}", function, from, to);
    if (defined_.insert(name).second) {
        const auto listed = [&](std::string_view before, std::string_view after) {
            std::string list;
            for (std::size_t i = 0; i < arguments.size(); ++i)
                list += fmt::format("{}{}x{}{}", i == 0 ? "" : ", ", before, i, after);
            return list;
        };
        std::vector<std::string> lanes;
        lanes.reserve(result.lanes);
        for (int lane = 0; lane < result.lanes; ++lane)
            lanes.push_back(fmt::format("({}){}({})", name_of(result.with_lanes(1)), function,
                                        listed("", fmt::format(".s{:x}", lane))));
        vector_functions_ += fmt::format("static {0} {1}({2}) {{\n    return ({0})({3});\n}}\n", to, name,
                                         listed(from + " ", ""), fmt::join(lanes, ", "));
    }
    return call_of(name, result, arguments);
}

/// Where a scalar's truth is 1, a vector's is -1.
Value Operations::operation(std::string_view name, const Type& type, const Type& result, std::vector<Value> arguments) {
    for (Value& argument : arguments) argument = converted(std::move(argument), type);
    Value value = call(soft_name(name, type), result, arguments);
    if (result.kind != Type::Kind::real && result.lanes != 1) value.text = "(-" + value.text + ")";
    return value;
}

/// For a type with as many lanes as the value has.
Value Operations::converted_lanes(const Value& value, const Type& type) {
    const Type& from = value.type;
    if (from.kind == type.kind && from.bytes == type.bytes) return value;
    if (type.kind == Type::Kind::boolean) return condition(value);
    if (type.kind != Type::Kind::real) {
        const Value whole = call(soft_name("to_integer", from), type, {value});
        return call_of("(" + type.name() + ")", type, {whole});
    }
    if (value.constant) return real_constant(*value.constant, type);
    if (from.kind != Type::Kind::real)
        return call(soft_name(from.kind == Type::Kind::signed_integer ? "from_long" : "from_ulong", type), type,
                    {value});
    const auto bits = [](const Type& real) { return Type{Type::Kind::unsigned_integer, real.bytes, real.lanes}; };
    const Value source = is_emulated(from) ? value : call_of("as_" + bits(from).name(), bits(from), {value});
    Value result = call(type.bytes == 8 ? "soft_widen" : "soft_narrow", bits(type), {source});
    result.type = type;
    return is_emulated(type) ? result : call_of("as_" + type.name(), type, {result});
}

Value Operations::converted(Value value, const Type& type) {
    if (!is_emulated(value.type) && !is_emulated(type)) {
        if (type.kind != Type::Kind::real || type.lanes != 1) value.constant.reset();
        if (value.constant) value.constant = real_constant(*value.constant, type).constant;
        value.type = type;
        return value;
    }
    if (!value.type.is_number() || !type.is_number() || (value.type.lanes != 1 && value.type.lanes != type.lanes))
        throw system_failure("cannot convert {}", value.text);
    const Value result = converted_lanes(value, type.with_lanes(value.type.lanes));
    return value.type.lanes == type.lanes ? result : call_of("(" + name_of(type) + ")", type, {result});
}

Value Operations::condition(const Value& value) {
    return is_emulated(value.type) ? operation("is_nonzero", value.type, value.type.truth(), {value}) : value;
}

Value Operations::unary(const std::string& symbol, const Value& operand) {
    const Type& type = operand.type;
    Value result{symbol + " " + operand.text, type, std::nullopt, operand.has_effect};
    if (symbol == "&") result.type = Type::pointer_to(type);
    if (symbol == "*" && type.inner) result.type = *type.inner;
    if (symbol == "!") result = {"! " + condition(operand).text, type.truth(), std::nullopt, operand.has_effect};
    if (symbol == "++" || symbol == "--") {
        if (is_emulated(type)) throw system_failure("cannot apply {} to a real", symbol);
        result.has_effect = true;
    }
    if (symbol != "-" && symbol != "~") return result;
    if (operand.constant && type.kind == Type::Kind::real) return real_constant(-*operand.constant, type);
    if (is_emulated(type)) return operation("negate", type, type, {operand});
    result.type = common_type(type, type);
    if (operand.constant && symbol == "-") result.constant = 0 - *operand.constant;
    return result;
}

Value Operations::binary(const std::string& symbol, const Value& left, const Value& right) {
    const auto plain = [&](const Value& a, const Value& b, const Type& type) {
        return Value{fmt::format("{} {} {}", a.text, symbol, b.text), type, std::nullopt, a.has_effect || b.has_effect};
    };
    if (symbol == "&&" || symbol == "||")
        return plain(condition(left), condition(right), common_type(left.type, right.type).truth());
    const bool compares = operation_of(symbol).size() > 0 && symbol.find_first_of("<>=") != std::string::npos;
    if (!left.type.is_number() || !right.type.is_number()) {
        if (left.type.is_number() == right.type.is_number() || compares) return plain(left, right, type_named("long"));
        return plain(left, right, left.type.is_number() ? right.type : left.type);
    }
    const bool shifts = symbol == "<<" || symbol == ">>";
    const Type type = common_type(left.type, shifts ? left.type : right.type), result = compares ? type.truth() : type;
    if (!is_emulated(type)) return plain(converted(left, type), converted(right, type), result);
    if (operation_of(symbol).empty()) throw system_failure("cannot apply {} to a real", symbol);
    return operation(operation_of(symbol), type, result, {left, right});
}

Value Operations::assignment(const std::string& symbol, const Value& place, const Value& value) {
    if (symbol != "=" && (is_emulated(place.type) || is_emulated(value.type))) {
        if (place.has_effect) throw system_failure("cannot write {} twice", place.text);
        return assignment("=", place,
                          binary(symbol.substr(0, symbol.size() - 1), place, call_of("", value.type, {value})));
    }
    return {fmt::format("{} {} {}", place.text, symbol, converted(value, place.type).text), place.type, std::nullopt,
            true};
}

Value Operations::choice(const Value& test, const Value& first, const Value& second) {
    Type type = first.type.is_number() ? second.type : first.type;
    if (first.type.is_number() && second.type.is_number()) {
        type = common_type(first.type, second.type);
        type = type.with_lanes(std::max(type.lanes, test.type.lanes));
    }
    return {
        fmt::format("{} ? {} : {}", condition(test).text, converted(first, type).text, converted(second, type).text),
        type, std::nullopt, test.has_effect || first.has_effect || second.has_effect};
}

Value Operations::built_in(const std::string& name, std::vector<Value> arguments) {
    const Type result = result_of(name, arguments);
    const bool takes_reals = std::ranges::any_of(arguments, [&](const Value& each) { return is_emulated(each.type); });
    if (name.starts_with("as_")) return call_of("as_" + name_of(result), result, arguments);
    if (name.starts_with("vstore")) {
        const Type stored = arguments.back().type.inner->with_lanes(std::stoi(name.substr(6)));
        arguments[0] = converted(arguments[0], stored);
        return call_of(name, {}, arguments);
    }
    const bool only_moves = name.starts_with("vload") || name == "__builtin_shufflevector" || name == "shuffle2";
    if (only_moves || (!takes_reals && !is_emulated(result))) {
        Value value = call_of(name, result, arguments);
        value.has_effect = value.has_effect || name.starts_with("atom");
        return value;
    }
    if (name == "convert_" + result.name()) return call_of("", result, {converted(arguments.at(0), result)});
    for (const std::string_view known : {"fabs", "fma", "sqrt", "isnan", "isfinite"})
        if (name == known)
            return operation(name, name.starts_with("is") ? arguments[0].type : result, result, arguments);
    throw system_failure("cannot emulate {}", name);
}

}  // namespace lockstep::runtime::emulation
