#include "io/text.hpp"
#include "os/process.hpp"
#include "runtime/device.hpp"
#include "runtime/emulation/preprocessor.hpp"
#include "runtime/emulation/rewriter.hpp"
#include "support/support.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <random>

namespace lockstep::runtime::emulation {
namespace {

Device device_without_reals(Shape shape = Shape::cpu) {
    DeviceInfo info = test::device().info();
    info.fp64 = {};
    info.fp32.is_sound = false;
    return Device(info, {shape});
}

template <class Real>
using Bits = std::conditional_t<sizeof(Real) == 8, std::uint64_t, std::uint32_t>;

template <class Real>
bool is_same(Real a, Real b) {
    return std::bit_cast<Bits<Real>>(a) == std::bit_cast<Bits<Real>>(b) || (std::isnan(a) && std::isnan(b));
}

/// Operands as Berkeley TestFloat makes them: exponents at the edges or near each other's, and significands that are
/// runs of ones, for those make carries, ties and cancellations.
template <class Real>
class Operands {
public:
    std::array<Real, 3> next() {
        const Real a = any(), b = random_() % 2 == 0 ? any() : with_exponent(exponent_of(a) + nearby());
        const Real product = a * b;
        switch (random_() % 8) {
        case 0: return {a, b, nudged(-product)};
        case 1: return {a, nudged(-a), any()};
        case 2: return {product, b, any()};  // a quotient that is nearly exact
        case 3: return {nudged(b * b), b, a};
        case 4: return {a, with_exponent(top / 2 - exponent_of(a) + nearby()), with_exponent(nearby())};  // underflow
        case 5: return {a, b, any()};
        default: return {a, b, with_exponent(exponent_of(product) + nearby() * 2)};
        }
    }

private:
    static constexpr int fraction = std::numeric_limits<Real>::digits - 1;
    static constexpr int top = 2 * std::numeric_limits<Real>::max_exponent - 1;

    static int exponent_of(Real x) { return static_cast<int>(std::bit_cast<Bits<Real>>(x) >> fraction) & top; }
    int nearby() {
        return random_() % 2 == 0 ? static_cast<int>(random_() % 5) - 2 : static_cast<int>(random_() % 141) - 70;
    }
    Real nudged(Real x) {
        return std::bit_cast<Real>(static_cast<Bits<Real>>(std::bit_cast<Bits<Real>>(x) + random_() % 3 - 1));
    }

    Real with_exponent(int exponent) {
        const std::uint64_t choice = random_(), ones = ~0ULL;
        const std::uint64_t run = ones << (choice >> 8) % (fraction + 1) ^ ones << (choice >> 24) % (fraction + 1);
        const std::uint64_t kinds[]{random_(), random_(), random_(), run, ~run, random_() & run, 0, ones};
        const std::uint64_t field = (choice >> 4 & 1) * (top + 1) + std::clamp(exponent, 0, top);
        return std::bit_cast<Real>(
            static_cast<Bits<Real>>(field << fraction | (kinds[choice % 8] & ~(ones << fraction))));
    }

    Real any() {
        const int centres[]{0,       top,           top / 2,       top / 2,
                            top / 4, top / 2 - 126, top / 2 + 127, static_cast<int>(random_() % top)};
        return with_exponent(centres[random_() % 8] + nearby());
    }

    std::mt19937_64 random_{sizeof(Real)};
};

// Each is an expression of OpenCL C and of C++. `Other` is the other type of real.
// clang-format off
#define EXPRESSIONS(X) \
    X(a + b) X(a - b) X(a * b) X(a / b) X(sqrt(a)) X(fma(a, b, c)) X(-fabs(a)) X(TO(Real, TO(Other, a))) \
    X(TO(Real, whole)) X(TO(Real, TO(ulong, whole))) X(TO(Real, TO(int, whole))) X(TO(Real, TO(uint, whole))) \
    X(TO(Real, (a < b) + 2 * (a <= b) + 4 * (a > b) + 8 * (a >= b) + 16 * (a == b) + 32 * (a != b) + 64 * (a == 0))) \
    X(TO(Real, isnan(a) + 2 * isfinite(a))) \
    X(fabs(a) < TO(Real, 0x1p63) ? TO(Real, TO(long, a)) : 0) \
    X(a > -1 && a < TO(Real, 0x1p64) ? TO(Real, TO(ulong, a)) : 0)
// clang-format on
#define TO(type, value) static_cast<type>(value)

template <class Real, class Other>
void check_operations(Shape shape, std::uint64_t total) {
    using std::fabs, std::fma, std::isfinite, std::isnan, std::sqrt;
    using ulong = std::uint64_t;
    using uint = std::uint32_t;
#define TEXT(expression) #expression,
    const std::vector<std::string> texts{EXPRESSIONS(TEXT)};
    std::string source = R"(kernel void operations(global Real* out, global const Real* in, global const long* wholes) {
        const size_t i = get_global_id(0);
        const Real a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2];
        const long whole = wholes[i];)";
    for (std::size_t n = 0; n < texts.size(); ++n)
        source += fmt::format("out[{} * i + {}] = {};\n", texts.size(), n, texts[n]);
    source += "}";
    Device device = device_without_reals(shape);
    const Kernel kernel = device.kernel({"operations", source}, "operations",
                                        {{"TO(type, value)", "((type)(value))"},
                                         {"Real", sizeof(Real) == 8 ? "double" : "float"},
                                         {"Other", sizeof(Real) == 8 ? "float" : "double"}});

