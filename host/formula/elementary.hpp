#pragma once
// The functions of kernels/common/math, compiled for the host. They define the bits of exp, log, sin and their kin.

#include "formula/formula.hpp"

namespace lockstep::formula {

/// Computes an operation that has an ELEMENTARY row in functions.inc. A function of one argument ignores `b`.
float elementary(Operation operation, float a, float b = 0);
double elementary(Operation operation, double a, double b = 0);

}  // namespace lockstep::formula
