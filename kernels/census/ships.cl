// Ships would keep tiles awake for ever, and leave the arena. So a ship that is alone is taken out of the tiles, and
// followed by arithmetic. It is put back before any round in which another cell could come near it, so no cell differs
// from the unbounded plane's. No ship is known beforehand: a few isolated cells are tried on their own.

#include "census/arena.cl"

// A cell that is further than this from a ship's reach cannot share a neighbour with it in the next round.
#define CLEARANCE (CENSUS_ROUND + 1)
// Cells that are closer than this are tried together.
#define ISOLATION 8
// A period is sought for so many rounds. Far from the middle there is little but ships, and it pays to look longer.
#define ROUNDS_NEAR 1
#define ROUNDS_FAR 40
#define FAR_TILES 10

INLINE int floor_divide(int value, int divisor) {
    return (value - (value < 0 ? divisor - 1 : 0)) / divisor;
}

// Of a window in memory, with the tile's corner at (x, y).
INLINE cell_box box_of_window(global const uint* rows, int x, int y) {
    uint columns = 0, lines = 0;
    ROLLED for (int line = 0; line < 32; ++line) {
        columns |= rows[WINDOW_WORD(line)];
        lines |= (uint)(rows[WINDOW_WORD(line)] != 0) << line;
    }
    if (columns == 0) return NO_BOX;
    return (cell_box){x - HALO + LOWEST_BIT(columns), y - HALO + LOWEST_BIT(lines), x - HALO + highest_bit(columns),
                      y - HALO + highest_bit(lines)};
}

INLINE bool fits_tile(cell_box box) {
    return !is_empty(box) && box.x1 - box.x0 < TILE && box.y1 - box.y0 < TILE;
}

// The scratch words while a ship is tried: a window, its envelope, the rows so far, and a box for each round.
#define TRIED_ROWS 64
#define TRIED_BOXES 96

// Takes the tried rows, whose box is `box`, through a round on their own. Returns the box of their envelope. If they
// still fit a tile, they are moved back to its corner.
INLINE cell_box try_round(global uint* scratch, cell_box* box) {
    global uint* const rows = scratch + TRIED_ROWS;
    ROLLED for (int y = 0; y < 32; ++y) scratch[WINDOW_WORD(y)] =
        y >= HALO && y < HALO + TILE ? rows[y - HALO] << HALO : 0;
    window cells = load_window(scratch);
    run_round(&cells, true, scratch + 32);
    store_window(&cells, scratch);
    const int x = box->x0, y = box->y0;
    *box = box_of_window(scratch, x, y);
    if (!fits_tile(*box)) return NO_BOX;
    ROLLED for (int line = 0; line < TILE; ++line) {
        const int from = box->y0 + line - y + HALO;
        rows[line] = from < 32 ? scratch[WINDOW_WORD(from)] >> (box->x0 - x + HALO) : 0;
    }
    return box_of_window(scratch + 32, x, y);
}

// Its reach during a round, in units of 1 / ship->rounds.
INLINE cell_box reach_in(global const census_ship* ship, int round) {
    const int x = ship->dx * (round - ship->since), y = ship->dy * (round - ship->since);
    return (cell_box){ship->reach.x0 + x, ship->reach.y0 + y, ship->reach.x1 + x, ship->reach.y1 + y};
}

// Narrows the rounds from times->x to times->y to those in which start + rate * round <= 0.
INLINE void require(int2* times, int start, int rate) {
    if (start > 0 && rate >= 0)
        times->y = -1;
    else if (start > 0)
        times->x = max(times->x, (start - rate - 1) / -rate);
    else if (rate > 0)
        times->y = min(times->y, -start / rate);
}

INLINE bool will_meet(global const census_ship* a, global const census_ship* b, int round) {
    const cell_box p = reach_in(a, round), q = reach_in(b, round);
    const int m = a->rounds, n = b->rounds, gap = 2 * m * n;
    const int dx = a->dx * n - b->dx * m, dy = a->dy * n - b->dy * m;
    int2 times = (int2)(0, INT_MAX);
    require(&times, p.x0 * n - q.x1 * m - gap, dx);
    require(&times, q.x0 * m - p.x1 * n - gap, -dx);
    require(&times, p.y0 * n - q.y1 * m - gap, dy);
    require(&times, q.y0 * m - p.y1 * n - gap, -dy);
    return times.x <= times.y;
}

// The sides of the arena's tiles that a ship is well beyond: 1 west, 2 north, 4 east, 8 south.
INLINE uint sides_passed(const arena* a, global const census_ship* ship, int round) {
    const cell_box reach = reach_in(ship, round), tiles = a->s.extent;
    const int n = ship->rounds;
    return (reach.x1 < (tiles.x0 * TILE - CLEARANCE) * n ? 1 : 0) |
           (reach.y1 < (tiles.y0 * TILE - CLEARANCE) * n ? 2 : 0) |
           (reach.x0 >= (tiles.x1 * TILE + TILE + CLEARANCE) * n ? 4 : 0) |
           (reach.y0 >= (tiles.y1 * TILE + TILE + CLEARANCE) * n ? 8 : 0);
}

// The sides, likewise, beyond which a ship stays once it is there.
INLINE uint sides_ahead(global const census_ship* ship) {
    return (ship->dx <= 0 ? 1 : 0) | (ship->dy <= 0 ? 2 : 0) | (ship->dx >= 0 ? 4 : 0) | (ship->dy >= 0 ? 8 : 0);
}

