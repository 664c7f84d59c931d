// Each distribution is its quantile function, written in the formula language. The kernels and the reference then get
// it, like the user's formula, from one tree. Those of two or more uniform numbers are from JCGM 101:2008, section 6.4.

#include "io/error.hpp"
#include "montecarlo/families.hpp"
#include "montecarlo/inputs.hpp"
#include "montecarlo/normal.hpp"
#include "montecarlo/quantile_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace lockstep::montecarlo {
namespace {

/// The chance of the rarer side of a counting variable, summed over a vector.
double rare_chance(const Variable& variable) {
    const std::vector<double>& a = variable.arguments;
    const double p = a.back(), rarer = variable.kind == Variable::Kind::poisson ? p : std::min(p, 1 - p);
    const double expected = rarer * (a.size() == 2 ? a[0] : 1) * std::max(1U, variable.length);
    return expected > 0 ? expected : HUGE_VAL;
}

}  // namespace

/// A scale of 1 changes no bit.
std::string Inputs::map_interval(const Variable& variable, const Draws& draws) {
    const std::string& uniform = draws.uniform;
    const double low = variable.arguments[0];
    const double high = variable.arguments[1];
    const std::uint32_t elements = std::max(1U, variable.length);
    const auto multiply_by = [&](const std::string& factor) { factor_ += (factor_.empty() ? "" : " * ") + factor; };
    if (std::isfinite(low) && std::isfinite(high)) {
        for (std::uint32_t i = 0; i < elements; ++i) case_.volume *= high - low;
        if (!derivative_.empty() && !variable.formulas.empty())
            multiply_by(with_numbers(variable, "([b - a] / ") +
                        fmt::format("{})^{}", add_setting(high - low), elements));
        return with_numbers(variable, "[a] + [b - a] * ") + uniform;
    }
    const bool whole_line = std::isinf(low) && std::isinf(high);
    const auto drawn = std::ranges::find(names_, uniform, &formula::Variable::name) - names_.begin();
    unbounded_.push_back(
        {static_cast<std::uint32_t>(case_.settings.size()), sources_[drawn].first, elements, whole_line, draws.place});
    const std::string scale = add_setting(1);
    const std::string slope = whole_line ? fmt::format("0.5 / square({0}) + 0.5 / square(1 - {0})", uniform)
                                         : fmt::format("1 / square(1 - {})", uniform);
    multiply_by(fmt::format("{}({} * ({}))", variable.length != 0 ? "prod" : "", scale, slope));
    if (whole_line) return fmt::format("{1} * (({0} - 0.5) / ({0} * (1 - {0})))", uniform, scale);
    return with_numbers(variable, std::isinf(high) ? "[a] + " : "[b] - ") +
           fmt::format("{1} * ({0} / (1 - {0}))", uniform, scale);
}

std::string Inputs::add_table(const Variable& variable) {
    const std::size_t shapes = std::min(family_of(variable).shapes, variable.formulas.size());
    if (!std::ranges::all_of(std::span(variable.formulas).first(shapes), &std::string::empty)) hides_derivative_ = true;
    tabulated_ += variable.data->size();
    return add_data(variable.data, variable.shape_varies);
}

/// The statements that give a continuous table's value as __y.
std::string Inputs::interpolation(const Variable& variable, const std::string& normal) {
    const std::string table = add_table(variable);
    std::string sum = fmt::format("{}[__i + {}]", table, piece_terms);
    for (std::size_t term = piece_terms - 1; term > 0; --term)
        sum = fmt::format("fma({}, __t, {}[__i + {}])", sum, table, term);
    return fmt::format("__s = (clip({0}, -{1} + 0.1, {1} - 0.1) + {1}) * {2}; __t = __s - floor(__s); "
                       "__i = {3} * int32(__s); __y = {4}; ",
                       normal, table_reach, number(variable, variable.data->front()), piece_terms, sum);
}

/// A binary search, without a loop, of a table whose length is a power of two.
std::string Inputs::count(const Variable& variable, const std::string& uniform) {
    const std::vector<double>& shares = *variable.data;
    const std::string table = add_table(variable);
    const std::size_t half = shares.size() / 2;
    std::string text =
        fmt::format("__p = {}; __i = int64({} < __p ? {} : 0); ", uniform, number(variable, shares[half]), half);
    for (std::size_t step = half / 2; step != 0; step /= 2)
        text += fmt::format("__j = __i + {}; __i = {}[__j] < __p ? __j : __i; ", step, table);
    return text + fmt::format("{} + {}(__i)", number(variable, shares.front()), to_string(real_));
}

