// IEEE 754 arithmetic from integers, rounded to nearest, for the format that binary32.cl or binary64.cl selects. A real
// is held as its bits. For the methods see Muller and others, "Handbook of Floating-Point Arithmetic", on software
// implementations. No function has a loop, and all NaNs that they make are the same.
//
// SOFT(name)       a function's name for this format
// Bits, Signed     the integers as wide as a real
// WIDTH, FRACTION  the bits of a real, and of its fraction
// TOP              the exponent field of infinity

#define SIGN ((Bits)1 << (WIDTH - 1))
#define HIDDEN ((Bits)1 << FRACTION)
#define INFINITE ((Bits)TOP << FRACTION)
#define NOT_A_NUMBER (INFINITE | HIDDEN >> 1)
#define BIAS (TOP / 2)
#define GUARD (WIDTH - 2 - FRACTION)  // the bits below the last place, before rounding
#define Wide PASTE(Bits, 2)

INLINE Bits SOFT(fabs)(Bits x) {
    return x & ~SIGN;
}

INLINE Bits SOFT(negate)(Bits x) {
    return x ^ SIGN;
}

INLINE int SOFT(field)(Bits x) {
    return (int)(x >> FRACTION) & TOP;
}

INLINE int SOFT(isnan)(Bits x) {
    return SOFT(fabs)(x) > INFINITE;
}

INLINE int SOFT(isfinite)(Bits x) {
    return SOFT(field)(x) != TOP;
}

INLINE int SOFT(is_nonzero)(Bits x) {
    return SOFT(fabs)(x) != 0;
}

// Neither zero, nor infinite, nor NaN.
INLINE int SOFT(is_ordinary)(Bits x) {
    return SOFT(fabs)(x) - 1 < INFINITE - 1;
}

// Integers that compare as the numbers do.
INLINE Signed SOFT(key)(Bits x) {
    return (Signed)x < 0 ? (Signed)(SIGN - x) : (Signed)x;
}

INLINE int SOFT(less)(Bits a, Bits b) {
    return (SOFT(key)(a) < SOFT(key)(b)) & !SOFT(isnan)(a) & !SOFT(isnan)(b);
}

INLINE int SOFT(less_equal)(Bits a, Bits b) {
    return (SOFT(key)(a) <= SOFT(key)(b)) & !SOFT(isnan)(a) & !SOFT(isnan)(b);
}

INLINE int SOFT(greater)(Bits a, Bits b) {
    return SOFT(less)(b, a);
}

INLINE int SOFT(greater_equal)(Bits a, Bits b) {
    return SOFT(less_equal)(b, a);
}

INLINE int SOFT(equal)(Bits a, Bits b) {
    return ((a == b) & !SOFT(isnan)(a)) | !SOFT(is_nonzero)(a | b);
}

INLINE int SOFT(not_equal)(Bits a, Bits b) {
    return !SOFT(equal)(a, b);
}

// A shift to the right whose last bit is "sticky": it is set if any bit was lost. x is below SIGN.
INLINE Bits SOFT(shift_sticky)(Bits x, int count) {
    count = min(count, WIDTH - 1);
    const Bits kept = x >> count;
    return kept | (kept << count != x);
}

// The leading bit of `digits` is next to the top, unless the result is denormal. It is added to the exponent field,
// which is therefore given less 1. So is a carry out of the rounding.
INLINE Bits SOFT(pack)(int exponent, Bits digits) {
    return ((Bits)exponent << FRACTION) + ((digits + ((1 << (GUARD - 1)) - 1) + (digits >> GUARD & 1)) >> GUARD);
}

// The same for any exponent.
INLINE Bits SOFT(round)(int exponent, Bits digits) {
    if ((uint)exponent > TOP - 2) {
        digits = exponent < 0 ? SOFT(shift_sticky)(digits, -exponent) : 0;
        exponent = exponent < 0 ? 0 : TOP;
    }
    return SOFT(pack)(exponent, digits);
}

// The significand of a finite x other than 0, with its leading bit at HIDDEN. A denormal's exponent is below 1.
INLINE Bits SOFT(unpack)(Bits x, int* exponent) {
    *exponent = SOFT(field)(x);
    if (*exponent == 0) {
        const int shift = (int)clz(SOFT(fabs)(x)) - (GUARD + 1);
        *exponent = 1 - shift;
        x <<= shift;
    }
    return (x & (HIDDEN - 1)) | HIDDEN;
}

OPERATION Bits SOFT(general_add)(Bits a, Bits b) {
    const bool swaps = SOFT(fabs)(a) < SOFT(fabs)(b), subtracts = (Signed)(a ^ b) < 0;
    const Bits large = swaps ? b : a, small = swaps ? a : b;
    const int exponent = max(SOFT(field)(large) - 1, 0), other = max(SOFT(field)(small) - 1, 0);
    const Bits digits = (large - ((Bits)exponent << FRACTION)) << (GUARD - 1);
    const Bits addend = SOFT(shift_sticky)((small - ((Bits)other << FRACTION)) << (GUARD - 1), exponent - other);
    const Bits sum = subtracts ? digits - addend : digits + addend;
    const int shift = min((int)clz(sum) - 2, exponent);
    if (sum == 0 || exponent >= TOP - 2) {
        if (exponent == TOP - 1) return (a ^ b) == SIGN ? NOT_A_NUMBER : large;
        if (sum == 0) return a & b & SIGN;
        if (shift < 0) return (large & SIGN) | INFINITE;
    }
    return (large & SIGN) | SOFT(pack)(exponent - shift, sum << (shift + 1));
}

