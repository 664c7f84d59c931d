#pragma once
// The functions of kernels/common/math, compiled for the host. They define the bits of exp, log, sin and their kin.

#include "formula/formula.hpp"

namespace lockstep::formula {

/// `operation` is one from `Operation::exp` on. Those with one argument ignore `b`.
float elementary(Operation operation, float a, float b = 0);
double elementary(Operation operation, double a, double b = 0);

}  // namespace lockstep::formula
