#include "array/map.hpp"
#include "array/resident.hpp"
#include "array/signature.hpp"
#include "array/stencil.hpp"
#include "support/property.hpp"
#include "support/support.hpp"

#include <cmath>

using namespace lockstep;
using namespace lockstep::array;
using test::Random;

namespace {

/// Any bit pattern for one element in `wild`, and else a small number.
Array random_array(Random& random, const Layout& layout, int wild = 1 << 30) {
    std::vector<Number> numbers(layout.count());
    for (Number& number : numbers) {
        const std::uint64_t bits = random.bits();
        number = {Type::f64, Value::of(bits % 3 == 0 ? random.between(-6, 6) / 2.0 : random.real(-9, 9))};
        if (random.between(1, wild) == 1)
            number = {layout.type, load(layout.type, reinterpret_cast<const std::byte*>(&bits))};
    }
    return Array::of(layout, numbers);
}

template <class Request, class Run>
void check_on(runtime::Device& device, const Request& request, Run run) {
    MemorySink result;
    const runtime::Verification verification = run(request, {&device, true}, result).verification.value();
    CHECK(verification.difference == "");
    CHECK(verification.share == 1);
}

template <class Request, class Run>
void check_both_shapes(const Request& request, Run run) {
    for (const runtime::Shape shape : test::both_shapes) check_on(test::device(shape), request, run);
}

/// Both shapes, and the CPU's with registers of another width than this processor's.
std::array<runtime::Device*, 3> each_width() {
    static runtime::Device* const other = [] {
        runtime::DeviceInfo info = test::device().info();
        info.vector_bytes = info.vector_bytes == 64 ? 32 : 64;
        return new runtime::Device(info, {runtime::Shape::cpu});
    }();
    return {&test::device(runtime::Shape::cpu), &test::device(runtime::Shape::gpu), other};
}

/// A copy in a buffer of the device, behind `skipped` other elements.
Array copy_to(runtime::Device& device, const Array& array, std::uint64_t skipped) {
    const Layout layout{array.type(), array.shape()};
    const std::uint64_t offset = skipped * bytes_of(array.type());
    std::vector<std::byte> bytes(offset + layout.bytes() + DeviceArray::padding);
    array.read(0, std::span(bytes).subspan(offset, layout.bytes()));
    return {layout,
            std::make_shared<Resident>(device.buffer_of(std::span<const std::byte>(bytes)), offset, layout.bytes())};
}

/// One kernel for many formulas: the result has a row for each.
MapRequest many_formulas(const std::vector<std::string>& formulas, Inputs inputs) {
    std::string text;
    std::vector<Number> rows;
    for (const std::string& formula : formulas) {
        text += "row == " + std::to_string(rows.size()) + " ? " + formula + " : ";
        rows.push_back({Type::u64, {rows.size()}});
    }
    inputs.push_back({"row", Array::of({Type::u8, {rows.size(), 1}}, rows)});
    return {{text + "0", inputs}};
}

/// # stands for an operand.
std::string random_formula(Random& random, int depth) {
    static const std::vector<std::string> leaves{"a", "b", "c", "d", "u", "h", "x", "y", "3", "-2", "0.3"};
    static const std::vector<std::string> forms{"(# + #)",
                                                "(# - #)",
                                                "(# * #)",
                                                "(# / #)",
                                                "(# // #)",
                                                "(# % #)",
                                                "-#",
                                                "(# < #)",
                                                "(# == #)",
                                                "(# && #)",
                                                "(# ? # : #)",
                                                "min(#, #)",
                                                "max(#, #)",
                                                "abs(#)",
                                                "sign(#)",
                                                "floor(#)",
                                                "ceil(#)",
                                                "int8(#)",
                                                "uint32(#)",
                                                "uint64(#)",
                                                "float16(#)",
                                                "float32(#)",
                                                "(int(#) >> int8(#))",
                                                "(int(#) << int8(#))",
                                                "(int(#) ^ int8(#))",
                                                "~uint16(#)",
                                                "copysign(#, #)"};
    if (depth == 0) return leaves[random.bits() % leaves.size()];
    std::string text;
    for (const char c : forms[random.bits() % forms.size()])
        text += c == '#' ? random_formula(random, random.between(0, depth - 1)) : std::string(1, c);
    return text;
}

}  // namespace

TEST_CASE("random formulas on mixed types give the reference's bits") {
    Random random(1);
    Inputs inputs;
    using enum Type;
    for (std::size_t i = 0; const Type type : {boolean, i8, u16, i64, u64, f16, f32, f64})
        inputs.push_back({std::string(1, "abcduhxy"[i++]), random_array(random, {type, {1003}}, 3)});
    std::vector<std::string> formulas(60);
    for (std::string& formula : formulas) formula = "float64(" + random_formula(random, 3) + ")";
    check_both_shapes(many_formulas(formulas, inputs), map);
}

