#pragma once
// Forward-mode differentiation of a formula's tree: Wengert, "A simple automatic derivative evaluation program", CACM
// 7(8), 1964. Each real value that depends on a seeded variable gets a tangent, which takes the same way through
// selects, vectors and loops.

#include "formula/formula.hpp"

#include <map>

namespace lockstep::formula {

/// For each variable to differentiate by, the variable of the same shape that holds its tangent.
using Seeds = std::map<std::size_t, std::size_t>;

/// The derivative of a formula with a real result, along the seeds. A step counts as flat, and a kink as the mean of
/// its two sides.
Formula derivative(const Formula& formula, const Seeds& seeds);

/// The reciprocal of how far the variables must move along the seeds, to first order, until the formula meets a step
/// such as a comparison or `floor`. Nothing if no step depends on them.
std::optional<Formula> nearness_of_step(const Formula& formula, const Seeds& seeds);

}  // namespace lockstep::formula
