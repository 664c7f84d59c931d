// The CPU shape of a window: four vectors of 256 bits, or two of 512. Lane i of vector r is row PARTS * i + r, so the
// rows above and below are in the same lanes of other vectors, and a generation needs only two rotations of lanes. A
// tile is stored as its window is, in 32 words.

// A `part` is one of the vectors, as eight bands. A band holds what the part has of four neighbouring rows.
#if LANES == 4
#define PARTS 4
typedef uint band;
typedef uint8 part;
typedef int8 part_mask;
#define AS_PART as_uint8
#define AS_ROWS as_uint8
#define AS_WORDS as_ulong4
#define IN_BAND(row) (row)
#define ONE_ROW_DOWN(value) as_ulong4(as_uint8(value).s70123456)
#define ONE_ROW_UP(value) as_ulong4(as_uint8(value).s12345670)
#else
#define PARTS 2
typedef ulong band;
typedef ulong8 part;
typedef long8 part_mask;
#define AS_PART as_ulong8
#define AS_ROWS as_uint16
#define AS_WORDS as_ulong8
#define IN_BAND(row) ((row)*0x100000001UL)
#define ONE_ROW_DOWN(value) as_ulong8(as_uint16(value).sf0123456789abcde)
#define ONE_ROW_UP(value) as_ulong8(as_uint16(value).s123456789abcdef0)
#endif

#define WINDOW_WORD(y) ((uint)(y) % PARTS * (32 / PARTS) + (uint)(y) / PARTS)
#define TILE_WORD(y) WINDOW_WORD((y) + HALO)
#define TILE_WORDS 32
#define EACH_PART UNROLLED for (int i = 0; i < PARTS; ++i)

typedef struct {
    part parts[PARTS];
} window;

INLINE window load_window(global const uint* from) {
    window cells;
    EACH_PART cells.parts[i] = ((global const part*)from)[i];
    return cells;
}

INLINE void store_window(const window* cells, global uint* to) {
    EACH_PART((global part*)to)[i] = cells->parts[i];
}

INLINE void add_to_window(const window* cells, global uint* to) {
    EACH_PART((global part*)to)[i] |= cells->parts[i];
}

// The rows of three tiles, from north to south. The halo is just bands 0 and 7, which are empty in a stored tile.
INLINE part column_of(global const uint* start, uint north, uint middle, uint south) {
    part rows = *(global const part*)(start + middle);
    rows.s0 = ((global const band*)(start + north))[6];
    rows.s7 = ((global const band*)(start + south))[1];
    return rows;
}

// `tiles` are the starts of the nine tiles in `plane`.
INLINE window gather(global const uint* plane, const uint tiles[9]) {
    window cells;
#define COLUMN(x) AS_ROWS(column_of(plane + 32 / PARTS * i, tiles[x], tiles[3 + x], tiles[6 + x]))
    EACH_PART cells.parts[i] = AS_PART(ACROSS(COLUMN(0), COLUMN(1), COLUMN(2)));
    return cells;
}

// What a shift carries from one row into another lands in the outermost ring.
INLINE row row_of(part cells) {
    return make_row(AS_WORDS(cells) << 1, AS_WORDS(cells), AS_WORDS(cells) >> 1);
}

#define MOVED(r, way)                                                                                                  \
    (row) {                                                                                                            \
        way(r.west), way(r.centre), way(r.east), {                                                                     \
            way(r.total.ones), way(r.total.twos)                                                                       \
        }                                                                                                              \
    }

INLINE void step_window(window* cells) {
    row rows[PARTS + 2];
    EACH_PART rows[i + 1] = row_of(cells->parts[i]);
    rows[0] = MOVED(rows[PARTS], ONE_ROW_DOWN);
    rows[PARTS + 1] = MOVED(rows[1], ONE_ROW_UP);
    EACH_PART cells->parts[i] = AS_PART(next_alive(rows[i], rows[i + 1], rows[i + 2], i % 2 == 0));
}

INLINE void drop_halo(window* cells) {
    const band inner = IN_BAND(INNER);
    EACH_PART cells->parts[i] &= (part)(0, inner, inner, inner, inner, inner, inner, 0);
}

// These two take a window without its halo.

INLINE uint compare(const window* cells, global const uint* before) {
    part changed = 0, any = 0;
    EACH_PART {
        changed |= cells->parts[i] ^ ((global const part*)before)[i];
        any |= cells->parts[i];
    }
    // Band 1 holds the four rows in the north, and band 6 those in the south.
    const part_mask west = (part_mask)(0, 011, 010, 010, 010, 010, 0110, 0);
    const part_mask flags = (((changed & IN_BAND(NEAR_WEST)) != 0) & west) | ((changed != 0) & west * 2) |
                            (((changed & IN_BAND(NEAR_EAST)) != 0) & west * 4) | ((any != 0) & (int)OCCUPIED);
    return FOLD8(|, flags);
}

INLINE void store_tile(const window* cells, global uint* to) {
    store_window(cells, to);
}
