// Adds up the work-items' hit counts, leaving one 64-bit total for each work-group.
// A group has at most TOTAL_GROUP work-items.

#define TOTAL_GROUP 64

kernel void total(global ulong* totals, global const uint* hits, uint count) {
    local ulong sums[TOTAL_GROUP];
    const uint me = get_local_id(0);
    ulong sum = 0;
    for (uint i = get_global_id(0); i < count; i += get_global_size(0)) sum += hits[i];
    sums[me] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me != 0) return;
    for (uint i = 1; i < get_local_size(0); ++i) sum += sums[i];
    totals[get_group_id(0)] = sum;
}
