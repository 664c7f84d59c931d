// Counts the occupied cells in a slab. A work-group is as wide as the launch, and leaves one tally.

#include "life/slab.cl"
#include "life/tally.cl"

kernel void count(global tally* tallies, global const ulong* cells, slab_count job) {
    local tally shared[MAX_TALLY_GROUP];
    const long x0 = job.x0, y0 = job.y0;
    const uint pitch = job.pitch, first = job.first, adding = job.adding;
    const int width = job.width, height = job.height;
    const int first_row = get_global_id(1), row_step = get_global_size(1);
    if (width == 0) return;
    ulong population = 0;
    int left = INT_MAX, top = INT_MAX, right = 0, bottom = 0;
    for (int y = first_row; y < height; y += row_step) {
        for (int pair = get_local_id(0); 64 * pair - 32 < width; pair += get_local_size(0)) {
            const int x = 64 * pair - 32;
            ulong occupied = 0;
            for (int plane = 0; plane < PLANES; ++plane) occupied |= cells[word_index(2 * pair, y, plane, pitch) / 2];
            if (x < 0) occupied &= ~0UL << 32;
            if (width - x < 64) occupied &= (1UL << (width - x)) - 1;
            if (occupied == 0) continue;
            population += popcount(occupied);
            if (x < left) left = min(left, x + lowest_bit(occupied));
            if (x + 63 > right) right = max(right, x + highest_bit(occupied));
            top = min(top, y);
            bottom = y;
        }
    }
    tally own = {population, 0, x0 + left, y0 + top, x0 + right, y0 + bottom};
    store_tally(tallies + first + get_group_id(1), &own, shared, adding);
}
