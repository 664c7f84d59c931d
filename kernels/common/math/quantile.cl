// The normal distribution's quantile function, by the three rational functions of Wichura, "Algorithm AS 241: The
// percentage points of the normal distribution", Applied Statistics 37(3), 1988.

// The coefficients start with the highest power.
INLINE Real FN(septic)(Real x, Real a, Real b, Real c, Real d, Real e, Real f, Real g, Real h) {
    return fma(fma(fma(fma(fma(fma(fma(a, x, b), x, c), x, d), x, e), x, f), x, g), x, h);
}

FUNCTION Real FN(ndtri)(Real p) {
    const Real q = p - K(0.5), tail = FN(sqrt)(-FN(log)(q < K(0.0) ? p : K(1.0) - p));
    const Real r = fma(-q, q, K(0.180625)), s = tail - K(1.6);
    const Mask is_central = FN(abs)(q) <= K(0.425), is_remote = tail > K(5.0);
    const Real central_above =
        FN(septic)(r, K(2509.0809287301227), K(33430.57558358813), K(67265.7709270087), K(45921.95393154987),
                   K(13731.69376550946), K(1971.5909503065513), K(133.14166789178438), K(3.3871328727963665));
    const Real central_below =
        FN(septic)(r, K(5226.495278852854), K(28729.085735721943), K(39307.89580009271), K(21213.794301586597),
                   K(5394.196021424751), K(687.1870074920579), K(42.31333070160091), K(1.0));
    Real above =
        FN(septic)(s, K(0.0007745450142783414), K(0.022723844989269184), K(0.2417807251774506), K(1.2704582524523684),
                   K(3.6478483247632045), K(5.769497221460691), K(4.630337846156546), K(1.4234371107496835));
    Real below =
        FN(septic)(s, K(1.0507500716444169e-09), K(0.0005475938084995345), K(0.015198666563616457),
                   K(0.14810397642748008), K(0.6897673349851), K(1.6763848301838038), K(2.053191626637759), K(1.0));
    if (ANY(is_remote)) {
        const Real t = tail - K(5.0);
        const Real remote_above = FN(septic)(t, K(2.0103343992922881e-07), K(2.7115555687434876e-05),
                                             K(0.0012426609473880784), K(0.026532189526576124), K(0.29656057182850487),
                                             K(1.7848265399172913), K(5.463784911164114), K(6.657904643501103));
        const Real remote_below = FN(septic)(
            t, K(2.0442631033899397e-15), K(1.421511758316446e-07), K(1.8463183175100548e-05), K(0.0007868691311456133),
            K(0.014875361290850615), K(0.1369298809227358), K(0.599832206555888), K(1.0));
        above = is_remote ? remote_above : above;
        below = is_remote ? remote_below : below;
    }
    const Real size = FN(divide)(is_central ? FN(abs)(q) * central_above : above, is_central ? central_below : below);
    return FN(times_sign)(tail == INFINITE ? tail : size, q);
}
