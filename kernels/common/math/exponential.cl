// exp and the functions that are made from it.

// x = n ln 2 + r with |r| <= ln(2) / 2. Gives n, and e^r - 1 with a few bits to spare.
INLINE Pair FN(reduced_expm1)(Pair x, Real* n) {
    const Real high = FN(within)(x.high, FN(EXP_LIMIT)), low = high == x.high ? x.low : K(0.0);
    *n = fma(high, FN(LOG2_E_1), ROUNDER) - ROUNDER;
    const Pair r = FN(exact_sum)(fma(*n, -FN(LN2_1), high), fma(*n, -FN(LN2_2), low));
    return FN(ordered_sum)(r.high, fma(r.high * r.high, FN(exp_polynomial)(r.high), fma(r.low, r.high, r.low)));
}

// e^x 2^shift
INLINE Real FN(exp_of_pair)(Pair x, Real shift) {
    Real n;
    const Pair rest = FN(reduced_expm1)(x, &n);
    return FN(scale)(FN(plus)(rest, K(1.0)).high, n + shift);
}

// For |x| <= 80, where nothing overflows.
INLINE Pair FN(expm1_pair)(Real x) {
    Real n;
    const Pair rest = FN(reduced_expm1)(FN(exactly)(x), &n);
    const Real factor = FN(power_of_two)(n);
    return FN(sum)(FN(exact_sum)(factor, K(-1.0)), FN(pair)(rest.high * factor, rest.low * factor));
}

INLINE Real FN(exp)(Real x) {
    const Real limited = FN(within)(x, FN(EXP_LIMIT));
    const Real n = fma(limited, FN(LOG2_E_1), ROUNDER) - ROUNDER;
    const Real r = fma(n, -FN(LN2_2), fma(n, -FN(LN2_1), limited));
    return FN(scale)(fma(fma(FN(exp_polynomial)(r), r, K(1.0)), r, K(1.0)), n);
}

FUNCTION Real FN(exp2)(Real x) {
    return FN(exp_of_pair)(FN(product)(FN(exactly)(x), FN(pair)(FN(LN2_1), FN(LN2_2))), K(0.0));
}

FUNCTION Real FN(expm1)(Real x) {
    const Real moderate = x == K(0.0) ? x : FN(expm1_pair)(FN(within)(x, K(80.0))).high;
    if (!ANY(x > K(80.0))) return moderate;
    return x > K(80.0) ? FN(exp)(x) : moderate;
}

FUNCTION Real FN(sinh)(Real x) {
    const Real size = FN(abs)(x);
    const Pair grown = FN(expm1_pair)(FN(at_most)(size, K(40.0)));
    Real result = K(0.5) * FN(sum)(grown, FN(quotient)(grown, FN(plus)(grown, K(1.0)))).high;
    if (ANY(size > K(40.0))) result = size > K(40.0) ? FN(exp_of_pair)(FN(exactly)(size), K(-1.0)) : result;
    return size < FN(TINY) ? x : FN(times_sign)(result, x);
}

FUNCTION Real FN(cosh)(Real x) {
    const Real larger = FN(exp_of_pair)(FN(exactly)(FN(abs)(x)), K(-1.0));
    return larger + FN(divide)(K(0.25), larger);
}

FUNCTION Real FN(tanh)(Real x) {
    const Real size = FN(abs)(x);
    const Pair grown = FN(expm1_pair)(FN(at_most)(size + size, K(40.0)));
    return size < FN(TINY) ? x : FN(times_sign)(FN(rounded)(FN(quotient)(grown, FN(plus)(grown, K(2.0)))), x);
}

// For |x| <= 1.
INLINE Real FN(erf_series)(Real x) {
    return fma(x, FN(erf_polynomial)(x * x), x);
}

// For x >= 1/4.
INLINE Real FN(erfc_tail)(Real x) {
    const Real t = FN(at_most)(x, FN(ERFC_LIMIT));
    const Pair place = FN(quotient)(FN(exact_sum)(t, -FN(ERFC_CENTRE)), FN(exact_sum)(t, FN(ERFC_CENTRE)));
    const Pair scaled = FN(ordered_sum)(K(1.0), FN(erfc_polynomial)(FN(rounded)(place)));
    Real n;
    const Pair gaussian = FN(plus)(FN(reduced_expm1)(FN(exact_product)(t, -t), &n), K(1.0));
    return FN(scale)(FN(rounded)(FN(quotient)(FN(product)(scaled, gaussian), FN(exact_sum)(t + t, K(1.0)))), n);
}

FUNCTION Real FN(erf)(Real x) {
    const Real size = FN(abs)(x);
    return size < K(1.0) ? FN(erf_series)(x) : FN(times_sign)(K(1.0) - FN(erfc_tail)(size), x);
}

FUNCTION Real FN(erfc)(Real x) {
    const Real size = FN(abs)(x), tail = FN(erfc_tail)(size);
    return size < K(0.25) ? K(1.0) - FN(erf_series)(x) : x < K(0.0) ? K(2.0) - tail : tail;
}
