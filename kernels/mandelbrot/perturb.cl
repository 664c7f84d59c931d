// Deep zoom by perturbation: each sample follows a reference orbit Z by its difference dz. A launch makes a bounded
// number of steps, and the next one resumes. In host/mandelbrot/deep, serial.hpp cites the methods, tables.hpp
// describes the tables, and floatexp.hpp the constants PLAIN and REBASE.
//
// A sample's steps depend on nothing but its own state. With one lane a work-item makes them one by one. With more it
// owns a strip of samples, as perturb_sweep.cl describes. Each launch lists the samples that it leaves unfinished, and
// the next takes only those, so that its work-items are all busy.
//
// LANES  samples a vector
// WAYS   independent vectors interleaved, to hide the latency of each
// STRIP  the most samples that a work-item owns
// WORK   1 to give a finished sample the steps that it took in place of its count

#include "common/vector.cl"
#include "mandelbrot/floatexp.cl"
#include "mandelbrot/formula.cl"
#include "mandelbrot/parameters.cl"

#define BLOCK_LENGTH 4
#define SEGMENT 8  // with several lanes: the plain iterations that vectors make at a time, from iteration 1 on
#define FINISHED (-1)

typedef struct __attribute__((aligned(16))) {
    REAL re, im, min_norm, unused;
} plain_entry;

typedef struct {
    REAL re, im, margin;
    int exponent, margin_exponent;
} exact_entry;

typedef struct {
    REAL a_re, a_im, b_re, b_im;
    int a_exponent, b_exponent;
} bla_entry;

typedef struct {
    global const plain_entry* plain;
    global const exact_entry* exact;
    global const bla_entry* blas;
    global const int* max_exponents;
    int last, top_level, limit;
} tables;

typedef struct {
    floatexp dz, dc;
    REAL c_re, c_im;      // dc as plain numbers
    int n, m;             // the sample's iteration, and the reference's
    floatexp checkpoint;  // an earlier dz
    int checkpoint_m;
    uint rebases;
    int skipped;  // with WORK: the iterations that took no step
} sample;

// The samples' state between launches. An escaped sample leaves its z in `re` and `im`.
typedef struct {
    global int *counts, *exponents, *positions, *skipped;
    global REAL *re, *im;
    global const REAL *offset_re, *offset_im;
    global const uint* pending;  // the samples of this launch, unless it is the first
    global uint *unfinished, *unfinished_count;
    uint width, separable, is_first;
    int exponent;
} band;

INLINE uint place_of(const band* b, uint number) {
    return b->is_first ? number : b->pending[number];
}

INLINE void load(sample* s, const band* b, uint i) {
    const uint column = b->separable ? i % b->width : i, row = b->separable ? i / b->width : i;
    s->dc = normalised((floatexp){b->offset_re[column], b->offset_im[row], b->exponent});
    const floatexp c = aligned(s->dc, 0, 3 * PLAIN);
    s->c_re = c.re;
    s->c_im = c.im;
    s->dz = s->dc;
    s->n = s->m = 1;
    s->skipped = 0;
    if (!b->is_first) {
        s->dz = (floatexp){b->re[i], b->im[i], b->exponents[i]};
        s->n = b->counts[i];
        s->m = b->positions[i];
        if (WORK) s->skipped = b->skipped[i];
    }
    s->checkpoint = s->dz;
    s->checkpoint_m = -1;
    s->rebases = 0;
}

INLINE void store(const sample* s, const band* b, uint i, bool finished, int limit) {
    b->counts[i] = WORK && finished ? s->n - s->skipped : min(s->n, limit);
    b->re[i] = s->dz.re;
    b->im[i] = s->dz.im;
    if (finished) return;
    b->exponents[i] = s->dz.exponent;
    b->positions[i] = s->m;
    if (WORK) b->skipped[i] = s->skipped;
}

// Takes the longest valid bilinear approximation (BLA), if there is one. A BLA is valid for no more than its first half
// is.
INLINE bool bla_step(sample* s, const tables* t) {
    const int block = s->m / BLOCK_LENGTH;
    global const int* max_exponents = t->max_exponents + 2 * block;
    if (s->m % BLOCK_LENGTH != 1 || s->m == t->last || s->dz.exponent > max_exponents[0]) return false;
    int blocks = block == 0 ? 1 << t->top_level : block & -block;
    while (s->dz.exponent > max_exponents[blocks - 1]) blocks >>= 1;
    global const bla_entry* e = t->blas + 2 * block + blocks - 1;
    s->dz = sum(product((floatexp){e->a_re, e->a_im, e->a_exponent}, s->dz),
                product((floatexp){e->b_re, e->b_im, e->b_exponent}, s->dc));
    const int length = min(blocks * BLOCK_LENGTH, t->last - s->m);
    if (WORK) s->skipped += length - 1;
    s->n += length;
    s->m += length;
    return true;
}

