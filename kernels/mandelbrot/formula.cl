// A formula's iteration on LANES samples of the type REAL. The host spells the formula out as a macro, in the opcodes
// of host/mandelbrot/formula.hpp, and each opcode is one function here and two in difference.cl.
//
// FORMULA(LINE, OP, ROT)  such as LINE(0, OP(absx) OP(sqr)) LINE(1, OP(sqr) ROT(cos, sin)), for LINES taken in turn
// JULIA     1 if c is a constant, and z starts at the sample's point
// TANGENTS  the derivatives of z by that point that are followed: none, a complex one, or one along each axis
// SHORT_LINE  1 if an iteration is only a few operations
// FUSED     n if every nth way of z^2 + c takes fma(2, zr*zi, ci) for 2*zr*zi + ci, and 0 for none. They are equal
// unless
//           ci is close to underflow.

// A long iteration hides the cost of a loop by itself, and would take long to compile many times over.
#if SHORT_LINE
#define UNROLLED_IF_SHORT UNROLLED
#else
#define UNROLLED_IF_SHORT _Pragma("unroll 1")
#endif

typedef VECTOR(REAL) reals;
typedef VECTOR(COUNT) integers;

typedef struct {
    reals re, im;
} point;

#define TANGENT_ROOM (TANGENTS > 0 ? TANGENTS : 1)
#define EACH_TANGENT UNROLLED for (int i = 0; i < TANGENTS; ++i)

typedef struct {
    point z, tangents[TANGENT_ROOM];
} dual;

INLINE reals norm(point z) {
    return z.re * z.re + z.im * z.im;
}

INLINE point plus(point a, point b) {
    return (point){a.re + b.re, a.im + b.im};
}

INLINE point times(point a, point b) {
    return (point){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

INLINE point choose(integers first, point a, point b) {
    return (point){first ? a.re : b.re, first ? a.im : b.im};
}

INLINE dual choose_dual(integers first, dual a, dual b) {
    a.z = choose(first, a.z, b.z);
    EACH_TANGENT a.tangents[i] = choose(first, a.tangents[i], b.tangents[i]);
    return a;
}

// The tangent of the sample's own point.
INLINE point unit_along(int axis, REAL unit) {
    return (point){(reals)(axis == 0 ? unit : 0), (reals)(axis == 0 ? 0 : unit)};
}

INLINE void direct_store(dual* now, dual* stored) {
    *stored = *now;
}

INLINE void direct_sqr(dual* now, dual* stored) {
    const point z = now->z;
    EACH_TANGENT now->tangents[i] = times(plus(z, z), now->tangents[i]);
    now->z = (point){z.re * z.re - z.im * z.im, (z.re + z.re) * z.im};
}

INLINE void direct_mul(dual* now, dual* stored) {
    EACH_TANGENT now->tangents[i] = plus(times(now->tangents[i], stored->z), times(now->z, stored->tangents[i]));
    now->z = times(now->z, stored->z);
}

INLINE void direct_rot(dual* now, REAL re, REAL im) {
    const point factor = {(reals)re, (reals)im};
    EACH_TANGENT now->tangents[i] = times(now->tangents[i], factor);
    now->z = times(now->z, factor);
}

#define DEFINE_DIRECT_MIRRORS(axis, part)                                                                              \
    INLINE void direct_abs##axis(dual* now, dual* stored) {                                                            \
        EACH_TANGENT now->tangents[i].part = now->z.part < 0 ? -now->tangents[i].part : now->tangents[i].part;         \
        now->z.part = fabs(now->z.part);                                                                               \
    }                                                                                                                  \
    INLINE void direct_neg##axis(dual* now, dual* stored) {                                                            \
        EACH_TANGENT now->tangents[i].part = -now->tangents[i].part;                                                   \
        now->z.part = -now->z.part;                                                                                    \
    }
DEFINE_DIRECT_MIRRORS(x, re)
DEFINE_DIRECT_MIRRORS(y, im)

#define IF_LINE(number, opcodes)                                                                                       \
    if (LINES == 1 || line == number) {                                                                                \
        opcodes                                                                                                        \
    }
#define DIRECTLY(opcode) direct_##opcode(&now, &stored);
#define ROTATE_DIRECTLY(re, im) direct_rot(&now, re, im);

// `unit` is the step of the tangents.
INLINE dual iterate(dual before, point c, REAL unit, int line, int way) {
    dual now = before, stored = before;
    FORMULA(IF_LINE, DIRECTLY, ROTATE_DIRECTLY)
    now.z = plus(now.z, c);
#if FUSED
    if (way % FUSED == FUSED - 1) now.z.im = fma((reals)2, before.z.re * before.z.im, c.im);
#endif
    EACH_TANGENT now.tangents[i] = plus(now.tangents[i], unit_along(i, JULIA ? 0 : unit));
    return now;
}
