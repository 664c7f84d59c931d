// Deep zoom. Each sample follows a reference orbit Z by its difference: dz = (2Z + dz) dz + dc. A launch makes a
// bounded number of moves, and the next one resumes. host/mandelbrot/deep/tables.hpp describes the tables, and wide.hpp
// there the constants PLAIN and REBASE.
//
// A sample's moves depend on nothing but its own state. With one lane a work-item makes them one by one. With more it
// owns a strip of samples, and keeps LANES x WAYS of them in slots: plain iterations run in vectors, each lane at its
// own place in the orbit, until a lane needs any other move. That lane is then served alone, and refilled when it is
// done.
//
// LANES  samples a vector
// WAYS   independent vectors interleaved, to hide the latency of each

#include "common/vector.cl"
#include "mandelbrot/wide.cl"

#define SHORTEST_SKIP 4
#define FINISHED (-1)  // in `places`, where 0 is a sample that has not started, and m + 1 one that is under way

typedef PASTE(REAL, 4) plain_entry;  // re, im, gate

typedef struct {
    REAL re, im, margin;
    int exponent, margin_exponent;
} exact_entry;

typedef struct {
    REAL a_re, a_im, b_re, b_im;
    int a_exponent, b_exponent;
} skip_entry;

typedef struct {
    global const plain_entry* plain;
    global const exact_entry* exact;
    global const skip_entry* skips;
    global const int* reaches;
    int last, top_level, limit;
} tables;

typedef struct {
    wide dz, dc;
    REAL c_re, c_im;  // dc as plain numbers
    int n, m;         // the sample's iteration, and the reference's
    wide landmark;    // an earlier dz
    int landmark_m;
    uint moves;
} sample;

// The samples' state between launches. An escaped sample leaves its z in `re` and `im`.
typedef struct {
    global int *counts, *exponents, *places;
    global REAL *re, *im;
    global const REAL *offset_re, *offset_im;
    int exponent;
} band;

INLINE void load(sample* s, const band* b, uint i) {
    s->dc = normalised((wide){b->offset_re[i], b->offset_im[i], b->exponent});
    const wide c = aligned(s->dc, 0, 3 * PLAIN);
    s->c_re = c.re;
    s->c_im = c.im;
    s->dz = s->dc;
    s->n = s->m = 1;
    if (b->places[i] != 0) {
        s->dz = (wide){b->re[i], b->im[i], b->exponents[i]};
        s->n = b->counts[i];
        s->m = b->places[i] - 1;
    }
    s->landmark = s->dz;
    s->landmark_m = -1;
    s->moves = 0;
}

INLINE void store(const sample* s, const band* b, uint i, bool finished, int limit) {
    b->counts[i] = min(s->n, limit);
    b->re[i] = s->dz.re;
    b->im[i] = s->dz.im;
    b->exponents[i] = s->dz.exponent;
    b->places[i] = finished ? FINISHED : s->m + 1;
}

// Takes the longest valid skip, if there is one. A skip is valid for no more than its first half is.
INLINE bool skip(sample* s, const tables* t) {
    const int block = s->m / SHORTEST_SKIP;
    global const int* reaches = t->reaches + 2 * block;
    if (s->m % SHORTEST_SKIP != 1 || s->m == t->last || s->dz.exponent > reaches[0]) return false;
    int blocks = block == 0 ? 1 << t->top_level : block & -block;
    while (s->dz.exponent > reaches[blocks - 1]) blocks >>= 1;
    global const skip_entry* e = t->skips + 2 * block + blocks - 1;
    s->dz = sum(product((wide){e->a_re, e->a_im, e->a_exponent}, s->dz),
                product((wide){e->b_re, e->b_im, e->b_exponent}, s->dc));
    const int length = min(blocks * SHORTEST_SKIP, t->last - s->m);
    s->n += length;
    s->m += length;
    return true;
}

