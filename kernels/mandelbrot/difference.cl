// A formula's iteration of a sample's difference dz from the reference Z, in vectors of plain numbers and in single
// numbers with exponents. Each opcode f turns dz into f(Z + dz) - f(Z), rearranged so that nothing cancels.

#include "mandelbrot/floatexp.cl"
#include "mandelbrot/formula.cl"
#include "mandelbrot/orbit.cl"

// |x + d| - |x|, on vectors or scalars.
#define FOLDED_DIFFERENCE(x, d) (x + d < 0 ? (x < 0 ? -d : -(x + x + d)) : (x < 0 ? x + x + d : d))

typedef struct {
    point reference, dz, tangents[TANGENT_ROOM];
    global const fold_entry* fold;  // the next one of this iteration
} plain_state;

INLINE void plain_store(plain_state* now, plain_state* stored) {
    *stored = *now;
}

INLINE void plain_sqr(plain_state* now, plain_state* stored) {
    const point z = plus(now->reference, now->dz);
    EACH_TANGENT now->tangents[i] = times(plus(z, z), now->tangents[i]);
    now->dz = times(plus(z, now->reference), now->dz);
    now->reference = times(now->reference, now->reference);
}

INLINE void plain_mul(plain_state* now, plain_state* stored) {
    const point z = plus(now->reference, now->dz), stored_z = plus(stored->reference, stored->dz);
    EACH_TANGENT now->tangents[i] = plus(times(now->tangents[i], stored_z), times(z, stored->tangents[i]));
    now->dz = plus(times(now->reference, stored->dz), times(now->dz, stored_z));
    now->reference = times(now->reference, stored->reference);
}

INLINE void plain_rot(plain_state* now, REAL re, REAL im) {
    const point factor = {(reals)re, (reals)im};
    EACH_TANGENT now->tangents[i] = times(now->tangents[i], factor);
    now->dz = times(now->dz, factor);
    now->reference = times(now->reference, factor);
}

typedef struct {
    floatexp reference, dz, tangents[TANGENT_ROOM];
    floatexp z, both;  // Z + dz, and that plus Z, which the test for an escape has found already
    int is_fresh;      // whether those two still hold
    int unused;
    global const fold_entry* fold;
} exact_state;

INLINE floatexp exact_z(const exact_state* s) {
    return s->is_fresh ? s->z : sum(s->reference, s->dz);
}

INLINE void exact_store(exact_state* now, exact_state* stored) {
    *stored = *now;
}

INLINE void exact_sqr(exact_state* now, exact_state* stored) {
    const floatexp z = exact_z(now);
    EACH_TANGENT now->tangents[i] = product(sum(z, z), now->tangents[i]);
    now->dz = product(now->is_fresh ? now->both : sum(z, now->reference), now->dz);
    now->reference = normalised(product(now->reference, now->reference));
    now->is_fresh = 0;
}

INLINE void exact_mul(exact_state* now, exact_state* stored) {
    const floatexp z = exact_z(now), stored_z = exact_z(stored);
    EACH_TANGENT now->tangents[i] = sum(product(now->tangents[i], stored_z), product(z, stored->tangents[i]));
    now->dz = sum(product(now->reference, stored->dz), product(now->dz, stored_z));
    now->reference = normalised(product(now->reference, stored->reference));
    now->is_fresh = 0;
}

INLINE void exact_rot(exact_state* now, REAL re, REAL im) {
    const floatexp factor = {re, im, 0};
    EACH_TANGENT now->tangents[i] = product(now->tangents[i], factor);
    now->dz = product(now->dz, factor);
    now->reference = normalised(product(now->reference, factor));
    now->is_fresh = 0;
}

// A fold's operand on the scale of dz's mantissa. Any that is much larger does what a little larger would.
INLINE REAL operand_for(global const fold_entry* fold, floatexp dz) {
    return aligned((floatexp){fold->mantissa, 0, min(fold->exponent, dz.exponent + 10)}, dz.exponent, NEGLIGIBLE).re;
}

#define DEFINE_MIRRORS(kind, type, axis, part, operand, finish)                                                        \
    INLINE void kind##_abs##axis(kind##_state* now, kind##_state* stored) {                                            \
        const type x = operand, d = now->dz.part;                                                                      \
        EACH_TANGENT now->tangents[i].part = x + d < 0 ? -now->tangents[i].part : now->tangents[i].part;               \
        now->dz.part = FOLDED_DIFFERENCE(x, d);                                                                        \
        now->reference.part = now->fold->mantissa < 0 ? -now->reference.part : now->reference.part;                    \
        ++now->fold;                                                                                                   \
        finish;                                                                                                        \
    }                                                                                                                  \
    INLINE void kind##_neg##axis(kind##_state* now, kind##_state* stored) {                                            \
        EACH_TANGENT now->tangents[i].part = -now->tangents[i].part;                                                   \
        now->dz.part = -now->dz.part;                                                                                  \
        now->reference.part = -now->reference.part;                                                                    \
        finish;                                                                                                        \
    }
DEFINE_MIRRORS(plain, reals, x, re, now->fold->plain, )
DEFINE_MIRRORS(plain, reals, y, im, now->fold->plain, )
DEFINE_MIRRORS(exact, REAL, x, re, operand_for(now->fold, now->dz), now->is_fresh = 0)
DEFINE_MIRRORS(exact, REAL, y, im, operand_for(now->fold, now->dz), now->is_fresh = 0)

// A fold that dz cannot cross only mirrors, and does so to all lanes alike.
#define DEFINE_UNCROSSED_FOLD(axis, part)                                                                              \
    INLINE void uncrossed_abs##axis(plain_state* now, plain_state* stored) {                                           \
        const REAL side = now->fold->plain < 0 ? -1 : 1;                                                               \
        EACH_TANGENT now->tangents[i].part *= side;                                                                    \
        now->dz.part *= side;                                                                                          \
        now->reference.part *= side;                                                                                   \
        ++now->fold;                                                                                                   \
    }
DEFINE_UNCROSSED_FOLD(x, re)
DEFINE_UNCROSSED_FOLD(y, im)
#define uncrossed_store plain_store
#define uncrossed_sqr plain_sqr
#define uncrossed_mul plain_mul
#define uncrossed_negx plain_negx
#define uncrossed_negy plain_negy

#define UNCROSSED(opcode) uncrossed_##opcode(&now, &stored);
#define PLAINLY(opcode) plain_##opcode(&now, &stored);
#define EXACTLY(opcode) exact_##opcode(&now, &stored);
#define ROTATE_PLAINLY(re, im) plain_rot(&now, re, im);
#define ROTATE_EXACTLY(re, im) exact_rot(&now, re, im);

INLINE plain_state iterate_plain(plain_state now, point dc, REAL unit, int line, bool may_cross_folds) {
    plain_state stored = now;
    if (may_cross_folds) {
        FORMULA(IF_LINE, PLAINLY, ROTATE_PLAINLY)
    } else {
        FORMULA(IF_LINE, UNCROSSED, ROTATE_PLAINLY)
    }
    now.dz = plus(now.dz, dc);
    EACH_TANGENT now.tangents[i] = plus(now.tangents[i], unit_along(i, unit));
    return now;
}

// Leaves adding dc to the caller.
INLINE exact_state apply_exactly(exact_state now, int line) {
    exact_state stored = now;
    FORMULA(IF_LINE, EXACTLY, ROTATE_EXACTLY)
    return now;
}
