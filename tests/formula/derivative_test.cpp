#include "formula/derivative.hpp"
#include "formula/evaluator.hpp"
#include "formula/functions.hpp"
#include "support/support.hpp"

#include <cmath>

using namespace lockstep::formula;

namespace {

const std::vector<Variable> x_and_vector{{"x"}, {.name = "v", .length = 3}};
const Seeds by_x{{0, 2}};

/// With v = [0.5, 0, -2], and 1 as the tangent of x.
double value_for(const Formula& formula, double x) {
    std::vector<Value> arguments;
    for (const Parameter& parameter : formula.parameters) {
        for (const double value :
             parameter.variable == 1 ? std::vector{0.5, 0.0, -2.0} : std::vector{parameter.variable == 0 ? x : 1})
            arguments.push_back(Value::of(value));
    }
    return Evaluator(formula)(arguments).as<double>();
}

Formula of_reals(const std::string& text) {
    return compile(text, x_and_vector, {.result = Type::f64});
}

void check_slope(const std::string& text, double x) {
    const Formula formula = of_reals(text);
    const auto over = [&](double step) {
        return (value_for(formula, x + step) - value_for(formula, x - step)) / (2 * step);
    };
    const double expected = (4 * over(1e-4) - over(2e-4)) / 3;
    INFO(text, " at ", x);
    if (std::isfinite(expected))
        CHECK(value_for(derivative(formula, by_x), x) == doctest::Approx(expected).epsilon(1e-8));
}

}  // namespace

TEST_CASE("every function of reals has the slope of its differences, by each argument") {
    int checked = 0;
    for (const auto& [name, function] : functions()) {
        const std::size_t arity = function->arity == Function::two_or_more ? 2 : function->arity;
        for (std::size_t varied = 0; varied < arity; ++varied) {
            std::string text = std::string(name) + "(";
            for (std::size_t i = 0; i < arity; ++i)
                text += (i == varied ? "x" : std::to_string(0.71 + 1.4 * static_cast<double>(i))) +
                        (i + 1 < arity ? ", " : ")");
            try {
                of_reals(text);
            } catch (const lockstep::InputError&) {
                continue;  // it takes integers
            }
            for (const double x : {-2.63, -0.37, 0.29, 1.83, 11.3}) check_slope(text, x);
            ++checked;
        }
    }
    CHECK(checked > 130);
}

TEST_CASE("tangents follow vectors, branches and loops") {
    for (const char* const text :
         {"sum(v + x)", "prod(v * x + 1)", "prod(v + x - 0.3)", "prod(v * x)", "max(v * x) + min(exp(v + x))",
          "mean(exp(cumsum(v + x)))", "s = cumsum(x * v + x); w = v + x; s[1] + w[2]", "w = v * x * x; w[int(x) % 3]",
          "s = 1.0; for i in range(3) { s = s * x + v[i]; } s",
          "s = x; n = 0.0; while s < 50 { s = s * s + 2; for i in range(2) { n += s; } } n",
          "for i in range(9) { if i * x > 2 { return i * x * x; } } x",
          "a = 0.0; b = x; for i in range(4) { a, b = b, a + b * x; } a", "x > 1 ? x * x : float64(int(x)) + sin(x)",
          "sqrt(max(-x, 0)) + x", "7"}) {
        check_slope(text, 0.3);
        check_slope(text, 1.7);
    }
}

TEST_CASE("the nearness of a step is the reciprocal of the way to it") {
    const auto distance = [](const std::string& text, double x) {
        return 1 / value_for(nearness_of_step(of_reals(text), by_x).value().formula, x);
    };
    CHECK(distance("2 * x > 3", 1) == 0.5);
    CHECK(distance("floor(x) + round(4 * x)", 1.0625) == 0.0625);
    CHECK(distance("sum(v < x)", 0.375) == 0.125);
    CHECK(distance("x % 3", 5) == 1);
    CHECK(distance("for i in range(3) { if v[i] > x { return 1; } } 0", 0.75) == 0.25);
    for (const char* const text : {"max(x, 0) + abs(x)", "v[0] > 0 ? x : 0", "floor(v[2]) * x"})
        CHECK(!nearness_of_step(of_reals(text), by_x));
}