TEST_CASE("the functions that selftest leaves out give the reference's bits") {
    Random random(2);
    std::vector<std::string> formulas{"atan2(x, y)", "tanh(x)", "erfc(x)", "hypot(x, y)", "fma(x, y, x)"};
    for (const std::string name : {"exp2", "expm1", "log2", "log10", "log1p", "cbrt", "cos", "tan", "asin", "acos",
                                   "sinh", "cosh", "asinh", "acosh", "atanh", "erf", "trunc"})
        formulas.push_back(name + "(x)");
    for (const Type type : {Type::f32, Type::f64}) {
        const Inputs inputs{{"x", random_array(random, {type, {2001}}, 2)},
                            {"y", random_array(random, {type, {2001}}, 2)}};
        check_on(test::device(), many_formulas(formulas, inputs), map);
    }
}

TEST_CASE("the integer route rounds divide and sqrt correctly") {
    runtime::DeviceInfo info = test::device().info();
    info.fp64 = {};
    info.fp32.exact_divide_sqrt = false;
    runtime::Device device(info);
    Random random(3);
    const Layout layout{Type::f32, {200'000}};
    check_on(device,
             many_formulas({"x / y", "sqrt(x)"},
                           {{"x", random_array(random, layout, 1)}, {"y", random_array(random, layout, 2)}}),
             map);
}

TEST_CASE("no shape, axis or cut changes the order of a reduction or a scan") {
    Random random(4);
    for (int trial = 0; trial < 120; ++trial) {
        Shape shape{random.between(2U, 4U), random.between(2U, 9U), random.between(2U, 40U)};
        shape[trial % 3] = trial % 4 == 0 ? 8 * random.between(1U, 40U) : random.between(2U, 300U);
        const Inputs inputs{{"x", random_array(random, {Type::f32, shape})},
                            {"y", random_array(random, {Type::f32, {shape[1], 1}})}};
        // Neither commutative nor associative, so any other order shows.
        Reduction reduction{trial % 2 == 0 ? Reduction::Kind::scan : Reduction::Kind::reduce,
                            trial % 2 == 0 ? "mean" : "a - b / 2",
                            {},
                            Reduction::Order::tree};
        if (trial % 5 != 0) reduction.axis = random.between(-3, 2);
        const std::uint64_t piece = std::bit_ceil(shape[1]) << random.between(2, 10);
        INFO("trial ", trial, ": ", to_string(shape), " in pieces of ", piece);
        check_both_shapes(MapRequest{{"x + y", inputs, {}, Type::f64, piece}, reduction}, map);
        reduction = {reduction.kind, "a / 2 - b", reduction.axis};
        check_both_shapes(MapRequest{{"x + y", inputs, {}, Type::f64, piece}, reduction}, map);
    }
}

TEST_CASE("rows of any length, on the host or on the device, are joined in the reference's order") {
    Random random(6);
    for (const std::uint64_t length : {31, 32, 63, 64, 65, 511, 513, 1024, 1025, 4097, 8191, 8192, 8193, 70'001}) {
        const Array x = random_array(random, {Type::f32, {length < 5000 ? 19U : 2U, length}});
        for (runtime::Device* const each : each_width()) {
            runtime::Device& device = *each;
            for (const auto kind : {Reduction::Kind::reduce, Reduction::Kind::scan}) {
                INFO("length ", length, kind == Reduction::Kind::scan ? ", scan" : ", reduction");
                const Reduction reduction{kind, "a - b / 2", 1, Reduction::Order::tree};
                check_on(device, MapRequest{{"x", {{"x", x}}, {}, Type::f64, 16'384}, reduction}, map);
                check_on(device, MapRequest{{"x", {{"x", copy_to(device, x, 3)}}}, reduction}, map);
            }
        }
    }
}

TEST_CASE("the first of equal extremes, or the first NaN, is found along any axis and across any cut") {
    Random random(7);
    for (int trial = 0; trial < 64; ++trial) {
        const Shape shape = trial % 4 == 0 ? Shape{2, random.between(8000U, 20'000U)}
                                           : Shape{random.between(2U, 150U), random.between(2U, 150U)};
        std::vector<Number> numbers(count_of(shape));
        const int nan_in = trial % 3 == 0 ? 2 : trial % 3 == 1 ? 300 : 1 << 30;
        for (Number& number : numbers) {
            const double whole = std::copysign(random.between(0, trial % 5 == 0 ? 0 : 99), random.real(-1, 1));
            number = {Type::f64, Value::of(random.between(1, nan_in) == 1 ? std::nan("") : whole)};
        }
        const Inputs inputs{{"x", Array::of({Type::f32, shape}, numbers)}};
        for (const char* const operation : {"argmax", "nanargmin"}) {
            for (const std::int64_t axis : {0, 1}) {
                const std::uint64_t piece = trial % 2 == 0 ? 1 << 20 : 128 << random.between(0, 4);
                INFO(operation, ", trial ", trial, ": ", to_string(shape), ", axis ", axis, ", pieces of ", piece);
                for (runtime::Device* const device : each_width())
                    check_on(*device, MapRequest{{"x", inputs, {}, Type::f64, piece}, {{{}, operation, axis}}}, map);
            }
        }
    }
}

TEST_CASE("kernels read a view of an array on the device where it lies") {
    Random random(8);
    const Array whole = random_array(random, {Type::f32, {160 * 150}});
    for (int trial = 0; trial < 40; ++trial) {
        const Shape sides{random.between(2U, 70U), random.between(2U, 70U)};
        const auto step = [&] { return std::array{-2, -1, 2}.at(random.bits() % 3); };
        const std::array<std::int64_t, 2> strides = trial % 2 == 0 ? std::array<std::int64_t, 2>{150 * step(), 1}
                                                                   : std::array<std::int64_t, 2>{step(), 150 * step()};
        std::uint64_t start = 0;
        for (const std::size_t axis : {0, 1}) start += (sides[axis] - 1) * std::max<std::int64_t>(-strides.at(axis), 0);
        const Array dense = random_array(random, {Type::f32, sides});
        for (runtime::Device* const each : each_width()) {
            INFO("trial ", trial, ": ", to_string(sides));
            runtime::Device& device = *each;
            const Array view = copy_to(device, whole, 5).strided(sides, {strides.begin(), strides.end()}, start);
            const FormulaRequest difference{
                "x - y", {{"x", view}, {"y", copy_to(device, dense, 1)}}, {}, Type::f64, 64U << trial % 3 * 4};
            check_on(device, MapRequest{difference}, map);
            check_on(device, MapRequest{difference, {{.operation = "sum", .axis = trial / 2 % 2}}}, map);
        }
    }
}

TEST_CASE("a result that goes into a buffer leaves the bytes on both sides of it alone") {
    Random random(9);
    using enum Reduction::Kind;
    const std::vector<std::optional<Reduction>> jobs{std::nullopt, Reduction{reduce, "sum", 0},
                                                     Reduction{reduce, "sum", 1}, Reduction{scan, "sum", 0},
                                                     Reduction{scan, "sum", 1}};
    for (int trial = 0; trial < 60; ++trial) {
        const Array x = random_array(random, {Type::f32, {random.between(2U, 90U), random.between(2U, 140U)}});
        MapRequest request{{"x", {{"x", x}}, {}, Type::f64, trial % 3 == 0 ? 256U : 1U << 20}, jobs[trial % 5]};
        MemorySink expected;
        map(request, {}, expected);
        const std::string before(12, '<'), after(DeviceArray::padding, '>');
        const std::string blank = before + std::string(expected.bytes().size(), '?') + after;
        for (runtime::Device* const each : each_width()) {
            INFO("trial ", trial, ": ", to_string(x.shape()));
            runtime::Device& device = *each;
            request.inputs[0].array = copy_to(device, x, 2);
            auto buffer = device.buffer_of(std::as_bytes(std::span(blank)));
            ResidentSink sink(buffer, before.size());
            map(request, {&device}, sink);
            std::string found = blank;
            buffer.read(std::as_writable_bytes(std::span(found)));
            CHECK((found == before + std::string(expected.bytes()) + after));
        }
    }
}

TEST_CASE("stencils give the reference's bits for every border, shape, cut and number of steps") {
    Random random(5);
    for (const auto& entry :
         std::vector<std::pair<std::string, std::size_t>>{{"m[-3] - 2 * m[1] + w[2]", 1},
                                                          {"m[-2,0] - 2 * m[1,-1] + w[0,3]", 2},
                                                          {"m[-1,0,2] - 2 * m[2,1,0] + w[0,-1,-1]", 3}}) {
        for (int trial = 0; trial < 48; ++trial) {
            Shape shape(entry.second);
            for (std::uint64_t& side : shape)
                side = random.between(1U, random.bits() % 3 == 0 ? 4U : 70U / static_cast<unsigned>(shape.size()) + 20);
            const Inputs inputs{{"m", random_array(random, {Type::f32, shape})},
                                {"w", random_array(random, {Type::i16, {shape.back()}})}};
            INFO(entry.first, ", trial ", trial, ": ", to_string(shape));
            check_both_shapes(StencilRequest{{entry.first, inputs, {}, Type::f64, trial % 4 == 0 ? 32U : 4096U},
                                             static_cast<Border>(trial / 8),
                                             {},
                                             trial % 8 < 5 ? 1U : 3U},
                              stencil);
        }
    }
}

TEST_CASE("a damaged list, signature or .npy file is refused, or read within its bounds") {
    test::check_property(
        [] {
            const std::string header = "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }\n";
            const std::string file =
                std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + "aabbccddeeff";
            const std::string list = test::mutated("[1, 2.5], [-3, inf]]"),
                              signature = test::mutated("(m,n),(3),()->(m)");
            const auto bytes = io::SharedBytes::of(test::mutated(file));
            test::error_of([&] { RC_ASSERT(parse_input("x=[" + list).array.count() <= list.size()); });
            test::error_of([&] { RC_ASSERT(!parse_signature(signature).outputs.empty()); });
            test::error_of([&] {
                const Array array = decode_input("x", "a.npy", bytes).array;
                RC_ASSERT(array.count() * bytes_of(array.type()) + header.size() <= bytes.bytes.size());
            });
        },
        1000);
}
