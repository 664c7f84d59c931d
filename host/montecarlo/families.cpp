#include "montecarlo/families.hpp"

#include "formula/evaluator.hpp"
#include "montecarlo/moments.hpp"

#include <algorithm>
#include <cmath>

namespace lockstep::montecarlo {

std::span<const Family> families() {
    using enum Variable::Kind;
    // Where the ends are close, the density is flat, and the usual formulas cancel.
    static const std::string truncated = std::string(truncation) +
                                         "is_narrow = high - low < 1e-3; root = mass * sqrt(2 * pi);"
                                         "at_low = exp(-low * low / 2) / root; at_high = exp(-high * high / 2) / root;"
                                         "shift = at_low - at_high;";
    static const std::string truncated_mean = truncated + "is_narrow ? (c + d) / 2 : a + b * shift",
                             truncated_sd = truncated + "is_narrow ? (d - c) / sqrt(12) : b * sqrt(1 - shift * shift +"
                                                        "(isinf(low) ? 0 : low * at_low) - "
                                                        "(isinf(high) ? 0 : high * at_high))",
                             has_mass = std::string(truncation) + "b > 0 && c < d && low < 35 && high > -35";
    // clang-format off
    static const std::vector<Family> all{
        {"uniform rectangular", uniform, "uniform(low, high)", 2, {0, 1},
         "a < b", "low must be below high",
         "(a + b) / 2", "(b - a) / sqrt(12)"},
        {"normal gaussian", normal, "normal(mean, sd)", 2, {0, 1},
         "b >= 0", "the sd cannot be negative",
         "a", "b"},
        {"truncnormal truncnorm truncated_normal", truncated_normal, "truncnormal(mean, sd, low, high)", 4, {0, 1, 0, 1},
         has_mass, "the sd must be positive, low below high, and some of that interval within 35 sds of the mean",
         truncated_mean, truncated_sd},
        {"lognormal", lognormal, "lognormal(mean of the log, sd of the log)", 2, {0, 1},
         "b >= 0", "the sd cannot be negative",
         "exp(a + b * b / 2)", "exp(a + b * b / 2) * sqrt(expm1(b * b))"},
        {"exponential", exponential, "exponential(mean)", 1, {1},
         "a > 0", "the mean must be positive",
         "a", "a"},
        {"triangular", triangular, "triangular(low, mode, high)", 3, {0, 0, 1},
         "a <= b && b <= c && a < c", "the mode must lie from low to high, and low below high",
         "(a + b + c) / 3", "hypot(c - a, hypot(b - a, c - b)) / 6"},
        // JCGM 101 assigns a t to an estimate with degrees of freedom (6.4.9), whose standard uncertainty is the scale.
        {"t student student_t studentt student-t", student_t, "t(degrees of freedom[, location[, scale]])", 1, {1, 0, 1},
         "a > 0 && c > 0", "the degrees of freedom and the scale must be positive",
         "b", "c", "a", 1},
        {"arcsine", arcsine, "arcsine(low, high)", 2, {0, 1},
         "a < b", "low must be below high",
         "(a + b) / 2", "(b - a) / sqrt(8)"},
        {"trapezoid trapezoidal", trapezoid, "trapezoid(low, high, top's share of the base)", 3, {0, 1, 0},
         "a < b && c >= 0 && c <= 1", "low must be below high, and the share from 0 to 1",
         "(a + b) / 2", "(b - a) * sqrt((1 + c * c) / 24)"},
        // The GUM takes inexact limits as a uniform input with degrees of freedom (G.4.2).
        {"ctrap curvilinear_trapezoid", curvilinear_trapezoid, "ctrap(low, high, d)", 3, {0, 1, 0},
         "c >= 0 && a + c < b - c", "d cannot be negative, and low + d must be below high - d",
         "(a + b) / 2", "(b - a) / sqrt(12)", "square((b - a) / c) / 8"},
        {"gamma", gamma, "gamma(shape[, scale])", 1, {1, 1},
         "a >= 0.001 && a <= 1e9 && b > 0", "the shape must be from 0.001 to 1e9, and the scale positive",
         "a * b", "sqrt(a) * b", "inf", 1},
        {"beta", beta, "beta(a, b[, low, high])", 2, {1, 1, 0, 1},
         "min(a, b) >= 0.001 && max(a, b) <= 1e9 && c < d", "a and b must be from 0.001 to 1e9, and low below high",
         "c + (d - c) * a / (a + b)", "(d - c) * sqrt(a * b / (a + b + 1)) / (a + b)", "inf", 2},
        {"weibull", weibull, "weibull(shape[, scale])", 1, {1, 1},
         "a > 0 && b > 0", "the shape and the scale must be positive",
         "b * gamma(1 + 1 / a)",  // for a large shape the logarithms cancel, and their series serves (DLMF 5.7.3)
         "b * gamma(1 + 1 / a) * sqrt(expm1(a > 1e4 ? (pi * pi / 6 - 2.4041138 / a) / (a * a)"
         ": lgamma(1 + 2 / a) - 2 * lgamma(1 + 1 / a)))"},
        {"bernoulli", bernoulli, "bernoulli(p)", 1, {0},
         "a >= 0 && a <= 1", "p must be from 0 to 1",
         "a", "sqrt(a * (1 - a))"},
        {"binomial", binomial, "binomial(n, p)", 2, {1, 0},
         "a >= 0 && a <= 1e9 && a == floor(a) && b >= 0 && b <= 1",
         "n must be a whole number from 0 to 1e9, and p from 0 to 1",
         "a * b", "sqrt(a * b * (1 - b))", "inf", 2},
        {"poisson", poisson, "poisson(mean)", 1, {1},
         "a >= 0 && a <= 1e9", "the mean must be from 0 to 1e9",
         "a", "sqrt(a)", "inf", 1},
        {"bridge", bridge, "bridge(mean, sd)", 2, {0, 1},
         "b >= 0", "the sd cannot be negative",
         "a", "b"},
        {"resample", resample, "resample(FILE.csv), resample(FILE.csv:COLUMN) or resample([1, 2, 3])", 1},
    };
    // clang-format on
    return all;
}

const Family& family_of(const Variable& variable) {
    const auto found = std::ranges::find(families(), variable.kind, &Family::kind);
    return found != families().end() ? *found : families().front();
}

double value_at(std::string_view text, std::span<const double> arguments) {
    std::vector<formula::Variable> names;
    for (char name = 'a'; const double argument : arguments)
        names.push_back({{name++}, formula::Type::f64, formula::Value::of(argument)});
    const formula::Formula value = formula::compile(text, names, {.result = formula::Type::f64});
    return formula::Evaluator(value)({}).as<double>();
}

InputEstimate estimate_of(const Variable& variable) {
    if (variable.kind == Variable::Kind::resample) {
        Moments all;
        for (const double value : *variable.data) all = all.merged({1, value});
        return {all.mean, std::sqrt(all.squares / static_cast<double>(all.count)), HUGE_VAL};
    }
    const Family& family = family_of(variable);
    return {value_at(family.estimate, variable.arguments), value_at(family.uncertainty, variable.arguments),
            value_at(family.freedom, variable.arguments)};
}

}  // namespace lockstep::montecarlo
