#include "formula/kernel/opencl_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace lockstep::formula {
namespace {

using Op = Operation;

std::string converted(const std::string& value, std::string_view from, std::string_view to, bool is_vector) {
    if (from == to) return value;
    return is_vector ? fmt::format("CAST({}, {})", to, value) : fmt::format("(({})({}))", to, value);
}

/// Only unsigned arithmetic wraps round in OpenCL C.
std::string_view unsigned_type(std::string_view type) {
    return type == "int" ? "uint" : "ulong";
}

std::string truth(const std::string& comparison, bool is_vector) {
    return is_vector ? fmt::format("(CAST(int, {}) & 1)", comparison) : fmt::format("({})", comparison);
}

std::optional<std::uint64_t> positive_constant(const Node& node) {
    const bool is_one = node.operation == Op::constant && node.value.as<std::int64_t>() > 0;
    return is_one ? std::optional(node.value.bits) : std::nullopt;
}

}  // namespace

std::string stored_type(Type type) {
    static constexpr std::array names{"char", "short", "int", "long"};
    return fmt::format("{}{}", kind_of(type) == 'i' ? "" : "u", names.at(std::countr_zero(bytes_of(type))));
}

Values::Values(const AnalysedKernel& kernel, std::function<std::string(const Parameter&)> read)
    : kernel_(kernel), read_(std::move(read)), calls_(kernel.formula, "body", kernel.guards.needed()),
      origins_(kernel.formula.nodes.size()) {}

/// A processor's scalars are as quick in 64 bits, in which the first lane's value gives the others' even if it is idle.
std::string_view Values::type_of(std::uint32_t place) const {
    const Type type = kernel_.formula.nodes[place].type;
    const bool is_narrow = kernel_.narrow[place] && (is_vector(place) || !kernel_.mapping.loops_over_threads);
    return is_narrow || type == Type::boolean ? "int" : opencl_type(type);
}

/// The narrowest type that holds all the node's operands.
std::string_view Values::exact_type(const Node& node, bool as_vector) const {
    const bool all_fit = std::ranges::all_of(std::span(node.operands).first(node.arity),
                                             [&](std::uint32_t operand) { return kernel_.facts.fits[operand]; });
    const bool is_narrow = all_fit && (as_vector || !kernel_.mapping.loops_over_threads);
    return is_narrow ? "int" : opencl_type(kernel_.formula.nodes[node.operands[0]].type);
}

std::string Values::declared_type(std::uint32_t place) const {
    return is_vector(place) ? fmt::format("VECTOR({})", type_of(place)) : std::string(type_of(place));
}

std::string Values::name(std::uint32_t place) {
    const Node& node = kernel_.formula.nodes[place];
    if (node.operation == Op::copy) {
        const Loop& loop = *kernel_.guards.loop_of(place);
        if (loop.running != place) return name(node.operands[0]);
        if (kernel_.uniformity.is_uniform(loop)) return "1";
    }
    const Origin origin = origins_[place];
    if (std::ranges::count(scopes_, origin.scope) == 0) escaping_.insert(place);
    if (kernel_.mapping.interleaves_threads() && origin.phase != phase_ && !kernel_.uniformity.is_group_wide(place))
        spilled_.insert(place);
    return fmt::format("v{}{}", place, spilled_.contains(place) ? "[vector]" : "");
}

std::string Values::define(std::uint32_t place, const std::string& value) {
    origins_[place] = {scopes_.back(), phase_};
    if (escaping_.contains(place) && !spilled_.contains(place)) to_clear_.insert(place);
    defined_.insert(place);
    return fmt::format("{} = {};\n", name(place), value);
}

/// A value that a branch may skip is cleared first, or its register would be taken all through the loop around it.
std::string Values::within(Scope scope, const std::function<std::string()>& write) {
    scopes_.push_back(++last_scope_);
    if (scope == Scope::phase) phase_ = last_scope_;
    std::set<std::uint32_t> outer = scope == Scope::branch ? std::set<std::uint32_t>() : std::exchange(to_clear_, {});
    const std::string statements = write();
    std::string clearing;
    if (scope != Scope::branch)
        for (const std::uint32_t place : std::exchange(to_clear_, std::move(outer)))
            clearing += fmt::format("v{} = 0;\n", place);
    if (scope == Scope::phase) phase_ = 0;
    scopes_.pop_back();
    return clearing + statements;
}

