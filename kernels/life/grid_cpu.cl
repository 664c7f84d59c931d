// Advances a slab by `steps` generations, at most GHOST. A work-item takes `band` rows of a strip that is one vector
// wide, of which the first and the last 32 cells are halo. Only the cells from (left, top) up to (right, bottom) may
// live.
//
// BAND  the most rows a work-item: more recomputes less halo, and outgrows the first-level cache

#include "life/slab.cl"
#include "life/strip.cl"

#define STRIP_WORDS (2 * LANES - 2)

kernel void advance(global uint* restrict next, global const uint* restrict cells, uint pitch, int height, int band,
                    int steps, int left, int top, int right, int bottom) {
    const int word = get_global_id(0) * STRIP_WORDS, first = get_global_id(1) * band;
    const int rows = min(band, height - first);
    if (rows <= 0) return;

    ulong masks[LANES];
    for (int i = 0; i < LANES; ++i)
        masks[i] = upsample(living_columns(word + 2 * i + 1, left, right), living_columns(word + 2 * i, left, right));
    const words columns = DEAD_EDGES ? LOAD(masks) : ALL;

    // Row y of the slab is row y + offset of the strip.
    words strip[BAND + 2 * GHOST][PLANES];
    const int offset = GHOST - first;
    for (int y = first - steps; y < first + rows + steps; ++y) {
        const words living = !DEAD_EDGES || (y >= top && y < bottom) ? columns : NONE;
        EACH_PLANE strip[y + offset][plane] =
            LOAD((global const ulong*)(cells + word_index(word, y, plane, pitch))) & living;
    }

    for (int halo = steps - 1; halo >= 0; --halo)
        sweep(strip, max(first - halo, top) + offset, min(first + rows + halo, bottom) + offset, columns);

    for (int y = first; y < first + rows; ++y) {
        EACH_PLANE {
            const words value = strip[y + offset][plane], shifted = value >> 32 | value.EASTERN_LANES << 32;
            global uint* target = next + word_index(word + 1, y, plane, pitch);
            // Two overlapping halves make up the words between the halos.
            STORE(AS(uint, shifted.lo), target);
            STORE(AS(uint, shifted.WESTERN_LANES.hi), target + LANES - 2);
        }
    }
}
