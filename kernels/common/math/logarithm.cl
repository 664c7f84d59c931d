// log and the functions that are made from it. With x = m 2^n and s = (m - 1) / (m + 1), log x = n ln 2 + 2 atanh s.

// `value` if x is positive and finite, else the logarithm of x.
INLINE Real FN(with_log_limits)(Real x, Real value) {
    return x > K(0.0) ? (x < INFINITE ? value : x) : x == K(0.0) ? -INFINITE : NOT_A_NUMBER;
}

// For a positive and finite x, with the 11 extra bits that pow needs.
INLINE Pair FN(log_pair)(Real x) {
    Real n;
    const Real m = FN(split)(x, &n);
    const Pair s = FN(quotient)(FN(exactly)(m - K(1.0)), FN(exact_sum)(m, K(1.0)));
    const Pair square = FN(product)(s, s);
    const Real z = FN(rounded)(square);
    const Pair series =
        FN(sum)(FN(pair)(K(2.0) * FN(THIRD_1), K(2.0) * FN(THIRD_2)), FN(exact_product)(z, FN(log_polynomial)(z)));
    const Pair of_m = FN(product)(s, FN(plus)(FN(product)(square, series), K(2.0)));
    return FN(sum)(FN(product)(FN(exactly)(n), FN(pair)(FN(LN2_1), FN(LN2_2))), of_m);
}

INLINE Real FN(log_of_pair)(Pair x) {
    return FN(plus)(FN(log_pair)(x.high), FN(divide)(x.low, x.high)).high;
}

INLINE Real FN(log)(Real x) {
    Real n;
    const Real f = FN(split)(x, &n) - K(1.0), s = FN(divide)(f, f + K(2.0)), z = s * s;
    const Real series = z * fma(z, FN(log_polynomial)(z), K(2.0) * FN(THIRD_1));
    const Real bend = K(0.5) * f * f;  // 2s = f - bend + s bend, which keeps the rounding of s out of the main term
    return FN(with_log_limits)(x, fma(n, FN(LN2_1), f - (bend - fma(s, bend + series, n * FN(LN2_2)))));
}

FUNCTION Real FN(log2)(Real x) {
    return FN(with_log_limits)(x, FN(rounded)(FN(product)(FN(log_pair)(x), FN(pair)(FN(LOG2_E_1), FN(LOG2_E_2)))));
}

FUNCTION Real FN(log10)(Real x) {
    return FN(with_log_limits)(x, FN(rounded)(FN(product)(FN(log_pair)(x), FN(pair)(FN(LOG10_E_1), FN(LOG10_E_2)))));
}

FUNCTION Real FN(log1p)(Real x) {
    const Pair sum = FN(ordered_sum)(x > K(1.0) ? x : K(1.0), x > K(1.0) ? K(1.0) : x);
    const Real small = x == K(0.0) ? x : fma(x * x, fma(x, FN(THIRD_1), K(-0.5)), x);
    return FN(abs)(x) < FN(TINY) ? small : FN(with_log_limits)(sum.high, FN(log_of_pair)(sum));
}

// log(x + sqrt(x^2 + offset)) for x >= 0, where a large x must not be squared.
INLINE Real FN(inverse_hyperbolic)(Real x, Real offset) {
    const Mask large = x * FN(TINY) > K(1.0);
    const Pair sum = FN(plus)(FN(root)(FN(plus)(FN(exact_product)(x, x), offset)), x);
    const Pair inner = FN(choose)(large, FN(exactly)(x), sum);
    const Real rest = large ? FN(LN2_1) : FN(divide)(inner.low, inner.high);
    return x < INFINITE ? FN(plus)(FN(log_pair)(inner.high), rest).high : x;
}

FUNCTION Real FN(asinh)(Real x) {
    const Real size = FN(abs)(x);
    return size < FN(TINY) ? x : FN(times_sign)(FN(inverse_hyperbolic)(size, K(1.0)), x);
}

FUNCTION Real FN(acosh)(Real x) {
    return x < K(1.0) ? NOT_A_NUMBER : FN(inverse_hyperbolic)(x, K(-1.0));
}

FUNCTION Real FN(atanh)(Real x) {
    const Real size = FN(abs)(x);
    const Pair ratio = FN(quotient)(FN(ordered_sum)(K(1.0), size), FN(ordered_sum)(K(1.0), -size));
    const Real result = size < K(1.0) ? K(0.5) * FN(log_of_pair)(ratio) : size == K(1.0) ? INFINITE : NOT_A_NUMBER;
    return size < FN(TINY) ? x : FN(times_sign)(result, x);
}

// The special cases are C's.
FUNCTION Real FN(pow)(Real x, Real y) {
    const Real size = FN(abs)(x);
    const Pair logarithm = FN(log_pair)(size);
    const Pair exponent =
        FN(product)(FN(pair)(FN(with_log_limits)(size, logarithm.high), logarithm.low), FN(exactly)(y));
    const Real power = ((size == K(1.0)) & (y == y)) ? size : FN(exp_of_pair)(exponent, K(0.0));
    const Mask whole = FN(rint)(y) == y;
    const Mask odd = whole & (FN(rint)(K(0.5) * y) != K(0.5) * y);
    const Mask complex_result = (x < K(0.0)) & (size < INFINITE) & (FN(rint)(y) != y);
    const Real result = complex_result ? NOT_A_NUMBER : odd ? FN(times_sign)(power, x) : power;
    return ((y == K(0.0)) | (x == K(1.0))) ? K(1.0) : result;
}

FUNCTION Real FN(cbrt)(Real x) {
    const Real size = FN(abs)(x);
    const Real root = FN(exp_of_pair)(FN(product)(FN(log_pair)(size), FN(pair)(FN(THIRD_1), FN(THIRD_2))), K(0.0));
    return ((size > K(0.0)) & (size < INFINITE)) ? FN(times_sign)(root, x) : x;
}
