#pragma once
// What each function and operator means, in terms of the tree's operations. functions.inc lists them.

#include "formula/builder.hpp"

namespace lockstep::formula {

struct Function {
    static constexpr std::size_t two_or_more = 0;

    std::string_view names;  ///< separated by spaces
    std::size_t arity;
    /// Adds the function's nodes to the tree. Throws InputError if the operands' types do not suit.
    Operand (*build)(Builder& builder, Operation operation, const Operands& operands);
    Operation operation;
};

/// All functions, by name. Casts, which are named after their types, are not among them.
const std::map<std::string_view, const Function*>& functions();

}  // namespace lockstep::formula
