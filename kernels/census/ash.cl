// Lists a settled soup for the host, island by island. An island is cells of the envelope that touch. Most are a whole
// object, which the host has seen before.

#include "census/arena.cl"

// This bounds the work of one pass of the main loop.
#define MOST_IN_ISLAND 1024

INLINE void add_to_record(arena* a, uint word) {
    if (a->s.length == CENSUS_RECORD_WORDS)
        a->s.stage = ABANDONED;
    else
        a->slot->record[a->s.length++] = word;
}

INLINE void list_cell(arena* a, int x, int y, bool alive) {
    add_to_record(a, (CELL_OFFSET + x) | (CELL_OFFSET + y) << CELL_BITS | (alive ? CELL_ALIVE : 0));
}

// Returns where it starts, for `end_island`.
INLINE uint begin_island(arena* a, uint x, uint y) {
    add_to_record(a, 0);
    add_to_record(a, x | y << CELL_BITS);
    return a->s.length - ISLAND_HEADER_WORDS;
}

INLINE void end_island(arena* a, uint start) {
    a->slot->record[start + ISLAND_CELLS] = a->s.length - start - ISLAND_HEADER_WORDS;
}

INLINE void list_ship(arena* a, global const census_ship* ship) {
    const uint start = begin_island(a, 0, 0);
    EACH_LINE {
        for (uint cells = ship->rows[y]; cells != 0; cells &= cells - 1) list_cell(a, LOWEST_BIT(cells), y, true);
    }
    end_island(a, start);
}

// Lists the island of (x0, y0), and clears it from the envelope. The record is the queue of a breadth-first search.
// Returns its size.
INLINE uint list_island(arena* a, uint x0, uint y0) {
    const uint start = begin_island(a, x0, y0);
    *word_of(a, ENVELOPE, x0, y0) &= ~bit_of(x0);
    list_cell(a, 0, 0, false);
    for (uint next = start + ISLAND_HEADER_WORDS; next < a->s.length && a->s.stage == LISTING; ++next) {
        const uint cell = a->slot->record[next];
        const uint x = x0 + (cell & CELL_MASK) - CELL_OFFSET, y = y0 + (cell >> CELL_BITS) - CELL_OFFSET;
        a->slot->record[next] = cell | ((*word_of(a, side_of(a), x, y) & bit_of(x)) != 0 ? CELL_ALIVE : 0);
        uint near = 0;
        UNROLLED for (int i = 0; i < 3; ++i) near |= ((uint)cells_from(a, ENVELOPE, x - 1, y - 1 + i) & 7) << 4 * i;
        for (; near != 0; near &= near - 1) {
            const uint near_x = x - 1 + (LOWEST_BIT(near) & 3), near_y = y - 1 + (LOWEST_BIT(near) >> 2);
            *word_of(a, ENVELOPE, near_x, near_y) &= ~bit_of(near_x);
            list_cell(a, near_x - x0, near_y - y0, false);
        }
        if (a->s.length - start > MOST_IN_ISLAND) a->s.stage = ABANDONED;
    }
    end_island(a, start);
    return a->s.length - start;
}

// Lists the next island of the next tile, or moves past that tile. Returns its cost in steps.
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
    return 1 + list_island(a, place % ARENA * TILE + x, place / ARENA * TILE + y) / 8;
}
