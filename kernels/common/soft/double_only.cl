// What follows arithmetic.cl for doubles: conversions between the formats, and division and roots. Those of floats go
// through doubles, which changes no result (Figueroa, "When is double rounding innocuous?", SIGNUM Newsletter 30(3),
// 1995).

OPERATION ulong soft_widen(uint x) {
    int exponent;
    const ulong digits = (ulong)soft_unpack_f32(x, &exponent) << 29;
    const ulong size = digits + ((ulong)(exponent == 255 ? TOP - 1 : exponent + BIAS - 128) << FRACTION);
    return (ulong)(x >> 31) << 63 | (soft_is_nonzero_f32(x) ? size : 0);
}

OPERATION uint soft_narrow(ulong x) {
    const uint digits = (uint)(x >> 22) & 0x3fffffffU | 0x40000000U | ((uint)x << 10 != 0);
    const uint size = SOFT(isnan)(x) ? 0x7fc00000U : soft_round_f32(SOFT(field)(x) - BIAS + 126, digits);
    return (uint)(x >> 63) << 31 | size;
}

// Both operations find 54 bits in digits of 18. A digit is the remainder times an approximate inverse, rounded to the
// nearest, so a remainder has either sign. It is small, and its low 64 bits are enough.
INLINE long soft_digit(long rest, uint inverse, int shift) {
    return ((long)(int)rest * inverse + (1L << (shift - 1))) >> shift;
}

// For `digits` with its leading bit at 54, and `rest` of the sign of what it lacks, which is less than 1.
INLINE ulong soft_round_digits(int exponent, ulong digits, long rest) {
    return SOFT(round)(exponent, (digits - (rest < 0)) << 8 | (rest != 0));
}

OPERATION ulong SOFT(divide)(ulong a, ulong b) {
    if (!SOFT(is_ordinary)(a) || !SOFT(is_ordinary)(b))
        return SOFT(special_product)(a, SOFT(is_nonzero)(b) && SOFT(fabs)(b) != INFINITE ? b : b ^ INFINITE);
    int first, second;
    ulong rest = SOFT(unpack)(a, &first), quotient = 0;
    const ulong divisor = SOFT(unpack)(b, &second);
    const int doubled = rest < divisor;
    rest <<= doubled;

    // 2^62 / top to 15 bits, and after one of Newton's steps to 28
    const uint top = (uint)(divisor >> 21), guess = 0xffffffffU / (top >> 16) << 14;
    const uint inverse = guess + (uint)((long)guess * (int)((1U << 30) - mul_hi(top, guess)) >> 30);
    UNROLLED for (int i = 0; i < 3; ++i) {
        const ulong digit = soft_digit((long)rest >> 23, inverse, 42);
        rest = (rest << 18) - digit * divisor;
        quotient = (quotient << 18) + digit;
    }
    return ((a ^ b) & SIGN) | soft_round_digits(first - second + BIAS - 1 - doubled, quotient, rest);
}

OPERATION ulong SOFT(sqrt)(ulong x) {
    if (x - 1 >= INFINITE - 1) return x == INFINITE || !SOFT(is_nonzero)(x) ? x : NOT_A_NUMBER;
    int exponent;
    ulong square = SOFT(unpack)(x, &exponent);
    square <<= ~exponent & 1;

    // With v = top / 2^30 in [1, 4): 2^31 / sqrt(v) to 9% by a line, and after three of Newton's steps to 23 bits
    const uint top = (uint)(square >> 22);
    uint inverse = 0x88800000U - mul_hi(top, 0x4e080000U);
    UNROLLED for (int i = 0; i < 3; ++i) inverse = mul_hi(inverse, (3U << 28) - mul_hi(top, mul_hi(inverse, inverse)))
                                                   << 3;
    ulong root = soft_digit(top >> 1, inverse, 42);
    root = (root << 18) + soft_digit((long)(square - (root * root << 16)) >> 8, inverse, 40);
    root = (root << 18) + soft_digit((long)((square << 20) - root * root) >> 8, inverse, 42);
    return soft_round_digits((exponent + BIAS >> 1) - 1, root, (square << 56) - root * root);
}

INLINE uint soft_divide_f32(uint a, uint b) {
    return soft_narrow(SOFT(divide)(soft_widen(a), soft_widen(b)));
}

INLINE uint soft_sqrt_f32(uint x) {
    return soft_narrow(SOFT(sqrt)(soft_widen(x)));
}
