#pragma once

#include "formula/formula.hpp"

#include <map>
#include <span>
#include <tuple>
#include <utility>

namespace lockstep::formula {

/// A value while a formula is built. A weak value comes from literals alone, and adopts the type of what it meets.
struct Operand {
    std::uint32_t node = 0;
    bool weak = false;
    bool untyped = false;  ///< an integer that comes from literals, comparisons and the counters of loops alone
    /// For whole literals whose result has outgrown 64 bits and become real: the node of the integer that overflows.
    std::optional<std::uint32_t> outgrown{};
};

using Operands = std::vector<Operand>;

/// Builds a typed tree: inserts casts, folds constants, and keeps equal nodes once.
class Builder {
public:
    explicit Builder(Type real) : real_(real) {}

    Operand literal(const Number& number);
    Operand literal(std::int64_t number) { return literal({Type::i64, Value::of(number)}); }
    Operand literal(double number) { return literal({Type::f64, Value::of(number)}); }
    Operand parameter(const Parameter& parameter);

    [[nodiscard]] Type type(Operand operand) const { return nodes_[operand.node].type; }
    [[nodiscard]] std::uint32_t length(Operand operand) const { return nodes_[operand.node].length; }
    [[nodiscard]] std::optional<Number> number(Operand operand) const;
    [[nodiscard]] const Node& node(Operand operand) const { return nodes_[operand.node]; }
    [[nodiscard]] bool is_untyped(Operand operand) const {
        return operand.weak || operand.untyped || type(operand) == Type::boolean;
    }
    /// The value of `operand` when `given` is `value`. Nothing if it depends on more than that, or is long to compute.
    [[nodiscard]] std::optional<Value> value_if(Operand operand, Operand given, Value value, int depth = 6) const;
    [[nodiscard]] Type real() const { return real_; }
    /// The number of nodes other than constants.
    [[nodiscard]] std::size_t size() const { return operations_; }

    /// The type that NumPy 2 gives to a choice between the operands.
    [[nodiscard]] Type common_type(const Operands& operands) const;
    /// The common type with an integer widened to 64 bits, and the common type with an integer made real.
    [[nodiscard]] Type arithmetic_type(const Operands& operands) const;
    [[nodiscard]] Type real_type(const Operands& operands) const;

    /// Adds a cast that the user wrote. The result is not weak.
    Operand cast(Operand operand, Type to);
    /// Applies `operation` to the operands, taken as the type `in`.
    Operand apply(Operation operation, Type in, const Operands& operands);
    Operand select(Operand condition, Operand first, Operand second);
    Operand element(Operand vector, std::uint32_t index);
    Operand gather(Operand vector, Operand index);
    /// Applies the formula's function number `function`, which takes and gives the real type.
    Operand call(std::size_t function, Operand argument);

    /// Adds a node for which `is_ordered` holds. The operands must have their types already.
    Operand ordered(Operation operation, Type type, const Operands& operands, std::uint64_t value = 0);
    /// Adds a node of another formula, with these operands.
    Operand like(Node node, const Operands& operands);
    /// Ends the loop. Of the nodes in it only the latches may be used from now on.
    void repeat(Operand loop);

    /// Gives the nodes that are added from now on this `Node::offset`, and returns the one so far.
    std::uint32_t locate(std::uint32_t offset) { return std::exchange(offset_, offset); }
    /// Gives a value the user's name for it, unless it has one or is a constant.
    Operand named(Operand operand, std::string_view name);
    [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

    /// `undo` takes back all nodes that were added after `mark`.
    [[nodiscard]] std::uint32_t mark() const { return static_cast<std::uint32_t>(nodes_.size()); }
    void undo(std::uint32_t mark);

    /// Makes a formula of the effects, and of the nodes that they and `result` depend on.
    Formula finish(Operand result, std::optional<Type> as);

private:
    std::uint32_t add(Node node);
    std::uint32_t promoted(Operand operand, Type to);
    void forget(std::uint32_t first);
    [[nodiscard]] std::vector<bool> needed_for(std::uint32_t result) const;

    Type real_;
    std::vector<Node> nodes_;
    std::size_t operations_ = 0;
    std::uint32_t offset_ = 0;
    std::vector<std::string> names_;
    std::vector<Parameter> parameters_;
    std::map<std::tuple<Operation, Type, std::array<std::uint32_t, 3>, std::uint64_t>, std::uint32_t> known_;
};

}  // namespace lockstep::formula
