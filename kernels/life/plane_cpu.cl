// Advances tiles by `steps` generations. A work-item puts LANES / 2 tiles with their halos side by side in one strip.
// Each is moved up or down so that their live rows line up, and only those rows are computed: a lone glider costs a
// few rows, and not the whole tile.

#define WAYS 1

#include "life/strip.cl"
#include "life/tiles.cl"

#define TILES (LANES / 2)
#define WINDOW (TILE + 2 * HALO)
#define MARGIN (HALO + 2)  // for the live rows to grow into

// Row y of a tile's window, in two words.
INLINE ulong2 window_row(global const ulong* pool, global const task* job, int plane, int y) {
    global const uint* slots = job->source + (y + HALO) / TILE * 3;
    const int tile_y = (y + HALO) % TILE;
    const ulong west = pool[TILE_WORD(slots[0], plane, tile_y)], centre = pool[TILE_WORD(slots[1], plane, tile_y)];
    return (ulong2)(west >> 32 | centre << 32, centre >> 32 | pool[TILE_WORD(slots[2], plane, tile_y)] << 32);
}

INLINE bool strip_row_is_empty(const line* strip, int y) {
    words any_cell = NONE;
    EACH_PLANE any_cell |= strip[y].way[0][plane];
    return !ANY(any_cell);
}

kernel void advance(global ulong* pool, global outcome* outcomes, global const task* tasks, uint count, int steps,
                    ulong flip_in, ulong flip_out) {
    const uint first = get_global_id(0) * TILES;
    if (first >= count) return;
    const int tiles = min(count - first, (uint)TILES);

    // Window row y of tile t is strip row y + offsets[t].
    int offsets[TILES], lengths[TILES], longest = 0;
    for (int t = 0; t < tiles; ++t) {
        int top = HALO - steps, bottom = HALO + TILE + steps;
        if (!BIRTH_ON_ZERO) {
            top = max(top, tasks[first + t].top);
            bottom = max(top, min(bottom, tasks[first + t].bottom));
        }
        offsets[t] = MARGIN - top;
        lengths[t] = bottom - top;
        longest = max(longest, bottom - top);
    }

    union {
        line lines[WINDOW + 2 * MARGIN];
        ulong2 pairs[WINDOW + 2 * MARGIN][PLANES][TILES];
    } strip;
    const int filled = MARGIN + longest + steps + 2;
    for (int y = MARGIN - steps - 2; y < filled; ++y) {
        EACH_PLANE strip.lines[y].way[0][plane] = NONE;
    }
    int valid_top = MARGIN + longest, valid_bottom = MARGIN;  // the rows that some tile needs in the end
    for (int t = 0; t < tiles; ++t) {
        for (int y = MARGIN; y < MARGIN + lengths[t]; ++y) {
            EACH_PLANE strip.pairs[y][plane][t] = window_row(pool, tasks + first + t, plane, y - offsets[t]) ^ flip_in;
        }
        if (lengths[t] == 0) continue;
        valid_top = min(valid_top, HALO + offsets[t]);
        valid_bottom = max(valid_bottom, HALO + TILE + offsets[t]);
    }

    int top = MARGIN, bottom = MARGIN + longest;
    for (int halo = steps - 1; halo >= 0 && top < bottom; --halo) {
        top = max(top - 1, valid_top - halo);
        bottom = min(bottom + 1, valid_bottom + halo);
        sweep(strip.lines, top, bottom, 0);
        if (BIRTH_ON_ZERO || halo % 2 == 1) continue;
        while (top < bottom && strip_row_is_empty(strip.lines, top)) ++top;
        while (top < bottom && strip_row_is_empty(strip.lines, bottom - 1)) --bottom;
    }

    for (int t = 0; t < tiles; ++t) {
        const uint source = tasks[first + t].source[4], target = tasks[first + t].target;
        outcome seen = {0, 0, 0, 0};
        for (int tile_y = 0; tile_y < TILE; ++tile_y) {
            const int y = HALO + tile_y + offsets[t];
            ulong changed = 0, occupied = 0;
            EACH_PLANE {
                const ulong2 pair = y >= top && y < bottom ? strip.pairs[y][plane][t] ^ flip_out : (ulong2)0;
                const ulong cells = pair.x >> 32 | pair.y << 32;
                changed |= cells ^ pool[TILE_WORD(source, plane, tile_y)];
                occupied |= cells;
                pool[TILE_WORD(target, plane, tile_y)] = cells;
            }
            seen.changed_columns |= changed;
            seen.changed_rows |= (ulong)(changed != 0) << tile_y;
            seen.occupied_columns |= occupied;
            seen.occupied_rows |= (ulong)(occupied != 0) << tile_y;
        }
        outcomes[first + t] = seen;
    }
}
