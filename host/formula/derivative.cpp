#include "formula/derivative.hpp"

#include "formula/builder.hpp"
#include "formula/derivative_rules.hpp"
#include "formula/marks.hpp"

namespace lockstep::formula {
namespace {

using Op = Operation;

/// Writes a formula again, with a tangent beside each active value, and a nearness beside each that follows from a
/// step. `finish` keeps only what the wanted result needs.
class TangentWriter {
public:
    TangentWriter(const Formula& formula, const Seeds& seeds)
        : formula_(formula), seeds_(seeds), builder_(formula.type()), active_(formula.nodes.size()),
          stepped_(active_.size()), values_(active_.size()), tangents_(active_.size()), nearness_(active_.size()) {
        spread(formula, active_, [&](const Node& node) {
            if (node.operation == Op::parameter) return seeds.contains(formula.parameters[node.value.bits].variable);
            return is_real(node.type) && (is_function(node.operation) ? has_slope(node) : any_operand(node, active_));
        });
    }

    Formula tangent() {
        write_all();
        return finish(tangent_of(last()));
    }

    std::optional<Nearness> nearness() {
        mark_steps();
        if (!stepped_[last()]) {
            counts_poles_ = true;
            mark_steps();
        }
        if (!stepped_[last()]) return std::nullopt;
        write_all();
        return Nearness{finish(nearness_[last()]), counts_poles_};
    }

private:
    [[nodiscard]] std::uint32_t last() const { return static_cast<std::uint32_t>(formula_.nodes.size() - 1); }

    [[nodiscard]] bool has_slope(const Node& node) const {
        for (std::size_t i = 0; i < node.arity; ++i)
            if (active_[node.operands.at(i)] && !partial_rule(node.operation, i).empty()) return true;
        return false;
    }

    [[nodiscard]] bool has_pole(const Node& node) const {
        constexpr std::array of_first{Op::pow, Op::tan, Op::log, Op::log2, Op::log10};
        if (node.operation == Op::divide) return active_[node.operands[1]];
        return std::ranges::count(of_first, node.operation) != 0 && active_[node.operands[0]];
    }

    [[nodiscard]] bool is_step(const Node& node) const {
        if (counts_poles_ && has_pole(node)) return true;
        return (has_trait(node.operation, trait::jumps) || !is_real(node.type)) && any_operand(node, active_);
    }

    void mark_steps() {
        spread(formula_, stepped_, [&](const Node& node) { return is_step(node) || any_operand(node, stepped_); });
    }

    Formula finish(Operand result) {
        Formula written = builder_.finish(result, formula_.type());
        written.functions = formula_.functions;
        written.script = formula_.script;
        return written;
    }

    void write_all() {
        for (std::uint32_t place = 0; place <= last(); ++place) {
            const Node& node = formula_.nodes[place];
            builder_.locate(node.offset);
            if (node.operation == Op::repeat) {
                builder_.repeat(values_[node.operands[0]]);
                continue;
            }
            values_[place] = node.operation == Op::parameter ? builder_.parameter(formula_.parameters[node.value.bits])
                                                             : builder_.like(node, operands_of(node));
            if (node.operation == Op::assign) write_assignments(node);
            if (active_[place]) tangents_[place] = tangent_for(place);
            if (stepped_[place] && node.operation != Op::loop) nearness_[place] = nearness_for(place);
        }
    }

    void write_assignments(const Node& node) {
        const auto [variable, next, unused] = node.operands;
        if (active_[variable])
            builder_.ordered(Op::assign, held_as(node.type), {tangents_[variable], tangent_of(next)});
        if (stepped_[variable]) builder_.ordered(Op::assign, builder_.real(), {nearness_[variable], nearness_of(next)});
    }

    [[nodiscard]] Operands operands_of(const Node& node) const {
        Operands operands;
        for (std::size_t i = 0; i < node.arity; ++i) operands.push_back(values_[node.operands.at(i)]);
        return operands;
    }

    Operand zero(Type type) { return {builder_.literal({held_as(type), {}}).node}; }
    Operand tangent_of(std::uint32_t place) {
        return active_[place] ? tangents_[place] : zero(formula_.nodes[place].type);
    }
    Operand nearness_of(std::uint32_t place) { return stepped_[place] ? nearness_[place] : zero(builder_.real()); }

    /// The tangent of a vector may be one value for all elements, as that of z + k is. This has them all.
    Operand whole_tangent_of(std::uint32_t vector) {
        const Operand tangent = tangent_of(vector), value = values_[vector];
        if (builder_.length(tangent) == builder_.length(value)) return tangent;
        return builder_.select(builder_.apply(Op::equal, builder_.type(value), {value, value}), tangent, tangent);
    }

    /// The value of one of derivative_rules.hpp's formulas at a node.
    Operand by_rule(std::string_view text, std::uint32_t place) {
        const Node& node = formula_.nodes[place];
        const auto [x, y, z] = node.operands;
        const Type type = held_as(formula_.nodes[x].type);
        const std::uint32_t length = is_reduction(node.operation) ? 2 : 0;
        const auto [rule, is_new] = rules_.try_emplace({text, type});
        if (is_new) {
            std::vector<Variable> names;
            for (const char* name : {"x", "dx", "y", "dy", "z", "r"})
                names.push_back({.name = name, .type = type, .length = names.size() < 2 ? length : 0});
            rule->second = compile(text, names, {type, type});
        }
        const std::array given{values_[x], length != 0 ? whole_tangent_of(x) : tangent_of(x),
                               values_[y], node.arity > 1 ? tangent_of(y) : Operand(),
                               values_[z], values_[place]};
        Operands all;
        for (Node step : rule->second.nodes) {
            Operands operands;
            for (std::size_t i = 0; i < step.arity; ++i) operands.push_back(all[step.operands.at(i)]);
            step.name = 0;
            all.push_back(step.operation == Op::parameter ? given.at(rule->second.parameters[step.value.bits].variable)
                                                          : builder_.like(step, operands));
        }
        return all.back();
    }

