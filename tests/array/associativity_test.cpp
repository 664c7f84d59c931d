#include "array/map.hpp"
#include "support/support.hpp"

using namespace lockstep;
using namespace lockstep::array;

namespace {

std::string refusal_of(const std::string& operation, const Input& input, const std::string& formula = "x") {
    return test::error_of([&] {
        MemorySink result;
        map({{formula, {input}}, Reduction{Reduction::Kind::scan, operation}}, {}, result);
    });
}

Input random_input(double low, double high) {
    test::Random random(1);
    std::vector<Number> numbers(100);
    for (Number& number : numbers) number = {Type::f64, Value::of(random.real(low, high))};
    return {"x", Array::of({Type::f64, {numbers.size()}}, numbers)};
}

}  // namespace

TEST_CASE("an operator that is not associative is refused with three values that show it") {
    test::check_contains(refusal_of("a - b", parse_input("x=[5,3,1]")), "(5 op 5) op 5 is -5, but 5 op (5 op 5) is 5");
    for (const std::string operation : {"0.9*a + 0.1*b", "(a + b) / 2", "a / b", "a + b*b", "max(a + b, 0)", "10*a + b",
                                        "0.999*a + b", "abs(a - b)", "b < 0 ? 0 : a + b"})
        for (const std::string formula : {"x", "float32(x)", "x * 1e-9", "int(x * 99)"}) {
            INFO(operation, " of ", formula);
            test::check_contains(refusal_of(operation, random_input(-3, 3), formula), "not associative");
        }
}

TEST_CASE("rounding, overflow and poles do not make an operator look non-associative") {
    for (const std::string operation :
         {"a + b", "a * b", "hypot(a, b)", "sqrt(a*a + b*b)", "log(exp(a) + exp(b))", "1 - (1 - a) * (1 - b)", "a", "b",
          "a * b / (a + b)", "(a + b) / (1 + a*b)", "b != 0 ? b : a", "abs(a) > abs(b) ? a : b", "a + b + 1", "a && b",
          "cbrt(a^3 + b^3)", "(a + b) % 1", "fmax(a, b)", "isnan(b) ? a : b"})
        for (const std::string formula : {"x", "float32(x)", "float16(x)", "x * 1e-12", "x * 1e12", "rint(x)"}) {
            INFO(operation, " of ", formula);
            CHECK(refusal_of(operation, random_input(-3, 3), formula) == "no error");
        }
}

TEST_CASE("an operator need only be associative on the values that it meets") {
    CHECK(refusal_of("min(a + b, 255)", random_input(0, 200)) == "no error");
    CHECK(refusal_of("a != b", parse_input("x=[0,1,1,0,1]")) == "no error");
    CHECK(refusal_of("a - b", parse_input("x=[5,3]")) == "no error");
    test::check_contains(refusal_of("min(a + b, 255)", random_input(-1, 20)), "not associative");

    std::vector<Number> numbers(50'000, {Type::i64, {1}});
    numbers[31'416] = {};
    test::check_contains(refusal_of("b == 0 ? 0 : a + b", {"x", Array::of({Type::i64, {numbers.size()}}, numbers)}),
                         "not associative");

    numbers[31'416] = {Type::i64, {777}};
    numbers[20'001] = {Type::i64, {999}};
    const Input marked{"x", Array::of({Type::i64, {numbers.size()}}, numbers)};
    test::check_contains(refusal_of("b == 777 ? 0 : a + b", marked), "not associative");
    test::check_contains(refusal_of("isnan(b) ? a : a + b", marked, "x == 777 ? nan : x"), "not associative");
    CHECK(refusal_of("isnan(b) ? a : a + b", marked, "x * 0.5") == "no error");
    CHECK(refusal_of("fmax(a, b)", marked, "x == 777 ? nan : x") == "no error");
}
