// An integer that may overflow, or be a fraction such as 2^-i, gets a shadow: a real number that equals it while it is
// right, and goes on in floating point when it is not. A real use of the integer reads the shadow. A use that only an
// integer can serve, such as % or an index, poisons what follows from it when the two differ. A poison is a real number
// too, 0 or NaN, so it takes the same way through selects, vectors and loops as the value that it belongs to.

#include "formula/shadows.hpp"

#include "formula/bounds.hpp"
#include "formula/builder.hpp"
#include "formula/marks.hpp"
#include "lockstep/error.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace lockstep::formula {
namespace {

using Op = Operation;

bool is_whole(const Node& node) {
    return !is_real(node.type) && node.type != Type::boolean;
}

/// Whether the same operation on reals gives the true value of an integer's.
bool has_real_form(Operation operation) {
    constexpr std::array operations{Op::select, Op::cumsum,   Op::sum,      Op::smallest, Op::largest, Op::element,
                                    Op::copy,   Op::variable, Op::latch,    Op::negate,   Op::add,     Op::subtract,
                                    Op::abs,    Op::min,      Op::multiply, Op::max,      Op::pow,     Op::shift_left};
    return std::ranges::count(operations, operation) != 0;
}

class ShadowWriter {
public:
    ShadowWriter(const Formula& formula, std::vector<bool> loses)
        : formula_(formula), real_(formula.uses(Type::f64) ? Type::f64 : Type::f32), builder_(real_),
          shadowed_(std::move(loses)), poisoned_(shadowed_.size()), values_(shadowed_.size()),
          shadows_(shadowed_.size()), poisons_(shadowed_.size()) {
        spread(formula, shadowed_, [&](const Node& node) {
            return is_whole(node) && has_real_form(node.operation) && any_operand(node, shadowed_);
        });
        spread(formula, poisoned_, [&](const Node& node) {
            return any_operand(node, poisoned_) || (needs_integers(node) && any_operand(node, shadowed_));
        });
    }

    Formula write(const Options& options) {
        const auto last = static_cast<std::uint32_t>(formula_.nodes.size() - 1);
        bool may_be_lost = poisoned_[last] || shadowed_[last];
        for (std::uint32_t place = 0; place <= last; ++place) {
            const Node& node = formula_.nodes[place];
            may_be_lost = may_be_lost || (is_effect(node.operation) && poisoned_[place]);
            builder_.locate(node.offset);
            write(place);
        }
        if (!may_be_lost) return builder_.finish(values_[last], {});
        if (options.on_lost_integer == Options::OnLostInteger::refuse) throw InputError(std::string(lost_integer));

        const Operand lost = apply(Op::add, {poison(last), poison_if_wrong(last, false)});
        const Operand is_lost = apply(Op::not_equal, {lost, lost});
        const bool gives_nan = options.on_lost_integer == Options::OnLostInteger::give_nan;
        Formula result = builder_.finish(
            gives_nan ? builder_.select(is_lost, builder_.literal(std::nan("")), values_[last]) : values_[last],
            formula_.type());
        result.guard.push_back(builder_.finish(is_lost, {}));
        return result;
    }

private:
    static bool compares(const Node& node) { return has_trait(node.operation, trait::compares); }

    static bool needs_integers(const Node& node) {
        if (node.operation == Op::cast) return is_whole(node);
        return !has_real_form(node.operation) && node.operation != Op::assign && !compares(node);
    }

    Operand apply(Operation operation, const Operands& operands) { return builder_.apply(operation, real_, operands); }
    Operand number(double value) { return builder_.cast(builder_.literal(value), real_); }
    Operand as_real(std::uint32_t place) { return builder_.cast(values_[place], real_); }
    Operand shadow(std::uint32_t place) { return shadowed_[place] ? shadows_[place] : as_real(place); }
    Operand poison(std::uint32_t place) { return poisoned_[place] ? poisons_[place] : number(0); }

    /// With `or_wrapped`, also true of an integer that has only overflowed, and so is right in its low 64 bits.
    Operand is_right(std::uint32_t place, bool or_wrapped) {
        const Operand same = apply(Op::equal, {shadows_[place], as_real(place)});
        if (!or_wrapped) return same;
        const Operand is_small = apply(Op::less, {apply(Op::abs, {shadows_[place]}), number(0x1p62)});
        return builder_.select(is_small, same, builder_.literal({Type::boolean, {1}}));
    }

    Operand operands_are_right(const Node& node, bool or_wrapped) {
        Operand all = builder_.literal({Type::boolean, {1}});
        for (const std::uint32_t operand : std::span(node.operands).first(node.arity))
            if (shadowed_[operand])
                all = builder_.apply(Op::bit_and, Type::boolean, {all, is_right(operand, or_wrapped)});
        return all;
    }

    Operand poison_if_wrong(std::uint32_t place, bool or_wrapped) {
        return shadowed_[place] ? builder_.select(is_right(place, or_wrapped), number(0), number(std::nan("")))
                                : number(0);
    }

