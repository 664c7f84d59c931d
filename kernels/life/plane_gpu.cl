// Advances tiles by `steps` generations. A work-group's block is one tile with its halo, so GROUP_X is 2 and
// GROUP_Y * ROWS is 128.

#include "life/block.cl"
#include "life/tiles.cl"

kernel void advance(global uint* pool, global uint* outcomes, global const task* tasks, uint count, int steps,
                    ulong flip_in, ulong flip_out) {
    local board shared;
    local uint seen[8];  // an outcome, in halves
    const uint tile = get_group_id(1), side = get_local_id(0), item = get_local_id(1) * GROUP_X + side;
    if (count == 0) return;
    if (item < 8) seen[item] = 0;

    // The western work-item has the neighbour's eastern half and the tile's western one. The other has the next two.
    const int window_line = HALO + ROWS * get_local_id(1), line = window_line % TILE;
    global const uint* slots = tasks[tile].source + window_line / TILE * 3 + side;
    uint cells[ROWS][2][PLANES];
    EACH_ROW EACH_HALF EACH_PLANE cells[r][h][plane] =
        pool[2 * TILE_WORD(slots[h], plane, line + r) + 1 - h] ^ (uint)flip_in;

    const uint everywhere[2] = {~0U, ~0U};
    _Pragma("unroll 1") for (int step = 0; step < steps; ++step) step_block(cells, &shared, everywhere, ~0U);

    if (window_line / TILE == 1) {
        uint changed_columns = 0, changed_rows = 0, occupied_columns = 0, occupied_rows = 0;
        EACH_ROW EACH_PLANE {
            const uint word = (side == 0 ? cells[r][1][plane] : cells[r][0][plane]) ^ (uint)flip_out;
            const uint changed = word ^ pool[2 * TILE_WORD(tasks[tile].source[4], plane, line + r) + side];
            pool[2 * TILE_WORD(tasks[tile].target, plane, line + r) + side] = word;
            changed_columns |= changed;
            changed_rows |= (uint)(changed != 0) << r;
            occupied_columns |= word;
            occupied_rows |= (uint)(word != 0) << r;
        }
        atomic_or(&seen[side], changed_columns);
        atomic_or(&seen[2 + line / 32], changed_rows << line % 32);
        atomic_or(&seen[4 + side], occupied_columns);
        atomic_or(&seen[6 + line / 32], occupied_rows << line % 32);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < 8) outcomes[8 * tile + item] = seen[item];
}
