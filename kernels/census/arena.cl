// One soup's plane: 64 x 64 places for tiles, which come from a pool when they first hold a cell. A round computes only
// the tiles within a halo of what the round before has changed, so all whose period divides 4 costs nothing.
//
// A tile has three planes: its cells in the even rounds, in the odd ones, and its envelope. The first two are equal
// while it sleeps.

#include "census/window.cl"

#define ARENA CENSUS_ARENA
#define MARGIN 3  // tiles along the edges that stay empty, so that nothing has to check its neighbours' places
#define ENVELOPE 2
#define TILE_STRIDE (3 * TILE_WORDS)
// For the rarer work, where unrolling would only make the kernel slow to build.
#define ROLLED _Pragma("nounroll")
#define EACH_LINE ROLLED for (int y = 0; y < TILE; ++y)

enum { VACANT, RUNNING, TRACING, LISTING, ABANDONED, DELIVERING };

typedef struct {
    census_state s;
    global census_slot* slot;
    global uint* pool;
    uint pool_tiles;
} arena;

INLINE int highest_bit(ulong bits) {
    return 63 - (int)clz(bits);
}

INLINE cell_box grown(cell_box box, int by) {
    return (cell_box){box.x0 - by, box.y0 - by, box.x1 + by, box.y1 + by};
}

INLINE cell_box joined(cell_box a, cell_box b) {
    return (cell_box){min(a.x0, b.x0), min(a.y0, b.y0), max(a.x1, b.x1), max(a.y1, b.y1)};
}

#define NO_BOX ((cell_box){INT_MAX, INT_MAX, INT_MIN, INT_MIN})

INLINE bool is_empty(cell_box box) {
    return box.x0 > box.x1;
}

INLINE global uint* plane_of(const arena* a, uint tile, uint plane) {
    return a->pool + tile * TILE_STRIDE + plane * TILE_WORDS;
}

INLINE uint side_of(const arena* a) {
    return a->s.round & 1;
}

INLINE uint place_of(uint x, uint y) {
    return y / TILE * ARENA + x / TILE;
}

// The word that holds a cell, and the cell's bit there.
INLINE global uint* word_of(const arena* a, uint plane, uint x, uint y) {
    return plane_of(a, a->slot->directory[place_of(x, y)], plane) + TILE_WORD(y % TILE);
}

INLINE uint bit_of(uint x) {
    return 1U << (HALO + x % TILE);
}

// At least 25 cells from (x, y) eastwards, and at most 48.
INLINE ulong cells_from(const arena* a, uint plane, uint x, uint y) {
    const ulong own = *word_of(a, plane, x, y), next = *word_of(a, plane, x + TILE, y);
    return (own | next << TILE) >> (HALO + x % TILE);
}

INLINE bool is_in_margin(uint x, uint y) {
    return x - MARGIN >= ARENA - 2 * MARGIN || y - MARGIN >= ARENA - 2 * MARGIN;
}

INLINE void clear_tile(const arena* a, uint tile) {
    ROLLED for (int i = 0; i < TILE_STRIDE / 4; ++i)((global uint4*)plane_of(a, tile, 0))[i] = 0;
}

// Gives up the soup, and returns 0, if there is no room.
INLINE uint add_tile(arena* a, int x, int y) {
    if (a->s.tiles == a->pool_tiles || is_in_margin(x, y)) {
        a->s.stage = ABANDONED;
        return 0;
    }
    const uint tile = ++a->s.tiles;
    a->slot->directory[y * ARENA + x] = tile;
    a->slot->places[tile] = y * ARENA + x;
    a->s.extent = joined(a->s.extent, (cell_box){x, y, x, y});
    clear_tile(a, tile);
    return tile;
}

// `which` has nine bits for the tiles around (x, y).
INLINE void wake(arena* a, uint side, int x, int y, uint which) {
    UNROLLED for (int i = 0; i < 3; ++i) {
        const ulong three = which >> 3 * i & 7;
        a->slot->awake[side][y - 1 + i] |= three << (x - 1);
        a->s.rows_next |= (ulong)(three != 0) << (y - 1 + i);
    }
}

// Between rounds: flips the cells of a row that is at most a tile long.
INLINE void flip_cells(arena* a, uint x, uint y, uint cells) {
    ulong rest = (ulong)cells << x % TILE;
    ROLLED for (uint column = x / TILE; rest != 0; ++column, rest >>= TILE) {
        const uint part = (uint)rest << HALO & INNER;
        if (part == 0) continue;
        uint tile = is_in_margin(column, y / TILE) ? 0 : a->slot->directory[y / TILE * ARENA + column];
        if (tile == 0) tile = add_tile(a, column, y / TILE);
        if (tile == 0) return;
        plane_of(a, tile, side_of(a))[TILE_WORD(y % TILE)] ^= part;
        a->slot->occupied[y / TILE] |= 1UL << column;
        const uint sides = ((part & NEAR_WEST) != 0 ? 1 : 0) | 2 | ((part & NEAR_EAST) != 0 ? 4 : 0);
        wake(a, side_of(a), column, y / TILE,
             sides * (010 | (y % TILE < HALO           ? 1
                             : y % TILE >= TILE - HALO ? 0100
                                                       : 0)));
    }
}

