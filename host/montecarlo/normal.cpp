#include "montecarlo/normal.hpp"

#include <fmt/core.h>

#include <numbers>

namespace lockstep::montecarlo {
namespace {

using formula::Type;

struct QuantileFit {
    double offset, scale, shift;
    std::vector<double> coefficients;
};

#include "montecarlo/normal_quantile.inc"

/// A polynomial in the root of -log(4 u (1 - u)), the variable of Giles, "Approximating the erfinv function", GPU
/// Computing Gems Jade Edition, 2011. Ours has no branch: tools/normal_quantile.py fits it to the whole range.
/// The even and the odd powers are two chains, which halves the latency.
formula::Variable fitted_normal_quantile(Type real) {
    const QuantileFit& fit = real == Type::f32 ? single_fit : double_fit;
    std::array chains{literal(fit.coefficients[0]), literal(fit.coefficients[1])};
    for (std::size_t i = 2; i < fit.coefficients.size(); ++i)
        chains.at(i % 2) = fmt::format("fma({}, __tt, {})", chains.at(i % 2), literal(fit.coefficients[i]));
    return {.name = "__normal",
            .definition =
                fmt::format("__t = fma(sqrt({} - log(4 * u * (1 - u))), {}, {}); __tt = __t * __t; "
                            "(2 * u - 1) * fma({}, __t, {})",
                            literal(fit.offset), literal(fit.scale), literal(fit.shift), chains[0], chains[1]),
            .argument = "u"};
}

/// Taylor's series of the cosine of h, or with `odd` of its sine over h, in hh = h^2. Up to a right angle it is good to
/// 5e-14, or to 6e-8 in single precision.
std::string taylor_series(bool odd, Type real) {
    const int last = real == Type::f32 ? (odd ? 11 : 12) : (odd ? 17 : 18);
    std::vector<double> terms{1};
    for (int power = odd ? 3 : 2; power <= last; power += 2) terms.push_back(-terms.back() / (power * (power - 1)));
    std::string series = literal(terms.back());
    for (std::size_t i = terms.size() - 1; i-- > 0;) series = fmt::format("fma({}, hh, {})", series, literal(terms[i]));
    return series;
}

NormalFormulas compiled_normal_formulas(Type real) {
    const auto compiled = [&](const std::string& text) { return formula::compile(text, {{"u", real}}, {real, real}); };
    // Half the angle is within a right angle of 0, and so needs no reduction.
    const std::string half = fmt::format("h = {} * (u - 0.5); hh = h * h; s = h * {}; ", literal(std::numbers::pi),
                                         taylor_series(true, real));
    return {compiled(normal_quantile(real).definition), compiled("sqrt(-2 * log(u))"),
            compiled(half + "fma(-2 * s, s, 1)"), compiled(half + "2 * s * " + taylor_series(false, real))};
}

}  // namespace

std::string literal(double value) {
    return fmt::format("({:.17e})", value);
}

const formula::Variable& normal_quantile(Type real) {
    static const std::array both{fitted_normal_quantile(Type::f32), fitted_normal_quantile(Type::f64)};
    return both.at(real == Type::f32 ? 0 : 1);
}

const NormalFormulas& normal_formulas(Type real) {
    static const std::array both{compiled_normal_formulas(Type::f32), compiled_normal_formulas(Type::f64)};
    return both.at(real == Type::f32 ? 0 : 1);
}

}  // namespace lockstep::montecarlo