/// A jump out of a variable's scope would hide a loop's form from Clang, so all are declared at the top. A truth must
/// be 0 or 1 even where a branch has skipped it.
std::string Values::declarations() const {
    std::string source;
    for (const std::uint32_t place : defined_) {
        const Node& node = kernel_.formula.nodes[place];
        const bool escapes = escaping_.contains(place);
        std::string_view rest = escapes ? " = 0" : "";
        if (spilled_.contains(place)) rest = node.type == Type::boolean ? "[VECTORS] = {0}" : "[VECTORS] UNSET";
        source += fmt::format("{}{} v{}{};\n", escapes ? "ACROSS_BARRIERS " : "", declared_type(place), place, rest);
    }
    return source;
}

std::string Values::scalar(std::uint32_t place, std::string_view type) {
    const Node& node = kernel_.formula.nodes[place];
    if (node.operation == Op::constant)
        return converted(opencl_literal({node.type, node.value}), opencl_type(node.type), type, false);
    if (node.operation != Op::parameter) return converted(name(place), type_of(place), type, false);
    const std::string value = read_(kernel_.formula.parameters[node.value.bits]);
    return converted(converted(value, opencl_type(node.type), type_of(place), false), type_of(place), type, false);
}

std::string Values::vector(std::uint32_t place, std::string_view type) {
    if (kernel_.mapping.lanes == 1) return scalar(place, type);
    const auto step = kernel_.uniformity.step(place);
    if (!step) return converted(name(place), type_of(place), type, true);
    const std::string first = scalar(place, type_of(place));
    if (*step == 0) return fmt::format("SPLAT({}, {})", type, first);
    const bool is_narrow = kernel_.facts.fits[place] || type == "int" || type == "uint";
    const std::string_view own = is_narrow ? "int" : type_of(place);
    return converted(fmt::format("AS({}, RUN({}, {}, {}))", own, unsigned_type(own), first, *step), own, type, true);
}

std::string Values::as_for(std::uint32_t place, std::uint32_t like) {
    return is_vector(like) ? vector(place, type_of(like)) : scalar(place, type_of(like));
}

std::string Values::condition(const Guard& guard) {
    std::vector<std::string> parts;
    for (const Literal literal : guard) parts.push_back((literal.holds ? "" : "!") + scalar(literal.node, "int"));
    return parts.empty() ? "1" : fmt::format("{}", fmt::join(parts, " && "));
}

std::string Values::mask(const Guard& guard, const std::string& within) {
    std::vector<std::string> parts;
    if (!within.empty()) parts.push_back(within);
    for (const Literal literal : guard) {
        const std::string value = vector(literal.node, "int");
        parts.push_back(literal.holds ? value : fmt::format("({} ^ 1)", value));
    }
    return parts.empty() ? "SPLAT(int, 1)" : fmt::format("({})", fmt::join(parts, " & "));
}

std::string Values::from_held(std::uint32_t place, const std::string& vector) const {
    const bool takes_one = !is_vector(place) && kernel_.mapping.lanes > 1;
    return converted(takes_one ? fmt::format("FIRST_LANE({})", vector) : vector,
                     opencl_type(kernel_.formula.nodes[place].type), type_of(place), is_vector(place));
}

std::string Values::operand(std::uint32_t place, std::size_t number, std::string_view type) {
    const std::uint32_t other = kernel_.formula.nodes[place].operands.at(number);
    return is_vector(place) ? vector(other, type) : scalar(other, type);
}

/// Nothing for a cast that rounds or saturates.
std::optional<std::string> Values::cast_expression(std::uint32_t place) {
    const Node& node = kernel_.formula.nodes[place];
    const Type from = kernel_.formula.nodes[node.operands[0]].type;
    const std::string_view exact = exact_type(node, is_vector(place));
    if (node.type == Type::boolean)
        return truth(fmt::format("{} != ({})0", operand(place, 0, exact), exact), is_vector(place));
    if (kernel_.uniformity.keeps_value(node)) return operand(place, 0, type_of(place));
    if (node.type == Type::f16 || (is_real(from) && node.type != Type::f64)) return std::nullopt;
    const std::string between = is_real(node.type) ? std::string(exact) : stored_type(node.type);
    return converted(operand(place, 0, between), between, type_of(place), is_vector(place));
}

