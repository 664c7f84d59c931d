// What the code that is generated from a formula needs, beside the functions in math/. A value is a vector of long,
// ulong, float or double; booleans and narrow integers are held in a long, and float16 in a float.
//
// LANES       values a vector
// HAS_DOUBLE  whether the code may use doubles

#include "common/divide_sqrt.cl"
#include "common/vector.cl"

#if HAS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define FUNCTION static inline

// For a loop over the lanes: kept out of a CPU's main path, and free of a GPU's stack.
#if LANES == 1
#define LANE_BY_LANE INLINE
#else
#define LANE_BY_LANE static __attribute__((noinline))
#endif

#define BITS_OF(type, scalar) PASTE(as_, type)(scalar)

// From a comparison to 0 or 1, and back to a condition for values as wide as `type`.
#define TRUTH(mask) (CAST(long, mask) & 1L)
#define CONDITION(type, truth) (CAST(type, truth) != (type)0)
#define ANY_LANE(truth) ANY(truth)
#if LANES == 1
#define FIRST_LANE(value) (value)
#else
#define FIRST_LANE(value) (value).s0
#endif

// Integer arithmetic wraps round, and no operation on it traps.
#define Long VECTOR(long)
#define Ulong VECTOR(ulong)

// `b` is not 0. A processor divides integers one at a time, but doubles by the vector. Below 2^52 an integer is the
// fraction of itself + 2^52, and the rounded quotient is exact or 1 too large. A compiler does better with a constant.
INLINE Ulong quotient_of(Ulong a, Ulong b) {
#if LANES > 1 && HAS_DOUBLE && defined(__clang__) && !defined(__SPIR__)
    if (!__builtin_constant_p(b.s0) && !ANY((a | b) >> 52)) {
        const ulong offset = as_ulong(0x1p52);
        const VECTOR(double) x = AS(double, a | offset) - 0x1p52, y = AS(double, b | offset) - 0x1p52;
        const VECTOR(double) rounded = x / y + 0x1p52;
        return AS(ulong, rounded) - offset + AS(ulong, (rounded - 0x1p52) * y > x);
    }
#endif
    return a / b;
}

INLINE Ulong floor_divide_u64(Ulong a, Ulong b) {
    return b == 0UL ? b : quotient_of(a, b == 0UL ? SPLAT(ulong, 1) : b);
}

INLINE Ulong fmod_u64(Ulong a, Ulong b) {
    return b == 0UL ? b : a - floor_divide_u64(a, b) * b;
}

INLINE Ulong mod_u64(Ulong a, Ulong b) {
    return fmod_u64(a, b);
}

INLINE Long negated_if(Long mask, Ulong x) {
    return AS(long, mask ? -x : x);
}

INLINE Ulong magnitude(Long x) {
    return AS(ulong, negated_if(x < 0L, AS(ulong, x)));
}

INLINE Long abs_i64(Long x) {
    return AS(long, magnitude(x));
}

INLINE Long fmod_i64(Long a, Long b) {
    return negated_if(a < 0L, fmod_u64(magnitude(a), magnitude(b)));
}

INLINE Long mod_i64(Long a, Long b) {
    const Long rest = fmod_i64(a, b);
    return (rest != 0L) & ((a ^ b) < 0L) ? rest + b : rest;
}

INLINE Long floor_divide_i64(Long a, Long b) {
    const Long is_negative = ((a ^ b) < 0L) & (a != 0L) & (b != 0L);
    const Long size = AS(long, floor_divide_u64(magnitude(a) - AS(ulong, TRUTH(is_negative)), magnitude(b)));
    return is_negative ? ~size : size;
}

FUNCTION Ulong pow_u64(Ulong base, Ulong exponent) {
    Ulong power = 1;
    for (; ANY(exponent != 0UL); exponent >>= 1, base *= base) power = (exponent & 1UL) != 0UL ? power * base : power;
    return power;
}

FUNCTION Long pow_i64(Long base, Long exponent) {
    const Long power = AS(long, pow_u64(AS(ulong, base), AS(ulong, exponent < 0L ? exponent & 1L : exponent)));
    return (exponent < 0L) & (magnitude(base) != 1UL) ? SPLAT(long, 0) : power;
}