// For factors that are not both ordinary.
INLINE Bits SOFT(special_product)(Bits a, Bits b) {
    const Bits large = max(SOFT(fabs)(a), SOFT(fabs)(b)), small = min(SOFT(fabs)(a), SOFT(fabs)(b));
    if (large > INFINITE || (large == INFINITE && small == 0)) return NOT_A_NUMBER;
    return ((a ^ b) & SIGN) | (large == INFINITE ? INFINITE : 0);
}

OPERATION Bits SOFT(general_multiply)(Bits a, Bits b) {
    int first = SOFT(field)(a), second = SOFT(field)(b);
    Bits x = (a & (HIDDEN - 1)) | HIDDEN, y = (b & (HIDDEN - 1)) | HIDDEN;
    if (max((uint)(first - 1), (uint)(second - 1)) >= TOP - 1) {
        if (!SOFT(is_ordinary)(a) || !SOFT(is_ordinary)(b)) return SOFT(special_product)(a, b);
        x = SOFT(unpack)(a, &first);
        y = SOFT(unpack)(b, &second);
    }
    const Wide product = SOFT(product)(x, y);
    const int carry = (int)(product.hi >> (WIDTH - 3));
    const Bits digits = product.hi << (2 - carry) | (product.lo != 0);
    return ((a ^ b) & SIGN) | SOFT(round)(first + second - (BIAS + 1) + carry, digits);
}

INLINE Wide SOFT(shift_wide_sticky)(Wide x, int count) {
    if (count >= WIDTH) return (Wide)(SOFT(shift_sticky)(x.hi, count - WIDTH) | (x.lo != 0), (Bits)0);
    const int rest = WIDTH - 1 - count;
    return (Wide)(x.hi << 1 << rest | x.lo >> count | (x.lo << 1 << rest != 0), x.hi >> count);
}

INLINE Wide SOFT(negate_wide_if)(bool negates, Wide x) {
    return negates ? (Wide)(-x.lo, ~x.hi + (x.lo == 0)) : x;
}

// The addend and the product are aligned in two words. Whichever loses bits there is too small to cancel the other.
OPERATION Bits SOFT(fma)(Bits a, Bits b, Bits c) {
    if (!SOFT(is_ordinary)(a) || !SOFT(is_ordinary)(b)) {
        const Bits product = SOFT(special_product)(a, b);
        if (!SOFT(is_nonzero)(product)) return SOFT(is_nonzero)(c) ? c : product & c;
        return SOFT(isnan)(c) || (product ^ c) == SIGN ? NOT_A_NUMBER : product;
    }
    if (!SOFT(isfinite)(c)) return c;
    int first, second, third;
    const Wide product = SOFT(product)(SOFT(unpack)(a, &first), SOFT(unpack)(b, &second));
    const Bits digits = SOFT(unpack)(c, &third) << (GUARD - 2);
    const Wide addend = (Wide)((Bits)0, SOFT(is_nonzero)(c) ? digits : 0);
    const int exponent = first + second - BIAS, gap = SOFT(is_nonzero)(c) ? exponent - third : 0;

    const Wide large = gap < 0 ? addend : product, small = gap < 0 ? product : addend;
    const Wide aligned = SOFT(negate_wide_if)((Signed)(a ^ b ^ c) < 0, SOFT(shift_wide_sticky)(small, abs(gap)));
    const Bits low = large.lo + aligned.lo, high = large.hi + aligned.hi + (low < large.lo);
    const Bits sign = ((gap < 0 ? c : a ^ b) ^ high) & SIGN;
    Wide sum = SOFT(negate_wide_if)((Signed)high < 0, (Wide)(low, high));
    int scale = exponent - min(gap, 0) + 1;
    if (sum.hi == 0) {
        if (sum.lo == 0) return 0;
        sum = (Wide)(sum.lo << (WIDTH - 1), sum.lo >> 1);
        scale -= WIDTH - 1;
    }
    const int shift = (int)clz(sum.hi) - 1;
    const Bits result = sum.hi << shift | sum.lo >> 1 >> (WIDTH - 1 - shift) | (sum.lo << shift != 0);
    return sign | SOFT(round)(scale - shift, result);
}

OPERATION Bits SOFT(from_ulong)(ulong x) {
    const int shift = (int)clz(x | 1);
    const Bits digits = (Bits)(x << shift >> (65 - WIDTH)) | (x << shift << (WIDTH - 1) != 0);
    return x == 0 ? 0 : SOFT(pack)(BIAS + 62 - shift, digits);
}

// Mesa 22.3 loses the sign if this compares a widened int with 0, and takes its `abs`.
INLINE Bits SOFT(from_long)(long x) {
    const ulong flip = x >> 63;
    return ((Bits)flip & SIGN) | SOFT(from_ulong)((x ^ flip) - flip);
}

// Truncates. As in C, the number must fit the integer type that the caller takes from these bits.
OPERATION ulong SOFT(to_integer)(Bits x) {
    const int exponent = SOFT(field)(x) - BIAS;
    const ulong size = exponent < 0 ? 0 : ((ulong)x << (63 - FRACTION) | 1UL << 63) >> (63 - exponent);
    return (Signed)x < 0 ? -size : size;
}
