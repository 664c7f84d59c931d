// What the kernels and the host exchange. The host includes this file too, so it is both OpenCL C and C++.
// No struct has padding, and a kernel does nothing when all the fields of its parameters are zero.

#ifndef __cplusplus
typedef long slong;  // C++ does not fix the size of a long
#endif

// The occupied cells in a part of a pattern. The box is valid if there are any.
typedef struct {
    ulong population;
    ulong tiles;  // on the plane
    slong x0, y0, x1, y1;
} tally;

// ---- A bounded grid: see slab.cl.

// One launch of `advance`.
typedef struct {
    uint pitch;
    int height;                    // of the slab
    int band;                      // rows a work-item, in the CPU shape
    int steps;                     // generations, at most GHOST
    int left, top, right, bottom;  // only the cells from (left, top) up to (right, bottom) may live
    int period_x, period_y;        // after which the slab's own cells repeat, in place of ghosts; else 0
    int first_word, unused;        // of the first work-item, in the CPU shape
} slab_step;

// A grid that is one slab, and how its edges are joined.
typedef struct {
    uint pitch, ghost_words;
    int width, height;
    int depth;  // of the ghosts to refresh
    int shift_x, shift_y;
    uint twist_top;   // crossing the top or the bottom mirrors x
    uint twist_side;  // crossing a side mirrors y
    uint sphere;      // the top joins the left side, and the bottom the right
} joined_grid;

// Rows of bits that follow each other without gaps, and their place in a slab.
typedef struct {
    uint pitch;
    int first_bit;
    int left, top, width, height;
} slab_paste;

typedef struct {
    slong x0, y0;  // the slab's first cell
    uint pitch;
    int width, height;
    uint first;   // the first work-group's tally
    uint adding;  // to the tallies of the slabs before
    uint unused;
} slab_count;

// The blocks of a window that meet one slab.
typedef struct {
    uint pitch;
    int width, height;  // of the slab
    int columns, rows;  // of blocks
    int left, top;      // the first block's corner in the slab
    int shift;
    uint first, stride;  // the first block's place in `values`, and the distance between rows there
} window_part;

// ---- Larger than Life: see range.cl.

// Table 0 is summed along the rows. Each of the others goes so many columns to the east a row.
#define MAX_TABLES 4
#define TABLE_SLOPE(table) ((table) == 1 ? 1 : (table) == 2 ? -1 : 0)

typedef struct {
    uint pitch;
    int width, height;
    uint wraps_x, wraps_y;
    uint fills_space;
    int parity;  // of x + y, for the first cell
    int block_width, block_height;
    int columns;             // of blocks
    int first, end;          // the blocks of this launch
    int margin_x, margin_y;  // of a table, around its block
    int tables, table_pitch, table_size;
    int taps, odd_taps, births, survivals;
} range_step;

// ---- The plane: see tiles.cl.

typedef struct {
    slong x, y;        // counted in chunks
    uint key[4];       // made from x and y; all 0 in a free entry
    uint slots[2][9];  // of its tiles in each pool, row by row
    uint awake;        // its tiles that the next round computes, as bits of its frame
    uint reached;      // the tiles of its frame that are near a change from its last round
} chunk;

// Both counts of what is in use go on past their limits.
typedef struct {
    uint tiles, chunks;
    uint listed[2];  // the length of each list of awake chunks
    uint taken;      // from the present list, in the CPU shape
    uint rounds;     // that have begun
    uint pool_is_full, halted;
} plane_status;

typedef struct {
    ulong flip_in, flip_out;
    uint entries;  // of the table, and of each list
    uint most_tiles, most_chunks;
    uint side;         // 0 or 1: the pool that is read, its slots, and the list that is worked off
    uint number;       // of this round, from 1
    int steps;         // generations, at most HALO
    uint first, size;  // the part of the list for this launch
    uint wake_all;     // the last round was not like this one, so no cell is known to stay as it is
    uint unused;
} plane_round;

typedef struct {
    slong left, top;  // the first block, counted in blocks
    int columns, rows, shift;
    uint entries, side;
    uint unused;
} plane_window;
