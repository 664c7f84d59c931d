// The CPU shape of a window. Lane i of vector r is row 4i + r, so the rows above and below are in the same lanes of
// other vectors, and a generation needs only two rotations of lanes. A tile is stored as its window is, in 32 words.

#define WINDOW_WORD(y) (((y)&3) * 8 + ((y) >> 2))
#define TILE_WORD(y) WINDOW_WORD((y) + HALO)
#define TILE_WORDS 32
#define EACH_PART UNROLLED for (int i = 0; i < 4; ++i)

typedef struct {
    uint8 part[4];
} window;

INLINE window load_window(global const uint* from) {
    window cells;
    EACH_PART cells.part[i] = ((global const uint8*)from)[i];
    return cells;
}

INLINE void store_window(const window* cells, global uint* to) {
    EACH_PART((global uint8*)to)[i] = cells->part[i];
}

INLINE void add_to_window(const window* cells, global uint* to) {
    EACH_PART((global uint8*)to)[i] |= cells->part[i];
}

// The rows of three tiles, from north to south. The halo is just lanes 0 and 7, which are empty in a stored tile.
INLINE uint8 column_of(global const uint* part, uint north, uint middle, uint south) {
    uint8 rows = *(global const uint8*)(part + middle);
    rows.s0 = (part + north)[6];
    rows.s7 = (part + south)[1];
    return rows;
}

// `tiles` are the starts of the nine tiles in `plane`.
INLINE window gather(global const uint* plane, const uint tiles[9]) {
    window cells;
#define COLUMN(x) column_of(plane + 8 * i, tiles[x], tiles[3 + x], tiles[6 + x])
    EACH_PART cells.part[i] = ACROSS(COLUMN(0), COLUMN(1), COLUMN(2));
    return cells;
}

// What a shift carries from one row into another lands in the outermost ring.
INLINE row row_of(uint8 cells) {
    return make_row(as_ulong4(cells) << 1, as_ulong4(cells), as_ulong4(cells) >> 1);
}

#define ROTATE(value, order) as_ulong4(as_uint8(value).order)
#define ROTATED(r, order)                                                                                              \
    (row) {                                                                                                            \
        ROTATE(r.west, order), ROTATE(r.centre, order), ROTATE(r.east, order), {                                       \
            ROTATE(r.total.ones, order), ROTATE(r.total.twos, order)                                                   \
        }                                                                                                              \
    }

INLINE void step_window(window* cells) {
    const row a = row_of(cells->part[0]), b = row_of(cells->part[1]);
    const row c = row_of(cells->part[2]), d = row_of(cells->part[3]);
    cells->part[0] = as_uint8(next_alive(ROTATED(d, s70123456), a, b, true));
    cells->part[1] = as_uint8(next_alive(a, b, c, false));
    cells->part[2] = as_uint8(next_alive(b, c, d, true));
    cells->part[3] = as_uint8(next_alive(c, d, ROTATED(a, s12345670), false));
}

INLINE void drop_halo(window* cells) {
    EACH_PART cells->part[i] &= (uint8)(0, INNER, INNER, INNER, INNER, INNER, INNER, 0);
}

// These two take a window without its halo.

INLINE uint compare(const window* cells, global const uint* before) {
    uint8 changed = 0, any = 0;
    EACH_PART {
        changed |= cells->part[i] ^ ((global const uint8*)before)[i];
        any |= cells->part[i];
    }
    // Lane 1 holds the four rows in the north, and lane 6 those in the south.
    const int8 west = (int8)(0, 011, 010, 010, 010, 010, 0110, 0);
    const int8 flags = (((changed & NEAR_WEST) != 0) & west) | ((changed != 0) & west * 2) |
                       (((changed & NEAR_EAST) != 0) & west * 4) | ((any != 0) & (int)OCCUPIED);
    return FOLD8(|, flags);
}

INLINE void store_tile(const window* cells, global uint* to) {
    store_window(cells, to);
}
