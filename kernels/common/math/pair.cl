// Numbers of about twice the precision, each the unevaluated sum of a high part and a much smaller low part.

typedef struct {
    Real high, low;
} Pair;

INLINE Pair FN(pair)(Real high, Real low) {
    const Pair result = {high, low};
    return result;
}

INLINE Pair FN(exactly)(Real x) {
    return FN(pair)(x, K(0.0));
}

INLINE Real FN(rounded)(Pair x) {
    return x.high + x.low;
}

INLINE Pair FN(negated)(Pair x) {
    return FN(pair)(-x.high, -x.low);
}

INLINE Pair FN(choose)(Mask first, Pair a, Pair b) {
    return FN(pair)(first ? a.high : b.high, first ? a.low : b.low);
}

// Exact if a is zero or at least as large as b.
INLINE Pair FN(ordered_sum)(Real a, Real b) {
    const Real sum = a + b;
    return FN(pair)(sum, (a - sum) + b);
}

INLINE Pair FN(exact_sum)(Real a, Real b) {
    const Real sum = a + b, from_b = sum - a;
    return FN(pair)(sum, (a - (sum - from_b)) + (b - from_b));
}

INLINE Pair FN(exact_product)(Real a, Real b) {
    const Real product = a * b;
    return FN(pair)(product, fma(a, b, -product));
}

INLINE Pair FN(sum)(Pair a, Pair b) {
    const Pair sum = FN(exact_sum)(a.high, b.high);
    return FN(ordered_sum)(sum.high, sum.low + (a.low + b.low));
}

INLINE Pair FN(plus)(Pair a, Real b) {
    const Pair sum = FN(exact_sum)(a.high, b);
    return FN(ordered_sum)(sum.high, sum.low + a.low);
}

INLINE Pair FN(product)(Pair a, Pair b) {
    const Pair product = FN(exact_product)(a.high, b.high);
    return FN(pair)(product.high, fma(a.high, b.low, fma(a.low, b.high, product.low)));
}

INLINE Pair FN(quotient)(Pair a, Pair b) {
    const Real quotient = FN(divide)(a.high, b.high);
    return FN(pair)(quotient, FN(divide)(fma(-quotient, b.low, fma(-quotient, b.high, a.high) + a.low), b.high));
}

INLINE Pair FN(root)(Pair x) {
    const Real root = FN(sqrt)(x.high);
    return FN(pair)(root, root == K(0.0) ? root : FN(divide)(fma(-root, root, x.high) + x.low, root + root));
}
