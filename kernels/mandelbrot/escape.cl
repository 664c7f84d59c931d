// Takes a band of samples from iteration `start` to iteration `stop` of z = z^2 + c, so that a long job is many
// short launches. A sample is unfinished when its count equals `stop`. Every count equals the serial loop's.
// A work-item owns a tile of LANES x WAYS samples, and the band is a whole number of tiles.
//
// LANES   samples a vector
// WAYS    independent vectors interleaved, to hide the latency of each
// STEPS   iterations between escape tests: more saves tests, and wastes more after the escape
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

#define FIRST_STEPS 8
#define EACH_WAY UNROLLED for (int w = 0; w < WAYS; ++w)

// Advances the samples whose count is `start`, STEPS iterations at a time, and leaves each at its last tested
// iteration before the escape. That needs an escaped orbit never to return, which rounding guarantees only for |c|
// a little below 2. An orbit that repeats a value exactly never escapes. Such a cycle is found as in
// R. P. Brent, "An improved Monte Carlo factorization algorithm", BIT 20, 1980.
INLINE void iterate_unchecked(point kept[WAYS], integers k[WAYS], const point c[WAYS], int start, int stop, int limit) {
    point z[WAYS], checkpoint[WAYS];
    EACH_WAY z[w] = checkpoint[w] = kept[w];
    for (int n = start, tests = 1; stop - n >= STEPS; ++tests) {
        UNROLLED for (int step = 0; step < STEPS; ++step) {
            EACH_WAY z[w] = iterate(z[w], c[w]);
        }
        integers running = 0;
        EACH_WAY {
            const integers stays = (k[w] == n) & (norm(z[w]) <= 4);
            const integers repeats = (z[w].re == checkpoint[w].re) & (z[w].im == checkpoint[w].im);
            kept[w] = choose(stays, z[w], kept[w]);
            k[w] = stays ? (repeats ? INSIDE_AFTER(n + STEPS, limit) : (integers)(n + STEPS)) : k[w];
            running |= stays & (repeats == 0);
        }
        if (!ANY(running)) break;
        n += STEPS;
        if ((tests & (tests - 1)) == 0) {
            EACH_WAY checkpoint[w] = z[w];
        }
    }
}

// The plain loop, with a test before every iteration.
INLINE void iterate_checked(point z[WAYS], integers k[WAYS], const point c[WAYS], int stop) {
    integers running;
    do {
        UNROLLED for (int step = 0; step < (LANES == 1 ? 1 : 4); ++step) {
            running = 0;
            EACH_WAY {
                const integers goes = IS_BELOW(k[w], stop) & (norm(z[w]) <= 4);
                z[w] = choose(goes, iterate(z[w], c[w]), z[w]);
                k[w] = goes ? k[w] + 1 : k[w];
                running |= goes;
            }
        }
    } while (ANY(running));
}

kernel void escape(global int* counts, global REAL* z_re, global REAL* z_im, global uint* unfinished_tiles,
                   global const REAL* c_re, global const REAL* c_im, escape_parameters p) {
    const uint x = get_global_id(0) * LANES, y = get_global_id(1) * WAYS;
    if (x >= p.width || y >= p.height) return;
    const uint corner = y * p.width + x;

    point c[WAYS], z[WAYS];
    integers k[WAYS], running = 0, near_two = 0;
    EACH_WAY {
        if (p.upright)
            c[w] = (point){LOAD(c_re + x), (reals)c_im[y + w]};
        else
            c[w] = (point){LOAD(c_re + corner + w * p.width), LOAD(c_im + corner + w * p.width)};
        z[w] = (point){0, 0};
        if (p.start == 0)
            k[w] = surely_inside(c[w]) ? INSIDE_AFTER(0, p.limit) : (integers)0;
        else
            k[w] = CONVERT(COUNT, LOAD(counts + corner + w * p.width));
        running |= k[w] == p.start;
        near_two |= (k[w] == p.start) & (norm(c[w]) > (REAL)3.96f);
    }

    if (ANY(running)) {
        if (p.start != 0) {
            EACH_WAY z[w] = (point){LOAD(z_re + corner + w * p.width), LOAD(z_im + corner + w * p.width)};
        }
        // Far from the set all escape within a few iterations, so the first are checked.
        for (int from = p.start, to = from == 0 ? min(FIRST_STEPS, p.stop) : p.stop;; from = to, to = p.stop) {
            if (from != 0 && !ANY(near_two)) iterate_unchecked(z, k, c, from, to, p.limit);
            iterate_checked(z, k, c, to);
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
            STORE(z[w].re, z_re + corner + w * p.width);
            STORE(z[w].im, z_im + corner + w * p.width);
        }
    }
}
