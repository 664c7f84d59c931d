#pragma once
// Where a spelling from NumPy or Python's math would mean something else here, or is missing.

#include "formula/builder.hpp"
#include "formula/syntax.hpp"

namespace lockstep::formula {

/// The name of the function that a call means. Throws InputError, with our spelling, if our function of that name would
/// give another answer than the writer's module. Adds a warning where the text could mean either.
std::string_view function_meant(const Term& call, const Builder& builder, const Operands& operands,
                                std::vector<std::string>& warnings);

/// What to write for a function that formulas lack; empty if it is not a well-known one.
std::string_view advice_on_function(std::string_view name);

/// What to write for the further arguments that Python's function takes. The advice starts with "; ", or is empty.
std::string_view advice_on_arguments(std::string_view name);

}  // namespace lockstep::formula