// Whether, from that round on, no ship comes near a tile.
INLINE bool ships_have_left(const arena* a, int round) {
    ROLLED for (uint i = 0; i < a->s.ships; ++i) {
        global const census_ship* const ship = a->slot->ships + i;
        if ((sides_passed(a, ship, round) & sides_ahead(ship)) == 0) return false;
    }
    return true;
}

// Grows a box until no cell is near it, or it no longer fits a tile.
INLINE cell_box isolated_box(const arena* a, int x, int y) {
    cell_box box = NO_BOX;
    ROLLED for (cell_box zone = {x * TILE, y * TILE, x * TILE + TILE - 1, y * TILE + TILE - 1};;) {
        const cell_box found = cells_within(a, zone);
        if (!fits_tile(found) || (found.x0 == box.x0 && found.y0 == box.y0 && found.x1 == box.x1 && found.y1 == box.y1))
            return found;
        box = found;
        zone = grown(box, ISOLATION);
    }
}

// Fills in the period and the reach, if the ship's rows come back elsewhere within `most_rounds`.
INLINE bool find_course(global uint* scratch, global census_ship* ship, cell_box box, int most_rounds) {
    global cell_box* const envelopes = (global cell_box*)(scratch + TRIED_BOXES);
    EACH_LINE scratch[TRIED_ROWS + y] = ship->rows[y];
    int rounds = 0;
    ROLLED for (uint difference = 1; difference != 0;) {
        if (rounds == most_rounds) return false;
        envelopes[rounds++] = try_round(scratch, &box);
        if (!fits_tile(box)) return false;
        difference = 0;
        EACH_LINE difference |= scratch[TRIED_ROWS + y] ^ ship->rows[y];
    }
    const int dx = box.x0 - ship->x, dy = box.y0 - ship->y;
    cell_box reach = NO_BOX;
    ROLLED for (int i = 0; i < rounds; ++i) {
        const cell_box own = envelopes[i];
        reach = joined(reach, (cell_box){own.x0 * rounds - dx * i, own.y0 * rounds - dy * i, own.x1 * rounds - dx * i,
                                         own.y1 * rounds - dy * i});
    }
    ship->rounds = rounds;
    ship->dx = dx;
    ship->dy = dy;
    ship->reach = reach;
    return dx != 0 || dy != 0;
}

// Between rounds: takes out the cells that have just entered the tile at (x, y), if they are a ship.
INLINE void take_ship(arena* a, int x, int y) {
    global census_slot* const slot = a->slot;
    const bool far = max(abs(x - ARENA / 2), abs(y - ARENA / 2)) >= FAR_TILES;
    uint around = 0;
    UNROLLED for (int i = 0; i < 3; ++i) around |= (uint)(slot->occupied[y - 1 + i] >> (x - 1) & 7) << 3 * i;
    if (a->s.ships == CENSUS_MAX_SHIPS || (!far && popcount(around) > 3)) return;
    const cell_box box = isolated_box(a, x, y);
    if (!fits_tile(box)) return;

    global census_ship* const ship = slot->ships + a->s.ships;
    ship->x = box.x0;
    ship->y = box.y0;
    ship->since = a->s.round;
    ship->gone_with = 0;
    const uint columns = (2U << (box.x1 - box.x0)) - 1;
    ROLLED for (int line = 0; line < TILE; ++line) ship->rows[line] =
        box.y0 + line <= box.y1 ? (uint)cells_from(a, side_of(a), box.x0, box.y0 + line) & columns : 0;
    if (!find_course(slot->scratch, ship, box, far ? ROUNDS_FAR : ROUNDS_NEAR)) return;
    ROLLED for (uint i = 0; i < a->s.ships; ++i) {
        if (will_meet(ship, slot->ships + i, a->s.round)) return;
    }
    ROLLED for (int line = 0; line <= box.y1 - box.y0; ++line) flip_cells(a, box.x0, box.y0 + line, ship->rows[line]);
    ++a->s.ships;
}

INLINE bool is_threatened(const arena* a, global census_ship* ship) {
    if (ship->gone_with == a->s.tiles) return false;
    const uint passed = sides_passed(a, ship, a->s.round);
    if ((passed & sides_ahead(ship)) != 0) ship->gone_with = a->s.tiles;
    if (passed != 0) return false;
    const cell_box reach = reach_in(ship, a->s.round);
    const int n = ship->rounds;
    const cell_box cells = {floor_divide(reach.x0 + n - 1, n), floor_divide(reach.y0 + n - 1, n),
                            floor_divide(reach.x1, n), floor_divide(reach.y1, n)};
    return !is_empty(cells_within(a, grown(cells, CLEARANCE)));
}

// Between rounds: puts back the ships that a cell is near. Returns whether there were any.
INLINE bool put_back_ships(arena* a) {
    global uint* const scratch = a->slot->scratch;
    const uint before = a->s.ships;
    ROLLED for (uint i = before; i-- > 0;) {
        global census_ship* const ship = a->slot->ships + i;
        if (!is_threatened(a, ship)) continue;
        const int age = a->s.round - ship->since, turns = age / ship->rounds;
        cell_box box = {ship->x + turns * ship->dx, ship->y + turns * ship->dy, 0, 0};
        EACH_LINE scratch[TRIED_ROWS + y] = ship->rows[y];
        ROLLED for (int round = turns * ship->rounds; round < age; ++round) try_round(scratch, &box);
        EACH_LINE flip_cells(a, box.x0, box.y0 + y, scratch[TRIED_ROWS + y]);
        *ship = a->slot->ships[--a->s.ships];
    }
    return a->s.ships != before;
}
