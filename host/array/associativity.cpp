#include "array/associativity.hpp"

#include "array/map_evaluators.hpp"
#include "io/text.hpp"
#include "lockstep/error.hpp"

#include <algorithm>
#include <cmath>

namespace lockstep::array {
namespace {

using Values = std::vector<Value>;

/// The relative spacing of the coarsest real type in a formula.
double epsilon_of(const formula::Formula& formula) {
    const auto rounds_to_half = [](const formula::Node& node) {
        return node.type == Type::f16 && node.operation == formula::Operation::cast;
    };
    if (std::ranges::any_of(formula.nodes, rounds_to_half)) return 0x1p-14;  // few such roundings add up
    return formula.uses(Type::f32) ? 0x1p-23 : 0x1p-52;
}

/// Whether it is p(a) ? a : b or the like, which picks the first or the last element that passes a test.
bool picks_by_one_operand(const formula::Formula& combine) {
    std::vector<unsigned> reads;  // a bit for a, and one for b
    for (const formula::Node& node : combine.nodes) {
        const bool is_read = node.operation == formula::Operation::parameter;
        unsigned bits = is_read ? 1U << combine.parameters[node.value.bits].variable : 0;
        for (std::size_t i = 0; i < node.arity; ++i) bits |= reads[node.operands.at(i)];
        reads.push_back(bits);
    }
    const formula::Node& last = combine.nodes.back();
    const auto is_operand = [&](std::size_t i) {
        return combine.nodes[last.operands.at(i)].operation == formula::Operation::parameter;
    };
    return last.operation == formula::Operation::select && reads[last.operands[0]] != 3 && is_operand(1) &&
           is_operand(2);
}

/// Some useful operators are associative only on some values: min(a + b, 255) on those that are not negative, a != b
/// on 0 and 1. So only the job's own values can refute one.
class AssociativityCheck {
public:
    AssociativityCheck(const MapPlan& plan, const runtime::Progress& progress)
        : plan_(plan), type_(held_as(plan.reduction->combine.type())), epsilon_(epsilon_of(plan.reduction->combine)),
          combine_(plan.reduction->combine, progress), elements_(plan, progress) {}

    bool refutes(const runtime::Progress& progress) {
        constexpr std::uint64_t sample = 4096;
        const std::uint64_t count = count_of(plan_.shape);
        const Values some = representatives(std::min(count, sample), progress);
        Values mixed = some;
        for (const double fixed : {0.0, 1.0, 2.0, 3.0, 7.0, -1.0, -5.0, 0.3, -0.7, 100.0, 70001.0, -90001.0})
            mixed.push_back(convert(Value::of(fixed), Type::f64, plan_.reduction->combine.type()));
        std::ranges::copy(special_, std::back_inserter(mixed));
        return fails_on(mixed, 1) &&
               (fails_on(some, 0) || (count > sample && fails_on(representatives(count, progress), 0)));
    }

private:
    [[nodiscard]] double real(Value value) const { return Number{type_, value}.real(); }

    /// What the operator may treat as a special case: its first few constants, and NaN if it tests for that.
    [[nodiscard]] Values singled_out() const {
        constexpr std::size_t most = 8;
        const formula::Formula& combine = plan_.reduction->combine;
        Values values;
        for (const formula::Node& node : combine.nodes) {
            if (node.operation == formula::Operation::constant && values.size() < most)
                values.push_back(convert(node.value, node.type, combine.type()));
            else if (node.operation == formula::Operation::not_equal && node.operands[0] == node.operands[1])
                values.push_back(convert(Value::of(std::nan("")), Type::f64, combine.type()));
        }
        return values;
    }

    [[nodiscard]] bool is_singled_out(Value value) const {
        return std::ranges::any_of(special_, [&](Value special) {
            return special.bits == value.bits || (std::isnan(real(special)) && std::isnan(real(value)));
        });
    }

