#include "formula/evaluator.hpp"

#include "formula/elementary.hpp"

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <stdexcept>
#include <utility>

namespace lockstep::formula {
namespace {

using Op = Operation;

/// The quotient and the remainder, as npy_divmod in NumPy gives them.
template <std::floating_point T>
std::pair<T, T> divmod(T a, T b) {
    T rest = std::fmod(a, b);
    if (b == 0) return {a / b, rest};
    T quotient = (a - rest) / b;
    if (rest == 0) {
        rest = std::copysign(T{0}, b);
    } else if ((b < 0) != (rest < 0)) {
        rest += b;
        quotient -= 1;
    }
    if (quotient == 0) return {std::copysign(T{0}, a / b), rest};
    const T below = std::floor(quotient);
    return {quotient - below > T{0.5} ? below + 1 : below, rest};
}

template <std::floating_point T>
T extreme(T a, T b, bool larger) {
    if (std::isnan(a) || std::isnan(b)) return a + b;
    const bool a_is_less = a == b ? std::signbit(a) : a < b;
    return a_is_less == larger ? b : a;
}

template <std::floating_point T>
T compute(Operation operation, T a, T b, T c) {
    switch (operation) {
    case Op::negate: return -a;
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::abs: return std::abs(a);
    case Op::min: return extreme(a, b, false);
    case Op::max: return extreme(a, b, true);
    case Op::floor_divide: return divmod(a, b).first;
    case Op::mod: return divmod(a, b).second;
    case Op::fmod: return std::fmod(a, b);
    case Op::copysign: return std::isnan(b) ? std::abs(a) : std::copysign(a, b);
    case Op::floor: return std::floor(a);
    case Op::ceil: return std::ceil(a);
    case Op::trunc: return std::trunc(a);
    case Op::rint: return std::nearbyint(a);
    case Op::sqrt: return std::sqrt(a);
    case Op::fma: return std::fma(a, b, c);
    default: return elementary(operation, a, b);
    }
}

/// The quotient rounded towards zero, and its remainder. As in NumPy, both are 0 for a divisor of 0.
template <std::integral T>
std::pair<T, T> truncated_divmod(T a, T b) {
    if (b == 0) return {0, 0};
    if (std::cmp_equal(b, -1)) return {static_cast<T>(0 - static_cast<std::uint64_t>(a)), 0};  // which may wrap round
    return {a / b, a % b};
}

template <std::integral T>
std::pair<T, T> divmod(T a, T b) {
    const auto [quotient, rest] = truncated_divmod(a, b);
    const bool was_rounded_up = rest != 0 && std::cmp_less(rest, 0) != std::cmp_less(b, 0);
    return was_rounded_up ? std::pair(quotient - 1, rest + b) : std::pair(quotient, rest);
}

std::uint64_t integer_power(std::uint64_t base, std::uint64_t exponent) {
    if (exponent == 0) return 1;
    const std::uint64_t root = integer_power(base, exponent / 2);
    return root * root * (exponent % 2 == 0 ? 1 : base);
}

std::uint64_t reversed(std::uint64_t bits) {
    std::uint64_t result = 0;
    for (int place = 0; place < 64; ++place) result = result << 1 | (bits >> place & 1);
    return result;
}

/// The low 64 bits of the result.
template <std::integral T>
std::uint64_t compute_whole(Operation operation, T a, T b) {
    const std::uint64_t x = a, y = b;  // whose arithmetic wraps round
    switch (operation) {
    case Op::negate: return 0 - x;
    case Op::add: return x + y;
    case Op::subtract: return x - y;
    case Op::multiply: return x * y;
    case Op::bit_and: return x & y;
    case Op::bit_or: return x | y;
    case Op::bit_xor: return x ^ y;
    case Op::abs: return std::cmp_less(a, 0) ? 0 - x : x;
    case Op::min: return std::min(a, b);
    case Op::max: return std::max(a, b);
    case Op::floor_divide: return divmod(a, b).first;
    case Op::mod: return divmod(a, b).second;
    case Op::fmod: return truncated_divmod(a, b).second;
    case Op::count_ones: return std::popcount(x);
    case Op::leading_zeros: return std::countl_zero(x);
    case Op::reverse_bits: return reversed(x);
    case Op::shift_left: return y > 63 ? 0 : x << y;
    case Op::shift_right: return y > 63 ? a >> 63 >> 1 : a >> y;
    // Of the powers with a negative exponent, only those of 1 and -1 are whole, and they depend on its last bit alone.
    case Op::pow: return std::cmp_less(b, 0) && a != 1 && !std::cmp_equal(a, -1) ? 0 : integer_power(x, y);
    default: throw std::logic_error("not an operation on integers");
    }
}

template <class T>
Value evaluate_as(Operation operation, const std::array<Value, 3>& operands) {
    const T a = operands[0].as<T>(), b = operands[1].as<T>();
    switch (operation) {
    case Op::less: return {a < b};
    case Op::less_equal: return {a <= b};
    case Op::equal: return {a == b};
    case Op::not_equal: return {a != b};
    default: break;
    }
    if constexpr (std::floating_point<T>)
        return Value::of(compute(operation, a, b, operands[2].as<T>()));
    else
        return {compute_whole(operation, a, b)};
}

/// What an atomic operation leaves in place of `old`. As in Numba, a minimum or a maximum ignores a NaN that it is
/// given, and keeps one that it finds unless it is a nanmin or a nanmax.
Value updated(const Node& node, Value old, Value x, Value y) {
    const auto after = [&](Operation step) { return evaluate({step, node.type}, node.type, {old, x}); };
    const auto is_nan = [&](Value value) { return std::isnan(Number{node.type, value}.real()); };
    switch (node.operation) {
    case Op::atomic_add: return after(Op::add);
    case Op::atomic_min: return is_nan(x) ? old : after(Op::min);
    case Op::atomic_max: return is_nan(x) ? old : after(Op::max);
    case Op::atomic_nanmin: return is_nan(x) ? old : is_nan(old) ? x : after(Op::min);
    case Op::atomic_nanmax: return is_nan(x) ? old : is_nan(old) ? x : after(Op::max);
    case Op::atomic_and: return after(Op::bit_and);
    case Op::atomic_or: return after(Op::bit_or);
    case Op::atomic_xor: return after(Op::bit_xor);
    case Op::atomic_inc: return {old.bits >= x.bits ? 0 : old.bits + 1};
    case Op::atomic_dec: return old.bits == 0 || old.bits > x.bits ? x : Value{old.bits - 1};
    case Op::compare_and_swap: return old.bits == x.bits ? y : old;
    default: return x;
    }
}

/// Gives the element's old value, or 0 if there is no such element.
Value access(const Node& node, Effects& effects, Value index, Value x, Value y) {
    std::byte* const element = effects.element(node.value.bits, index.bits);
    const Value old = element != nullptr ? load(node.type, element) : Value();
    if (index.as<std::int64_t>() != -1) effects.observe(node, index.bits, node.operation == Op::store && x == old);
    if (element == nullptr) return {};
    if (BinnedSum* const sum = effects.sum(node.value.bits, index.bits)) {
        if (node.operation == Op::load) return sum->added_to(node.type, old);
        if (node.operation == Op::atomic_add) return sum->add(node.type, x), Value();
        if (node.operation != Op::store && !sum->is_empty()) effects.fail(mixed_atomics_check, index, {});
        *sum = {};
    }
    if (node.operation != Op::load) store(node.type, updated(node, old, x, y), element);
    return old;
}

}  // namespace

Value evaluate(const Node& node, Type first, const std::array<Value, 3>& operands) {
    if (node.operation == Op::cast) return convert(operands[0], first, node.type);
    if (node.operation == Op::select) return operands[0].bits != 0 ? operands[1] : operands[2];
    switch (held_as(first)) {
    case Type::f32: return evaluate_as<float>(node.operation, operands);
    case Type::f64: return evaluate_as<double>(node.operation, operands);
    case Type::u64: return evaluate_as<std::uint64_t>(node.operation, operands);
    default: return evaluate_as<std::int64_t>(node.operation, operands);
    }
}

Evaluator::Evaluator(const Formula& formula, std::function<void()> now_and_then)
    : formula_(formula), starts_{0}, argument_starts_{0}, now_and_then_(std::move(now_and_then)) {
    for (std::uint32_t place = 0; place < formula.nodes.size(); ++place)
        if (formula.nodes[place].operation == Op::loop) exits_[place] = formula.exits_of(place);
    for (const Node& node : formula.nodes) starts_.push_back(starts_.back() + std::max(1U, node.length));
    for (const Parameter& parameter : formula.parameters)
        argument_starts_.push_back(argument_starts_.back() + std::max(1U, parameter.length));
    values_.resize(starts_.back());
    for (const Formula& function : formula.functions) functions_.emplace_back(function);
    plan_vectors();
}

void Evaluator::plan_vectors() {
    std::vector<bool> changes;
    for (const Node& node : formula_.nodes) {
        bool changed = is_ordered(node.operation);
        for (std::size_t i = 0; i < node.arity; ++i) {
            const std::uint32_t operand = node.operands.at(i);
            changed = changed || changes[operand];
            if (due_at_start_[operand] == Due::never && (node.operation != Op::gather || i != 0))
                due_at_start_[operand] = Due::once;
        }
        changes.push_back(changed);
        const bool is_long = node.length != 0 || is_reduction(node.operation);
        due_at_start_.push_back(changed || !is_long               ? Due::always
                                : node.operation == Op::parameter ? Due::never
                                                                  : Due::once);
    }
    due_ = due_at_start_;
}

void Evaluator::gather(std::uint32_t place, std::span<const Value> arguments) {
    const Node& node = formula_.nodes[place];
    const Node& vector = formula_.nodes[node.operands[0]];
    const auto elements = vector.operation == Op::parameter
                              ? arguments.subspan(argument_starts_[vector.value.bits], vector.length)
                              : std::span<const Value>(&at(node.operands[0], 0), vector.length);
    for (std::uint32_t i = 0; i < std::max(1U, node.length); ++i) {
        const auto index = at(node.operands[1], i).as<std::int64_t>();
        const auto from_start = static_cast<std::uint64_t>(index < 0 ? index + vector.length : index);
        at(place, i) = from_start < vector.length
                           ? elements[from_start]
                           : convert(Value::of(std::numeric_limits<double>::quiet_NaN()), Type::f64, node.type);
    }
}

void Evaluator::fold(std::uint32_t place) {
    const Node& node = formula_.nodes[place];
    auto [so_far, step] = fold_of(node, place);
    for (std::uint32_t i = 0; i < formula_.nodes[node.operands[0]].length; ++i)
        at(place, i) = so_far = evaluate(step, node.type, {so_far, at(node.operands[0], i)});
}

inline void Evaluator::compute(std::uint32_t place, std::span<const Value> arguments) {
    const Node& node = formula_.nodes[place];
    const auto [a, b, c] = node.operands;
    if (due_[place] == Due::never) return;
    if (due_[place] == Due::once) due_[place] = Due::never;
    if (node.operation == Op::constant) {
        at(place, 0) = node.value;
    } else if (node.operation == Op::element) {
        at(place, 0) = at(a, static_cast<std::uint32_t>(node.value.bits));
    } else if (node.operation == Op::gather) {
        gather(place, arguments);
    } else if (node.operation == Op::call) {
        for (std::uint32_t i = 0; i < std::max(1U, node.length); ++i)
            at(place, i) = functions_[node.value.bits]({&at(a, i), 1});
    } else if (node.operation == Op::cumsum || is_reduction(node.operation)) {
        fold(place);
    } else {
        for (std::uint32_t i = 0; i < std::max(1U, node.length); ++i) {
            at(place, i) = node.operation == Op::parameter
                               ? arguments[argument_starts_[node.value.bits] + i]
                               : evaluate(node, formula_.nodes[a].type,
                                          {at(a, i), at(node.arity > 1 ? b : a, i), at(node.arity > 2 ? c : a, i)});
        }
    }
}

void Evaluator::carry_out(std::uint32_t place, Effects* effects) {
    const Node& node = formula_.nodes[place];
    const auto [a, b, c] = node.operands;
    if (node.operation == Op::variable || node.operation == Op::copy) {
        at(place, 0) = at(a, 0);
    } else if (node.operation == Op::assign) {
        at(a, 0) = at(b, 0);
    } else if (node.operation == Op::latch) {
        if (at(a, 0).bits != 0) at(place, 0) = at(b, 0);
    } else if (effects == nullptr) {
        throw std::logic_error("only a kernel has effects");
    } else if (node.operation == Op::fault) {
        if (at(a, 0).bits != 0) effects->fail(static_cast<std::uint32_t>(node.value.bits), at(b, 0), at(c, 0));
    } else if (node.operation == Op::fence || node.operation == Op::barrier) {
        if (at(a, 0).bits != 0) effects->observe(node, 0, false);
    } else {
        at(place, 0) = access(node, *effects, at(a, 0), at(b, 0), at(c, 0));
    }
}

Evaluator::Pause Evaluator::resume(std::span<const Value> arguments, Effects* effects, bool pass) {
    const auto after_test = [&](std::uint32_t loop, bool goes_on) {
        return (goes_on ? loop : exits_[loop].back()) + 1;
    };
    std::uint32_t next = std::exchange(next_, 0);
    std::ranges::copy(due_at_start_, due_.begin());
    if (const auto loop = std::exchange(voting_, std::nullopt)) next = after_test(*loop, pass);
    while (next < formula_.nodes.size()) {
        const std::uint32_t place = next++;
        const Node& node = formula_.nodes[place];
        if (!is_ordered(node.operation)) {
            compute(place, arguments);
        } else if (node.operation == Op::barrier) {
            carry_out(place, effects);
            next_ = next;
            return Pause::barrier;
        } else if (node.operation == Op::loop || node.operation == Op::repeat) {
            const std::uint32_t loop = node.operation == Op::loop ? place : node.operands[0];
            if (loop == place)
                for (const std::uint32_t exit : exits_[loop]) at(exit, 0) = {};
            if (++passes_ % passes_between_calls == 0 && now_and_then_) now_and_then_();
            const bool running = at(formula_.nodes[loop].operands[0], 0).bits != 0;
            if (formula_.nodes[loop].value.bits != 0) {
                voting_ = loop;
                return running ? Pause::wants_pass : Pause::wants_no_pass;
            }
            next = after_test(loop, running);
        } else {
            carry_out(place, effects);
        }
    }
    return Pause::end;
}

Value Evaluator::operator()(std::span<const Value> arguments) {
    resume(arguments, nullptr, false);
    return values_.back();
}

}  // namespace lockstep::formula