// One iteration with exponents. False if the sample has escaped instead, and then dz holds z.
INLINE bool exact_iteration(sample* s, const tables* t) {
    global const exact_entry* e = t->exact + s->m;
    const wide reference = {e->re, e->im, e->exponent}, z = sum(reference, s->dz);
    wide factor = sum(z, reference);
    const wide rise = {factor.re * s->dz.re + factor.im * s->dz.im, 0, factor.exponent + s->dz.exponent};
    if (sum(rise, (wide){-e->margin, 0, e->margin_exponent}).re > 0) {
        s->dz = aligned(z, 0, NEGLIGIBLE);
        return false;
    }
    if (s->m == t->last || z.exponent < s->dz.exponent + REBASE) {
        factor = s->dz = z;
        s->m = 0;
    }
    s->dz = sum(product(factor, s->dz), s->dc);
    ++s->n;
    ++s->m;
    return true;
}

// A sample whose state comes back exactly never escapes (Brent's method).
INLINE void watch_for_cycle(sample* s, int limit) {
    if (s->dz.re == s->landmark.re && s->dz.im == s->landmark.im && s->dz.exponent == s->landmark.exponent &&
        s->m == s->landmark_m)
        s->n = limit;
    if ((s->moves & (s->moves + 1)) == 0) {
        s->landmark = s->dz;
        s->landmark_m = s->m;
    }
    ++s->moves;
}

// Moves a sample until it is finished, which gives true, or the budget is spent. With several lanes it also stops where
// a plain iteration is next, with dz as plain numbers.
INLINE bool serve(sample* s, const tables* t, int* budget) {
    for (; s->n < t->limit; --*budget) {
        if (*budget <= 0) return false;
        if (s->dz.exponent >= PLAIN) {
            const wide dz = aligned(s->dz, 0, NEGLIGIBLE);
            const plain_entry e = t->plain[s->m];
            const REAL re = e.x + dz.re, im = e.y + dz.im;
            const REAL difference = dz.re * dz.re + dz.im * dz.im, norm = re * re + im * im;
            if (difference >= e.z && norm <= 4) {
                if (norm < difference * POWER_OF_TWO(2 * REBASE)) {
                    s->dz = (wide){re, im, 0};
                    s->m = 0;
                    watch_for_cycle(s, t->limit);
                    continue;
                }
#if LANES > 1
                s->dz = dz;
                return false;
#else
                const wide next = product((wide){re + e.x, im + e.y, 0}, dz);
                s->dz = (wide){next.re + s->c_re, next.im + s->c_im, 0};
                ++s->n;
                ++s->m;
                continue;
#endif
            }
            s->dz = normalised(s->dz);
        }
        if (skip(s, t)) continue;
        if (!exact_iteration(s, t)) return true;
        if (s->m == 1) watch_for_cycle(s, t->limit);
    }
    return true;
}

#if LANES > 1
#include "mandelbrot/perturb_strip.cl"
#else

// Gives the number of samples that are left unfinished.
INLINE uint run_strip(const band* b, const tables* t, uint first, uint end, int budget) {
    if (b->places[first] == FINISHED) return 0;
    sample s;
    load(&s, b, first);
    const bool finished = serve(&s, t, &budget);
    store(&s, b, first, finished, t->limit);
    return finished ? 0 : 1;
}

#endif

// Left alone, Intel's compiler takes 32 work-items at a time for PVC, and spills.
#if DOUBLE && LANES == 1 && defined(cl_intel_required_subgroup_size)
#define NARROW __attribute__((intel_reqd_sub_group_size(16)))
#else
#define NARROW
#endif

kernel NARROW void perturb(global int* counts, global REAL* z_re, global REAL* z_im, global int* exponents,
                           global int* places, global uint* unfinished, global const REAL* offset_re,
                           global const REAL* offset_im, global const plain_entry* plain,
                           global const exact_entry* exact, global const skip_entry* skips, global const int* reaches,
                           uint samples, uint strip, int exponent, int last, int top_level, int limit, int budget) {
    const uint first = get_global_id(0) * strip;
    if (first >= samples) return;
    const band b = {counts, exponents, places, z_re, z_im, offset_re, offset_im, exponent};
    const tables t = {plain, exact, skips, reaches, last, top_level, limit};
    const uint left = run_strip(&b, &t, first, min(first + strip, samples), budget);
    if (left != 0) atomic_add(unfinished, left);
}
