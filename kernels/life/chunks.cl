// Keeps the plane's table of chunks, and looks at the cells. None of this depends on the rule.

#include "life/tiles.cl"

#include "life/tally.cl"

// A longer search means that the table is as good as full.
#define MAX_PROBES 2000

INLINE ulong occupied_in(global const ulong* pool, uint slot, int y) {
    ulong occupied = 0;
    UNROLLED for (int plane = 0; plane < PLANES; ++plane) occupied |= pool[TILE_WORD(slot, plane, y)];
    return occupied;
}

INLINE ulong occupied_columns(global const ulong* pool, uint slot, int top, int bottom) {
    ulong columns = 0;
    _Pragma("unroll 4") for (int y = top; y < bottom; ++y) columns |= occupied_in(pool, slot, y);
    return columns;
}

// OpenCL 1.2 has only 32-bit atomics, so an entry is claimed word by word. Those who lose at any word probe on, and so
// a finished key is always that of one who has agreed with all its words. Whoever sets the last has added it.
INLINE uint find_or_add_chunk(global chunk* table, uint entries, long x, long y, global plane_status* status) {
    uint entry = first_probe(x, y, entries), word = 0;
    for (int probes = 0; probes < MAX_PROBES;) {
        const uint wanted = (uint)((ulong)(word % 2 == 0 ? x : y) >> word / 2 * 31) | 1U << 31;
        const uint found = atomic_cmpxchg(&table[entry].key[word], 0, wanted);
        const bool lost = found != 0 && found != wanted;
        probes += lost;
        entry = lost ? next_probe(entry, entries) : entry;
        word = lost ? 0 : word + 1;
        if (word < 4) continue;
        if (found == 0) {
            table[entry].x = x;
            table[entry].y = y;
            atomic_inc(&status->chunks);
        }
        return entry;
    }
    atomic_max(&status->chunks, entries);
    return NO_ENTRY;
}

// Lists the chunks with tiles that are near a change or, with `wake_all`, near any cell. Nine work-items share a chunk.
kernel void wake(global chunk* table, global uint* lists, global plane_status* status, global const ulong* pool,
                 plane_round parameters) {
    const plane_round round = parameters;
    const uint first = get_global_id(0), items = get_global_size(0);
    if (round.steps == 0) return;
    const bool pool_is_full = status->tiles > round.most_tiles;
    if (first == 0) {
        status->pool_is_full = pool_is_full;
        status->taken = 0;
    }
    if (pool_is_full || status->halted) return;
    const uint count = round.wake_all ? round.entries : status->listed[1 - round.side];
    for (uint item = first; item < 9 * count; item += items) {
        const uint own = round.wake_all ? item / 9 : lists[(1 - round.side) * round.entries + item / 9];
        // A work-item passes the last round's changes on to one neighbour, and the cells of one tile to all.
        const int part = item % 9;
        const uint changes = table[own].reached, slot = round.wake_all ? table[own].slots[round.side][part] : 0;
        uint cells = 0;
        if (slot != 0)
            cells = reach_of_halves(in_frame(part), occupied_columns(pool, slot, 0, HALO),
                                    occupied_columns(pool, slot, HALO, TILE));
        for (int n = cells != 0 ? 0 : part; n <= (cells != 0 ? 8 : part); ++n) {
            const int dx = n % 3 - 1, dy = n / 3 - 1, shift = 3 * (dy * FRAME + dx);
            const uint region = (dx < 0 ? 1 : dx == 0 ? 14 : 16) * (dy < 0 ? 1 : dy == 0 ? 0x8420 : 1 << 20);
            const uint reached = ((n == part ? changes : 0) | cells) & region;
            if (reached == 0) continue;
            const uint entry =
                n == 4 ? own : find_or_add_chunk(table, round.entries, table[own].x + dx, table[own].y + dy, status);
            if (entry != NO_ENTRY &&
                atomic_or(&table[entry].awake, shift > 0 ? reached >> shift : reached << -shift) == 0)
                lists[round.side * round.entries + atomic_inc(&status->listed[round.side])] = entry;
        }
    }
}

