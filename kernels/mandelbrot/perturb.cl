// Deep zoom by perturbation: each sample follows a reference orbit Z by its difference dz. A launch makes a bounded
// number of steps, and the next one resumes. In host/mandelbrot/deep, serial.hpp cites the methods, tables.hpp
// describes the tables, and floatexp.hpp the constants PLAIN and REBASE.
//
// A sample's steps depend on nothing but its own state. With one lane a work-item makes them one by one. With more it
// owns a strip of samples, as perturb_sweep.cl describes. Each launch lists the samples that it leaves unfinished, and
// the next takes only those, so that its work-items are all busy.
//
// LANES       samples a vector
// WAYS        independent vectors interleaved, to hide the latency of each
// STRIP       the most samples that a work-item owns
// SEGMENT     with several lanes: the plain iterations that vectors make at a time, from iteration 1 on
// WORK        1 to give a finished sample the steps that it took in place of its count
// MATRICES    1 if the formula is not conformal, so that a BLA has two columns
// LEAST_NORM  the exponent of the least |z|^2 for a plain iteration; 0 for any

#include "common/vector.cl"
#include "mandelbrot/difference.cl"
#include "mandelbrot/parameters.cl"

#define FINISHED (-1)

#if LANES == 1
#define FIRST_LANE(vector) (vector)
#else
#define FIRST_LANE(vector) (vector).s0
#endif

typedef struct {
    floatexp dz, dc;      // dz and the tangents are plain numbers if their exponent is 0, and else normalised
    REAL c_re, c_im;      // dc as plain numbers
    int n, m;             // the sample's iteration, and its place in the tables
    floatexp checkpoint;  // an earlier dz
    int checkpoint_m;
    uint rebases;
    int skipped;  // with WORK: the iterations that took no step
#if TANGENTS
    int unused;
    floatexp tangents[TANGENTS];
#endif
#if COMPRESSED
    cursor cursor;
#endif
} sample;

#if TANGENTS
#define TANGENT(s, i) (s)->tangents[i]
#else
#define TANGENT(s, i) (s)->checkpoint  // never reached
#endif

// The samples' state between launches. An escaped sample leaves its z in `re` and `im`, and its tangents as plain
// numbers. Their parts and their exponents lie in planes of `samples` each; the exponents follow those of dz.
typedef struct {
    global int *counts, *exponents, *positions, *skipped;
    global REAL *re, *im, *tangents;
    global const REAL *offset_re, *offset_im;
    global const uint* pending;  // the samples of this launch, unless it is the first
    global uint *unfinished, *unfinished_count;
    uint samples, width, separable, is_first;
    int exponent;
} band;

// Neighbours take like steps, so a strip is a block and not a line: samples are counted down the columns of a stripe.
#define STRIPE_ROWS 16
INLINE uint place_of(const band* b, uint number) {
    if (!b->is_first) return b->pending[number];
    if (LANES == 1) return number;
    const uint stripe = STRIPE_ROWS * b->width, within = number % stripe, corner = number - within;
    const uint rows = min(stripe, b->samples - corner) / b->width;
    return corner + within % rows * b->width + within / rows;
}

INLINE floatexp as_plain(floatexp x) {
    x.exponent = min(x.exponent, MAX_TANGENT);
    return aligned(x, 0, 3 * PLAIN);
}

// What an iteration adds to a tangent.
INLINE floatexp unit_of(const tables* t, int axis) {
    return JULIA ? (floatexp){0, 0, ZERO_EXPONENT} : (floatexp){1 - axis, axis, t->unit_exponent};
}

INLINE void load(sample* s, const band* b, const tables* t, uint at) {
    const uint column = b->separable ? at % b->width : at, row = b->separable ? at / b->width : at;
    const floatexp offset = normalised((floatexp){b->offset_re[column], b->offset_im[row], b->exponent});
    const floatexp dc = JULIA ? (floatexp){0, 0, ZERO_EXPONENT} : offset, c = as_plain(dc);
    s->dz = s->checkpoint = offset;
    s->dc = dc;
    s->c_re = c.re;
    s->c_im = c.im;
    s->n = JULIA ? 0 : 1;
    s->m = JULIA ? start_of_orbit(t, LINES) : 1;
    s->skipped = 0;
    EACH_TANGENT TANGENT(s, i) = (floatexp){1 - i, i, t->unit_exponent};
    if (!b->is_first) {
        s->dz = s->checkpoint = (floatexp){b->re[at], b->im[at], b->exponents[at]};
        s->n = b->counts[at];
        s->m = b->positions[at];
        if (WORK) s->skipped = b->skipped[at];
        EACH_TANGENT {
            global const REAL* parts = b->tangents + 2 * i * b->samples + at;
            TANGENT(s, i) = (floatexp){parts[0], parts[b->samples], b->exponents[(i + 1) * b->samples + at]};
        }
    }
    s->checkpoint_m = -1;
    s->rebases = 0;
#if COMPRESSED
    s->cursor = (cursor){0, 0, 0, 0};
#endif
}

