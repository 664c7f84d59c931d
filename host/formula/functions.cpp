#include "formula/functions.hpp"

#include "io/error.hpp"
#include "io/text.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace lockstep::formula {
namespace {

using Op = Operation;

Operand real(Builder& b, Operation operation, const Operands& x) {
    return b.apply(operation, b.real_type(x), x);
}

Operand arithmetic(Builder& b, Operation operation, const Operands& x) {
    const Type type = b.arithmetic_type(x);
    // Mesa's llvmpipe takes y * 0 for 0, even where y is infinite, NaN or negative. (y - y) * y has the same bits.
    for (std::size_t i = 0; operation == Op::multiply && is_real(type) && i < 2; ++i) {
        if (const auto known = b.number(x[i]); known && known->value.bits == 0 && !b.number(x[1 - i]))
            return b.apply(operation, type, {b.apply(Op::subtract, type, {x[1 - i], x[1 - i]}), x[1 - i]});
    }
    return b.apply(operation, type, x);
}

/// The integers behind literals that have outgrown 64 bits, if there are such and no true real. The formula then gives
/// their low bits, or is refused, and does not go on with a rounded number.
Operands as_integers(const Builder& b, Operands x) {
    const auto is_whole = [&](Operand y) { return y.outgrown || !is_real(b.type(y)); };
    for (Operand& y : std::ranges::all_of(x, is_whole) ? std::span(x) : std::span<Operand>())
        if (y.outgrown) y = {*y.outgrown, false, true};
    return x;
}

Operand on_integers(Builder& b, Operation operation, const Operands& x) {
    return arithmetic(b, operation, as_integers(b, x));
}

/// The real `estimate` of an operation on whole literals, which remembers the operation on integers.
Operand outgrown(Builder& b, Operation operation, const Operands& x, Operand estimate) {
    Operands whole = as_integers(b, x);
    Type type = Type::i64;
    for (Operand& y : whole) {
        if (is_real(b.type(y))) return estimate;
        if (b.type(y) == Type::u64) type = Type::u64;
        y = {y.node, false, true};
    }
    estimate.outgrown = b.apply(operation, type, whole).node;
    return estimate;
}

/// Whole literals never wrap round: as in Python, 10^30 is what it says.
Operand growing(Builder& b, Operation operation, const Operands& x) {
    const auto is_uint32 = [&](Operand y) { return b.type(y) == Type::u32; };
    if (operation == Op::multiply && std::ranges::all_of(x, is_uint32)) return b.apply(operation, Type::u64, x);
    if (!std::ranges::all_of(x, &Operand::weak)) return arithmetic(b, operation, x);
    const Operand estimate = real(b, operation, x);
    const double size = b.number(estimate)->real();
    if (is_real(b.common_type(x)) || size < -0x1p63 || size > 0x1p64) return outgrown(b, operation, x, estimate);
    const Operand bits = b.apply(operation, Type::u64, x);
    const Number exact{size < 0 || b.number(bits)->fits(Type::i64) ? Type::i64 : Type::u64, b.number(bits)->value};
    return std::abs(exact.real() - size) < 0x1p32 ? b.literal(exact) : outgrown(b, operation, x, estimate);
}

Operand power(Builder& b, Operation, const Operands& x) {
    const double exponent = x[1].weak ? b.number(x[1])->real() : 0;
    const Type type = exponent < 0 ? b.real_type(x) : b.arithmetic_type(x);
    if (x[0].outgrown && x[1].weak && exponent >= 0 && !is_real(b.type(x[1]))) return growing(b, Op::pow, x);
    if (x[0].weak && !is_real(type)) return growing(b, Op::pow, x);
    if (exponent == 0.5) return b.apply(Op::sqrt, type, {x[0]});
    if (exponent == -1) return b.apply(Op::divide, type, {b.literal(1.0), x[0]});
    if (exponent != 2 && exponent != 3) return b.apply(Op::pow, type, x);
    if (exponent == 2 && !is_real(type)) return growing(b, Op::multiply, {x[0], x[0]});
    const Operand square = b.apply(Op::multiply, type, {x[0], x[0]});
    return exponent == 2 ? square : b.apply(Op::multiply, type, {square, x[0]});
}

Operand real_power(Builder& b, Operation operation, const Operands& x) {
    if (is_real(b.common_type(x))) return power(b, operation, x);
    return power(b, operation, {x[0].weak ? b.literal(b.number(x[0])->real()) : b.cast(x[0], b.real_type(x)), x[1]});
}

Operand rounding(Builder& b, Operation operation, const Operands& x) {
    return is_real(b.type(x[0])) ? real(b, operation, x) : x[0];
}

Operand extreme(Builder& b, Operation operation, const Operands& x) {
    Operand result = x[0];
    for (const Operand next : std::span(x).subspan(1))
        result = b.apply(operation, b.common_type({result, next}), {result, next});
    return result;
}

/// A uint64 and a signed integer are compared exactly, although no integer type holds both.
Operand compare(Builder& b, Operation operation, const Operands& x) {
    for (const std::size_t i : {0, 1}) {  // as in NumPy, 0.1 equals the float16 that was made from it
        if (!x[i].weak || b.type(x[1 - i]) != Type::f16) continue;
        Operands rounded = x;
        rounded[i] = b.cast(x[i], Type::f16);
        return compare(b, operation, rounded);
    }
    const bool first_signed = kind_of(b.type(x[0])) == 'i' && b.type(x[1]) == Type::u64;
    const bool second_signed = kind_of(b.type(x[1])) == 'i' && b.type(x[0]) == Type::u64;
    if (!first_signed && !second_signed) return b.apply(operation, b.common_type(x), x);
    const Operand zero = b.literal(std::int64_t{0}), one = b.literal(std::int64_t{1});
    return b.select(b.apply(Op::less, Type::i64, {x[first_signed ? 0 : 1], zero}),
                    b.apply(operation, Type::i64, first_signed ? Operands{zero, one} : Operands{one, zero}),
                    b.apply(operation, Type::u64, x));
}

Operand compare_reversed(Builder& b, Operation operation, const Operands& x) {
    return compare(b, operation, {x[1], x[0]});
}

Operand with_zero(Builder& b, Operation operation, const Operands& x) {
    return b.apply(operation, b.type(x[0]), {x[0], b.literal(std::int64_t{0})});
}

Operand logical(Builder& b, Operation operation, const Operands& x) {
    return b.apply(operation, Type::boolean,
                   {with_zero(b, Op::not_equal, {x[0]}), with_zero(b, Op::not_equal, {x[1]})});
}

Operand bitwise(Builder& b, Operation operation, const Operands& given) {
    const Operands x = as_integers(b, given);
    if (is_real(b.common_type(x)))
        throw input_error("bit operations need integers or booleans of one sign; use && and || for logic, or a cast");
    return b.apply(operation, b.common_type(x), x);
}

/// The result has the left operand's type.
Operand shifted(Builder& b, Operation operation, const Operands& given) {
    const Operands x = as_integers(b, given);
    if (is_real(b.type(x[0])) || is_real(b.type(x[1]))) throw input_error("shifts need integers; use a cast");
    if (operation == Op::shift_left && x[0].weak && x[1].weak && b.number(x[1])->fits(Type::u8))
        return growing(b, Op::multiply, {x[0], growing(b, Op::pow, {b.literal(std::int64_t{2}), x[1]})});
    return b.apply(operation, b.arithmetic_type({x[0]}), x);
}

Operand invert(Builder& b, Operation, const Operands& x) {
    const Type type = b.type(x[0]);
    return bitwise(b, Op::bit_xor, {x[0], b.literal({type, convert(Value::of(std::int64_t{-1}), Type::i64, type)})});
}

Operand absolute(Builder& b, Operation, const Operands& x) {
    const char kind = kind_of(b.type(x[0]));
    return kind == 'b' || kind == 'u' ? x[0] : arithmetic(b, Op::abs, x);
}

Operand sign_of(Builder& b, Operation, const Operands& x) {
    const Type type = b.arithmetic_type(x);
    const Operand zero = b.literal(std::int64_t{0});
    const Operand unit =
        b.apply(Op::subtract, type, {compare(b, Op::less, {zero, x[0]}), compare(b, Op::less, {x[0], zero})});
    return b.select(compare(b, Op::equal, {x[0], x[0]}), unit, x[0]);
}

Operand ignoring_nan(Builder& b, Operation operation, const Operands& x) {
    const auto is_nan = [&](Operand y) { return compare(b, Op::not_equal, {y, y}); };
    return b.select(is_nan(x[0]), x[1], b.select(is_nan(x[1]), x[0], extreme(b, operation, x)));
}

Operand with_infinity(Builder& b, Operation operation, const Operands& x) {
    if (!is_real(b.type(x[0]))) return b.literal({Type::boolean, {operation == Op::less ? 1U : 0U}});
    return compare(b, operation, {real(b, Op::abs, x), b.literal(std::numeric_limits<double>::infinity())});
}

Operand where(Builder& b, Operation, const Operands& x) {
    return b.select(x[0], x[1], x[2]);
}

Operand clip(Builder& b, Operation, const Operands& x) {
    return extreme(b, Op::min, {extreme(b, Op::max, {x[0], x[1]}), x[2]});
}

Operand with_itself(Builder& b, Operation operation, const Operands& x) {
    return operation == Op::multiply ? growing(b, operation, {x[0], x[0]}) : compare(b, operation, {x[0], x[0]});
}

Operand exp10(Builder& b, Operation, const Operands& x) {
    return real(b, Op::pow, {b.literal(10.0), x[0]});
}

Operand normal_probability(Builder& b, Operation, const Operands& x) {
    const Operand twice = real(b, Op::erfc, {real(b, Op::multiply, {x[0], b.literal(-std::numbers::sqrt2 / 2)})});
    return real(b, Op::multiply, {twice, b.literal(0.5)});
}

Operand by_degree(Builder& b, Operation operation, const Operands& x) {
    return real(b, Op::multiply,
                {x[0], b.literal(operation == Op::multiply ? std::numbers::pi / 180 : 180 / std::numbers::pi)});
}

/// The result has the first operand's type.
Operand scaled(Builder& b, Operation operation, const Operands& x) {
    return b.apply(operation, b.real_type({x[0]}), x);
}

/// An integer's bits, as many as its type has.
Operand bits_of(Builder& b, Operand x) {
    if (is_real(b.type(x))) throw input_error("bits are counted or reversed in an integer; use a cast");
    return b.cast(b.cast(x, type_of('u', bytes_of(b.type(x)))), Type::u64);
}

Operand on_bits(Builder& b, Operation operation, const Operands& x) {
    const Operand wide = b.apply(operation, Type::u64, {bits_of(b, x[0])});
    const Operand unused = b.literal(static_cast<std::int64_t>(64 - 8 * bytes_of(b.type(x[0]))));
    if (operation == Op::reverse_bits) return b.cast(b.apply(Op::shift_right, Type::u64, {wide, unused}), b.type(x[0]));
    return b.cast(operation == Op::leading_zeros ? b.apply(Op::subtract, Type::u64, {wide, unused}) : wide, Type::i64);
}

/// The place of the lowest bit that is set, from 1; 0 for none.
Operand first_set(Builder& b, Operation, const Operands& x) {
    const Operand bits = bits_of(b, x[0]);
    const Operand lowest = b.apply(Op::bit_and, Type::u64, {bits, b.apply(Op::negate, Type::u64, {bits})});
    return b.apply(Op::subtract, Type::i64, {b.literal(std::int64_t{64}), on_bits(b, Op::leading_zeros, {lowest})});
}

/// IEEE 754's remainder, whose quotient is rounded to the nearest even number. Every step is exact.
Operand nearest_remainder(Builder& b, Operation, const Operands& x) {
    const Type type = b.real_type(x);
    const auto of = [&](Operation operation, const Operands& operands) { return b.apply(operation, type, operands); };
    const Operand divisor = of(Op::abs, {x[1]});
    const Operand rest = of(Op::fmod, {of(Op::abs, {x[0]}), of(Op::add, {divisor, divisor})});
    const Operand once = of(Op::subtract, {rest, divisor}), twice = of(Op::subtract, {once, divisor});
    const Operand beyond = b.select(of(Op::less_equal, {divisor, of(Op::add, {once, once})}), twice, once);
    const Operand nearest = b.select(of(Op::less, {divisor, of(Op::add, {rest, rest})}), beyond, rest);
    return of(Op::multiply, {nearest, of(Op::copysign, {b.literal(1.0), x[0]})});
}

constexpr auto all_functions = std::to_array<Function>({
#define ELEMENTARY(operation, names, arity, build, traits) {names, arity, build, Op::operation},
#define PRIMITIVE(operation, names, arity, build, traits, symbol) {names, arity, build, Op::operation},
#define COMPOSED(names, arity, build, operation) {names, arity, build, Op::operation},
#include "formula/functions.inc"
});

}  // namespace

const std::map<std::string_view, const Function*>& functions() {
    static const auto by_name = [] {
        std::map<std::string_view, const Function*> result;
        for (const Function& function : all_functions)
            for (const std::string_view name : io::split(function.names, ' ')) result[name] = &function;
        return result;
    }();
    return by_name;
}

}  // namespace lockstep::formula
