// Streams through memory, and does nothing else. A work-item takes `length` vectors.
//
// LANES  32-bit words a vector
// RUNS   1 if a work-item's vectors follow each other (for a CPU), 0 if neighbouring work-items' do (for a GPU)

#include "common/vector.cl"

typedef VECTOR(uint) words;

// A CPU's prefetchers follow several streams at once, so a run is read from four places in turn.
INLINE size_t place(uint i, uint length) {
    return RUNS ? get_global_id(0) * length + i % 4 * (length / 4) + i / 4 : i * get_global_size(0) + get_global_id(0);
}

kernel void sum(global uint* sums, global const words* source, uint length) {
    words total = 0;
    _Pragma("unroll 4") for (uint i = 0; i < length; ++i) total += source[place(i, length)];
    sums[get_global_id(0)] = SUM_LANES(total);
}

kernel void copy(global words* target, global const words* source, uint length) {
    _Pragma("unroll 4") for (uint i = 0; i < length; ++i) target[place(i, length)] = source[place(i, length)];
}

kernel void count_launch(global uint* launches, uint one) {
    launches[0] += one;
}
