// Takes a band of samples from iteration `start` to iteration `stop` of a formula, so that a long job is many
// short launches. A sample is unfinished when its count equals `stop`. Every count equals the serial loop's.
// A work-item owns a tile of LANES x WAYS samples, and the band is a whole number of tiles.
//
// LANES   samples a vector
// WAYS    independent vectors interleaved, to hide the latency of each
// STEPS   iterations between escape tests: more saves tests, and wastes more after the escape
// PLAIN_SET  1 for z^2 + c from z = 0, whose largest parts are known
// WORK    1 to give a sample that a shortcut ends the complement of the iterations that it took, and not the limit

#include "common/vector.cl"
#include "mandelbrot/parameters.cl"
#include "mandelbrot/real.cl"

#include "mandelbrot/formula.cl"

#if WORK
#define INSIDE_AFTER(iterations, limit) ((integers)(~(iterations)))
#define IS_BELOW(k, stop) (((k) >= 0) & ((k) < (stop)))
#else
#define INSIDE_AFTER(iterations, limit) ((integers)(limit))
#define IS_BELOW(k, stop) ((k) < (stop))
#endif

// Where a processor has only 16 registers, Clang's order for several unrolled iterations spills them. With many ways
// it would also spill z to keep c, whose loads are off the chain of latencies.
#if LANES > 1 && !defined(__AVX512F__)
#define EACH_STEP _Pragma("unroll 1") for (int step = 0; step < STEPS; ++step)
#else
#define EACH_STEP UNROLLED_IF_SHORT for (int step = 0; step < STEPS; ++step)
#endif
#if LANES > 1 && !defined(__AVX512F__) && defined(__x86_64__) && WAYS > 4
#define MAYBE_IN_MEMORY volatile
#else
#define MAYBE_IN_MEMORY
#endif

#define FIRST_STEPS 8
#define EACH_WAY UNROLLED for (int w = 0; w < WAYS; ++w)

// The main cardioid and the period-2 disc, less a margin. Inside the margin the cycle attracts far more strongly than
// rounding pushes, so the rounded orbit is trapped like the exact one.
INLINE integers surely_inside(point c) {
    const REAL margin = 0x1p-12f;
    const reals x = c.re - (REAL)0.25f, yy = c.im * c.im, q = x * x + yy, left = c.re + 1;
    return (q * (q + x) + margin < (REAL)0.25f * yy) | (left * left + yy + margin < (REAL)0.0625f);
}

// Advances the samples whose count is `start`, STEPS iterations at a time, and leaves each at its last tested
// iteration before the escape. That needs an escaped orbit never to return, which rounding guarantees only for |c|
// a little below 2. An orbit that repeats a value exactly never escapes. Such a cycle is found as in
// R. P. Brent, "An improved Monte Carlo factorization algorithm", BIT 20, 1980. It is for formulas of one line.
INLINE void iterate_unchecked(dual kept[WAYS], integers k[WAYS], const point c[WAYS], REAL unit, int start, int stop,
                              int limit) {
    dual now[WAYS];
    point checkpoint[WAYS];
    MAYBE_IN_MEMORY reals c_re[WAYS], c_im[WAYS];
    EACH_WAY {
        c_re[w] = c[w].re;
        c_im[w] = c[w].im;
        now[w] = kept[w];
        checkpoint[w] = kept[w].z;
    }
    for (int n = start, tests = 1; stop - n >= STEPS; ++tests) {
        EACH_STEP {
            EACH_WAY now[w] = iterate(now[w], (point){c_re[w], c_im[w]}, unit, 0, w);
        }
        integers running = 0;
        EACH_WAY {
            const integers stays = (k[w] == n) & (norm(now[w].z) <= 4);
            const integers repeats = (now[w].z.re == checkpoint[w].re) & (now[w].z.im == checkpoint[w].im);
            kept[w] = choose_dual(stays, now[w], kept[w]);
            k[w] = stays ? (repeats ? INSIDE_AFTER(n + STEPS, limit) : (integers)(n + STEPS)) : k[w];
            running |= stays & (repeats == 0);
        }
        if (!ANY(running)) break;
        n += STEPS;
        if ((tests & (tests - 1)) == 0) {
            EACH_WAY checkpoint[w] = now[w].z;
        }
    }
}

