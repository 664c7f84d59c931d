// Advances the listed chunks under a rule tree by up to MARGIN generations. A work-group takes chunk after chunk, and
// their awake tiles one by one.

#include "life/tiles.cl"
#include "life/tree.cl"

#define HALF_ROW(slot, plane, y, h) (2 * TILE_WORD(slot, plane, y) + (h))

kernel void advance(global uint* restrict next, global const uint* restrict pool, global chunk* table,
                    global const uint* lists, global plane_status* status, plane_round parameters,
                    global const uint* restrict tree) {
    SHARED board cells;
    SHARED uint result[PLANES][2 * TILE], sources[FRAME * FRAME], awake, occupied, reached, target;
    const plane_round round = parameters;
    const uint end = min(begin_round(status, &round), round.first + round.size);

    for (uint task = round.first + get_group_id(1); task < end; task += get_num_groups(1)) {
        global chunk* own = table + lists[round.side * round.entries + task];
        SHARE_OUT(place, FRAME * FRAME) {
            const int n = chunk_at(place);
            const uint entry = find_chunk(table, round.entries, own->x + n % 3 - 1, own->y + n / 3 - 1);
            sources[place] = entry == NO_ENTRY ? 0 : table[entry].slots[round.side][tile_at(place)];
        }
        if (ITEM == 0) {
            awake = own->awake;
            occupied = 0;
            reached = 0;
        }
        SYNCHRONISE();

        for (uint left = awake; left != 0; left &= left - 1) {
            const int place = LOWEST_BIT(left);
            SHARE_OUT(i, 4 * SIDE) {
                const int line = TILE + i / 4 - MARGIN, word = i % 4;
                const uint slot = sources[place + (line / TILE - 1) * FRAME + (word + 1) / 2 - 1];
                uint planes[PLANES];
                EACH_PLANE planes[plane] = slot != 0 ? pool[HALF_ROW(slot, plane, line % TILE, 1 - word % 2)] : 0;
                put_word(&cells, line - TILE, word, planes);
            }
            SYNCHRONISE();
            evolve_board(&cells, tree, round.steps, (int4)(-MARGIN, -MARGIN, SIDE, SIDE));

            SHARE_OUT(i, 2 * TILE) {
                const uint slot = sources[place];
                uint planes[PLANES], any_cell = 0, any_change = 0;
                take_word(&cells, round.steps, i / 2, 1 + i % 2, planes);
                EACH_PLANE {
                    any_cell |= result[plane][i] = planes[plane];
                    any_change |= planes[plane] ^ (slot != 0 ? pool[HALF_ROW(slot, plane, 0, i)] : 0);
                }
                if (any_cell != 0) SHARED_OR(occupied, 1U << place);
                if (any_change != 0) SHARED_OR(reached, reach_of(place, i % 2, i / TILE));
            }
            SYNCHRONISE();
            if (ITEM == 0) target = target_slot(own, tile_at(place), (occupied >> place & 1) != 0, status, &round);
            SYNCHRONISE();
            SHARE_OUT(i, target != 0 ? 2 * TILE : 0) {
                EACH_PLANE next[HALF_ROW(target, plane, 0, i)] = result[plane][i];
            }
        }
        if (ITEM == 0) {
            own->awake = 0;
            own->reached = reached;
        }
        SYNCHRONISE();
    }
}
