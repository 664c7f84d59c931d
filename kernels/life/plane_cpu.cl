// Advances the listed chunks. A work-item takes chunk after chunk, and puts their awake parts with their halos side by
// side in a strip. Each is moved up or down so that their live rows line up, and only those rows are computed: a lone
// glider costs a few rows, and not whole tiles.
//
// LANES          at least 4, which is a whole chunk with its halo
// BIRTH_ON_ZERO  1 if empty rows have to be computed too

#define WAYS 1
#define JOINED 0
#define PADDED

#include "life/strip.cl"
#include "life/tiles.cl"

#define MAX_PARTS (LANES / 2)
#define MAX_ROWS (3 * TILE + 2 * HALO)
#define MARGIN (HALO + 2)  // for the live rows to grow into
#define BINS 4             // parts wait for others of a like height, since the highest sets a strip's cost

// The rectangle around a chunk's awake tiles. Rows count from the top of the frame.
typedef struct {
    uint entry, awake;
    uint sources[FRAME * FRAME];  // the slots, as far as they are needed
    int left, lanes;              // lane i has the halves that meet between the frame's columns left + i and the next
    int first, end;               // the rows to compute
    int top, bottom;              // the rows with cells that those depend on
} part;

INLINE bool row_has_cells(global const ulong* pool, uint slot, int y, ulong columns) {
    ulong occupied = 0;
    EACH_PLANE occupied |= pool[TILE_WORD(slot, plane, y % TILE)];
    return (occupied & columns) != 0;
}

INLINE void find_part(part* found, global const chunk* table, uint entry, global const ulong* pool,
                      const plane_round* round) {
    const uint awake = table[entry].awake, columns = (awake >> FRAME | awake >> 2 * FRAME | awake >> 3 * FRAME) & 31;
    const int west = 30 - clz(columns & -columns), east = 32 - clz(columns);
    const int north = (31 - clz(awake & -awake)) / FRAME - 1, south = (31 - clz(awake)) / FRAME + 1;
    const int first = (north + 1) * TILE, end = south * TILE, from = first - round->steps, to = end + round->steps;
    uint around[9], known = 1 << 4;
    around[4] = entry;
    int top = BIRTH_ON_ZERO ? from : to, bottom = BIRTH_ON_ZERO ? to : from;
    for (int row = north; row <= south; ++row) {
        for (int column = west; column <= east; ++column) {
            const int place = row * FRAME + column, n = chunk_at(place);
            if ((known >> n & 1) == 0)
                around[n] = find_chunk(table, round->entries, table[entry].x + n % 3 - 1, table[entry].y + n / 3 - 1);
            known |= 1 << n;
            const uint slot = around[n] == NO_ENTRY ? 0 : table[around[n]].slots[round->side][tile_at(place)];
            found->sources[place] = slot;
            if (slot == 0) continue;
            const ulong seen = column == west ? ~0UL << 32 : column == east ? ~0UL >> 32 : ~0UL;
            const int low = max(from, row * TILE), high = min(to, row * TILE + TILE);
            for (int y = low; y < min(high, top); ++y) {
                if (row_has_cells(pool, slot, y, seen)) top = y;
            }
            for (int y = high - 1; y >= max(max(low, top), bottom); --y) {
                if (row_has_cells(pool, slot, y, seen)) bottom = y + 1;
            }
        }
    }
    found->entry = entry;
    found->awake = awake;
    found->left = west;
    found->lanes = east - west;
    found->first = first;
    found->end = end;
    found->top = top;
    found->bottom = max(top, bottom);
}

typedef union {
    line lines[MAX_ROWS + 2 * MARGIN];
    ulong lanes[MAX_ROWS + 2 * MARGIN][PLANES][LANES];
} strip_rows;

// Row y of the frame is row y - top + MARGIN of the strip, which starts empty.
INLINE void load_part(strip_rows* strip, int lane, const part* from, global const ulong* pool, ulong flip) {
    for (int top = from->top, bottom; top < from->bottom; top = bottom) {
        bottom = min(from->bottom, (top / TILE + 1) * TILE);
        for (int i = 0; i < from->lanes; ++i) {
            const uint* slots = from->sources + top / TILE * FRAME + from->left + i;
            const uint west = slots[0], east = slots[1];
            if (!BIRTH_ON_ZERO && (west | east) == 0) continue;
            for (int y = top % TILE, row = top - from->top + MARGIN; y <= (bottom - 1) % TILE; ++y, ++row) {
                EACH_PLANE strip->lanes[row][plane][lane + i] =
                    ((west != 0 ? pool[TILE_WORD(west, plane, y)] >> 32 : 0) |
                     (east != 0 ? pool[TILE_WORD(east, plane, y)] << 32 : 0)) ^
                    flip;
            }
        }
    }
}

