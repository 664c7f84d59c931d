// z^2 + c in each form that the kernels need, on LANES samples of the type REAL. host/mandelbrot/formula.hpp has those
// of the reference.
//
// FUSED  1 where fma(2, zr*zi, ci) equals 2*zr*zi + ci, which it does unless ci is close to underflow

typedef VECTOR(REAL) reals;
typedef VECTOR(COUNT) integers;

typedef struct {
    reals re, im;
} point;

INLINE reals norm(point z) {
    return z.re * z.re + z.im * z.im;
}

INLINE point choose(integers first, point a, point b) {
    return (point){first ? a.re : b.re, first ? a.im : b.im};
}

INLINE point iterate(point z, point c) {
#if FUSED
    const reals im = fma((reals)2, z.re * z.im, c.im);
#else
    const reals im = (z.re + z.re) * z.im + c.im;
#endif
    return (point){(z.re * z.re - z.im * z.im) + c.re, im};
}

// The main cardioid and the period-2 disc, less a margin. Inside the margin the cycle attracts far more strongly than
// rounding pushes, so the rounded orbit is trapped like the exact one.
INLINE integers surely_inside(point c) {
    const REAL margin = 0x1p-12f;
    const reals x = c.re - (REAL)0.25f, yy = c.im * c.im, q = x * x + yy, left = c.re + 1;
    return (q * (q + x) + margin < (REAL)0.25f * yy) | (left * left + yy + margin < (REAL)0.0625f);
}

// One iteration of a sample's difference from the reference orbit Z. `factor` is z + Z, which is 2Z + dz.
// It gives both parts, of vectors or of scalars.
#define NEXT_DIFFERENCE(factor_re, factor_im, dz_re, dz_im, dc_re, dc_im)                                              \
    (factor_re * dz_re - factor_im * dz_im) + dc_re, (factor_re * dz_im + factor_im * dz_re) + dc_im

INLINE point iterate_difference(point factor, point dz, point dc) {
    return (point){NEXT_DIFFERENCE(factor.re, factor.im, dz.re, dz.im, dc.re, dc.im)};
}

// The same for the numbers of floatexp.cl.
#define ITERATE_FLOATEXP_DIFFERENCE(factor, dz, dc) sum(product(factor, dz), dc)
