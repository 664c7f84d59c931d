// Takes each pixel's count from its first sample, and adds them up, so that the host need not fetch or read them.
// A work-group takes a run of up to RUN pixels in one row, and writes their sum and how many are inside.
//
// LANES  pixels a vector
// GROUP  the most work-items in a group

#include "common/vector.cl"
#include "mandelbrot/parameters.cl"

// Undoes the complement by which escape.cl marks a shortcut.
#define DECODED(count) min(count, ~(count))

kernel void tally(global ulong* totals, global uint* pixel_counts, global const uint* counts, tally_parameters p) {
    local ulong sums[GROUP];
    local uint insides[GROUP];
    const uint own = get_local_id(0), items = get_local_size(0), y = get_global_id(1);
    const uint side = p.side, limit = p.limit, keep = p.keep_counts;
    const uint first = get_group_id(0) * RUN, end = min(first + RUN, p.width);
    const bool is_wanted = y < p.height;
    counts += y * p.pitch * side;
    pixel_counts += y * p.width;

    const uint vectors_end = side == 1 && first < end ? end - (end - first) % LANES : first;
    VECTOR(ulong) lane_sums = 0;
    VECTOR(uint) lane_insides = 0;
    for (uint x = first + own * LANES; x < vectors_end; x += items * LANES) {
        const VECTOR(uint) count = DECODED(LOAD(counts + x));
        if (keep) STORE(count, pixel_counts + x);
        lane_sums += CAST(ulong, count);
        lane_insides += count == limit ? SPLAT(uint, 1) : SPLAT(uint, 0);
    }
    ulong sum = SUM_LANES(lane_sums);
    uint inside = SUM_LANES(lane_insides);
    for (uint x = vectors_end + own; x < end; x += items) {
        const uint count = DECODED(counts[x * side]);
        if (keep) pixel_counts[x] = count;
        sum += count;
        inside += count == limit;
    }

    sums[own] = sum;
    insides[own] = inside;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own != 0 || !is_wanted) return;
    for (uint i = 1; i < items; ++i) {
        sum += sums[i];
        inside += insides[i];
    }
    totals += 2 * (y * get_num_groups(0) + get_group_id(0));
    totals[0] = sum;
    totals[1] = inside;
}
