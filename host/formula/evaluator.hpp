#pragma once

#include "formula/formula.hpp"

#include <span>

namespace lockstep::formula {

/// The serial reference: runs a formula on one set of values at a time. The formula must outlive it.
class Evaluator {
public:
    explicit Evaluator(const Formula& formula) : formula_(formula), values_(formula.nodes.size()) {}

    /// `arguments` has a value for each of the formula's parameters.
    Value operator()(std::span<const Value> arguments);

private:
    const Formula& formula_;
    std::vector<Value> values_;
};

/// One node that has operands, the first of which is of the type `first`.
Value evaluate(const Node& node, Type first, const std::array<Value, 3>& operands);

}  // namespace lockstep::formula
