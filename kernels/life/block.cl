// The GPU shape's core: a work-group advances a block of cells that lives in its registers. Each work-item holds two
// 32-bit words of ROWS rows, and sees its neighbours' words through local memory.
// What enters at the block's edges is garbage, which spreads by one cell a generation. The callers keep a halo for it.
//
// GROUP_X, GROUP_Y  the work-group's sides
// ROWS              rows a work-item: more shares more row sums, and needs more registers

#include "common/vector.cl"

typedef uint words;

#include "life/rule.cl"

#define GROUP (GROUP_X * GROUP_Y)
#define EACH_ROW UNROLLED for (int r = 0; r < ROWS; ++r)
#define EACH_HALF UNROLLED for (int h = 0; h < 2; ++h)

// Work-items lie along the last axis, so that no two in a warp share a bank.
typedef struct {
    uint word[ROWS][2][GROUP];
} board;

typedef struct {
    row side[2];
} row_pair;

INLINE row_pair rows_around(local const board* shared, int r, uint item, uint west_half, uint east_half) {
    const uint before = shared->word[r][1][(item + GROUP - 1) % GROUP], after = shared->word[r][0][(item + 1) % GROUP];
    return (row_pair){{make_row(west_half << 1 | before >> 31, west_half, west_half >> 1 | east_half << 31),
                       make_row(east_half << 1 | west_half >> 31, east_half, east_half >> 1 | after << 31)}};
}

INLINE row_pair rows_of_item(local const board* shared, int r, uint item) {
    return rows_around(shared, r, item, shared->word[r][0][item], shared->word[r][1][item]);
}

// One generation. Cells outside `columns`, and rows whose bit of `rows` is clear, stay dead. A work-item that is not
// `needed` only takes part in the barriers.
INLINE void step_block(uint cells[ROWS][2][PLANES], local board* shared, const uint columns[2], uint rows,
                       bool needed) {
    const uint item = get_local_id(1) * GROUP_X + get_local_id(0);
    EACH_ROW EACH_HALF shared->word[r][h][item] = cells[r][h][0];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (needed) {
        row_pair above = rows_of_item(shared, ROWS - 1, (item + GROUP - GROUP_X) % GROUP);
        row_pair here = rows_around(shared, 0, item, cells[0][0][0], cells[0][1][0]);
        EACH_ROW {
            const int next = (r + 1) % ROWS;
            const row_pair below = next != 0 ? rows_around(shared, next, item, cells[next][0][0], cells[next][1][0])
                                             : rows_of_item(shared, 0, (item + GROUP_X) % GROUP);
            EACH_HALF {
                evolve(cells[r][h], above.side[h], here.side[h], below.side[h], r % 2 == 0);
                cells[r][h][0] &= (rows >> r & 1) != 0 ? columns[h] : 0;
            }
            above = here;
            here = below;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}
