#pragma once
// Formulas as OpenCL C. Only the tree is translated: no character of the user's text reaches a kernel.
//
//     const std::string source = library_source(f.uses(Type::f64)) + function_source(f, "integrand") + include_line;
//     device.kernel({"my/formula", source}, "run", {{"LANES", lanes}, {"HAS_DOUBLE", doubles}});

#include "formula/formula.hpp"

#include <functional>

namespace lockstep::formula {

/// The functions that formulas call, such as exp_f32 and log_f64, for vectors of LANES values. Those on floats are
/// always there.
std::string library_source(bool with_doubles);

/// A function called `name` of the formula's parameters, each a vector of the type that holds it.
std::string function_source(const Formula& formula, std::string_view name);

/// The statements of such a function, with `read` giving the expression for a parameter, or for its element `i`.
/// No vector is stored: each reduction is a loop that computes the elements it needs.
std::string body_source(const Formula& formula, const std::function<std::string(const Parameter&)>& read);

/// OpenCL C's name for the type that holds `type`.
std::string_view opencl_type(Type type);

/// A scalar expression for a value, exact and free of the locale.
std::string opencl_literal(const Number& number);

}  // namespace lockstep::formula