INLINE Ulong shift_left_u64(Ulong a, Ulong count) {
    return count < 64UL ? a << count : SPLAT(ulong, 0);
}

INLINE Ulong shift_right_u64(Ulong a, Ulong count) {
    return count < 64UL ? a >> count : SPLAT(ulong, 0);
}

INLINE Long shift_left_i64(Long a, Long count) {
    return AS(long, shift_left_u64(AS(ulong, a), AS(ulong, count)));
}

INLINE Long shift_right_i64(Long a, Long count) {
    return a >> (AS(ulong, count) < 64UL ? count : SPLAT(long, 63));
}

#define count_ones_u64 popcount
#define leading_zeros_u64 clz

INLINE Ulong reverse_bits_u64(Ulong x) {
    UNROLLED for (int width = 1; width < 64; width *= 2) {
        const ulong low_parts = ~0UL / ((1UL << width) + 1);
        x = (x & low_parts) << (ulong)width | (x >> (ulong)width & low_parts);
    }
    return x;
}

#undef Long
#undef Ulong

// Truncates to an integer type that runs from `least` to `most`, and saturates; NaN gives 0. `end` is most + 1.
#define DEFINE_SATURATE(name, real, integer)                                                                           \
    INLINE VECTOR(integer) name(VECTOR(real) x, real least, real end, integer most) {                                  \
        const VECTOR(real) safe = x < least ? SPLAT(real, least) : x < end ? x : SPLAT(real, 0);                       \
        return CAST(long, x >= end) != 0L ? SPLAT(integer, most) : CAST(integer, safe);                                \
    }

DEFINE_SATURATE(saturate_f32_i64, float, long)
DEFINE_SATURATE(saturate_f32_u64, float, ulong)

// float16 is handled by its bits, because drivers' own conversions disagree on rounding and on NaN.
INLINE VECTOR(float) from_half_bits(VECTOR(uint) bits) {
    const VECTOR(uint) size = bits & 0x7fffU;
    const VECTOR(uint) wide = (size << 13) + (size >= 0x7c00U ? SPLAT(uint, 224 << 23) : SPLAT(uint, 112 << 23));
    return AS(float, (size < 0x400U ? AS(uint, CAST(float, size) * 0x1p-24f) : wide) | (bits & 0x8000U) << 16);
}

INLINE VECTOR(uint) to_half_bits(VECTOR(float) x) {
    const VECTOR(uint) size = AS(uint, x) & 0x7fffffffU;
    const VECTOR(uint) denormal = AS(uint, AS(float, size) + 0.5f) - 0x3f000000U;  // floats near 1/2 are 2^-24 apart
    const VECTOR(uint) normal = (size - (112U << 23) + 0xfffU + (size >> 13 & 1U)) >> 13;
    const VECTOR(uint) bits = size < (113U << 23) ? denormal : size < (143U << 23) ? normal : SPLAT(uint, 0x7c00);
    return size > 0x7f800000U ? SPLAT(uint, 0x7e00) : bits | (AS(uint, x) >> 16 & 0x8000U);
}

INLINE VECTOR(float) round_to_half_f32(VECTOR(float) x) {
    return from_half_bits(to_half_bits(x));
}

#if HAS_DOUBLE
DEFINE_SATURATE(saturate_f64_i64, double, long)
DEFINE_SATURATE(saturate_f64_u64, double, ulong)

// Rounds to odd: the last `dropped` bits are folded into the one above them. If two more bits remain than a narrower
// type has, rounding to that type then gives what rounding x would (Boldo and Melquiond, IEEE Trans. Computers 57(4),
// 2008).
INLINE VECTOR(double) round_to_odd(VECTOR(double) x, int dropped) {
    const VECTOR(ulong) bits = AS(ulong, x);
    const ulong lost = (1UL << dropped) - 1;
    return AS(double, (bits | ((bits & lost) + lost)) & ~lost);
}

// Equals a plain conversion. That would let an optimiser narrow a division before it to an approximate float one.
INLINE VECTOR(float) round_to_float_f64(VECTOR(double) x) {
    return CAST(float, round_to_odd(x, 27));
}

INLINE VECTOR(float) round_to_half_f64(VECTOR(double) x) {
    return round_to_half_f32(CAST(float, round_to_odd(x, 29)));
}
#endif
