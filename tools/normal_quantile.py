"""Prints host/montecarlo/normal_quantile.inc: the normal distribution's quantile function as one polynomial.

With w = -log(4 u (1 - u)), the quantile of u is (2 u - 1) g, where g is a smooth function of s = sqrt(w + OFFSET)
over the whole range of u. One polynomial without a branch suits vectors better than the usual three pieces.
"""

import mpmath

mpmath.mp.dps = 60
OFFSET = 2


def g(s: mpmath.mpf) -> mpmath.mpf:
    x = mpmath.sqrt(-mpmath.expm1(OFFSET - s * s))
    return mpmath.sqrt(2) * mpmath.erfinv(x) / x


def fit(name: str, bits: int, terms: int) -> None:
    """For u from 2^-bits to 1 - 2^-bits, as a polynomial in s * scale + shift, which runs from -1 to 1."""
    low, high = mpmath.sqrt(OFFSET), mpmath.sqrt(OFFSET + (bits - 2) * mpmath.log(2))
    scale, shift = 2 / (high - low), -(high + low) / (high - low)
    coefficients = mpmath.chebyfit(lambda t: g((t - shift) / scale + mpmath.mpf(10) ** -40), [-1, 1], terms)
    print(f"const QuantileFit {name}{{{OFFSET}, {float(scale)!r}, {float(shift)!r}, {{")
    for first in range(0, terms, 4):
        print("    " + " ".join(f"{float(c)!r}," for c in coefficients[first:][:4]))
    print("}};")


if __name__ == "__main__":
    print("// Written by tools/normal_quantile.py. The coefficients start with the highest power.")
    fit("single_fit", 49, 16)
    fit("double_fit", 53, 36)
