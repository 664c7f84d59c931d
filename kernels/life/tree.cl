// Advances a tile of 64 x 64 cells under a rule tree. Its bit planes are spread into a byte a cell, with a margin
// around it, and each cell walks the tree: see host/life/rules/tree.hpp.
//
// In the GPU shape a work-group shares the tile in local memory, and computes every cell. In the CPU shape a work-item
// has it alone, and computes only the cells beside a change, which in most such patterns are few.
//
// PLANES  words a cell is spread over: plane 0 marks state 1, and the others hold a higher state - 1
// WALK    SEE(dx, dy) for each cell that the tree looks at, in its order
// MARGIN  cells around the tile, and so the most generations: 8 or 16
// ALONE   1 in the CPU shape

#include "life/work_group.cl"

#define INNER 64
#define SIDE (INNER + 2 * MARGIN)
#define EACH_PLANE UNROLLED for (int plane = 0; plane < PLANES; ++plane)
#define LOW_BITS 0x0101010101010101UL

// Cells come and go in words of 32. Word 0 of a row ends where the tile starts, and row 0 is the tile's first.
typedef struct {
    ulong octets[2][SIDE * SIDE / 8];  // the states, in even and in odd generations
#if ALONE
    uint changed[SIDE][4];
#endif
} board;

// Bit i of a byte becomes the lowest of byte i, and back.
INLINE ulong spread_bits(uint byte) {
    return (((byte & 0xff) * LOW_BITS & 0x8040201008040201UL) + 0x7f * LOW_BITS) >> 7 & LOW_BITS;
}
INLINE uint gather_bits(ulong bytes) {
    return (uint)((bytes & LOW_BITS) * 0x0102040810204080UL >> 56);
}

INLINE void put_word(SHARED board* cells, int y, int word, const uint planes[PLANES]) {
    uint occupied = 0;
    EACH_PLANE occupied |= planes[plane];
    UNROLLED for (int bit = 0; bit < 32; bit += 8) {
        const int column = 32 * (word - 1) + bit + MARGIN;
        if (column < 0 || column >= SIDE) continue;
        ulong states = 0;
        if ((occupied >> bit & 0xff) != 0) {
            EACH_PLANE states +=
                plane == 0 ? spread_bits(occupied >> bit) : spread_bits(planes[plane] >> bit) << (plane - 1);
        }
        cells->octets[0][((y + MARGIN) * SIDE + column) / 8] = states;
        cells->octets[1][((y + MARGIN) * SIDE + column) / 8] = states;
    }
#if ALONE
    cells->changed[y + MARGIN][word] = occupied;
#endif
}

// Word 1 or 2, after `steps` generations.
INLINE void take_word(SHARED const board* cells, int steps, int y, int word, uint planes[PLANES]) {
    EACH_PLANE planes[plane] = 0;
    UNROLLED for (int bit = 0; bit < 32; bit += 8) {
        const ulong states = cells->octets[steps % 2][((y + MARGIN) * SIDE + 32 * (word - 1) + bit + MARGIN) / 8];
        if (states == 0) continue;
        const ulong occupied = (((states & 0x7f * LOW_BITS) + 0x7f * LOW_BITS) | states) >> 7 & LOW_BITS;
        EACH_PLANE planes[plane] |= gather_bits(plane == 0 ? occupied : (states - occupied) >> (plane - 1)) << bit;
    }
    UNROLLED for (int plane = 1; plane < PLANES; ++plane) planes[0] &= ~planes[plane];
}

INLINE uchar next_state(global const uint* tree, SHARED const uchar* cell) {
    uint at = 0;
#define SEE(dx, dy) at = tree[at + cell[(dy)*SIDE + (dx)]];
    WALK
#undef SEE
        return (uchar)at;
}

// The cells that may live, and that the tile depends on `later` generations from now: from (x, y) up to (z, w).
INLINE int4 wanted_cells(int4 living, int later) {
    return (int4)(max(living.x, -later), max(living.y, -later), min(living.z, INNER + later),
                  min(living.w, INNER + later));
}

#if ALONE
// Bit 0 of a row's first half is the cell 32 before the tile.
INLINE ulong2 changes_in(const board* cells, int y) {
    const uint* words = cells->changed[y + MARGIN];
    return (ulong2)(upsample(words[1], words[0]), upsample(words[3], words[2]));
}

INLINE ulong bits_below(int count) {
    return count <= 0 ? 0 : count >= 64 ? ~0UL : (1UL << count) - 1;
}

// Computes the marked ones of 64 cells, and returns those that change.
INLINE ulong step_cells(global const uint* tree, const uchar* restrict now, uchar* restrict next, ulong marked) {
    ulong changed = 0;
    while (marked != 0) {
        const ulong lowest = marked & -marked;
        const int x = 63 - (int)clz(lowest);
        marked ^= lowest;
        next[x] = next_state(tree, now + x);
        changed |= next[x] != now[x] ? lowest : 0;
    }
    return changed;
}

// A cell that is left out has not changed, so it is the same in both generations of the board.
INLINE void evolve_board(board* cells, global const uint* tree, int steps, int4 living) {
    uint from_nothing = 0;
#define SEE(dx, dy) from_nothing = tree[from_nothing];
    WALK
#undef SEE
        for (int step = 0; step < steps; ++step) {
        const int4 wanted = wanted_cells(living, steps - 1 - step);
        const ulong2 columns = (ulong2)(bits_below(wanted.z + 32) & ~bits_below(wanted.x + 32),
                                        bits_below(wanted.z - 32) & ~bits_below(wanted.x - 32));
        const ulong always = step == 0 && from_nothing != 0 ? ~0UL : 0;
        ulong2 above = changes_in(cells, wanted.y - 1), here = changes_in(cells, wanted.y);
        ulong any_change = 0;
        for (int y = wanted.y; y < wanted.w; ++y) {
            const ulong2 below = changes_in(cells, y + 1), near = above | here | below | always;
            above = here;
            here = below;
            if ((near.x | near.y) == 0) continue;
            const ulong2 marked = (near | near << 1 | near >> 1 | (ulong2)(near.y << 63, near.x >> 63)) & columns;
            const int first = (y + MARGIN) * SIDE + MARGIN - 32;
            const uchar* now = (const uchar*)cells->octets[step % 2] + first;
            uchar* next = (uchar*)cells->octets[1 - step % 2] + first;
            UNROLLED for (int h = 0; h < 2; ++h) {
                const ulong changed = step_cells(tree, now + 64 * h, next + 64 * h, h == 0 ? marked.x : marked.y);
                cells->changed[y + MARGIN][2 * h] = (uint)changed;
                cells->changed[y + MARGIN][2 * h + 1] = (uint)(changed >> 32);
                any_change |= changed;
            }
        }
        if (any_change == 0) break;
    }
}
#else
INLINE void evolve_board(local board* cells, global const uint* tree, int steps, int4 living) {
    for (int step = 0; step < steps; ++step) {
        const int4 wanted = wanted_cells(living, steps - 1 - step) + MARGIN;
        local const uchar* now = (local const uchar*)cells->octets[step % 2];
        local uchar* next = (local uchar*)cells->octets[1 - step % 2];
        for (int i = wanted.y * SIDE + ITEM; i < wanted.w * SIDE; i += ITEMS) {
            if (i % SIDE >= wanted.x && i % SIDE < wanted.z) next[i] = next_state(tree, now + i);
        }
        SYNCHRONISE();
    }
}
#endif