    /// The node's operation, in the real type, on companions of its operands. A condition stays what it is.
    Operand alongside(const Node& node, const std::function<Operand(std::uint32_t)>& companion) {
        const bool has_condition = node.operation == Op::select || node.operation == Op::latch;
        Operands operands;
        for (std::size_t i = 0; i < node.arity; ++i)
            operands.push_back(i == 0 && has_condition ? values_[node.operands[0]] : companion(node.operands.at(i)));
        return builder_.like(
            {node.operation, real_, node.arity, {}, node.operation == Op::element ? node.value : Value()}, operands);
    }

    void write(std::uint32_t place) {
        const Node& node = formula_.nodes[place];
        if (node.operation == Op::repeat) return builder_.repeat(values_[node.operands[0]]);
        values_[place] = value_for(node);
        if (node.operation == Op::assign) {
            const auto [variable, next, unused] = node.operands;
            if (shadowed_[variable]) builder_.ordered(Op::assign, real_, {shadows_[variable], shadow(next)});
            if (poisoned_[variable]) builder_.ordered(Op::assign, real_, {poisons_[variable], poison(next)});
        }
        if (shadowed_[place]) shadows_[place] = shadow_for(place);
        if (poisoned_[place] && node.operation != Op::loop) poisons_[place] = poison_for(node);
    }

    Operand value_for(const Node& node) {
        if (node.operation == Op::parameter) return builder_.parameter(formula_.parameters[node.value.bits]);
        Operands operands;
        for (std::size_t i = 0; i < node.arity; ++i) operands.push_back(values_[node.operands.at(i)]);
        const Operand plain = builder_.like(node, operands);
        if (!any_operand(node, shadowed_) || needs_integers(node) || (node.operation != Op::cast && !compares(node)))
            return plain;
        const Operand from_shadows = node.operation == Op::cast
                                         ? builder_.cast(shadow(node.operands[0]), node.type)
                                         : apply(node.operation, {shadow(node.operands[0]), shadow(node.operands[1])});
        return builder_.select(operands_are_right(node, false), plain, from_shadows);
    }

    Operand shadow_for(std::uint32_t place) {
        const Node& node = formula_.nodes[place];
        const auto [a, b, unused] = node.operands;
        const Operand estimate = node.operation == Op::shift_left
                                     ? apply(Op::multiply, {shadow(a), apply(Op::exp2, {shadow(b)})})
                                     : alongside(node, [&](std::uint32_t operand) { return shadow(operand); });
        if (is_ordered(node.operation) || node.operation == Op::select || node.operation == Op::element)
            return estimate;
        const bool folds = !is_function(node.operation);
        // An overflow moves an integer by a multiple of 2^64, which no rounding of the estimate comes near.
        const Operand distance = apply(Op::abs, {apply(Op::subtract, {estimate, as_real(place)})});
        Operand holds = folds ? builder_.literal({Type::boolean, {0}}) : operands_are_right(node, !node.is_exact());
        const auto require = [&](Operand condition) {
            holds = builder_.apply(Op::bit_and, Type::boolean, {holds, condition});
        };
        if (node.is_exact()) require(apply(Op::less, {distance, number(0x1p62)}));
        if (node.operation == Op::pow) require(apply(Op::less_equal, {number(0), shadow(b)}));
        return builder_.select(holds, as_real(place), estimate);
    }

    Operand poison_for(const Node& node) {
        const auto poison_of = [&](std::uint32_t operand) { return poison(operand); };
        const std::uint32_t first = node.operands[0];
        if (node.operation == Op::variable || node.operation == Op::copy) return alongside(node, poison_of);
        if (node.operation == Op::latch)
            return builder_.ordered(Op::latch, real_,
                                    {values_[first], apply(Op::add, {poison(first), poison(node.operands[1])})});
        if (node.operation == Op::select) return apply(Op::add, {poison(first), alongside(node, poison_of)});
        const bool keeps_low_bits =
            node.operation == Op::cast || node.operation == Op::bit_and ||
            ((node.operation == Op::bit_or || node.operation == Op::bit_xor) && !node.is_exact());
        Operand all = number(0);
        for (const std::uint32_t operand : std::span(node.operands).first(node.arity)) {
            Operand own = poison(operand);
            if (needs_integers(node)) own = apply(Op::add, {own, poison_if_wrong(operand, keeps_low_bits)});
            const bool joins = is_reduction(node.operation) || (node.operation == Op::gather && operand == first);
            if (builder_.length(own) != 0 && (joins || node.operation == Op::cumsum)) own = apply(Op::sum, {own});
            all = apply(Op::add, {all, own});
        }
        return all;
    }

    const Formula& formula_;
    Type real_;  ///< of the shadows; a formula without doubles stays so
    Builder builder_;
    std::vector<bool> shadowed_, poisoned_;
    Operands values_, shadows_, poisons_;  ///< by the places of the nodes in `formula_`
};

}  // namespace

Formula with_shadows(Formula formula, const Options& options) {
    std::vector<bool> loses = may_lose_value(formula);
    if (std::ranges::count(loses, true) == 0) return formula;
    return ShadowWriter(formula, std::move(loses)).write(options);
}

}  // namespace lockstep::formula
