#include "formula/formula.hpp"

#include <algorithm>

namespace lockstep::formula {

bool Formula::uses(Type held) const {
    return std::ranges::any_of(nodes, [&](const Node& node) { return held_as(node.type) == held; });
}

bool Formula::reads(std::size_t variable) const {
    return std::ranges::find(parameters, variable, &Parameter::variable) != parameters.end();
}

std::uint64_t Formula::cost() const {
    std::uint64_t total = 0;
    for (const Node& node : nodes) {
        const bool loops = node.operation >= Operation::floor_divide && node.operation <= Operation::fmod;
        total += loops || node.operation >= Operation::exp ? 60 : 1;
    }
    return total;
}

}  // namespace lockstep::formula