// The plain loop, with a test before every iteration. With several lines, all samples that go on are at `start`.
INLINE void iterate_checked(dual now[WAYS], integers k[WAYS], const point c[WAYS], REAL unit, int start, int stop) {
    integers running;
    int line = start % LINES;
    do {
        UNROLLED for (int step = 0; step < (LANES > 1 && SHORT_LINE ? 4 : 1); ++step) {
            running = 0;
            EACH_WAY {
                const integers goes = IS_BELOW(k[w], stop) & (norm(now[w].z) <= 4);
                now[w] = choose_dual(goes, iterate(now[w], c[w], unit, line, w), now[w]);
                k[w] = goes ? k[w] + 1 : k[w];
                running |= goes & (k[w] < stop);
            }
            line = line + 1 == LINES ? 0 : line + 1;
        }
    } while (ANY(running));
}

// The parts of the tangents lie in planes as large as the band.
kernel void escape(global int* counts, global REAL* z_re, global REAL* z_im, global REAL* tangents,
                   global uint* unfinished_tiles, global const REAL* point_re, global const REAL* point_im,
                   escape_parameters p) {
    const uint x = get_global_id(0) * LANES, y = get_global_id(1) * WAYS;
    if (x >= p.width || y >= p.height) return;
    const uint corner = y * p.width + x, plane = p.width * p.height;
    const point constant_c = {(reals)REAL_FROM_BITS(p.julia_re), (reals)REAL_FROM_BITS(p.julia_im)};
    const REAL unit = p.unit;

    point c[WAYS];
    dual now[WAYS];
    integers k[WAYS], running = 0, near_two = 0;
    EACH_WAY {
        const uint at = corner + w * p.width;
        const point own = p.upright ? (point){LOAD(point_re + x), (reals)point_im[y + w]}
                                    : (point){LOAD(point_re + at), LOAD(point_im + at)};
        c[w] = JULIA ? constant_c : own;
        now[w].z = JULIA ? own : (point){0, 0};
        EACH_TANGENT now[w].tangents[i] = unit_along(i, JULIA ? unit : 0);
        if (p.start != 0)
            k[w] = CONVERT(COUNT, LOAD(counts + at));
        else
            k[w] = PLAIN_SET ? (surely_inside(own) ? INSIDE_AFTER(0, p.limit) : (integers)0) : (integers)0;
        running |= k[w] == p.start;
        near_two |= (k[w] == p.start) & (norm(c[w]) > (REAL)3.96f);
    }

    if (ANY(running)) {
        if (p.start != 0) {
            EACH_WAY {
                const uint at = corner + w * p.width;
                now[w].z = (point){LOAD(z_re + at), LOAD(z_im + at)};
                EACH_TANGENT now[w].tangents[i] =
                    (point){LOAD(tangents + 2 * i * plane + at), LOAD(tangents + (2 * i + 1) * plane + at)};
            }
        }
        // Far from the set all escape within a few iterations, so the first are checked.
        for (int from = p.start, to = from == 0 ? min(FIRST_STEPS, p.stop) : p.stop;; from = to, to = p.stop) {
            if (LINES == 1 && from != 0 && !ANY(near_two)) iterate_unchecked(now, k, c, unit, from, to, p.limit);
            iterate_checked(now, k, c, unit, from, to);
            running = 0;
            EACH_WAY running |= k[w] == to;
            if (to == p.stop || !ANY(running)) break;
        }
    } else if (p.start != 0) {
        return;
    }

    integers at_stop = 0;
    EACH_WAY {
        STORE(CONVERT(int, k[w]), counts + corner + w * p.width);
        at_stop |= k[w] == p.stop;
    }
    const bool unfinished = p.stop < p.limit && ANY(at_stop);
    if (unfinished) atomic_inc(unfinished_tiles);
    if (unfinished || p.keep_z) {
        EACH_WAY {
            const uint at = corner + w * p.width;
            STORE(now[w].z.re, z_re + at);
            STORE(now[w].z.im, z_im + at);
            EACH_TANGENT {
                STORE(now[w].tangents[i].re, tangents + 2 * i * plane + at);
                STORE(now[w].tangents[i].im, tangents + (2 * i + 1) * plane + at);
            }
        }
    }
}
