// What follows integrate.cl on a GPU, so that little has to come back. A row of work-items takes one replicate.
//
// REAL  float or double
// SPAN  the subtrees that a work-item of `merge_moments` joins

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define LANES 1
#include "montecarlo/chunk_sums.cl"

// For a launch that shared each chunk between work-items, and left only the values.
kernel void sum_values(global REAL* sums, global const REAL* values, uint chunks, uint length) {
    const uint chunk = get_global_id(0), replicate = get_global_id(1);
    if (chunk >= chunks) return;
    values += (replicate * chunks + chunk) * length;
    chunk_sums s = NO_SUMS;
    for (uint i = 0; i < length; ++i) s = with_value(s, values[i], i == 0);
    store_sums(s, sums + replicate * 5 * chunks + chunk, chunks);
}

// As `Moments` without its count. `squares` is NaN if a chunk's sums are not finite.
typedef struct {
    double mean, squares, minimum, maximum;
} moments;

kernel void leaf_moments(global moments* nodes, global const REAL* sums, uint chunks, uint length) {
    const uint chunk = get_global_id(0), replicate = get_global_id(1);
    if (chunk >= chunks) return;
    const chunk_sums s = load_sums(sums + replicate * 5 * chunks + chunk, chunks);
    const double sum = s.sum, offset = sum / length, squares = (double)s.squares - sum * offset;
    nodes[replicate * chunks + chunk] = (moments){(double)s.first + offset,
                                                  !isfinite(s.squares) ? (double)NAN
                                                  : 0 < squares        ? squares
                                                                       : 0,
                                                  s.minimum, s.maximum};
}

// Leaves have the numbers from `first` on, and a subtree lies where its first leaf did. This joins the subtrees of
// `size` leaves in pairs, and those again, as far as both halves are there.
kernel void merge_moments(global moments* nodes, ulong first, uint chunks, uint length, uint size) {
    if (size == 0) return;
    nodes += get_global_id(1) * chunks;
    const long span = (long)size * SPAN, start = (long)get_global_id(0) * span - (long)(first % span);
    for (long each = size; each < span; each *= 2) {
        for (long at = start; at < start + span && at + 2 * each <= chunks; at += 2 * each) {
            if (at < 0) continue;
            const moments a = nodes[at], b = nodes[at + each];
            const double gap = b.mean - a.mean;
            nodes[at] =
                (moments){a.mean + gap * 0.5, a.squares + b.squares + gap * gap * 0.5 * (double)(each * length),
                          b.minimum < a.minimum ? b.minimum : a.minimum, a.maximum < b.maximum ? b.maximum : a.maximum};
        }
    }
}

kernel void gather_moments(global moments* roots, global const moments* nodes, global const uint* places, uint count,
                           uint chunks) {
    const uint i = get_global_id(0), replicate = get_global_id(1);
    if (i < count) roots[replicate * count + i] = nodes[replicate * chunks + places[i]];
}