/// Nothing if the library's function on 64 bits is as good.
std::optional<std::string> Values::integer_expression(std::uint32_t place) {
    const Node& node = kernel_.formula.nodes[place];
    const std::string_view own = type_of(place), exact = exact_type(node, is_vector(place));
    // Signed arithmetic lets a GPU's compiler step through an array by its addresses.
    const std::string_view wrapping =
        kernel_.unwrapped[place] && !kernel_.mapping.loops_over_threads ? own : unsigned_type(own);
    const auto in = [&](std::string_view type, std::size_t number = 0) { return operand(place, number, type); };
    const auto from = [&](std::string_view type, const std::string& value) {
        return converted(value, type, own, is_vector(place));
    };
    if (node.operation == Op::negate) return from(wrapping, "-" + in(wrapping));
    if (wraps(node.operation))
        return from(wrapping, fmt::format("{} {} {}", in(wrapping), opencl_operator(node.operation), in(wrapping, 1)));
    if (node.operation == Op::min || node.operation == Op::max)
        return from(exact,
                    fmt::format("{}({}, {})", node.operation == Op::min ? "min" : "max", in(exact), in(exact, 1)));

    const auto constant = positive_constant(kernel_.formula.nodes[node.operands.at(node.arity - 1)]);
    const bool divides = node.operation == Op::floor_divide || node.operation == Op::mod;
    if (constant && node.operation == Op::shift_left && *constant < 32)
        return from(wrapping, fmt::format("{} << {}", in(wrapping), *constant));
    if (constant && node.operation == Op::shift_right && *constant < 32)
        return from(exact, fmt::format("{} >> {}", in(exact), *constant));
    if (constant && divides && std::has_single_bit(*constant))
        return from(exact, node.operation == Op::mod ? fmt::format("{} & ({}){}UL", in(exact), exact, *constant - 1)
                                                     : fmt::format("{} >> {}", in(exact), std::countr_zero(*constant)));
    if (divides && exact == "int" && kernel_.facts.fits[place])
        return from(exact, fmt::format("{}_i32({}, {}, {})", node.operation == Op::mod ? "mod" : "floor_divide",
                                       in(exact), in(exact, 1), constant.has_value()));
    return std::nullopt;
}

std::string Values::expression(std::uint32_t place) {
    const Node& node = kernel_.formula.nodes[place];
    const auto [a, b, c] = node.operands;
    const std::string_view own = type_of(place), symbol = opencl_operator(node.operation);
    if (node.operation == Op::select) {
        const std::string test =
            is_vector(a) ? fmt::format("CONDITION({}, {})", own == "int" || own == "float" ? "int" : "long", name(a))
                         : scalar(a, "int");
        return fmt::format("{} ? {} : {}", test, as_for(b, place), as_for(c, place));
    }
    if (has_trait(node.operation, trait::compares)) {
        const std::string_view exact = exact_type(node, is_vector(place));
        return truth(fmt::format("{} {} {}", operand(place, 0, exact), symbol, operand(place, 1, exact)),
                     is_vector(place));
    }
    if (node.operation == Op::cast || !is_real(node.type)) {
        if (const auto quick = node.operation == Op::cast ? cast_expression(place) : integer_expression(place))
            return *quick;
    } else if (node.operation == Op::negate) {
        return "-" + operand(place, 0, own);
    } else if (!symbol.empty()) {
        return fmt::format("{} {} {}", operand(place, 0, own), symbol, operand(place, 1, own));
    }
    std::vector<std::string> operands;
    for (const std::uint32_t each : std::span(node.operands).first(node.arity))
        operands.push_back(vector(each, opencl_type(kernel_.formula.nodes[each].type)));
    std::string general = from_held(place, calls_.expression(node, operands));
    if (node.operation != Op::cast || is_real(node.type) || !is_vector(place)) return general;
    // Before AVX-512 a processor converts vectors of reals to 32-bit integers only.
    const Bounds all = bounds_of(node.type);
    const std::string_view real = opencl_type(kernel_.formula.nodes[a].type);
    return fmt::format("ALL_OF(CAST(int, ({0} >= ({1}){2:a}f) & ({0} < ({1}){3:a}f)) & 1) ? {4} : {5}", operands[0],
                       real, std::max(all.low, -0x1p31), std::min(all.high + 1, 0x1p31),
                       converted(fmt::format("CAST(int, {})", operands[0]), "int", own, true), general);
}

}  // namespace lockstep::formula