INLINE void store(const sample* s, const band* b, uint at, bool finished, int limit) {
    b->counts[at] = WORK && finished ? s->n - s->skipped : min(s->n, limit);
    b->re[at] = s->dz.re;
    b->im[at] = s->dz.im;
    EACH_TANGENT {
        const floatexp tangent = finished ? as_plain(TANGENT(s, i)) : TANGENT(s, i);
        b->tangents[2 * i * b->samples + at] = tangent.re;
        b->tangents[(2 * i + 1) * b->samples + at] = tangent.im;
        b->exponents[(i + 1) * b->samples + at] = tangent.exponent;
    }
    if (finished) return;
    b->exponents[at] = s->dz.exponent;
    b->positions[at] = s->m;
    if (WORK) b->skipped[at] = s->skipped;
}

// Plain iterations may have taken a tangent to any size, or to NaN.
INLINE floatexp bounded(floatexp tangent) {
    const REAL most = POWER_OF_TWO(MAX_TANGENT);
    if (tangent.exponent == 0)
        tangent =
            fabs(tangent.re) < most && fabs(tangent.im) < most ? normalised(tangent) : (floatexp){1, 0, MAX_TANGENT};
    tangent.exponent = min(tangent.exponent, MAX_TANGENT);
    return tangent;
}

// A x + B y.
INLINE floatexp approximated(const tables* t, int index, floatexp x, floatexp y) {
    global const bla_entry *e = t->blas + index, *f = t->second_columns + index;
    if (!MATRICES) {
        return sum(product((floatexp){e->a_re, e->a_im, e->a_exponent}, x),
                   product((floatexp){e->b_re, e->b_im, e->b_exponent}, y));
    }
    return sum(
        (floatexp){e->a_re * x.re + f->a_re * x.im, e->a_im * x.re + f->a_im * x.im, e->a_exponent + x.exponent},
        (floatexp){e->b_re * y.re + f->b_re * y.im, e->b_im * y.re + f->b_im * y.im, e->b_exponent + y.exponent});
}

// Takes the longest valid bilinear approximation (BLA), if there is one. A BLA is valid for no more than its first half
// is.
INLINE bool bla_step(sample* s, const tables* t) {
    const int block = s->m / BLOCK_LENGTH, last = last_of(t, s->m);
    global const int* max_exponents = t->max_exponents + 2 * block;
    if (s->m % BLOCK_LENGTH != 1 || s->m == last || s->dz.exponent > max_exponents[0]) return false;
    const int marked = block | 1 << t->top_level;
    int blocks = marked & -marked;
    while (s->dz.exponent > max_exponents[blocks - 1]) blocks >>= 1;
    s->dz = approximated(t, 2 * block + blocks - 1, s->dz, s->dc);
    EACH_TANGENT TANGENT(s, i) = approximated(t, 2 * block + blocks - 1, TANGENT(s, i), unit_of(t, i));
    const int length = min((uint)blocks * BLOCK_LENGTH, (uint)(last - s->m));
    if (WORK) s->skipped += length - 1;
    s->n += length;
    s->m += length;
    return true;
}

// One iteration with exponents. False if the sample has escaped instead, and then dz holds z.
INLINE bool exact_iteration(sample* s, const tables* t) {
    const exact_entry e = EXACT_AT(s, t);
    exact_state now = {{e.re, e.im, e.exponent}, s->dz};
    now.z = sum(now.reference, s->dz);
    now.both = sum(now.z, now.reference);
    const floatexp rise = {now.both.re * s->dz.re + now.both.im * s->dz.im, 0, now.both.exponent + s->dz.exponent};
    if (sum(rise, (floatexp){-e.margin, 0, e.margin_exponent}).re > 0) {
        s->dz = aligned(now.z, 0, NEGLIGIBLE);
        return false;
    }
    if (s->m == last_of(t, s->m) || now.z.exponent < s->dz.exponent + REBASE) {
        now.both = now.dz = now.z;
        now.reference = (floatexp){0, 0, ZERO_EXPONENT};
        s->m = start_of_orbit(t, s->n % LINES);
    }
    now.is_fresh = 1;
    now.fold = t->folds + FOLDS * s->m;
    EACH_TANGENT now.tangents[i] = TANGENT(s, i);
    now = apply_exactly(now, s->n % LINES);
    s->dz = sum(now.dz, s->dc);
    EACH_TANGENT TANGENT(s, i) = sum(now.tangents[i], unit_of(t, i));
    ++s->n;
    ++s->m;
    return true;
}

