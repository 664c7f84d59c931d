// The CPU shape's core: a strip one vector wide, advanced in place in the first-level cache.
// What enters at the vector's two ends is garbage, which spreads by one cell a generation. So does what enters at the
// top and the bottom. The callers keep a halo for it.
//
// LANES  64-bit words a vector

#include "common/vector.cl"

typedef VECTOR(ulong) words;

#include "life/rule.cl"

#if LANES == 2
#define WESTERN_LANES s10
#define EASTERN_LANES s10
#elif LANES == 4
#define WESTERN_LANES s3012
#define EASTERN_LANES s1230
#elif LANES == 8
#define WESTERN_LANES s70123456
#define EASTERN_LANES s12345670
#else
#define WESTERN_LANES sf0123456789abcde
#define EASTERN_LANES s123456789abcdef0
#endif

INLINE row spread(words centre) {
    return (row){centre << 1 | centre.WESTERN_LANES >> 63, centre, centre >> 1 | centre.EASTERN_LANES << 63};
}

// One generation of the rows from `top` up to `bottom`. Cells outside `columns` stay dead.
INLINE void sweep(words strip[][PLANES], int top, int bottom, words columns) {
    row above = spread(strip[top - 1][0]), here = spread(strip[top][0]);
    _Pragma("unroll 2") for (int y = top; y < bottom; ++y) {
        const row below = spread(strip[y + 1][0]);
        evolve(strip[y], above, here, below);
        strip[y][0] &= columns;
        above = here;
        here = below;
    }
}
