// The CPU shape's core: a strip one vector wide, advanced in the cache.
// What enters at the vector's two ends is garbage, which spreads by one cell a generation. So does what enters at the
// top and the bottom. The callers keep a halo for it.
//
// LANES   64-bit words a vector
// WAYS    strips advanced together (1, 2, 4 or 8). Their bits are regrouped so that vector w holds the cells whose x is
//         w modulo WAYS. A cell's neighbours are then the same bit of other vectors, and most shifts fall away.
// JOINED  1 if they lie side by side, the first to the east, with no halos between them. They are then swept one after
//         the other, for a processor whose registers hold the sums of only one.
// PADDED  if defined, there is one way, and the words before and after the rows may be read

#include "common/vector.cl"

typedef VECTOR(ulong) words;

#include "life/rule.cl"

#if LANES == 2
#define WESTERN_LANES s10
#define EASTERN_LANES s10
#elif LANES == 4
#define WESTERN_LANES s3012
#define EASTERN_LANES s1230
#else
#define WESTERN_LANES s70123456
#define EASTERN_LANES s12345670
#endif

#define EACH_WAY UNROLLED for (int w = 0; w < WAYS; ++w)
#if JOINED
#define EACH_PAIR _Pragma("unroll 2")  // which saves moving the sums between registers
#else
#define EACH_PAIR _Pragma("unroll 1")
#endif
// The ways of a sweep: number i of them is `WAY`.
#define SWEPT (JOINED ? 1 : WAYS)
#define SWEPT_WAYS UNROLLED for (int i = 0; i < SWEPT; ++i)
#define WAY (way + i)

// One row of all the strips.
typedef struct {
    words way[WAYS][PLANES];
} line;

// Transposes each block of WAYS x WAYS bits, which both makes and undoes the grouping.
INLINE void regroup(line* cells) {
    UNROLLED for (int distance = 1; distance < WAYS; distance *= 2) {
        const words upper = ~(~0UL / ((1UL << distance) + 1));
        EACH_WAY EACH_PLANE {
            if (w & distance) continue;
            const words first = cells->way[w][plane], second = cells->way[w + distance][plane];
            cells->way[w][plane] = GATE(MUX, upper, first, second << distance);
            cells->way[w + distance][plane] = GATE(MUX, upper, first >> distance, second);
        }
    }
}

INLINE void make_rows(row rows[SWEPT], const line* cells, int way) {
    const words first = cells->way[0][0], last = cells->way[WAYS - 1][0];
#if defined(__AVX512F__) && LANES == 8 && !JOINED
    // A rotation serves for two shifts.
    const words up = last << WAYS | last >> (64 - WAYS), down = first >> WAYS | first << (64 - WAYS);
    const words west = GATE(MUX, (words)(~0UL >> (64 - WAYS)), up, up.WESTERN_LANES);
    const words east = GATE(MUX, (words)(~0UL << (64 - WAYS)), down, down.EASTERN_LANES);
#elif defined(PADDED) && defined(__x86_64__) && !defined(__SPIR__)
    // Loads are to spare, and a shuffle across lanes is not.
    typedef words unaligned __attribute__((aligned(sizeof(ulong))));
    const words west = last << 1 | *(const unaligned*)((const ulong*)cells - 1) >> 63;
    const words east = first >> 1 | *(const unaligned*)((const ulong*)cells + 1) << 63;
#else
    // What leaves a joined strip enters the next, which is one bit further.
    const words lane = LANE_NUMBERS(ulong), across = 64 - WAYS;
    const words west = last << WAYS | last.WESTERN_LANES >> (lane == 0UL ? across + (ulong)JOINED : across);
    const words east = first >> WAYS | first.EASTERN_LANES << (lane == LANES - 1UL ? across + (ulong)JOINED : across);
#endif
    SWEPT_WAYS rows[i] = make_row(WAY == 0 ? west : cells->way[WAY - 1][0], cells->way[WAY][0],
                                  WAY == WAYS - 1 ? east : cells->way[WAY + 1][0]);
}

// One generation of `cells`, which `here` was spread from.
INLINE void step_row(line* next, const line* cells, int way, const row above[SWEPT], const row here[SWEPT],
                     const row below[SWEPT], const line* columns, bool upper) {
    SWEPT_WAYS {
        words cell[PLANES];
        EACH_PLANE cell[plane] = cells->way[WAY][plane];
        evolve(cell, above[i], here[i], below[i], upper);
        if (columns) cell[0] &= columns->way[WAY][0];
        EACH_PLANE next->way[WAY][plane] = cell[plane];
    }
}

// One generation of the rows from `top` up to `bottom`: of all ways, and then `next` may be `cells`, or if they are
// JOINED of `way`. Cells outside plane 0 of `columns`, if given, stay dead.
INLINE void sweep(line* next, const line* cells, int way, int top, int bottom, const line* columns) {
    row above[SWEPT], upper[SWEPT], lower[SWEPT], below[SWEPT];
    next += top;
    cells += top;
    make_rows(above, cells - 1, way);
    make_rows(upper, cells, way);
    EACH_PAIR for (int pairs = (bottom - top) / 2; pairs > 0; --pairs, cells += 2, next += 2) {
        make_rows(lower, cells + 1, way);
        make_rows(below, cells + 2, way);
        step_row(next, cells, way, above, upper, lower, columns, true);
        step_row(next + 1, cells + 1, way, upper, lower, below, columns, false);
        SWEPT_WAYS {
            above[i] = lower[i];
            upper[i] = below[i];
        }
    }
    if (bottom > top && (bottom - top) % 2 != 0) {
        make_rows(lower, cells + 1, way);
        step_row(next, cells, way, above, upper, lower, columns, true);
    }
}