// One iteration of a sample whose dz and tangents are plain numbers.
INLINE void plain_iteration(sample* s, const tables* t, plain_entry e) {
    plain_state now = {{(reals)e.re, (reals)e.im}, {(reals)s->dz.re, (reals)s->dz.im}};
    now.fold = t->folds + FOLDS * s->m;
    EACH_TANGENT {
        const floatexp tangent = TANGENT(s, i);
        now.tangents[i] = (point){(reals)tangent.re, (reals)tangent.im};
    }
    now = iterate_plain(now, (point){(reals)s->c_re, (reals)s->c_im}, as_plain(unit_of(t, 0)).re, s->n % LINES, true);
    s->dz = (floatexp){FIRST_LANE(now.dz.re), FIRST_LANE(now.dz.im), 0};
    EACH_TANGENT TANGENT(s, i) = (floatexp){FIRST_LANE(now.tangents[i].re), FIRST_LANE(now.tangents[i].im), 0};
    ++s->n;
    ++s->m;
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

typedef enum { GOES_ON, WAITS, ENDS } outcome;

// Makes a sample's next step. With several lanes it waits instead where a plain iteration starts a segment, with dz as
// plain numbers, unless it `must_step`.
INLINE outcome take_step(sample* s, const tables* t, bool must_step) {
    if (s->n >= t->limit) return ENDS;
    if (s->dz.exponent >= PLAIN) {
        const floatexp dz = aligned(s->dz, 0, NEGLIGIBLE);
        const plain_entry e = PLAIN_AT(s, t);
        const REAL re = e.re + dz.re, im = e.im + dz.im;
        const REAL difference = dz.re * dz.re + dz.im * dz.im, z_norm = re * re + im * im;
        if (difference >= e.min_norm && z_norm <= 4 && (LEAST_NORM == 0 || z_norm >= POWER_OF_TWO(LEAST_NORM))) {
            if (z_norm < difference * POWER_OF_TWO(2 * REBASE)) {
                s->dz = (floatexp){re, im, 0};
                s->m = start_of_orbit(t, s->n % LINES);
                detect_cycle(s, t->limit);
                return GOES_ON;
            }
            s->dz = dz;
            EACH_TANGENT TANGENT(s, i) = as_plain(TANGENT(s, i));
            if (LANES > 1 && s->m % SEGMENT == 1 && !must_step) return WAITS;
            plain_iteration(s, t, e);
            return GOES_ON;
        }
        if (s->dz.exponent == 0) s->dz = normalised(s->dz);
    }
    EACH_TANGENT TANGENT(s, i) = bounded(TANGENT(s, i));
    if (bla_step(s, t)) return GOES_ON;
    if (!exact_iteration(s, t)) return ENDS;
    if (s->m == start_of_orbit(t, orbit_at(t, s->m)) + 1) detect_cycle(s, t->limit);
    return GOES_ON;
}

#if LANES > 1
#include "mandelbrot/perturb_sweep.cl"
#else

INLINE void run_strip(const band* b, const tables* t, uint first, uint end, int budget) {
    const uint i = place_of(b, first);
    sample s;
    load(&s, b, t, i);
    while (budget > 0 && take_step(&s, t, false) != ENDS) --budget;
    const bool finished = budget > 0 || s.n >= t->limit;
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
// zeroes the last for its successor. OpenCL 1.2 allows no buffer in a struct argument, so each is passed by itself.
kernel NARROW void perturb(global int* counts, global REAL* z_re, global REAL* z_im, global REAL* tangents,
                           global int* exponents, global int* positions, global int* skipped, global uint* lengths,
                           global const uint* pending, global uint* unfinished, global const REAL* offset_re,
                           global const REAL* offset_im, global const plain_entry* plain,
                           global const exact_entry* exact, global const fold_entry* folds,
                           global const bla_entry* blas, global const bla_entry* second_columns,
                           global const segment_entry* segments, global const int* max_exponents,
                           global const int* lasts, global const int* waypoints, global const int* first_waypoints,
                           perturb_parameters p) {
    const band b = {.counts = counts,
                    .exponents = exponents,
                    .positions = positions,
                    .skipped = skipped,
                    .re = z_re,
                    .im = z_im,
                    .tangents = tangents,
                    .offset_re = offset_re,
                    .offset_im = offset_im,
                    .pending = pending,
                    .unfinished = unfinished,
                    .unfinished_count = lengths + (p.launch + 1) % 3,
                    .samples = p.samples,
                    .width = p.width,
                    .separable = p.separable,
                    .is_first = p.launch == 0,
                    .exponent = p.exponent};
    const tables t = {.plain = plain,
                      .exact = exact,
                      .folds = folds,
                      .blas = blas,
                      .second_columns = second_columns,
                      .segments = segments,
                      .max_exponents = max_exponents,
                      .lasts = lasts,
                      .waypoints = waypoints,
                      .first_waypoints = first_waypoints,
                      .last = p.last,
                      .top_level = p.top_level,
                      .limit = p.limit,
                      .unit_exponent = p.unit_exponent};
    const uint strip = p.strip, first = get_global_id(0) * strip, launch = p.launch, all = p.samples;
    const int budget = p.budget;
    if (all == 0) return;
    if (first == 0) lengths[(launch + 2) % 3] = 0;
    const uint count = launch == 0 ? all : lengths[launch % 3];
    if (first < count) run_strip(&b, &t, first, min(first + strip, count), budget);
}
