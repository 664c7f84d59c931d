// Lists a settled soup for the host, cluster by cluster. Two cells of the envelope are in one cluster if a third can
// see them both.

#include "census/arena.cl"

INLINE void add_to_record(arena* a, uint word) {
    if (a->s.length == CENSUS_RECORD_WORDS)
        a->s.stage = ABANDONED;
    else
        a->slot->record[a->s.length++] = word;
}

INLINE void list_cell(arena* a, int x, int y) {
    add_to_record(a, (RECORD_ORIGIN + x) | (RECORD_ORIGIN + y) << 16);
}

// Returns the place of the count, for `end_cluster`.
INLINE uint begin_cluster(arena* a) {
    add_to_record(a, 0);
    return a->s.length - 1;
}

INLINE void end_cluster(arena* a, uint start) {
    a->slot->record[start] = a->s.length - start - 1;
}

INLINE void list_ship(arena* a, global const census_ship* ship) {
    const uint start = begin_cluster(a);
    for (int y = 0; y < TILE; ++y) {
        for (uint cells = ship->rows[y]; cells != 0; cells &= cells - 1) list_cell(a, LOWEST_BIT(cells), y);
    }
    end_cluster(a, start);
}

// Lists the live cells in the cluster of (x0, y0), and clears its envelope. Returns the size of that.
INLINE uint list_cluster(arena* a, uint x0, uint y0) {
    global uint* const queue = a->slot->scratch;
    const uint start = begin_cluster(a);
    *word_of(a, ENVELOPE, x0, y0) &= ~bit_of(x0);
    queue[0] = x0 | y0 << 16;
    uint done = 0;
    for (uint found = 1; done < found; ++done) {
        // No cell has more than 24 near it.
        if (found - done + 24 > CENSUS_SCRATCH_WORDS || done == MOST_IN_CLUSTER) {
            a->s.stage = ABANDONED;
            break;
        }
        const uint x = queue[done % CENSUS_SCRATCH_WORDS] & 0xffff, y = queue[done % CENSUS_SCRATCH_WORDS] >> 16;
        if ((*word_of(a, side_of(a), x, y) & bit_of(x)) != 0) list_cell(a, x - x0, y - y0);
        uint near = 0;
        UNROLLED for (int i = 0; i < 5; ++i) near |= ((uint)cells_from(a, ENVELOPE, x - 2, y - 2 + i) & 31) << 5 * i;
        for (; near != 0; near &= near - 1) {
            const uint next_x = x - 2 + LOWEST_BIT(near) % 5U, next_y = y - 2 + LOWEST_BIT(near) / 5U;
            *word_of(a, ENVELOPE, next_x, next_y) &= ~bit_of(next_x);
            queue[found++ % CENSUS_SCRATCH_WORDS] = next_x | next_y << 16;
        }
    }
    end_cluster(a, start);
    return done;
}

// Lists the next cluster of the next tile, or moves past that tile. Returns its cost in steps.
INLINE uint list_more(arena* a) {
    const uint place = a->slot->places[a->s.next_tile];
    global const uint* const rows = plane_of(a, a->s.next_tile, ENVELOPE);
    uint lines = 0;
    UNROLLED for (int y = 0; y < TILE; ++y) lines |= (uint)(rows[TILE_WORD(y)] != 0) << y;
    if (lines == 0) {
        ++a->s.next_tile;
        return 1;
    }
    const int y = LOWEST_BIT(lines), x = LOWEST_BIT(rows[TILE_WORD(y)]) - HALO;
    return 1 + list_cluster(a, place % ARENA * TILE + x, place / ARENA * TILE + y) / 8;
}