// Moves the occupied tiles to the start of the other pool, and their chunks into an empty table: a copying garbage
// collector (Fenichel and Yochelson, 1969). A work-item takes one entry.
kernel void collect(global chunk* table, global ulong* pool, global plane_status* status, global const chunk* old_table,
                    global const ulong* old_pool, uint entries, uint old_entries, uint old_side) {
    const uint number = get_global_id(0);
    if (number >= old_entries) return;
    global const chunk* old = old_table + number;
    uint entry = NO_ENTRY;
    for (int tile = 0; tile < 9; ++tile) {
        const uint source = old->slots[old_side][tile];
        if (source == 0 || occupied_columns(old_pool, source, 0, TILE) == 0) continue;
        if (entry == NO_ENTRY) entry = find_or_add_chunk(table, entries, old->x, old->y, status);
        if (entry == NO_ENTRY) return;
        const uint target = table[entry].slots[1 - old_side][tile] = atomic_inc(&status->tiles) + 1;
        _Pragma("unroll 4") for (int i = 0; i < PLANES * TILE; ++i) pool[TILE_WORD(target, 0, i)] =
            old_pool[TILE_WORD(source, 0, i)];
    }
}

// The launch's width goes through the table, and its height through a chunk's tiles. Each work-group leaves a tally.
kernel void count(global tally* tallies, global const chunk* table, global const ulong* pool, uint entries, uint side,
                  uint first) {
    local tally shared[MAX_TALLY_GROUP];
    global tally* target = tallies + first + get_group_id(0);
    const uint first_entry = get_global_id(0), items = get_global_size(0);
    tally own = {0, 0, 0, 0, 0, 0};
    if (entries == 0) return;
    for (uint entry = first_entry; entry < entries; entry += items) {
        for (int tile = get_local_id(1); tile < 9; tile += get_local_size(1)) {
            const uint slot = table[entry].slots[side][tile];
            if (slot == 0) continue;
            ulong population = 0, columns = 0, rows = 0;
            _Pragma("unroll 4") for (int y = 0; y < TILE; ++y) {
                const ulong occupied = occupied_in(pool, slot, y);
                population += popcount(occupied);
                columns |= occupied;
                rows |= (ulong)(occupied != 0) << y;
            }
            const long x = (3 * table[entry].x + tile % 3) * TILE, y = (3 * table[entry].y + tile / 3) * TILE;
            const tally part = {
                population,           1, x + lowest_bit(columns), y + lowest_bit(rows), x + highest_bit(columns),
                y + highest_bit(rows)};
            add_tally(&own, &part);
        }
    }
    store_tally(target, &own, shared, false);
}

// Adds the tiles to a window of square blocks, 2^shift cells a side: their populations or, for single cells, their
// states. A work-item takes one tile of one entry.
kernel void window(global uint* values, global const chunk* table, global const ulong* pool, plane_window parameters) {
    const plane_window view = parameters;
    const uint entry = get_global_id(0) / 9, tile = get_global_id(0) % 9;
    const uint slot = entry < view.entries ? table[entry].slots[view.side][tile] : 0;
    if (slot == 0) return;
    const long left = ((3 * table[entry].x + tile % 3) * TILE >> view.shift) - view.left;
    const long top = ((3 * table[entry].y + tile / 3) * TILE >> view.shift) - view.top;
    const int shift = min(view.shift, 6), side = 1 << shift, blocks = TILE >> shift;
    if (left <= -blocks || left >= view.columns || top <= -blocks || top >= view.rows) return;
    uint population = 0;
    for (int y = 0; y < TILE; ++y) {
        ulong cells = occupied_in(pool, slot, y);
        population += popcount(cells);
        const int row = (int)top + (y >> shift);
        if (side == TILE || row < 0 || row >= view.rows) continue;
        while (cells != 0) {
            const int x = lowest_bit(cells) & -side, column = (int)left + (x >> shift);
            const ulong found = cells & ((1UL << side) - 1) << x;
            cells ^= found;
            uint code = 0;
            UNROLLED for (int plane = 1; plane < PLANES; ++plane) code |=
                (uint)(pool[TILE_WORD(slot, plane, y)] >> x & 1) << (plane - 1);
            if (column >= 0 && column < view.columns)
                values[row * view.columns + column] += shift == 0 ? code + 1 : (uint)popcount(found);
        }
    }
    // Only blocks of a whole tile or more are shared. A sum that has wrapped round ends as the largest.
    global uint* value = values + top * view.columns + left;
    if (side == TILE && atomic_add(value, population) > UINT_MAX - population) atomic_max(value, UINT_MAX);
}