// The box of the cells within `zone`.
INLINE cell_box cells_within(const arena* a, cell_box zone) {
    cell_box found = NO_BOX;
    const int x0 = max(zone.x0, 0) / TILE, x1 = min(zone.x1 / TILE, ARENA - 1);
    const int y0 = max(zone.y0, 0) / TILE, y1 = min(zone.y1 / TILE, ARENA - 1);
    ROLLED for (int y = y0; y <= y1; ++y) {
        ROLLED for (int x = x0; x <= x1; ++x) {
            if ((a->slot->occupied[y] >> x & 1) == 0) continue;
            global const uint* rows = plane_of(a, a->slot->directory[y * ARENA + x], side_of(a));
            const int left = x * TILE - HALO, top = y * TILE;
            const uint mask = ~0U << max(zone.x0 - left, 0) & ~0U >> max(left + 31 - zone.x1, 0);
            uint columns = 0, lines = 0;
            ROLLED for (int line = max(zone.y0 - top, 0); line <= min(zone.y1 - top, TILE - 1); ++line) {
                const uint cells = rows[TILE_WORD(line)] & mask;
                columns |= cells;
                lines |= (uint)(cells != 0) << line;
            }
            if (columns == 0) continue;
            found = joined(found, (cell_box){left + LOWEST_BIT(columns), top + LOWEST_BIT(lines),
                                             left + highest_bit(columns), top + highest_bit(lines)});
        }
    }
    return found;
}

// These two are for the envelope that `run_round` has left in the scratch words.

INLINE bool has_envelope(const arena* a) {
    uint any = 0;
    EACH_LINE any |= a->slot->scratch[WINDOW_WORD(HALO + y)];
    return (any & INNER) != 0;
}

INLINE void keep_envelope(const arena* a, uint tile) {
    EACH_LINE plane_of(a, tile, ENVELOPE)[TILE_WORD(y)] |= a->slot->scratch[WINDOW_WORD(HALO + y)] & INNER;
}

// Takes the tile at (x, y) through this round, and when `tracing` adds its cells to its envelope.
INLINE void step_tile(arena* a, int x, int y, bool tracing) {
    global census_slot* const slot = a->slot;
    const uint side = side_of(a), place = y * ARENA + x;
    uint tiles[9];
    global const ushort* const around = slot->directory + place;
    UNROLLED for (int i = 0; i < 9; ++i) tiles[i] = around[(i / 3 - 1) * ARENA + i % 3 - 1] * TILE_STRIDE;
    window cells = gather(plane_of(a, 0, side), tiles);
    run_round(&cells, tracing, slot->scratch);
    uint tile = slot->directory[place];
    drop_halo(&cells);
    const uint outcome = compare(&cells, plane_of(a, tile, side));
    if (tile == 0 && ((outcome & OCCUPIED) != 0 || (tracing && has_envelope(a)))) tile = add_tile(a, x, y);
    if (tile == 0) return;
    store_tile(&cells, plane_of(a, tile, 1 - side));
    if (tracing) keep_envelope(a, tile);
    wake(a, 1 - side, x, y, outcome);
    a->s.changes += (outcome & CHANGED) != 0 ? outcome * (place * place | 1) : 0;

    const ulong before = slot->occupied[y], now = (ulong)(outcome / OCCUPIED) << x;
    slot->occupied[y] = (before & ~(1UL << x)) | now;
    slot->entered[a->s.entered] = place;
    a->s.entered = min(a->s.entered + ((now & ~before) != 0 ? 1 : 0), 15U);
}

INLINE ulong hash_of_cells(const arena* a) {
    ulong hash = 0;
    ROLLED for (uint tile = 1; tile <= a->s.tiles; ++tile) {
        const uint place = a->slot->places[tile];
        if ((a->slot->occupied[place / ARENA] >> place % ARENA & 1) == 0) continue;
        global const uint* rows = plane_of(a, tile, side_of(a));
        ulong own = place;
        ROLLED for (int y = 0; y < TILE; y += 2) own =
            (own ^ own >> 29 ^ upsample(rows[TILE_WORD(y)], rows[TILE_WORD(y + 1)])) * 0x9e3779b97f4a7c15UL;
        hash += own ^ own >> 32;
    }
    return hash;
}
