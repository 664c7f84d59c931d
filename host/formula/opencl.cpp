#include "formula/opencl.hpp"

#include "formula/reroll.hpp"
#include "runtime/kernel_source.hpp"

#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

namespace lockstep::formula {
namespace {

using Op = Operation;

struct Spelling {
    std::string_view name;    ///< of the operation's function in the library, without the type's suffix
    std::string_view symbol;  ///< of its operator, if it has one
};

// clang-format off
Spelling spelling_of(Operation operation) {
    switch (operation) {
#define PRIMITIVE(name, names, arity, build, traits, symbol) case Op::name: return {#name, symbol};
#define ELEMENTARY(name, ...) case Op::name: return {#name, ""};
#define COMPOSED(...)
#include "formula/functions.inc"
    default: throw std::logic_error("not a function");
    }
}
// clang-format on

std::string suffix(Type type) {
    return tag_of(held_as(type));
}

std::string cast(const std::string& x, Type from, Type to) {
    const std::string_view target = opencl_type(to);
    if (to == Type::boolean) return fmt::format("TRUTH({} != ({})0)", x, opencl_type(from));
    if (to == Type::f16 && from == Type::f64) return fmt::format("round_to_half_f64({})", x);
    if (to == Type::f16) return fmt::format("round_to_half_f32(CAST(float, {}))", x);
    if (to == Type::f32 && from == Type::f64) return fmt::format("round_to_float_f64({})", x);
    if (is_real(to)) return fmt::format("CAST({}, {})", target, x);

    const bool is_signed = kind_of(to) == 'i';
    const int bits = 8 * static_cast<int>(bytes_of(to));
    if (is_real(from)) {
        const double end = std::ldexp(1, is_signed ? bits - 1 : bits);
        const auto real = [&](double limit) {
            return opencl_literal({from, convert(Value::of(limit), Type::f64, held_as(from))});
        };
        return fmt::format("saturate_{}_{}({}, {}, {}, {})", suffix(from), suffix(to), x, real(is_signed ? -end : 0),
                           real(end), opencl_literal({to, convert(Value::of(end), Type::f64, to)}));
    }
    return fmt::format("AS({0}, AS({1}, AS(ulong, {2}) << {3}) >> {3})", target, is_signed ? "long" : "ulong", x,
                       64 - bits);
}

}  // namespace

std::string opencl_expression(const Formula& formula, const Node& node, std::vector<std::string> x) {
    const std::string_view type = opencl_type(node.type);
    switch (node.operation) {
    case Op::constant: return fmt::format("SPLAT({}, {})", type, opencl_literal({node.type, node.value}));

    case Op::cast: return cast(x[0], formula.nodes[node.operands[0]].type, node.type);
    case Op::select:
        return fmt::format("CONDITION({}, {}) ? {} : {}", type == "float" ? "int" : "long", x[0], x[1], x[2]);
    default: break;
    }
    const auto [word, symbol] = spelling_of(node.operation);
    const bool is_built_in = word == "fma" || (!is_real(node.type) && (word == "min" || word == "max"));
    if (is_built_in) return fmt::format("{}({})", word, fmt::join(x, ", "));
    if (symbol.empty()) return fmt::format("{}_{}({})", word, suffix(node.type), fmt::join(x, ", "));
    if (has_trait(node.operation, trait::compares)) return fmt::format("TRUTH({} {} {})", x[0], symbol, x[1]);

    const bool wraps = !is_real(node.type);  // which in OpenCL C only unsigned arithmetic does
    if (wraps)
        for (std::string& operand : x) operand = fmt::format("AS(ulong, {})", operand);
    const std::string plain = x.size() == 1 ? "-" + x[0] : fmt::format("{} {} {}", x[0], symbol, x[1]);
    return wraps ? fmt::format("AS({}, {})", type, plain) : plain;
}

Calls::Calls(const Formula& formula, std::string_view name, const std::vector<bool>& needed)
    : formula_(formula), name_(name) {
    std::size_t costly = 0;
    for (std::uint32_t place = 0; place < formula.nodes.size(); ++place) {
        if (!needed[place] || !is_costly(formula.nodes[place].operation)) continue;
        ++costly;
        ++uses_[name_for(formula.nodes[place])];
    }
    if (costly <= max_inlined) uses_.clear();
}

std::string Calls::name_for(const Node& node) const {
    return fmt::format("{}_call{}_{}_{}", name_, static_cast<int>(node.operation), node.value.bits,
                       opencl_type(node.type));
}

std::string Calls::in_line(const Node& node, const std::vector<std::string>& x) const {
    if (node.operation != Op::call) return opencl_expression(formula_, node, x);
    return fmt::format("{}_function{}({})", name_, node.value.bits, x[0]);
}

std::string Calls::expression(const Node& node, const std::vector<std::string>& x) {
    const std::string name = name_for(node);
    if (uses_[name] < 2) return in_line(node, x);
    std::vector<std::string> parameters{"a", "b"};
    parameters.resize(node.arity);
    if (defined_.insert(name).second)
        definitions_ += fmt::format("static __attribute__((noinline)) VECTOR({0}) {1}(VECTOR({0}) a{2}) {{\n"
                                    "    return {3};\n}}\n",
                                    opencl_type(node.type), name,
                                    node.arity == 2 ? fmt::format(", VECTOR({}) b", opencl_type(node.type)) : "",
                                    in_line(node, parameters));
    return fmt::format("{}({})", name, fmt::join(x, ", "));
}

std::string_view opencl_operator(Operation operation) {
    return is_function(operation) ? spelling_of(operation).symbol : "";
}

std::string library_source(bool with_doubles) {
    std::string source = "#include \"common/formula.cl\"\n";
    // An #include takes a file once, and most of these are needed twice.
    const auto append = [&](std::initializer_list<std::string_view> names) {
        for (const std::string_view name : names) {
            const runtime::SourceFile& file = runtime::embedded_kernel(fmt::format("common/math/{}.cl", name));
            source += fmt::format("#line 1 \"{}\"\n{}", file.path, file.text);
        }
    };
    const auto append_functions = [&] {
        append({"basics", "pair", "exponential", "logarithm", "trigonometry", "gamma", "quantile", "remainder", "end"});
    };
    append({"two_over_pi", "large_angle", "names", "single", "coefficients_f32"});
    append_functions();
    if (with_doubles) {
        append({"double", "coefficients_f64"});
        append_functions();
    }
    return source + "#line 1 \"formula\"\n";
}

std::string_view opencl_type(Type type) {
    switch (held_as(type)) {
    case Type::f32: return "float";
    case Type::f64: return "double";
    case Type::u64: return "ulong";
    default: return "long";
    }
}

std::string opencl_literal(const Number& number) {
    return fmt::format("as_{}({:#x}{})", opencl_type(number.type), number.value.bits,
                       held_as(number.type) == Type::f32 ? "U" : "UL");
}

}  // namespace lockstep::formula