    constexpr std::size_t count = 100'000;
    Operands<Real> operands;
    std::mt19937_64 random;
    std::vector<Real> in(3 * count), out(texts.size() * count);
    std::vector<std::int64_t> wholes(count);
    for (std::uint64_t done = 0; done < total; done += count) {
        for (std::size_t i = 0; i < count; ++i) {
            std::ranges::copy(operands.next(), &in[3 * i]);
            const std::uint64_t shifts = random();
            wholes[i] = static_cast<std::int64_t>(random() << shifts % 64) >> shifts / 64 % 64;
        }
        auto results = device.buffer<Real>(out.size());
        kernel({{count}, {50}}, results, device.buffer_of<Real>(in), device.buffer_of<std::int64_t>(wholes));
        results.read(out);
        const Real* got = out.data();
        for (std::size_t i = 0; i < count; ++i) {
            const Real a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2];
            const std::int64_t whole = wholes[i];
#define COMPARE(expression)                                                                                            \
    if (const Real wanted = (expression), seen = *got++; !is_same(wanted, seen))                                       \
        FAIL(fmt::format("{} of {:a}, {:a}, {:a}, {} is {:a}, and not {:a}", #expression, a, b, c, whole, wanted,      \
                         seen));
            EXPRESSIONS(COMPARE)
        }
    }
}

std::string without_spaces(std::string text) {
    std::erase_if(text, io::is_space);
    return text;
}

std::string preprocessed(std::string_view source) {
    return without_spaces(text_of(preprocess(source)));
}

TEST_CASE("emulated operations give the host's bits") {
    const std::uint64_t total = os::environment("LOCKSTEP_THOROUGH").empty() ? 300'000 : 100'000'000;
    check_operations<double, float>(Shape::gpu, total);
    check_operations<double, float>(Shape::cpu, total);
    check_operations<float, double>(Shape::cpu, total);
}

TEST_CASE("emulated reals follow C's conversions, in structs, tables and vectors too") {
    constexpr std::string_view source = R"(
        typedef struct { int count; double parts[2]; float scale; } record;
        constant double table[] = {1, -2.5, 0.1f};
        static double halved(double x) { return x / 2; }
        kernel void k(global double* out) {
            record r = {3, {1, 0.5f}, .scale = 0.1};
            r.parts[0] += r.count;
            r.count *= 2.5;
            *out++ = r.parts[0], *out++ = r.count, *out++ = r.scale, *out++ = halved(7);
            *out++ = table[1] ? table[2] : 1;
            *out++ = -1 * 1U;
            *out++ = (bool)-0.0 || !table[0];
            const double4 x = (double4)(1, (double2)(2.0), NAN);
            const long4 is_less = x < 2;
            vstore4(is_less ? -x : 3 * x, 0, out);
            vstore2(convert_double2(is_less.lo), 2, out);
        })";
    Device device = device_without_reals();
    auto buffer = device.buffer<double>(13);
    device.kernel({"conversions", source}, "k")({}, buffer);
    std::vector<double> got(13);
    buffer.read(got);
    CHECK(std::isnan(std::exchange(got[10], 0)));
    const auto tenth = static_cast<double>(0.1F);
    CHECK(got == std::vector<double>{4, 7, tenth, 3.5, tenth, 4294967295, 0, -1, 6, 6, 0, -1, 0});
}

TEST_CASE("the rewriter reads capitals in numbers, and passes on what only moves reals") {
    const auto rewritten = [](std::string_view body) {
        const std::string source = fmt::format("void f(double2 x, double* p, ulong2 m) {{ {} }}", body);
        return rewrite(preprocess(source), {.doubles = true});
    };
    CHECK(rewritten("*p = 1E3 + 0X1P-1074 + 0.1F;") == rewritten("*p = 1e3 + 0x1p-1074 + 0.1f;"));
    CHECK(rewritten("prefetch(p, 1); x = shuffle2(x, x, m) * x;").find("multiply") != std::string::npos);
}

TEST_CASE("what cannot be emulated is refused, and never computed on the bits") {
    for (const char* statement :
         {"x = exp(x);", "x = M_PI;", "++x;", "*p++ += x;", "x = x % 2;", "x = max(x, x);",
          "x = convert_double_rtz(1L);", "x = 1e999;", "x = 1.5h;", "p[atomic_inc(n)] += x;", "p[next(n)] += x;"}) {
        CAPTURE(statement);
        const std::string source =
            fmt::format("int next(int* n); void f(double x, double* p, int* n) {{ {} }}", statement);
        CHECK_THROWS_AS(rewrite(preprocess(source), {.doubles = true}), SystemError);
    }
}

TEST_CASE("the preprocessor expands macros as C does") {
    CHECK(preprocessed("#define f(a) a * g\n#define g(a) f(a)\nf(2)(9)") == "2*9*g");
    CHECK(preprocessed("#define x x + 1\n#define JOIN(a, b) a##b a\n#define y 2\nx JOIN(y, z) JOIN(, w)") == "x+1yz2w");
    CHECK(preprocessed("#define A (1)\n#define B(x) \\\n x // note\nA B((1, 2)) B") == "(1)(1,2)B");
    CHECK(preprocessed("#define N 2\n#if N > 2 || defined(M)\na\n#if 1\nb\n#endif\n#elif !M\nc\n#else\nd\n#endif") ==
          "c");
    CHECK_THROWS_AS(preprocess("#include \"other.cl\"\n"), SystemError);
}

}  // namespace
}  // namespace lockstep::runtime::emulation
