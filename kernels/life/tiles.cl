// How the unbounded plane lies in memory.
//
// A tile is 64 x 64 cells: a 64-bit word a row, plane after plane. It has the same slot in two pools, of which a round
// reads one and writes the other. Slot 0 stands for an empty tile, and is never touched. A tile that has changed is
// computed again in the next round, so one that sleeps is the same in both pools.
//
// A chunk is 3 x 3 tiles, and is found by its place in a hash table with linear probing. Its frame is the 5 x 5 tiles
// around it. With a halo of 32 cells from those, it can advance by 32 generations alone.
//
// A round is a launch of `wake`, which lists chunks, and one of `advance`, which computes them. When a pool or the
// table is full, the rounds that are still queued do nothing. No launch reads what it also writes, except atomically.
//
// Under a rule with B0 the empty background is alive in some generations, and the pool then holds the complement.
// `flip_in` and `flip_out` are all ones if that is so before and after a round.

#include "common/vector.cl"
#include "life/parameters.cl"

#define TILE 64
#define HALO 32
#define FRAME 5
#define NO_ENTRY UINT_MAX

#define TILE_WORD(slot, plane, y) (((size_t)(slot)*PLANES + (plane)) * TILE + (y))

// The place in the frame of one of a chunk's nine tiles.
INLINE int in_frame(int tile) {
    return (tile / 3 + 1) * FRAME + tile % 3 + 1;
}

// The four tiles of the frame that a change in a quarter of a tile can reach in a round.
INLINE uint reach_of(int place, int east, int south) {
    return (3U | 3U << FRAME) << (place + (south - 1) * FRAME + east - 1);
}

// The same for the marked columns of a tile's northern and southern half.
INLINE uint reach_of_halves(int place, ulong north, ulong south) {
    return ((uint)north != 0 ? reach_of(place, 0, 0) : 0) | (north >> 32 != 0 ? reach_of(place, 1, 0) : 0) |
           ((uint)south != 0 ? reach_of(place, 0, 1) : 0) | (south >> 32 != 0 ? reach_of(place, 1, 1) : 0);
}

INLINE uint first_probe(long x, long y, uint entries) {
    const ulong mixed = (ulong)x * 0x9E3779B97F4A7C15UL + (ulong)y * 0xBF58476D1CE4E5B9UL;
    return (uint)(((mixed ^ mixed >> 31) * 0x94D049BB133111EBUL >> 32) * entries >> 32);
}

INLINE uint next_probe(uint entry, uint entries) {
    return entry + 1 < entries ? entry + 1 : 0;
}

INLINE uint find_chunk(global const chunk* table, uint entries, long x, long y) {
    for (uint entry = first_probe(x, y, entries); table[entry].key[0] != 0; entry = next_probe(entry, entries)) {
        if (table[entry].x == x && table[entry].y == y) return entry;
    }
    return NO_ENTRY;
}

// Which of the nine chunks around a frame's own holds a place of the frame, and as which of its tiles.
INLINE int chunk_at(int place) {
    return (place / FRAME + 2) / 3 * 3 + (place % FRAME + 2) / 3;
}
INLINE int tile_at(int place) {
    return (place / FRAME + 2) % 3 * 3 + (place % FRAME + 2) % 3;
}

// For every work-item of `advance` to call first. Returns the length of the list, or 0 if the round cannot be run.
INLINE uint begin_round(global plane_status* status, const plane_round* round) {
    const bool leads = (get_global_id(0) | get_global_id(1)) == 0;
    if (round->steps == 0) return 0;
    const bool halted = status->pool_is_full || status->chunks > round->most_chunks;
    if (leads) {
        status->listed[1 - round->side] = 0;
        status->halted = halted;
        if (!halted) status->rounds = round->number;
    }
    return halted ? 0 : status->listed[round->side];
}

// The slot to write an awake tile to, which is 0 if it needs none or none is left.
INLINE uint target_slot(global chunk* own, int tile, bool occupied, global plane_status* status,
                        const plane_round* round) {
    uint slot = own->slots[round->side][tile];
    if (slot == 0 && occupied) slot = atomic_inc(&status->tiles) + 1;
    return own->slots[1 - round->side][tile] = slot <= round->most_tiles ? slot : 0;
}
