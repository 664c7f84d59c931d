#include "formula/builder.hpp"

#include "formula/bounds.hpp"
#include "formula/evaluator.hpp"
#include "io/error.hpp"

#include <algorithm>

namespace lockstep::formula {
namespace {

bool all_weak(const Operands& operands) {
    return std::ranges::all_of(operands, &Operand::weak);
}

/// For a node whose operands are constants.
bool would_lose_value(Node node, const std::vector<Node>& nodes) {
    if (!node.is_exact() && node.operation != Operation::pow) return false;
    Formula alone;
    for (std::uint32_t& operand : std::span(node.operands).first(node.arity)) {
        alone.nodes.push_back(nodes[operand]);
        operand = static_cast<std::uint32_t>(alone.nodes.size() - 1);
    }
    alone.nodes.push_back(node);
    return may_lose_value(alone).back();
}

}  // namespace

std::uint32_t Builder::add(Node node) {
    const std::span operands(node.operands.data(), node.arity);
    for (const std::uint32_t operand : operands.subspan(node.operation == Operation::gather ? 1 : 0)) {
        const std::uint32_t length = nodes_[operand].length;
        if (length != 0 && node.length != 0 && length != node.length)
            throw input_error("vectors of {} and {} elements do not go together", node.length, length);
        if (length != 0 && !is_reduction(node.operation)) node.length = length;
    }
    const auto is_constant = [&](std::uint32_t operand) { return nodes_[operand].operation == Operation::constant; };
    if (node.arity != 0 && node.operation != Operation::call && std::ranges::all_of(operands, is_constant)) {
        const auto value = [&](std::size_t i) { return nodes_[node.operands.at(i)].value; };
        const Node folded{.type = node.type,
                          .value = evaluate(node, nodes_[node.operands[0]].type, {value(0), value(1), value(2)})};
        if (!would_lose_value(node, nodes_)) node = folded;
    }
    node.offset = offset_;
    const auto [place, added] = known_.try_emplace({node.operation, node.type, node.operands, node.value.bits},
                                                   static_cast<std::uint32_t>(nodes_.size()));
    if (added) nodes_.push_back(node);
    if (added && node.operation != Operation::constant) ++operations_;
    return place->second;
}

Operand Builder::literal(const Number& number) {
    return {add({.type = number.type, .value = number.value}), true};
}

Operand Builder::parameter(const Parameter& parameter) {
    const std::size_t place = std::ranges::find(parameters_, parameter) - parameters_.begin();
    if (place == parameters_.size()) parameters_.push_back(parameter);
    return {
        add({.operation = Operation::parameter, .type = parameter.type, .value = {place}, .length = parameter.length})};
}

std::optional<Number> Builder::number(Operand operand) const {
    const Node& node = nodes_[operand.node];
    return node.operation == Operation::constant ? std::optional(Number{node.type, node.value}) : std::nullopt;
}

std::optional<Value> Builder::value_if(Operand operand, Operand given, Value value, int depth) const {
    const Node& node = nodes_[operand.node];
    if (operand.node == given.node) return value;
    if (node.operation == Operation::constant) return node.value;
    if (depth == 0 || (!is_function(node.operation) && node.operation != Operation::cast)) return std::nullopt;
    std::array<Value, 3> values{};
    for (std::size_t i = 0; i < node.arity; ++i) {
        const auto known = value_if({node.operands.at(i)}, given, value, depth - 1);
        if (!known) return std::nullopt;
        values.at(i) = *known;
    }
    return evaluate(node, nodes_[node.operands[0]].type, values);
}

Type Builder::common_type(const Operands& operands) const {
    const bool only_literals = all_weak(operands);
    Type common = Type::boolean;
    bool has_double = false;
    for (const Operand operand : operands) {
        if (operand.weak && !only_literals) continue;
        common = promote(common, type(operand));
        has_double = has_double || type(operand) == Type::f64;
    }
    const auto fits_uint64 = [&](Operand operand) { return number(operand)->fits(Type::u64); };
    if (only_literals && common == Type::f64 && !has_double && std::ranges::all_of(operands, fits_uint64))
        return Type::u64;
    if (only_literals) return common;
    if (common == Type::f64 && !has_double) return real_;
    for (const Operand operand : operands) {
        if (!operand.weak || is_real(common) || type(operand) == Type::boolean) continue;
        if (is_real(type(operand))) return real_;
        if (common != Type::boolean && number(operand)->fits(common)) continue;
        // No integer type holds both signed values and all of uint64's.
        if (common == Type::u64 || (kind_of(common) == 'i' && type(operand) == Type::u64)) return real_;
        common = type(operand);
    }
    return common;
}

Type Builder::arithmetic_type(const Operands& operands) const {
    const Type common = common_type(operands);
    return is_real(common) ? common : held_as(common);
}

Type Builder::real_type(const Operands& operands) const {
    const Type common = common_type(operands);
    if (is_real(common)) return common;
    return all_weak(operands) ? Type::f64 : real_;
}

Operand Builder::cast(Operand operand, Type to) {
    if (type(operand) == to && to != Type::f16) return {operand.node};
    return {add({Operation::cast, to, 1, {operand.node}})};
}

/// A float16 is only rounded where it is stored or cast.
std::uint32_t Builder::promoted(Operand operand, Type to) {
    return held_as(type(operand)) == held_as(to) ? operand.node : cast(operand, held_as(to)).node;
}

Operand Builder::apply(Operation operation, Type in, const Operands& operands) {
    Node node{operation, has_trait(operation, trait::compares) ? Type::boolean : in};
    for (const Operand operand : operands) node.operands.at(node.arity++) = promoted(operand, in);
    const bool untyped = std::ranges::all_of(operands, [&](Operand operand) { return is_untyped(operand); });
    // Literals alone are kept from wrapping round where they are combined, in functions.cpp.
    const bool weak = all_weak(operands);
    if (untyped && !weak && !is_real(node.type) && node.type != Type::boolean && is_function(operation))
        node.value = {1};
    return {add(node), weak, untyped};
}

Operand Builder::select(Operand condition, Operand first, Operand second) {
    Type common = common_type({first, second});
    if (common == Type::f64 && first.weak && second.weak && !condition.weak) common = real_;
    const std::array operands{cast(condition, Type::boolean).node, promoted(first, common), promoted(second, common)};
    return {add({Operation::select, common, 3, operands}), all_weak({condition, first, second}),
            is_untyped(first) && is_untyped(second)};
}

Operand Builder::element(Operand vector, std::uint32_t index) {
    return {add({Operation::element, type(vector), 1, {vector.node}, {index}}), false, vector.untyped};
}

Operand Builder::gather(Operand vector, Operand index) {
    return {add({Operation::gather, type(vector), 2, {vector.node, promoted(index, Type::i64)}})};
}

Operand Builder::call(std::size_t function, Operand argument) {
    return {add({Operation::call, real_, 1, {promoted(argument, real_)}, {function}})};
}

Operand Builder::ordered(Operation operation, Type type, const Operands& operands, std::uint64_t value) {
    Node node{.operation = operation, .type = type, .value = {value}, .offset = offset_};
    for (const Operand operand : operands) {
        if (length(operand) != 0)
            throw input_error("a loop cannot change a vector or depend on one; take one number of it, as with sum");
        node.operands.at(node.arity++) = operand.node;
    }
    nodes_.push_back(node);
    ++operations_;
    return {mark() - 1};
}

Operand Builder::like(Node node, const Operands& operands) {
    if (is_ordered(node.operation)) return ordered(node.operation, node.type, operands, node.value.bits);
    std::ranges::transform(operands, node.operands.begin(), &Operand::node);
    node.length = 0;
    return {add(node)};
}

Operand Builder::named(Operand operand, std::string_view name) {
    Node& node = nodes_[operand.node];
    // A name with a space is the compiler's own.
    if (node.name != 0 || node.operation == Operation::constant || name.find(' ') != std::string_view::npos)
        return operand;
    names_.emplace_back(name);
    node.name = static_cast<std::uint32_t>(names_.size());
    return operand;
}

void Builder::repeat(Operand loop) {
    const std::span body = std::span(nodes_).subspan(loop.node);
    if (std::ranges::find(body, Operation::barrier, &Node::operation) != body.end()) body.front().value = {1};
    forget(loop.node);
    ordered(Operation::repeat, Type::boolean, {loop});
}

/// Keeps the nodes from `first` on from being used again.
void Builder::forget(std::uint32_t first) {
    for (const Node& node : std::span(nodes_).subspan(first))
        known_.erase({node.operation, node.type, node.operands, node.value.bits});
}

void Builder::undo(std::uint32_t mark) {
    forget(mark);
    for (; nodes_.size() > mark; nodes_.pop_back())
        if (nodes_.back().operation != Operation::constant) --operations_;
}

std::vector<bool> Builder::needed_for(std::uint32_t result) const {
    // Beside its operands, a node needs the loop around it, a loop its end, and a variable its next value.
    // An effect needs the loops before it, which may never end.
    std::vector<std::uint32_t> loops, earlier_loops, work{result};
    std::multimap<std::uint32_t, std::uint32_t> further;
    for (std::uint32_t place = 0; place < nodes_.size(); ++place) {
        const Node& node = nodes_[place];
        if (!loops.empty()) further.emplace(place, loops.back());
        if (node.operation == Operation::assign || node.operation == Operation::repeat)
            further.emplace(node.operands[0], place);
        if (node.operation == Operation::loop) loops.push_back(place);
        if (node.operation == Operation::repeat) loops.pop_back();
        if (node.operation == Operation::loop) earlier_loops.push_back(place);
        if (!is_effect(node.operation)) continue;
        work.push_back(place);
        work.insert(work.end(), earlier_loops.begin(), earlier_loops.end());
        earlier_loops.clear();
    }
    std::vector<bool> needed(nodes_.size());
    while (!work.empty()) {
        const std::uint32_t place = work.back();
        work.pop_back();
        if (needed[place]) continue;
        needed[place] = true;
        std::copy_n(nodes_[place].operands.begin(), nodes_[place].arity, std::back_inserter(work));
        for (auto [next, end] = further.equal_range(place); next != end; ++next) work.push_back(next->second);
    }
    return needed;
}

Formula Builder::finish(Operand result, std::optional<Type> as) {
    if (result.weak && is_real(type(result)) && !as) as = real_;
    if (as && as != type(result)) result = cast(result, *as);
    if (std::ranges::any_of(nodes_, is_ordered, &Node::operation))  // the result must come last
        result = ordered(Operation::copy, type(result), {result});

    const std::vector<bool> needed = needed_for(result.node);
    Formula formula;
    for (std::size_t i = 0; i < needed.size(); ++i)
        if (needed[i] && nodes_[i].operation == Operation::parameter)
            formula.parameters.push_back(parameters_[nodes_[i].value.bits]);
    std::ranges::sort(formula.parameters, {}, [](const Parameter& p) { return std::tie(p.variable, p.indices); });
    formula.parameters.erase(std::unique(formula.parameters.begin(), formula.parameters.end()),
                             formula.parameters.end());

    std::vector<std::uint32_t> places(needed.size());
    for (std::size_t i = 0; i < needed.size(); ++i) {
        if (!needed[i]) continue;
        places[i] = static_cast<std::uint32_t>(formula.nodes.size());
        Node& node = formula.nodes.emplace_back(nodes_[i]);
        for (std::uint32_t& operand : std::span(node.operands.data(), node.arity)) operand = places[operand];
        if (node.operation == Operation::parameter)
            node.value.bits =
                std::ranges::find(formula.parameters, parameters_[node.value.bits]) - formula.parameters.begin();
    }
    return formula;
}

}  // namespace lockstep::formula