// One iteration with exponents. False if the sample has escaped instead, and then dz holds z.
INLINE bool exact_iteration(sample* s, const tables* t) {
    global const exact_entry* e = t->exact + s->m;
    const floatexp reference = {e->re, e->im, e->exponent}, z = sum(reference, s->dz);
    floatexp factor = sum(z, reference);
    const floatexp rise = {factor.re * s->dz.re + factor.im * s->dz.im, 0, factor.exponent + s->dz.exponent};
    if (sum(rise, (floatexp){-e->margin, 0, e->margin_exponent}).re > 0) {
        s->dz = aligned(z, 0, NEGLIGIBLE);
        return false;
    }
    if (s->m == t->last || z.exponent < s->dz.exponent + REBASE) {
        factor = s->dz = z;
        s->m = 0;
    }
    s->dz = ITERATE_FLOATEXP_DIFFERENCE(factor, s->dz, s->dc);
    ++s->n;
    ++s->m;
    return true;
}

// A sample whose state comes back exactly never escapes (Brent's cycle detection, as in escape.cl).
INLINE void detect_cycle(sample* s, int limit) {
    if (s->dz.re == s->checkpoint.re && s->dz.im == s->checkpoint.im && s->dz.exponent == s->checkpoint.exponent &&
        s->m == s->checkpoint_m) {
        if (WORK) s->skipped += limit - s->n;
        s->n = limit;
    }
    if ((s->rebases & (s->rebases + 1)) == 0) {
        s->checkpoint = s->dz;
        s->checkpoint_m = s->m;
    }
    ++s->rebases;
}

// Advances a sample until it is finished, which gives true, or the budget is spent. With several lanes it also stops
// where a plain iteration starts a segment, with dz as plain numbers, but not at once if it `must_step`.
INLINE bool advance(sample* s, const tables* t, int* budget, bool must_step) {
    for (; s->n < t->limit; --*budget, must_step = false) {
        if (*budget <= 0) return false;
        if (s->dz.exponent >= PLAIN) {
            const floatexp dz = aligned(s->dz, 0, NEGLIGIBLE);
            const plain_entry e = t->plain[s->m];
            const REAL re = e.re + dz.re, im = e.im + dz.im;
            const REAL difference = dz.re * dz.re + dz.im * dz.im, z_norm = re * re + im * im;
            if (difference >= e.min_norm && z_norm <= 4) {
                if (z_norm < difference * POWER_OF_TWO(2 * REBASE)) {
                    s->dz = (floatexp){re, im, 0};
                    s->m = 0;
                    detect_cycle(s, t->limit);
                    continue;
                }
                if (LANES > 1 && s->m % SEGMENT == 1 && !must_step) {
                    s->dz = dz;
                    return false;
                }
                const REAL factor_re = re + e.re, factor_im = im + e.im;
                s->dz = (floatexp){NEXT_DIFFERENCE(factor_re, factor_im, dz.re, dz.im, s->c_re, s->c_im), 0};
                ++s->n;
                ++s->m;
                continue;
            }
            s->dz = normalised(s->dz);
        }
        if (bla_step(s, t)) continue;
        if (!exact_iteration(s, t)) return true;
        if (s->m == 1) detect_cycle(s, t->limit);
    }
    return true;
}

#if LANES > 1
#include "mandelbrot/perturb_sweep.cl"
#else

INLINE void run_strip(const band* b, const tables* t, uint first, uint end, int budget) {
    const uint i = place_of(b, first);
    sample s;
    load(&s, b, i);
    const bool finished = advance(&s, t, &budget, false);
    store(&s, b, i, finished, t->limit);
    if (!finished) b->unfinished[atomic_inc(b->unfinished_count)] = i;
}

#endif

// Left alone, Intel's compiler takes 32 work-items at a time for PVC, and spills.
#if DOUBLE && LANES == 1 && defined(cl_intel_required_subgroup_size)
#define NARROW __attribute__((intel_reqd_sub_group_size(16)))
#else
#define NARROW
#endif

// Launch number j finds the length of `pending` in lengths[j % 3], counts `unfinished` in the next of the three, and
// zeroes the last for its successor.
kernel NARROW void perturb(global int* counts, global REAL* z_re, global REAL* z_im, global int* exponents,
                           global int* positions, global int* skipped, global uint* lengths, global const uint* pending,
                           global uint* unfinished, global const REAL* offset_re, global const REAL* offset_im,
                           global const plain_entry* plain, global const exact_entry* exact,
                           global const bla_entry* blas, global const int* max_exponents, perturb_parameters p) {
    const band b = {counts,
                    exponents,
                    positions,
                    skipped,
                    z_re,
                    z_im,
                    offset_re,
                    offset_im,
                    pending,
                    unfinished,
                    lengths + (p.launch + 1) % 3,
                    p.width,
                    p.separable,
                    p.launch == 0,
                    p.exponent};
    const tables t = {plain, exact, blas, max_exponents, p.last, p.top_level, p.limit};
    const uint strip = p.strip, first = get_global_id(0) * strip, launch = p.launch, all = p.samples;
    const int budget = p.budget;
    if (all == 0) return;
    if (first == 0) lengths[(launch + 2) % 3] = 0;
    const uint count = launch == 0 ? all : lengths[launch % 3];
    if (first < count) run_strip(&b, &t, first, min(first + strip, count), budget);
}