    /// Of `count` elements spread over the job: the first few that differ, those that the operator singles out, the
    /// least, the greatest, the nearest to zero, and the least and the greatest running total.
    Values representatives(std::uint64_t count, const runtime::Progress& progress) {
        constexpr std::size_t first_few = 8;
        const std::uint64_t step = count_of(plan_.shape) / count;
        Values values;
        std::array<std::optional<std::pair<double, Value>>, 5> least;
        Value total;
        for (std::uint64_t i = 0; i < count; ++i) {
            if (i % 65536 == 65535) progress.report(0);
            const Value value = elements_(i * step + i % step);
            total = i % plan_.reduction->length == 0 ? value : combine_(total, value);
            if (values.size() < (is_singled_out(value) ? 3 * first_few : first_few) &&
                std::ranges::count(values, value.bits, &Value::bits) == 0)
                values.push_back(value);
            const double x = real(value), so_far = real(total);
            const std::array<std::pair<double, Value>, 5> keyed{
                {{x, value}, {-x, value}, {std::abs(x), value}, {so_far, total}, {-so_far, total}}};
            for (std::size_t k = 0; k < least.size(); ++k) {
                auto& best = least.at(k);
                if (std::isfinite(keyed.at(k).first) && (!best || keyed.at(k).first < best->first)) best = keyed.at(k);
            }
        }
        for (const auto& best : least)
            if (best) values.push_back(best->second);
        return values;
    }

    /// How far `outer` moves when the inner result is off by a few roundings, as it may near a pole or a step.
    template <class Outer>
    double sensitivity(Value inner, Outer outer) const {
        double most = 0;
        for (const double factor : {1 - 8 * epsilon_, 1 + 8 * epsilon_}) {
            const Value moved = convert(Value::of(real(inner) * factor), Type::f64, type_);
            const double change = std::abs(real(outer(moved)) - real(outer(inner)));
            most = std::isnan(change) ? std::numeric_limits<double>::infinity() : std::max(most, change);
        }
        return most;
    }

    /// Rounding is allowed for as if one of the values were at least `unit`.
    bool associates(Value a, Value b, Value c, double unit) {
        const Value ab = combine_(a, b), bc = combine_(b, c), left = combine_(ab, c), right = combine_(a, bc);
        if (!is_real(type_) || left.bits == right.bits) return left.bits == right.bits;
        double scale = unit;
        for (const Value value : {a, b, c, ab, bc, left, right}) {
            if (std::isnan(real(value)) && is_singled_out(value) && std::isfinite(real(left) - real(right))) continue;
            if (!std::isfinite(real(value))) return true;
            scale = std::max(scale, std::abs(real(value)));
        }
        // An operator that only picks or compares its operands has not rounded them.
        const auto is_operand = [&](Value value) {
            return value.bits == a.bits || value.bits == b.bits || value.bits == c.bits;
        };
        const double excess = std::abs(real(left) - real(right)) - 64 * epsilon_ * scale;
        if (excess <= 0 || std::isnan(real(ab) + real(bc)) || (is_operand(ab) && is_operand(bc))) return excess <= 0;
        return excess <= sensitivity(ab, [&](Value x) { return combine_(x, c); }) +
                             sensitivity(bc, [&](Value x) { return combine_(a, x); });
    }

    bool fails_on(const Values& values, double unit) {
        for (const Value a : values)
            for (const Value b : values)
                for (const Value c : values)
                    if (!associates(a, b, c, unit)) return true;
        return false;
    }

    const MapPlan& plan_;
    Type type_;
    double epsilon_;
    BinaryEvaluator combine_;
    ElementEvaluator elements_;
    Values special_ = singled_out();
};

}  // namespace

bool is_known_associative(const formula::Formula& combine, Type real) {
    constexpr std::string_view forms = "a a+b a*b min(a,b) max(a,b) fmin(a,b) fmax(a,b) hypot(a,b) a&b a|b xor(a,b) "
                                       "a&&b a||b",
                               forms_without_nan = " a<b?a:b a<=b?a:b a>b?a:b a>=b?a:b";
    const Type type = combine.type();
    const auto matches = [&](std::string_view form, const char* first, const char* second) {
        try {
            const formula::Formula known = formula::compile(form, {{first, type}, {second, type}}, {real, type});
            return known.nodes == combine.nodes && known.parameters == combine.parameters;
        } catch (const InputError&) {  // such as & of reals
            return false;
        }
    };
    const std::string all = std::string(forms).append(is_real(type) ? "" : forms_without_nan);
    return picks_by_one_operand(combine) || std::ranges::any_of(io::split(all, ' '), [&](std::string_view form) {
               return matches(form, "a", "b") || matches(form, "b", "a");
           });
}

bool has_counterexample(const MapPlan& plan, const runtime::Progress& progress) {
    return plan.reduction->length > 2 && count_of(plan.shape) != 0 &&
           AssociativityCheck(plan, progress).refutes(progress);
}

}  // namespace lockstep::array