// Takes a tile's cells from lane `lane` and the next, between the strip's rows `top` and `bottom`. Its own first row is
// the strip's `first`. Returns the tiles that its changes reach.
INLINE uint store_tile(global ulong* next, global const ulong* pool, global chunk* own, int tile,
                       const strip_rows* strip, int lane, int first, int top, int bottom, global plane_status* status,
                       const plane_round* round) {
    ulong cells[PLANES][TILE], occupied = 0;
    EACH_PLANE for (int y = 0; y < TILE; y += LANES) STORE(NONE, &cells[plane][y]);
    for (int y = max(top - first, 0); y < min(bottom - first, TILE); ++y) {
        EACH_PLANE {
            const ulong* pair = &strip->lanes[first + y][plane][lane];
            occupied |= cells[plane][y] = (pair[0] >> 32 | pair[1] << 32) ^ round->flip_out;
        }
    }
    const uint source = own->slots[round->side][tile], target = target_slot(own, tile, occupied != 0, status, round);
    if (target == 0) return 0;
    ulong changed[2];
    UNROLLED for (int south = 0; south < 2; ++south) {
        words changes = NONE;
        EACH_PLANE for (int y = south * HALO; y < (south + 1) * HALO; y += LANES) {
            const words fresh = LOAD(&cells[plane][y]);
            changes |= source != 0 ? fresh ^ LOAD(pool + TILE_WORD(source, plane, y)) : fresh;
            STORE(fresh, next + TILE_WORD(target, plane, y));
        }
        changed[south] = PASTE(FOLD, LANES)(|, changes);
    }
    return reach_of_halves(in_frame(tile), changed[0], changed[1]);
}

INLINE bool strip_row_is_empty(const line* strip, int y) {
    words any_cell = NONE;
    EACH_PLANE any_cell |= strip[y].way[0][plane];
    return !ANY(any_cell);
}

INLINE void advance_parts(global ulong* next, global const ulong* pool, global chunk* table, const part* parts,
                          int count, global plane_status* status, const plane_round* round) {
    const int steps = round->steps;
    int longest = 0, valid_top = INT_MAX, valid_bottom = 0;  // the rows that some part needs in the end
    for (const part* p = parts; p < parts + count; ++p) {
        if (p->top == p->bottom) continue;
        longest = max(longest, p->bottom - p->top);
        valid_top = min(valid_top, p->first - p->top + MARGIN);
        valid_bottom = max(valid_bottom, p->end - p->top + MARGIN);
    }
    strip_rows strip;
    for (int y = MARGIN - steps - 2; y < MARGIN + longest + steps + 2; ++y) {
        EACH_PLANE strip.lines[y].way[0][plane] = NONE;
    }
    for (int i = 0, lane = 0; i < count; lane += parts[i++].lanes)
        load_part(&strip, lane, parts + i, pool, round->flip_in);

    int top = MARGIN, bottom = MARGIN + longest;
    for (int halo = steps - 1; halo >= 0 && top < bottom; --halo) {
        top = max(top - 1, valid_top - halo);
        bottom = min(bottom + 1, valid_bottom + halo);
        sweep(strip.lines, strip.lines, 0, top, bottom, 0);
        if (BIRTH_ON_ZERO || halo % 2 == 1) continue;
        while (top < bottom && strip_row_is_empty(strip.lines, top)) ++top;
        while (top < bottom && strip_row_is_empty(strip.lines, bottom - 1)) --bottom;
    }

    for (int i = 0, lane = 0; i < count; lane += parts[i++].lanes) {
        const part* p = parts + i;
        global chunk* own = table + p->entry;
        uint reached = 0;
        for (int tile = 0; tile < 9; ++tile) {
            if ((p->awake >> in_frame(tile) & 1) == 0) continue;
            reached |= store_tile(next, pool, own, tile, &strip, lane + tile % 3 - p->left,
                                  (tile / 3 + 1) * TILE - p->top + MARGIN, top, bottom, status, round);
        }
        own->awake = 0;
        own->reached = reached;
    }
}

kernel void advance(global ulong* restrict next, global const ulong* restrict pool, global chunk* table,
                    global const uint* lists, global plane_status* status, plane_round parameters) {
    const plane_round round = parameters;
    const uint share = round.size / get_global_size(1);
    int parts[BINS] = {0}, lanes[BINS] = {0};
    const uint count = begin_round(status, &round);
    if (count <= round.first) return;
    part bins[BINS][MAX_PARTS];
    // The bins are emptied when one has no room, and all of them at the end.
    for (uint left = share, emptied = 0; emptied < BINS;) {
        const uint task = left > 0 ? atomic_inc(&status->taken) : count;
        left = task < count ? left - 1 : 0;
        part fresh;
        if (task < count) find_part(&fresh, table, lists[round.side * round.entries + task], pool, &round);
        const int bin = task < count ? min((fresh.bottom - fresh.top + HALO) / (TILE + 8), BINS - 1) : emptied++;
        if (parts[bin] > 0 && (task >= count || lanes[bin] + fresh.lanes > LANES)) {
            advance_parts(next, pool, table, bins[bin], parts[bin], status, &round);
            parts[bin] = 0;
            lanes[bin] = 0;
        }
        if (task >= count) continue;
        bins[bin][parts[bin]++] = fresh;
        lanes[bin] += fresh.lanes;
    }
}
