// The GPU shape of a window: a register a row. A tile is stored in 24 words, and moves 16 bytes at a time.

#define WINDOW_WORD(y) (y)
#define TILE_WORD(y) (y)
#define TILE_WORDS 24
#define EACH_PART UNROLLED for (int i = 0; i < 32; ++i)
#define EACH_QUAD UNROLLED for (int q = 0; q < TILE / 4; ++q)

typedef struct {
    uint part[32];
} window;

INLINE uint4 quad_at(const window* cells, int y) {
    return (uint4)(cells->part[y], cells->part[y + 1], cells->part[y + 2], cells->part[y + 3]);
}

INLINE window load_window(global const uint* from) {
    window cells;
    EACH_PART cells.part[i] = from[i];
    return cells;
}

INLINE void store_window(const window* cells, global uint* to) {
    UNROLLED for (int q = 0; q < 8; ++q)((global uint4*)to)[q] = quad_at(cells, 4 * q);
}

INLINE void add_to_window(const window* cells, global uint* to) {
    UNROLLED for (int q = 0; q < 8; ++q)((global uint4*)to)[q] |= quad_at(cells, 4 * q);
}

INLINE void put_row(window* cells, int y, uint value) {
    if (y >= 0 && y < 32) cells->part[y] = value;
}

// `tiles` are the starts of the nine tiles in `plane`.
INLINE window gather(global const uint* plane, const uint tiles[9]) {
    window cells;
    UNROLLED for (int band = 0; band < 3; ++band) EACH_QUAD {
        const int y = HALO + TILE * (band - 1) + 4 * q;
        if (y + 3 < 0 || y >= 32) continue;
#define QUAD(n) ((global const uint4*)(plane + tiles[3 * band + n]))[q]
        const uint4 rows = ACROSS(QUAD(0), QUAD(1), QUAD(2));
        put_row(&cells, y, rows.x);
        put_row(&cells, y + 1, rows.y);
        put_row(&cells, y + 2, rows.z);
        put_row(&cells, y + 3, rows.w);
    }
    return cells;
}

INLINE row row_of(uint cells) {
    return make_row(cells << 1, cells, cells >> 1);
}

INLINE void step_window(window* cells) {
    row above = row_of(0), here = row_of(cells->part[0]);
    EACH_PART {
        const row below = row_of(i < 31 ? cells->part[(i + 1) % 32] : 0);
        cells->part[i] = next_alive(above, here, below, i % 2 == 0);
        above = here;
        here = below;
    }
}

INLINE void drop_halo(window* cells) {
    EACH_PART cells->part[i] &= i >= HALO && i < HALO + TILE ? INNER : 0;
}

INLINE uint sides_near(uint changed) {
    return ((changed & NEAR_WEST) != 0 ? 1 : 0) | (changed != 0 ? 2 : 0) | ((changed & NEAR_EAST) != 0 ? 4 : 0);
}

// These two take a window without its halo.

INLINE uint compare(const window* cells, global const uint* before) {
    uint4 changed[TILE / 4], all = 0, any = 0;
    EACH_QUAD {
        changed[q] = quad_at(cells, HALO + 4 * q) ^ ((global const uint4*)before)[q];
        all |= changed[q];
        any |= quad_at(cells, HALO + 4 * q);
    }
    const uint north = FOLD4(|, changed[0]), south = FOLD4(|, changed[TILE / 4 - 1]);
    return sides_near(north) | sides_near(FOLD4(|, all)) << 3 | sides_near(south) << 6 |
           (FOLD4(|, any) != 0 ? OCCUPIED : 0);
}

INLINE void store_tile(const window* cells, global uint* to) {
    EACH_QUAD((global uint4*)to)[q] = quad_at(cells, HALO + 4 * q);
}
