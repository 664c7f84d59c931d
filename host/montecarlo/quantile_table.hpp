#pragma once
// Tables for the distributions whose quantile function has no closed form. They are made with the formula language's
// own elementary functions, and so have the same bits on every machine.

#include <cstddef>
#include <vector>

namespace lockstep::montecarlo {

/// A table reaches this far to each side of the standard normal distribution.
inline constexpr int table_reach = 9;
inline constexpr std::size_t piece_terms = 6;

/// A continuous quantile as a function of the standard normal number z. The first number is the pieces in a unit of z.
/// The coefficients of each piece follow, from z = -table_reach on and from the constant up, for a variable that runs
/// from 0 to 1. The error is that of a change of 1e-10 in z.
///
/// For a gamma variable x the function is log(x / shape), and for a beta variable logit(x) - log(a / b).
std::vector<double> gamma_table(double shape);
std::vector<double> beta_table(double a, double b);

/// The least count, and then the probability of each count or less, up to the last that is below 1.
std::vector<double> poisson_table(double mean);
std::vector<double> binomial_table(double trials, double chance);

}  // namespace lockstep::montecarlo
