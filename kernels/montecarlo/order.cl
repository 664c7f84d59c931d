// Sorts sample values on the device, and answers what their quantiles and their histogram need. A key is a double's
// bits, changed so that keys compare as the values do, with -0 below +0.
//
// REAL  the type of the values

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

static long flipped(long bits) {
    return bits < 0 ? bits ^ LONG_MAX : bits;
}

// Takes the first `each` of every `pitch` values.
kernel void make_keys(global long* keys, global const REAL* values, uint count, uint each, uint pitch) {
    const uint i = get_global_id(0);
    if (i < count) keys[i] = flipped(as_long((double)values[i / each * pitch + i % each]));
}

// Merges sorted runs in pairs. Each key finds its own place by a binary search in the other run.
kernel void merge_runs(global long* merged, global const long* keys, uint count, uint run) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    const long key = keys[i];
    const uint own = i & -run, other = min(own ^ run, count);
    uint low = other;
    for (uint high = min(other + run, count); low < high;) {
        const uint middle = (low + high) / 2;
        if (keys[middle] < key || (keys[middle] == key && other < own))
            low = middle + 1;
        else
            high = middle;
    }
    merged[(own & ~run) + (i - own) + (low - other)] = key;
}

kernel void pick_ranks(global double* picked, global const long* keys, global const uint* ranks, uint count) {
    const uint i = get_global_id(0);
    if (i < count) picked[i] = as_double(flipped(keys[ranks[i]]));
}

// Counts the values before each of a histogram's bins, and at last those up to its end.
kernel void count_before_bins(global uint* counts, global const long* keys, uint count, uint bins, double from,
                              double to) {
    const uint bin = get_global_id(0);
    if (bin > bins) return;
    uint low = 0;
    for (uint high = count; low < high;) {
        const uint middle = (low + high) / 2;
        const double place = (as_double(flipped(keys[middle])) - from) / (to - from);
        if (bin == bins ? place <= 1 : place * bins < bin)
            low = middle + 1;
        else
            high = middle;
    }
    counts[bin] = low;
}
