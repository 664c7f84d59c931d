#include "array/raw/causes.hpp"

#include "formula/opencl.hpp"
#include "io/text.hpp"
#include "lockstep/error.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::array::raw {
namespace {

using Suspects = std::vector<std::string>;

constexpr std::string_view contraction = "contraction", division = "division", relaxed_math = "relaxed math";

/// The compiler's options without those that let it compute other values than the source asks for.
std::string strict(std::string options) {
    for (const std::string_view relaxing : {"-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations", "-cl-mad-enable",
                                            "-cl-finite-math-only", "-cl-no-signed-zeros", "-cl-denorms-are-zero"}) {
        for (std::size_t at = 0; (at = options.find(relaxing, at)) != std::string::npos;)
            options.erase(at, relaxing.size());
    }
    return options;
}

/// A function of the driver's, and the same from Lockstep's library, where {0} stands for the type's tag.
struct StandIn {
    std::string_view name;
    std::string_view expression = {};  ///< by default the library's function of that name
    bool takes_two = false;
};

constexpr auto stand_ins = std::to_array<StandIn>({{"exp"},
                                                   {"exp2"},
                                                   {"expm1"},
                                                   {"exp10", "pow_{0}(10, x)"},
                                                   {"log"},
                                                   {"log2"},
                                                   {"log10"},
                                                   {"log1p"},
                                                   {"pow", "", true},
                                                   {"powr", "pow_{0}(x, y)", true},
                                                   {"sqrt"},
                                                   {"rsqrt", "divide_{0}(1, sqrt_{0}(x))"},
                                                   {"cbrt"},
                                                   {"hypot", "", true},
                                                   {"sin"},
                                                   {"cos"},
                                                   {"tan"},
                                                   {"asin"},
                                                   {"acos"},
                                                   {"atan"},
                                                   {"atan2", "", true},
                                                   {"sinh"},
                                                   {"cosh"},
                                                   {"tanh"},
                                                   {"asinh"},
                                                   {"acosh"},
                                                   {"atanh"},
                                                   {"erf"},
                                                   {"erfc"},
                                                   {"tgamma", "gamma_{0}(x)"},
                                                   {"lgamma"},
                                                   {"recip", "divide_{0}(1, x)"},
                                                   {"divide", "", true}});
constexpr std::array<std::string_view, 3> quick_forms{"", "native_", "half_"};

/// Lockstep's functions for scalars, without their macros, whose names the user may have too.
std::string bare_library(bool doubles) {
    const std::string text = formula::library_source(doubles);
    std::string library =
        runtime::assemble_source({"library", text}, {{"LANES", 1}, {"HAS_DOUBLE", doubles}, {"EXACT_DIVIDE_SQRT", 0}});
    std::string undefines;
    for (io::Lines lines(library); lines.next();) {
        if (lines.text().starts_with("#define "))
            undefines += fmt::format("#undef {}\n", lines.text().substr(8, lines.text().find_first_of(" (", 8) - 8));
    }
    return library + undefines + "#pragma OPENCL FP_CONTRACT DEFAULT\n";
}

/// The overloads for a type and its vectors.
std::string overloads(const std::string& name, const StandIn& stand_in, Type type) {
    const std::string own = fmt::format("{}_{{0}}({})", stand_in.name, stand_in.takes_two ? "x, y" : "x");
    std::string text;
    for (const unsigned lanes : {1, 2, 3, 4, 8, 16}) {
        std::vector<std::string> parts;
        for (unsigned lane = 0; lanes > 1 && lane < lanes; ++lane)
            parts.push_back(fmt::format(
                fmt::runtime(stand_in.takes_two ? "lockstep_{0}(x.s{1:x}, y.s{1:x})" : "lockstep_{0}(x.s{1:x})"), name,
                lane));
        if (lanes == 1)
            parts.push_back(
                fmt::format(fmt::runtime(stand_in.expression.empty() ? own : stand_in.expression), tag_of(type)));
        const std::string vector = fmt::format("{}{}", c_name(type), lanes == 1 ? "" : std::to_string(lanes));
        text +=
            fmt::format("static {0} __attribute__((overloadable)) lockstep_{1}({0} x{2}) {{ return ({0})({3}); }}\n",
                        vector, name, stand_in.takes_two ? ", " + vector + " y" : "", fmt::join(parts, ", "));
    }
    return text;
}

void for_each_function(const std::function<void(const std::string& name, const StandIn&)>& visit) {
    for (const StandIn& stand_in : stand_ins) {
        const bool is_only_quick = stand_in.name == "recip" || stand_in.name == "divide";
        for (const std::string_view form : std::span(quick_forms).subspan(is_only_quick ? 1 : 0))
            visit(fmt::format("{}{}", form, stand_in.name), stand_in);
    }
}

/// The options under which the suspects are no longer the driver's choice.
BuildOptions without(const Suspects& suspects, BuildOptions options, const runtime::DeviceInfo& device, bool doubles) {
    std::string functions;
    for_each_function([&](const std::string& name, const StandIn& stand_in) {
        if (std::ranges::count(suspects, name) == 0) return;
        functions += overloads(name, stand_in, Type::f32) + (doubles ? overloads(name, stand_in, Type::f64) : "");
        functions += fmt::format("#undef {0}\n#define {0} lockstep_{0}\n", name);
    });
    if (!functions.empty()) options.prelude += bare_library(doubles) + functions;
    if (std::ranges::count(suspects, contraction) != 0)
        options.prelude += "#pragma OPENCL FP_CONTRACT OFF\n#undef mad\n#define mad(a, b, c) ((a) * (b) + (c))\n";
    if (std::ranges::count(suspects, relaxed_math) != 0) options.options = strict(options.options);
    if (std::ranges::count(suspects, division) != 0 && device.fp32.exact_divide_sqrt)
        options.options += " -cl-fp32-correctly-rounded-divide-sqrt";
    return options;
}

std::string explanation_of(Suspects causes, const Source& source) {
    std::vector<std::string> parts;
    if (std::erase(causes, contraction) != 0)
        parts.push_back(
            fmt::format("contraction: a driver may round a * b + c once or twice. Start the file with #pragma OPENCL "
                        "FP_CONTRACT OFF{}",
                        source.calls("mad") ? ", and write fma for mad" : ""));
    if (std::erase(causes, relaxed_math) != 0)
        parts.emplace_back("relaxed math: its options let each driver take its own shortcuts. Build without them");
    if (std::erase(causes, division) != 0)
        parts.emplace_back("division: a driver's float division and sqrt need not be exact. Build with "
                           "-cl-fp32-correctly-rounded-divide-sqrt");
    if (!causes.empty())
        parts.push_back(fmt::format(
            "the driver's {}: each driver has its own, and rounds differently. Write your own, or allow some ulps",
            fmt::join(causes, " and ")));
    return fmt::format("The cause is {}", fmt::join(parts, ". Another is "));
}

}  // namespace

