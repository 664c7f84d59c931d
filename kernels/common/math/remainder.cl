// C's fmod, and NumPy's % and //, on floating-point numbers.

// Exact. Each pass takes off as large a multiple of the divisor as one fma can without rounding.
FUNCTION Real FN(fmod)(Real a, Real b) {
    const Real divisor = FN(abs)(b);
    Real rest = ((FN(abs)(a) < INFINITE) & (divisor > K(0.0))) ? FN(abs)(a) : NOT_A_NUMBER;
    Real least, exponent;
    const Real digits = FN(split)(divisor, &least);
    // The count covers the whole range of exponents, and ends the loop where flushed denormals stall it.
    for (int passes = 2 * FN(BIAS) / (FN(FRACTION_BITS) - 4) + 4; passes > 0 && ANY(rest >= divisor); --passes) {
        FN(split)(rest, &exponent);
        const Real step = FN(scale)(digits, FN(max)(least, exponent - SPLAT(SCALAR, FN(FRACTION_BITS) - 2)));
        const Real less = fma(-FN(floor)(FN(divide)(rest, step)), step, rest);
        rest = rest >= divisor ? (less < K(0.0) ? less + step : less) : rest;
    }
    return FN(times_sign)(rest, a);
}

INLINE Mask FN(has_other_sign)(Real rest, Real divisor) {
    return (rest != K(0.0)) & ((rest < K(0.0)) ^ (divisor < K(0.0)));
}

FUNCTION Real FN(mod)(Real a, Real b) {
    const Real rest = FN(fmod)(a, b);
    return FN(has_other_sign)(rest, b) ? rest + b : FN(copysign)(rest, b);
}

FUNCTION Real FN(floor_divide)(Real a, Real b) {
    const Real rest = FN(fmod)(a, b), plain = FN(divide)(a, b);
    const Real near_whole = FN(divide)(a - rest, b) - (FN(has_other_sign)(rest, b) ? K(1.0) : K(0.0));
    const Real below = FN(floor)(near_whole);
    const Real whole = near_whole - below > K(0.5) ? below + K(1.0) : below;
    return b == K(0.0) ? plain : near_whole == K(0.0) ? FN(copysign)(K(0.0), plain) : whole;
}
