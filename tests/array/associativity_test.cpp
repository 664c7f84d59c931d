#include "array/map.hpp"
#include "support/support.hpp"

using namespace lockstep;
using namespace lockstep::array;
using enum Reduction::Order;

namespace {

Array scanned(const std::string& operation, const Input& input, Reduction::Order order, const std::string& formula) {
    MemorySink result;
    map({{formula, {input}}, Reduction{Reduction::Kind::scan, operation, {}, order}}, {}, result);
    return result.array();
}

bool equal_bits(const Array& a, const Array& b) {
    return std::ranges::equal(a.in_place_from(0), b.in_place_from(0));
}

/// An operator with a loop always runs from left to right.
bool runs_in_order(const std::string& operation, const Input& input, Reduction::Order order,
                   const std::string& formula = "x") {
    const std::string with_loop = "for i in range(1) { a = a; } " + operation;
    return equal_bits(scanned(operation, input, order, formula), scanned(with_loop, input, tree, formula));
}

bool runs_as_tree(const std::string& operation, const Input& input, Reduction::Order order) {
    return equal_bits(scanned(operation, input, order, "x"), scanned(operation, input, tree, "x"));
}

Input random_input(double low, double high) {
    test::Random random(1);
    std::vector<Number> numbers(100);
    for (Number& number : numbers) number = {Type::f64, Value::of(random.real(low, high))};
    return {"x", Array::of({Type::f64, {numbers.size()}}, numbers)};
}

}  // namespace

TEST_CASE("an operator that a trial would take for associative gives the loop's values") {
    std::vector<Number> numbers;
    for (std::uint64_t i = 0; i <= 700; i += 7) numbers.push_back({Type::i64, {i}});
    const Array kept = scanned("b - a >= 60 ? b : a", {"x", Array::of({Type::i64, {101}}, numbers)}, safe, "x");
    for (std::uint64_t i = 0; i <= 100; ++i) CHECK(kept.at(i).value.bits == i / 9 * 63);
}

TEST_CASE("an operator that is not associative runs in order, even if the user vouches for it") {
    for (const std::string operation : {"0.9*a + 0.1*b", "(a + b) / 2", "a / b", "a + b*b", "max(a + b, 0)", "10*a + b",
                                        "0.999*a + b", "abs(a - b)", "b < 0 ? 0 : a + b"})
        for (const std::string formula : {"x", "float32(x)", "x * 1e-9", "int(x * 99)"}) {
            INFO(operation, " of ", formula);
            CHECK(runs_in_order(operation, random_input(-3, 3), safe, formula));
            CHECK(runs_in_order(operation, random_input(-3, 3), vouched, formula));
        }
    CHECK(runs_in_order("a > b ? a : b", parse_input("x=[1,2,9,nan,3,4,5,6]"), safe));
}

TEST_CASE("known operators form a tree, and others do on the user's word, whatever rounding and poles do") {
    const Input input = random_input(-3, 3);
    for (const std::string operation : {"a + b", "b * a", "hypot(a, b)"}) {
        INFO(operation);
        CHECK(runs_as_tree(operation, input, safe));
        CHECK_FALSE(runs_in_order(operation, input, safe));
    }
    for (const std::string operation : {"sqrt(a*a + b*b)", "log(exp(a) + exp(b))", "1 - (1 - a) * (1 - b)",
                                        "a * b / (a + b)", "(a + b) / (1 + a*b)", "a + b + 1", "cbrt(a^3 + b^3)"}) {
        INFO(operation);
        CHECK(runs_in_order(operation, input, safe));
        CHECK(runs_as_tree(operation, input, vouched));
        CHECK_FALSE(runs_in_order(operation, input, vouched));
    }
}

TEST_CASE("the user's word is tried on the values that the job meets") {
    CHECK(runs_as_tree("min(a + b, 2550)", random_input(0, 50), vouched));
    CHECK(runs_in_order("min(a + b, 255)", random_input(-9, 20), vouched));

    std::vector<Number> numbers(50'000, {Type::i64, {1}});
    numbers[31'416] = {Type::i64, {777}};
    const Input marked{"x", Array::of({Type::i64, {numbers.size()}}, numbers)};
    CHECK(runs_in_order("b == 777 ? 0 : a + b", marked, vouched));
    CHECK(runs_in_order("isnan(b) ? a : a + b", marked, vouched, "x == 777 ? nan : x"));
}
