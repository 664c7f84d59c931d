#pragma once
// The families of distributions that a variable may have.

#include "montecarlo/variables.hpp"

#include <span>

namespace lockstep::montecarlo {

/// The formulas are of the arguments a, b, c and d.
struct Family {
    std::string_view names;  ///< separated by spaces
    Variable::Kind kind;
    std::string_view form;
    std::size_t required;
    std::vector<double> defaults;  ///< as many as it has arguments
    std::string_view condition, condition_in_words;
    /// What a first-order budget takes as the input's estimate, standard uncertainty and degrees of freedom.
    std::string_view estimate, uncertainty, freedom = "inf";
    std::size_t shapes = 0;  ///< the first so many arguments go into its quantile table, if it has one
};

std::span<const Family> families();

/// An interval counts as uniform. A constant has none.
const Family& family_of(const Variable& variable);

/// The value of a formula of a, b, c and d, with the same bits on every machine.
double value_at(std::string_view text, std::span<const double> arguments);

/// What the GUM knows of an input, or of each element of a vector.
struct InputEstimate {
    double value, standard_uncertainty, degrees_of_freedom;
};
InputEstimate estimate_of(const Variable& variable);

/// The statements that give a truncated normal's ends as `low` and `high`, in sds, and the `mass` between them.
inline constexpr std::string_view truncation =
    "low = (c - a) / b; high = (d - a) / b;"
    "mass = low + high > 0 ? ndtr(-low) - ndtr(-high) : ndtr(high) - ndtr(low);";

}  // namespace lockstep::montecarlo
