// Draws points from xoroshiro128+ streams as Numba does, and counts those inside the quarter circle.
// A work-item owns LANES * WAYS neighbouring streams, and the state arrays are padded to a whole number of those.
//
// LANES  streams a vector
// WAYS   independent vectors interleaved

#include "common/vector.cl"
#include "montecarlo/total.cl"

typedef VECTOR(ulong) ulongs;

typedef struct {
    ulongs s0, s1;
} stream;

#if LANES == 1
typedef uint tally;
#else
typedef ulongs tally;
#endif

#define EACH_WAY UNROLLED for (uint w = 0; w < WAYS; ++w)
#define ROTATE(value, bits) ((value) << (bits) | (value) >> (64 - (bits)))

// Draws between checks for a point near the circle. About one stretch in 5,000 has one.
#define STRETCH 256

INLINE ulongs next(stream* s) {
    const ulongs output = s->s0 + s->s1, mixed = s->s0 ^ s->s1;
    s->s0 = ROTATE(s->s0, 55) ^ mixed ^ (mixed << 14);
    s->s1 = ROTATE(mixed, 36);
    return output;
}

// Numba's uniform: 53 bits, rounded to the nearest float.
INLINE VECTOR(float) next_uniform(stream* s) {
    return CONVERT(float, next(s) >> 11) * 0x1p-53f;
}

INLINE tally exact_misses(stream s, uint draws) {
    VECTOR(int) missed = 0;
    for (uint i = 0; i < draws; ++i) {
        const VECTOR(float) x = next_uniform(&s), y = next_uniform(&s);
        missed = x * x + y * y <= 1.0f ? missed : missed + 1;
    }
    return (tally)CONVERT(ulong, missed);
}

// Few devices convert 64-bit integers quickly, so points are tested in integers, on their top 31 bits. The float test
// rounds four times and can differ from that only within 2^-22 of the circle. Each point is therefore tested against
// a circle 2^-21 smaller and one 2^-21 larger, and where the two tallies differ the stretch is redone in floats.
INLINE void draw_stretch(stream s[WAYS], tally missed[WAYS], uint draws) {
    const ulong margin = 1UL << 41;
    stream before[WAYS];
    tally perhaps[WAYS], surely[WAYS];
    EACH_WAY {
        before[w] = s[w];
        perhaps[w] = surely[w] = 0;
    }
    for (uint i = 0; i < draws; ++i) {
        EACH_WAY {
            const ulongs x = next(&s[w]) >> 33, y = next(&s[w]) >> 33, radius = x * x + y * y;
            perhaps[w] = radius > (1UL << 62) - margin ? perhaps[w] + 1 : perhaps[w];
            surely[w] = radius > (1UL << 62) + margin ? surely[w] + 1 : surely[w];
        }
    }
    EACH_WAY missed[w] += ANY(perhaps[w] != surely[w]) ? exact_misses(before[w], draws) : surely[w];
}

// Draws `draws` points from each of the first `streams` streams.
kernel void draw(global uint* hits, global ulong* s0, global ulong* s1, uint streams, uint draws) {
    const uint first = get_global_id(0) * (LANES * WAYS);
    if (first >= streams) return;
    stream s[WAYS];
    tally missed[WAYS], hit = 0;
    EACH_WAY {
        s[w] = (stream){LOAD(s0 + first + w * LANES), LOAD(s1 + first + w * LANES)};
        missed[w] = 0;
    }
    for (uint done = 0; done < draws; done += STRETCH) draw_stretch(s, missed, min(draws - done, (uint)STRETCH));
    EACH_WAY {
        STORE(s[w].s0, s0 + first + w * LANES);
        STORE(s[w].s1, s1 + first + w * LANES);
        hit += first + w * LANES + LANE_NUMBERS(ulong) < streams ? draws - missed[w] : (tally)0;
    }
    hits[get_global_id(0)] = (uint)SUM_LANES(hit);
}