Causes find_causes(const Source& source, const BuildOptions& options, const runtime::DeviceInfo& first,
                   const runtime::DeviceInfo& second, const Retrial& agree) {
    const bool doubles = first.fp64.available && second.fp64.available;
    const auto agree_without = [&](const Suspects& suspects) {
        try {
            return agree(without(suspects, options, first, doubles), without(suspects, options, second, doubles));
        } catch (const InputError&) {  // the user's names clash with the library's
            return false;
        }
    };
    Suspects suspects{std::string(contraction)};
    if (!agree_without(suspects)) {
        if (strict(options.options) != options.options) suspects.emplace_back(relaxed_math);
        suspects.emplace_back(division);
        for_each_function([&](const std::string& name, const StandIn&) {
            if (source.calls(name)) suspects.push_back(name);
        });
        if (!agree_without(suspects)) {
            const bool flushes = first.fp32.denormals != second.fp32.denormals;
            const bool may_divide_roughly = !first.fp32.exact_divide_sqrt || !second.fp32.exact_divide_sqrt;
            if (may_divide_roughly) std::erase(suspects, division);  // which was not ruled out
            return {
                {},
                fmt::format(
                    "They still differ without {}. Look for a race, an unset value or atomics whose order matters{}{}, "
                    "and for built-in functions such as dot and normalize",
                    fmt::join(suspects, ", "), flushes ? ", for denormals, which only one keeps" : "",
                    may_divide_roughly ? ", for float division, which one cannot be told to round exactly" : "")};
        }
        for (std::size_t i = suspects.size(); i-- != 0;) {
            Suspects others = suspects;
            others.erase(others.begin() + static_cast<std::ptrdiff_t>(i));
            if (!others.empty() && agree_without(others)) suspects = others;
        }
    }
    return {suspects, explanation_of(suspects, source)};
}

}  // namespace lockstep::array::raw