    /// A product with 0 is 0 even if the other factor is infinite, as for sqrt(max(v, 0)) where v is negative.
    Operand times_partial(std::uint32_t place, std::size_t operand) {
        const Node& node = formula_.nodes[place];
        const Type type = held_as(node.type);
        const Operand tangent = tangents_[node.operands.at(operand)];
        const std::string_view rule = partial_rule(node.operation, operand);
        if (rule == "1") return tangent;
        if (rule == "-1") return builder_.apply(Op::negate, type, {tangent});
        const Operand partial = by_rule(rule, place), product = builder_.apply(Op::multiply, type, {partial, tangent});
        if (node.operation == Op::multiply || node.operation == Op::fma) return product;
        const auto is_zero = [&](Operand factor) { return builder_.apply(Op::equal, type, {factor, zero(type)}); };
        return builder_.select(builder_.apply(Op::bit_or, Type::boolean, {is_zero(partial), is_zero(tangent)}),
                               zero(type), product);
    }

    Operand by_chain_rule(std::uint32_t place) {
        const Node& node = formula_.nodes[place];
        std::optional<Operand> sum;
        for (std::size_t i = 0; i < node.arity; ++i) {
            if (!active_[node.operands.at(i)] || partial_rule(node.operation, i).empty()) continue;
            const Operand term = times_partial(place, i);
            sum = sum ? builder_.apply(Op::add, held_as(node.type), {*sum, term}) : term;
        }
        return sum.value_or(zero(node.type));
    }

    Operand tangent_for(std::uint32_t place) {
        const Node& node = formula_.nodes[place];
        const auto [a, b, c] = node.operands;
        const Type type = held_as(node.type);
        switch (node.operation) {
        case Op::parameter: {
            Parameter seed = formula_.parameters[node.value.bits];
            seed.variable = seeds_.at(seed.variable);
            return builder_.parameter(seed);
        }
        case Op::cast: return builder_.cast(tangents_[a], type);
        case Op::select: return builder_.select(values_[a], tangent_of(b), tangent_of(c));
        case Op::variable:
        case Op::copy: return builder_.ordered(node.operation, type, {tangent_of(a)});
        case Op::latch: return builder_.ordered(Op::latch, type, {values_[a], tangent_of(b)});
        case Op::cumsum:
        case Op::sum: return builder_.apply(node.operation, type, {whole_tangent_of(a)});
        case Op::element: return builder_.element(whole_tangent_of(a), static_cast<std::uint32_t>(node.value.bits));
        case Op::gather: return builder_.gather(whole_tangent_of(a), values_[b]);
        default:
            return is_reduction(node.operation) ? by_rule(reduction_rule(node.operation), place) : by_chain_rule(place);
        }
    }

    /// One value, also for a vector. 0 / 0 counts as 0: such a step does not move.
    Operand own_nearness(std::uint32_t place) {
        const Type real = builder_.real();
        const Operand own = by_rule(nearness_rule(formula_.nodes[place].operation), place);
        const Operand size = builder_.apply(Op::abs, real, {builder_.cast(own, real)});
        const Operand known = builder_.select(builder_.apply(Op::equal, real, {size, size}), size, zero(real));
        return builder_.length(known) == 0 ? known : builder_.apply(Op::largest, real, {known});
    }

    Operand nearness_for(std::uint32_t place) {
        const Node& node = formula_.nodes[place];
        const auto [a, b, c] = node.operands;
        const Type real = builder_.real();
        if (node.operation == Op::variable || node.operation == Op::copy)
            return builder_.ordered(node.operation, real, {nearness_of(a)});
        if (node.operation == Op::select && formula_.nodes[a].length == 0)
            return builder_.apply(Op::max, real,
                                  {nearness_of(a), builder_.select(values_[a], nearness_of(b), nearness_of(c))});
        Operand all = is_step(node) ? own_nearness(place) : zero(real);
        for (const std::uint32_t operand : std::span(node.operands).first(node.arity))
            if (stepped_[operand]) all = builder_.apply(Op::max, real, {all, nearness_[operand]});
        // A way out of a loop that is not taken may have been near too.
        if (node.operation != Op::latch) return all;
        return builder_.ordered(Op::latch, real, {builder_.literal({Type::boolean, {1}}), all});
    }

    const Formula& formula_;
    const Seeds& seeds_;
    Builder builder_;
    std::vector<bool> active_, stepped_;
    bool counts_poles_ = false;
    Operands values_, tangents_, nearness_;  ///< by the places of the nodes in `formula_`
    std::map<std::pair<std::string_view, Type>, Formula> rules_;
};

}  // namespace

Formula derivative(const Formula& formula, const Seeds& seeds) {
    return TangentWriter(formula, seeds).tangent();
}

std::optional<Nearness> nearness_of_step(const Formula& formula, const Seeds& seeds) {
    return TangentWriter(formula, seeds).nearness();
}

}  // namespace lockstep::formula
