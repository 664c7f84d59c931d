#pragma once
// Standard normal numbers from uniform ones, in the formula language.

#include "formula/formula.hpp"

namespace lockstep::montecarlo {

/// A number as text that reads back as the same number, and as a fraction even if it is whole.
std::string literal(double value);

/// The function `__normal`, which is the quantile function.
const formula::Variable& normal_quantile(formula::Type real);

/// The formulas that a bridge needs, each of one uniform number. `radius` of one number, times `cosine` and `sine` of
/// another, gives two normal ones for the price of one quantile: Box and Muller, "A note on the generation of random
/// normal deviates", Ann. Math. Statist. 29(2), 1958.
struct NormalFormulas {
    formula::Formula quantile, radius, cosine, sine;
};
const NormalFormulas& normal_formulas(formula::Type real);

}  // namespace lockstep::montecarlo
