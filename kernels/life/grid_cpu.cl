// Advances a slab by several generations, in the cache (temporal blocking). A work-item takes a band of rows of WAYS
// strips. Each is one vector wide. Its first and last 32 cells are halo, unless it is JOINED to another there.
//
// BAND  the most rows a work-item: more recomputes less halo, and outgrows the first-level cache

#include "life/slab.cl"
#include "life/strip.cl"

#define STRIP_WORDS (JOINED ? 2 * LANES : 2 * LANES - 2)  // from one strip to the next
#define ITEM_WORDS (WAYS * STRIP_WORDS - 2 * JOINED)
#define STRETCH (JOINED ? 48 : BAND + 2 * GHOST)  // rows that stay in the first-level cache for all the ways
#define START(w) (first_word + (WAYS - 1 - (w)) * STRIP_WORDS)

// OpenCL's own prefetch() does nothing on PoCL.
#if defined(__x86_64__) || defined(__aarch64__)
#define PREFETCH(address) __builtin_prefetch((const void*)(size_t)(address), 0, 2)
#else
#define PREFETCH(address) (void)0
#endif

// Replaces the 32-bit word number `index`, if the vector has one.
INLINE words with_word(words value, int index, uint word) {
    const words lane = AS(ulong, LANE_NUMBERS(long) == (long)(index >> 1));
    return GATE(MUX, lane & 0xffffffffUL << 32 * (index & 1), value, (words)upsample(word, word));
}

kernel void advance(global uint* restrict next, global const uint* restrict cells, slab_step parameters) {
    const slab_step job = parameters;
    const uint pitch = job.pitch;
    const int period_x = job.period_x, period_y = job.period_y;
    const int steps = job.steps, top = job.top, bottom = job.bottom;
    const int first_word = job.first_word + get_global_id(0) * ITEM_WORDS, first = get_global_id(1) * job.band;
    const int rows = min(job.band, job.height - first);
    if (rows <= 0) return;

    line columns;
    EACH_WAY {
        ulong masks[LANES];
        for (int i = 0, word = START(w); i < LANES; ++i, word += 2)
            masks[i] =
                upsample(living_columns(word + 1, job.left, job.right), living_columns(word, job.left, job.right));
        EACH_PLANE columns.way[w][plane] = DEAD_EDGES ? LOAD(masks) : ALL;
    }

    // Row y of the slab is row y + offset of the strip.
    line strips[1 + JOINED][BAND + 2 * GHOST];
    line *strip = strips[0], *spare = strips[JOINED];
    const int offset = GHOST - first;
    for (int y = first - steps; y < first + rows + steps; ++y) {
        line fresh;
        EACH_WAY EACH_PLANE {
            const words living = !DEAD_EDGES || (y >= top && y < bottom) ? columns.way[w][0] : NONE;
            global const uint* source = cells + word_index(0, wrapped_row(y, period_y), plane, pitch);
            const int start = START(w), last = period_x / 32;
            words value = LOAD((global const ulong*)(source + start));
            if (period_x != 0 && start == 0) value = with_word(value, 0, wrapped_word(source, 0, period_x));
            if (period_x != 0 && start + 2 * LANES > last + 1) {
                value = with_word(value, last + 1 - start, wrapped_word(source, last + 1, period_x));
                value = with_word(value, last + 2 - start, wrapped_word(source, last + 2, period_x));
            }
            fresh.way[w][plane] = value & living;
        }
        regroup(&fresh);
        EACH_WAY EACH_PLANE {
            strip[y + offset].way[w][plane] = fresh.way[w][plane];
            if (DEAD_EDGES) spare[y + offset].way[w][plane] = fresh.way[w][plane];  // no sweep writes the dead rows
        }
    }

    regroup(&columns);
    for (int halo = steps - 1, ahead = first - steps; halo >= 0; --halo) {
        const int end = min(first + rows + halo, bottom) + offset;
        for (int y = max(first - halo, top) + offset; y < end; y += STRETCH) {
            const int until = min(y + STRETCH, end);
            const line* const living = DEAD_EDGES ? &columns : 0;
            sweep(spare, strip, 0, y, until, living);
            if (!JOINED) continue;
            _Pragma("unroll 1") for (int way = 1; way < WAYS - 1; ++way) sweep(spare, strip, way, y, until, living);
            sweep(spare, strip, WAYS - 1, y, until, living);
        }
        line* const swept = spare;
        spare = strip;
        strip = swept;
        // No hardware prefetcher follows a column. A thread's next work-item is likely the one to the east.
        for (const int until = first + rows + steps - halo * rows / steps; ahead < until; ++ahead) {
            EACH_WAY EACH_PLANE PREFETCH(cells + word_index(START(w) + ITEM_WORDS + STRIP_WORDS, ahead, plane, pitch));
        }
    }

    for (int y = first; y < first + rows; ++y) {
        line done = strip[y + offset];
        regroup(&done);
        EACH_WAY EACH_PLANE {
            const words value = done.way[w][plane], shifted = value >> 32 | value.EASTERN_LANES << 32;
            global uint* target = next + word_index(START(w), y, plane, pitch);
            // Two overlapping halves make up the words between the halos.
            const bool west_halo = !JOINED || w == WAYS - 1, east_halo = !JOINED || w == 0;
            STORE(AS(uint, west_halo ? shifted.lo : value.lo), target + west_halo);
            STORE(AS(uint, east_halo ? shifted.WESTERN_LANES.hi : value.hi), target + LANES - east_halo);
        }
    }
}
