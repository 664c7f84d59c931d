// Adds a slab's part to a window onto the grid. A work-item takes one square block of 2^shift cells a side, and adds
// its population or, for a single cell, its state. A block may reach into other slabs, and past the grid's edges.

#include "life/slab.cl"

INLINE uint state_at(global const uint* cells, uint pitch, int x, int y) {
    uint code = 0;
    for (int plane = 0; plane < PLANES; ++plane)
        code |= (cells[word_index((x >> 5) + 1, y, plane, pitch)] >> (x & 31) & 1) << plane;
    return code < 2 ? code : code / 2 + 1;
}

// Of the cells from `from` up to `to`.
INLINE uint population_in(global const uint* cells, uint pitch, int2 from, int2 to) {
    uint population = 0;
    for (int x = from.x & ~31; x < to.x; x += 32) {
        const uint wanted = ~0U << max(from.x - x, 0) & ~0U >> max(x + 32 - to.x, 0);
        for (int y = from.y; y < to.y; ++y) {
            uint occupied = 0;
            for (int plane = 0; plane < PLANES; ++plane) occupied |= cells[word_index((x >> 5) + 1, y, plane, pitch)];
            population += popcount(occupied & wanted);
        }
    }
    return population;
}

kernel void window(global uint* values, global const uint* cells, window_part parameters) {
    const window_part part = parameters;
    const int column = get_global_id(0), row = get_global_id(1);
    if (column >= part.columns || row >= part.rows) return;
    const int2 corner = (int2)(part.left + (column << part.shift), part.top + (row << part.shift));
    const int2 from = max(corner, (int2)0), to = min(corner + (1 << part.shift), (int2)(part.width, part.height));
    values[part.first + row * part.stride + column] +=
        part.shift == 0 ? state_at(cells, part.pitch, from.x, from.y) : population_in(cells, part.pitch, from, to);
}
