// Advances the listed chunks. A work-group's block is one chunk with its halo, so GROUP_X is 4 and GROUP_Y * ROWS is
// 256. Of a chunk that is all awake, 56% of the computed cells are kept.

#include "life/block.cl"
#include "life/tiles.cl"

// A work-item has the eastern half of a row of one tile, and the western half of the next tile's.
#define HALF_WORD(slot, plane, y, h) (2 * TILE_WORD(slot, plane, y) + 1 - (h))

kernel void advance(global uint* restrict next, global const uint* restrict pool, global chunk* table,
                    global const uint* lists, global plane_status* status, plane_round parameters) {
    local board shared;
    local uint sources[FRAME * FRAME], targets[FRAME * FRAME], awake, occupied, reached;
    const plane_round round = parameters;
    const uint everywhere[2] = {~0U, ~0U};
    const uint end = min(begin_round(status, &round), round.first + round.size);
    const int item = get_local_id(1) * GROUP_X + get_local_id(0);
    const int frame_line = HALO + ROWS * get_local_id(1), line = frame_line % TILE;
    const int place = frame_line / TILE * FRAME + get_local_id(0);

    for (uint task = round.first + get_group_id(1); task < end; task += get_num_groups(1)) {
        global chunk* own = table + lists[round.side * round.entries + task];
        if (item < FRAME * FRAME) {
            const int n = chunk_at(item);
            const uint entry = find_chunk(table, round.entries, own->x + n % 3 - 1, own->y + n / 3 - 1);
            sources[item] = entry == NO_ENTRY ? 0 : table[entry].slots[round.side][tile_at(item)];
        }
        if (item == 0) {
            awake = own->awake;
            occupied = 0;
            reached = 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        uint cells[ROWS][2][PLANES];
        EACH_HALF {
            const uint slot = sources[place + h];
            EACH_ROW EACH_PLANE cells[r][h][plane] =
                (slot != 0 ? pool[HALF_WORD(slot, plane, line + r, h)] : 0) ^ (uint)round.flip_in;
        }
        const bool needed = (awake & reach_of(place, 1, line / HALO)) != 0;
        _Pragma("unroll 1") for (int step = 0; step < round.steps; ++step)
            step_block(cells, &shared, everywhere, ~0U, needed);

        const uint wanted = awake >> place;
        EACH_HALF {
            if ((wanted >> h & 1) == 0) continue;
            const uint slot = sources[place + h];
            uint any_cell = 0, any_change = 0;
            EACH_ROW EACH_PLANE {
                const uint word = cells[r][h][plane] ^ (uint)round.flip_out;
                any_cell |= word;
                any_change |= word ^ (slot != 0 ? pool[HALF_WORD(slot, plane, line + r, h)] : 0);
            }
            if (any_cell != 0) atomic_or(&occupied, 1U << (place + h));
            if (any_change != 0) atomic_or(&reached, reach_of(place + h, 1 - h, line / HALO));
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        if (item < 9 && (awake >> in_frame(item) & 1) != 0)
            targets[in_frame(item)] = target_slot(own, item, (occupied >> in_frame(item) & 1) != 0, status, &round);
        if (item == 0) {
            own->awake = 0;
            own->reached = reached;
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        EACH_HALF {
            const uint slot = (wanted >> h & 1) != 0 ? targets[place + h] : 0;
            if (slot == 0) continue;
            EACH_ROW EACH_PLANE next[HALF_WORD(slot, plane, line + r, h)] = cells[r][h][plane] ^ (uint)round.flip_out;
        }
    }
}
