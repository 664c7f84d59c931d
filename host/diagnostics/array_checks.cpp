// The array kernels against their references, on values where drivers differ and on shapes that fill no vector evenly.

#include "array/launch.hpp"
#include "array/map.hpp"
#include "array/rows.hpp"
#include "array/stencil.hpp"
#include "diagnostics/check.hpp"

#include <cmath>
#include <random>

namespace lockstep::diagnostics {
namespace {

using array::Array;
using array::Number;
using array::Reduction;
using array::Type;
using array::Value;

enum class Values {
    moderate,
    any = 2,  ///< also any bit pattern, and zeros, infinities and others at which functions change their ways
};

Array sample(const array::Layout& layout, std::uint64_t seed, Values values = Values::moderate) {
    constexpr std::array special{0.0, -0.0, 1.0, -1.0, 0.5, 2.0, -3.0, HUGE_VAL, -HUGE_VAL};
    std::mt19937_64 random(seed);
    std::vector<Number> numbers(layout.count());
    for (Number& number : numbers) {
        const std::uint64_t kind = random() % (static_cast<unsigned>(values) + 1), bits = random();
        const double moderate = std::ldexp(static_cast<double>(bits >> 11), -50) - 4;
        number = {Type::f64, Value::of(kind == 1 ? special.at(bits % special.size()) : moderate)};
        if (kind == 2) number = {layout.type, load(layout.type, reinterpret_cast<const std::byte*>(&bits))};
    }
    return Array::of(layout, numbers);
}

template <class Request, class Run>
Outcome verified(const Request& request, Run&& run, const Trial& trial) {
    array::MemorySink result;
    return Outcome::of(run(request, trial.execution, result).verification.value());
}

/// The result has a column for each function.
Check functions_check(const std::string& name, Type type, const std::vector<std::string>& functions) {
    return {"arrays: " + name + " in " + std::string(to_string(type)), [=](const Trial& trial) {
                std::string formula;
                std::vector<Number> columns;
                for (const std::string& function : functions) {
                    formula += "k == " + std::to_string(columns.size()) + " ? " + function + " : ";
                    columns.push_back({Type::u64, {columns.size()}});
                }
                const array::Layout layout{type, {trial.tiny ? 3U : 5003U, 1}};
                const array::Inputs inputs{{"x", sample(layout, 1, Values::any)},
                                           {"y", sample(layout, 2, Values::any)},
                                           {"k", Array::of({Type::u8, {columns.size()}}, columns)}};
                return verified(array::MapRequest{{formula + "x", inputs, {}, type}}, array::map, trial);
            }};
}

/// Optimisers narrow these to float operations if they can, and then to approximate ones.
Outcome through_doubles(const Trial& trial) {
    const array::Layout layout{Type::f32, {trial.tiny ? 3U : 5003U}};
    const char* const formula =
        "float32(float64(x) / float64(y)) + float32(float64(y) / 5) + float32(sqrt(float64(x * x)))";
    return verified(array::MapRequest{{formula, {{"x", sample(layout, 5)}, {"y", sample(layout, 6)}}}}, array::map,
                    trial);
}

Check reduction_check(const std::string& name, const Reduction& reduction) {
    return {name, [=](const Trial& trial) {
                const array::Shape shape{3, trial.tiny ? 19U : 1301U, trial.tiny ? 2U : 21U};
                const array::Inputs inputs{{"x", sample({Type::f32, shape}, 3)}};
                return verified(
                    array::MapRequest{{"x * x - 5", inputs, {}, Type::f32, trial.tiny ? 32U : 8192U}, reduction},
                    array::map, trial);
            }};
}

/// Long rows have kernels of their own, whose blocks these rows do not fill evenly.
Outcome greatest_in_rows(const Trial& trial) {
    const array::Inputs inputs{{"x", sample({Type::f32, {2, trial.tiny ? 77U : 20'011U}}, 3)}};
    return verified(array::MapRequest{{"x", inputs, {}, Type::f32}, {{.operation = "argmax", .axis = 1}}}, array::map,
                    trial);
}

Check stencil_check(const std::string& name, array::Border border, std::uint64_t steps) {
    return {
        name, [=](const Trial& trial) {
            const array::Inputs inputs{{"m", sample({Type::f32, {trial.tiny ? 4U : 67U, trial.tiny ? 21U : 301U}}, 4)}};
            const array::FormulaRequest blur{"(m[-1,0] + m[1,0] + m[0,-1] + m[0,2]) / 5", inputs, {}, Type::f32, 4096};
            return verified(array::StencilRequest{blur, border, {}, steps}, array::stencil, trial);
        }};
}

Outcome row_sums(const Trial& trial) {
    const array::RowsRequest request{
        "selftest",
        "void row(global const IN0* a, global OUT0* sum, const long n) { *sum = a[0] + a[1] + a[n - 1]; }",
        array::parse_signature("(n)->()"),
        {array::parse_input("a=[[1,2,3],[40,50,60]]")}};
    array::MemorySink result;
    rows(request, trial.device, trial.execution.progress, std::array<array::Sink*, 1>{&result});
    if (result.array().at(0).real() == 6 && result.array().at(1).real() == 150)
        return {Outcome::Status::passed, "equal to the known answer"};
    return {Outcome::Status::failed, "the sums of two rows are not 6 and 150"};
}

/// Lanes leave the loops at different passes, and by different ways.
Outcome loop_lengths(const Trial& trial) {
    const char* const formula = "z = x; k = 0;"
                                "while z * z < 50 {"
                                "    for i in range(k % 3) { if z < -3 { return 30 + i; } z -= 0.25; }"
                                "    z = z * z - 1; k += 1; if k == 29 { break; }"
                                "} k";
    const array::Inputs inputs{{"x", sample({Type::f32, {trial.tiny ? 19U : 5003U}}, 7)}};
    return verified(array::MapRequest{{formula, inputs, {}, Type::f32}, {{.operation = "histogram(32, 0, 32)"}}},
                    array::map, trial);
}

/// Each group adds up its threads' numbers as a tree, and its threads drop out one by one.
Outcome group_sums(const Trial& trial) {
    const char* const kernel = "shared int32 sums[8]; t = thread_y * 4 + thread_x; sums[t] = group_x * 8 + t; half = 4;"
                               "while half > 0 {"
                               "    barrier(); if t >= half { return; }"
                               "    sums[t] += sums[t + half]; half //= 2;"
                               "} atomic_add(total, 0, sums[0]);";
    const std::int32_t zero = 0;
    const auto total = trial.device.buffer_of(std::as_bytes(std::span(&zero, 1)));
    const array::LaunchRequest request{kernel, {{"total", Type::i32, {}, &total, nullptr, 0, 1}}, {5, 1, 1}, {4, 2, 1}};
    array::LaunchCache cache;
    const bool failed = launch(request, trial.execution, cache).failure.has_value();
    if (!failed && load(Type::i32, total.map_for_reading().data()).bits == 39 * 40 / 2)
        return {Outcome::Status::passed, "equal to the known answer"};
    return {Outcome::Status::failed, "the numbers from 0 to 39 do not add up to 780"};
}

}  // namespace

void add_array_checks(Checks& checks) {
    // In several kernels, because the time that some drivers take to build one grows faster than its size.
    for (const Type type : {Type::f32, Type::f64}) {
        checks.push_back(functions_check("exact operations", type,
                                         {"x/y", "sqrt(x)", "x%y", "min(x,y)", "rint(x)", "int32(x)", "float16(x)"}));
        checks.push_back(functions_check("exp, log, sin", type, {"exp(x)", "log(x)", "sin(x)"}));
        checks.push_back(functions_check("pow", type, {"x^y"}));
    }
    checks.push_back({"arrays: float32 through float64", through_doubles});
    checks.push_back(reduction_check("arrays: scan of all elements", {Reduction::Kind::scan, "sum"}));
    checks.push_back({"arrays: argmax of long rows", greatest_in_rows});
    checks.push_back(reduction_check("arrays: scan along an axis", {Reduction::Kind::scan, "sum", 1}));
    checks.push_back(reduction_check("arrays: mean along an axis", {Reduction::Kind::reduce, "mean", -1}));
    checks.push_back(stencil_check("arrays: stencil, filled border", array::Border::fill, 1));
    checks.push_back(stencil_check("arrays: stencil, wrapped, three steps", array::Border::wrap, 3));
    checks.push_back({"arrays: loops, in a histogram", loop_lengths});
    checks.push_back({"arrays: a kernel with barriers", group_sums});
    checks.push_back({"arrays: rows", row_sums});
}

}  // namespace lockstep::diagnostics