/// Each side comes from the probability of its own tail, which keeps its precision where it is small.
std::string Inputs::truncated(const Variable& variable) const {
    const auto value_of = [&](const char* text) {
        return value_at(std::string(truncation) + text, variable.arguments);
    };
    const bool is_single = real_ == formula::Type::f32;
    if (!(value_of("mass / min(ndtr(high), ndtr(-low))") > (is_single ? 1e-3 : 1e-9)))
        throw input_error("the limits of {} are so close for its sd that rounding would move it; it is flat between "
                          "them, so write uniform(low, high)",
                          variable.name);
    if (is_single && value_of("mass") < 1e-20)
        throw input_error("{} lies too far in its normal distribution's tail for floats; use [:precision=double:]",
                          variable.name);
    return fmt::format("__m = [{0} mass]; __p = [{0} ndtr(low)] + {{u}} * __m; __q = [{0} ndtr(-high)] + {{v}} * __m; "
                       "clip([a] + [b] * copysign(ndtri(min(__p, __q)), __p - __q), [c], [d])",
                       truncation);
}

std::string Inputs::definition_of(const Variable& variable, const Draws& draws) {
    using enum Variable::Kind;
    const bool is_joined = !draws.normal.empty();
    const auto probability = [&](double sign) {
        return fmt::format("(0.5 * erfc({} * {}))", literal(sign * std::sqrt(0.5)), draws.normal);
    };
    const std::string z = is_joined ? draws.normal : fmt::format("__normal({})", draws.uniform);
    const std::string u = is_joined ? probability(-1) : draws.uniform;
    // {u} is uniform, {v} is 1 - {u}, {z} is normal, and {w} is a second uniform number. {tail} is {v} where that
    // matters to a correlation, and otherwise {u}, which has the finer steps near 0.
    const auto written = [&](const std::string& form) {
        const bool has_second = form.find("{w}") != std::string::npos;
        return fmt::format(fmt::runtime(with_numbers(variable, form)), fmt::arg("u", u), fmt::arg("z", z),
                           fmt::arg("v", is_joined ? probability(1) : "(1 - " + u + ")"),
                           fmt::arg("tail", is_joined ? probability(1) : u), fmt::arg("pi", literal(std::numbers::pi)),
                           fmt::arg("w", has_second ? add_uniform(draws.place, variable.length) : ""));
    };
    const auto from_table = [&](const std::string& form) {
        const std::string statements = interpolation(variable, z);
        return statements + written(form);
    };
    const auto scaled_normal = [&] {
        return variable.arguments == std::vector{0.0, 1.0} && !variable.varies ? z : written("[a] + [b] * {z}");
    };
    if (variable.kind == bernoulli || variable.kind == binomial || variable.kind == poisson)
        case_.rarest_outcome = std::min(case_.rarest_outcome, rare_chance(variable));
    switch (variable.kind) {
    case interval: return map_interval(variable, draws);
    case uniform: return written("[a] + [b - a] * {u}");
    case normal:
    case bridge: return scaled_normal();
    case truncated_normal: return written(truncated(variable));
    case lognormal: return fmt::format("exp({})", scaled_normal());
    case exponential: return written("[-a] * log({tail})");
    case weibull: return written("[b] * exp([1 / a] * log(-log({tail})))");
    case triangular:
        return written("{u} < [(b - a) / (c - a)] ? [a] + sqrt({u} * [(c - a) * (b - a)]) "
                       ": [c] - sqrt((1 - {u}) * [(c - a) * (c - b)])");
    case student_t:
        // 2 asinh(t / sqrt(df)) is the logit of a beta variable. Alone, t comes from two uniform numbers: Bailey,
        // "Polar generation of random variates with the t-distribution", Math. Comp. 62(206), 1994.
        if (variable.data) return from_table("[b] + [c * sqrt(a)] * sinh(0.5 * __y)");
        return written("[b] + [c] * sqrt([a] * expm1([-2 / a] * log({u}))) * cos({pi} * {w})");
    case arcsine: return written("[(a + b) / 2] - [(b - a) / 2] * cos({pi} * {u})");
    case trapezoid:
        if (!is_joined) return written("[a] + ([(b - a) / 2 * (1 + c)] * {u} + [(b - a) / 2 * (1 - c)] * {w})");
        return written("__p = min({u}, {v}); __r = __p < [(1 - c) / (2 + 2 * c)] ? 1 - sqrt([2 - 2 * c * c] * __p) "
                       ": [1 + c] * (0.5 - __p); [(a + b) / 2] + [(b - a) / 2] * copysign(__r, {z})");
    case curvilinear_trapezoid: return written("[(a + b) / 2] + ([(b - a) / 2] + [c] * (2 * {w} - 1)) * (2 * {u} - 1)");
    case gamma: return variable.data ? from_table("[a * b] * exp(__y)") : written("[-b] * sum(log({u}))");
    case beta: return from_table("min([c] + [d - c] / (1 + [b / a] * exp(-__y)), [d])");
    case binomial:
    case poisson: return count(variable, u);
    case resample:
        return fmt::format("{0}[min(int64({1} * {2}), {2} - 1)]", add_data(variable.data), u, variable.data->size());
    // A correlated Bernoulli variable is 1 for large normal numbers, and any other for small uniform ones, which have
    // the finer steps.
    default: return written(is_joined ? "1 - {u} < [a] ? 1.0 : 0.0" : "{u} < [a] ? 1.0 : 0.0");
    }
}

}  // namespace lockstep::montecarlo
