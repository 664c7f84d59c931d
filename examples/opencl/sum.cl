// Adds up a list. Each group sums its part in local memory, and adds that to the total once.
// The group's size must be a power of two, and `part` needs an element for each of its work-items.
kernel void sum(global const int* a, global int* total, local int* part, int n) {
    const int i = get_global_id(0), me = get_local_id(0);
    part[me] = i < n ? a[i] : 0;
    for (int reach = get_local_size(0) / 2; reach > 0; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < reach) part[me] += part[me + reach];
    }
    if (me == 0) atomic_add(&total[0], part[0]);
}
