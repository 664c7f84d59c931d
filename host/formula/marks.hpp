#pragma once
// Marks that follow the flow of values through a formula's nodes.

#include "formula/formula.hpp"

#include <algorithm>
#include <functional>
#include <span>
#include <utility>

namespace lockstep::formula {

inline bool any_operand(const Node& node, const std::vector<bool>& marked) {
    return std::ranges::any_of(std::span(node.operands).first(node.arity),
                               [&](std::uint32_t operand) { return marked[operand]; });
}

/// Marks each node for which `follows` holds, and each variable that is given a marked one.
inline void spread(const Formula& formula, std::vector<bool>& marked, const std::function<bool(const Node&)>& follows) {
    for (bool changed = true; std::exchange(changed, false);) {
        for (std::uint32_t place = 0; place < formula.nodes.size(); ++place) {
            const Node& node = formula.nodes[place];
            const bool assigns = node.operation == Operation::assign;
            const std::uint32_t target = assigns ? node.operands[0] : place;
            if (marked[target] || !(assigns ? marked[node.operands[1]] : follows(node))) continue;
            marked[target] = true;
            changed = true;
        }
    }
}

}  // namespace lockstep::formula
