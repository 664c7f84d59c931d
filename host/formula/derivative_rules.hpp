#pragma once
// The calculus of each operation, in the formula language. The operands are x, y and z, their tangents dx and dy, and
// the operation's result is r.

#include "formula/formula.hpp"

namespace lockstep::formula {

/// The partial derivative of a function by one operand. Empty where that is 0.
std::string_view partial_rule(Operation operation, std::size_t operand);

/// The tangent of a product, a least or a greatest element of the vector x.
std::string_view reduction_rule(Operation operation);

/// For an operation that jumps: the reciprocal of the signed distance to its nearest step.
std::string_view nearness_rule(Operation operation);

}  // namespace lockstep::formula
