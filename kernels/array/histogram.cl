// Counts the elements of a piece in each bin. The formula gives an element's bin, or -1 for none.
// Work-groups take turns among several rows of counts, so that few of them add to the same word at once.
//
// STRIP  vectors a work-item

#include "array/broadcast.cl"

kernel void histogram(global uint* counts, SOURCE_PARAMETERS, long count, long bins, long last_row) {
    global uint* const row = counts + ((long)get_group_id(0) & last_row) * bins;
    const Index start = (Index)get_global_id(0) * (STRIP * LANES), end = min(start + STRIP * LANES, (Index)count);
    for (Index at = start; at < end; at += LANES) {
        long bin[LANES];
        STORE(evaluate_before(SOURCE, at, end), bin);
        for (int i = 0; i < LANES; ++i)
            if (at + i < end && bin[i] >= 0) atomic_inc(row + bin[i]);
    }
}
