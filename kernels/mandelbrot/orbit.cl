// Reads the tables of the reference orbits, which host/mandelbrot/deep/tables.hpp describes. `m` is a place in them.
//
// ORBITS        how many there are
// FOLDS         operands of absx and absy for each place
// BLOCK_LENGTH  the iterations of the shortest BLA
// COMPRESSED    1 if the tables hold only waypoints, between which each sample iterates the reference itself

#include "mandelbrot/floatexp.cl"

typedef struct __attribute__((aligned(16))) {
    REAL re, im, min_norm, unused;
} plain_entry;

typedef struct {
    REAL re, im, margin;
    int exponent, margin_exponent;
} exact_entry;

typedef struct {
    REAL plain, mantissa;
    int exponent, unused;
} fold_entry;

typedef struct {
    REAL a_re, a_im, b_re, b_im;
    int a_exponent, b_exponent;
} bla_entry;

typedef struct {
    REAL min_norm, max_norm;
} segment_entry;

typedef struct {
    global const plain_entry* plain;
    global const exact_entry* exact;
    global const fold_entry* folds;
    global const bla_entry *blas, *second_columns;
    global const segment_entry* segments;
    global const int *max_exponents, *lasts, *waypoints, *first_waypoints;
    int last, top_level, limit, unit_exponent;
} tables;

INLINE int orbit_at(const tables* t, int m) {
    return ORBITS == 1 ? 0 : m / BLOCK_LENGTH >> t->top_level;
}

INLINE int start_of_orbit(const tables* t, int orbit) {
    return orbit * BLOCK_LENGTH << t->top_level;
}

INLINE int last_of(const tables* t, int m) {
    return ORBITS == 1 ? t->last : t->lasts[orbit_at(t, m)];
}

// The line of the formula that the reference takes there.
INLINE int line_at(const tables* t, int m) {
    return (orbit_at(t, m) + m - start_of_orbit(t, orbit_at(t, m))) % LINES;
}

#if COMPRESSED

// The place that a sample has last read.
typedef struct {
    REAL re, im;
    int m, waypoint;
} cursor;

// Whether the place is a waypoint.
INLINE bool seek(cursor* c, const tables* t, int m) {
    if (m != c->m && m != c->m + 1) {
        const int first = t->first_waypoints[(m + BLOCK_LENGTH - 1) / BLOCK_LENGTH];
        *c = (cursor){t->plain[first].re, t->plain[first].im, t->waypoints[first], first};
    }
    while (c->m < m) {
        const int next = c->waypoint + 1;
        if (c->m + 1 == t->waypoints[next])
            *c = (cursor){t->plain[next].re, t->plain[next].im, c->m + 1, next};
        else
            *c = (cursor){(c->re * c->re - c->im * c->im) + t->plain[1].re, 2 * c->re * c->im + t->plain[1].im,
                          c->m + 1, c->waypoint};
    }
    return t->waypoints[c->waypoint] == m;
}

INLINE plain_entry plain_at(cursor* c, const tables* t, int m) {
    if (seek(c, t, m)) return t->plain[c->waypoint];
    return (plain_entry){c->re, c->im, m == t->last ? (REAL)INFINITY : POWER_OF_TWO(2 * PLAIN), 0};
}

INLINE exact_entry exact_at(cursor* c, const tables* t, int m) {
    if (seek(c, t, m)) return t->exact[c->waypoint];
    const floatexp z = normalised((floatexp){c->re, c->im, 0});
    return (exact_entry){z.re, z.im, 4 - (c->re * c->re + c->im * c->im), z.exponent, 0};
}

#define PLAIN_AT(s, t) plain_at(&(s)->cursor, t, (s)->m)
#define EXACT_AT(s, t) exact_at(&(s)->cursor, t, (s)->m)
#else
#define PLAIN_AT(s, t) (t)->plain[(s)->m]
#define EXACT_AT(s, t) (t)->exact[(s)->m]
#endif
