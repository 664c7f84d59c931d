#include "formula/formula.hpp"

#include <algorithm>
#include <limits>

namespace lockstep::formula {

Fold fold_of(const Node& node, std::uint32_t place) {
    const auto fold = [&](Operation step, double start) {
        return Fold{convert(Value::of(start), Type::f64, node.type), {step, node.type, 2, {place, node.operands[0]}}};
    };
    switch (node.operation) {
    case Operation::product: return fold(Operation::multiply, 1);
    case Operation::smallest: return fold(Operation::min, std::numeric_limits<double>::infinity());
    case Operation::largest: return fold(Operation::max, -std::numeric_limits<double>::infinity());
    default: return fold(Operation::add, 0);
    }
}

bool Formula::uses(Type held) const {
    return std::ranges::any_of(nodes, [&](const Node& node) { return held_as(node.type) == held; });
}

bool Formula::reads(std::size_t variable) const {
    return std::ranges::find(parameters, variable, &Parameter::variable) != parameters.end();
}

bool Formula::has(Operation operation) const {
    return std::ranges::find(nodes, operation, &Node::operation) != nodes.end();
}

std::vector<std::uint32_t> Formula::exits_of(std::uint32_t loop) const {
    std::vector<std::uint32_t> exits;
    for (std::uint32_t place = loop + 1, depth = 1; depth != 0; ++place) {
        const Operation operation = nodes[place].operation;
        if (depth == 1 && (operation == Operation::latch || operation == Operation::repeat)) exits.push_back(place);
        if (operation == Operation::loop) ++depth;
        if (operation == Operation::repeat) --depth;
    }
    return exits;
}

std::uint64_t Formula::cost() const {
    std::uint64_t total = 0;
    for (const Node& node : nodes) {
        std::uint64_t each = is_costly(node.operation) ? 60 : 1;
        if (node.operation == Operation::call) each = functions[node.value.bits].cost();
        total += each * std::max(1U, node.length);
    }
    return has(Operation::loop) ? total * usual_passes : total;
}

}  // namespace lockstep::formula
