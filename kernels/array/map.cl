// Stores a formula's value for each element of a piece. Buffers have room for a whole last vector.
//
// STRIP  vectors a work-item

#include "array/broadcast.cl"

kernel void map(global Output* restrict output, SOURCE_PARAMETERS, long count) {
    const Index start = (Index)get_global_id(0) * (STRIP * LANES), end = min(start + STRIP * LANES, (Index)count);
    for (Index at = start; at < end; at += LANES) store_output(evaluate_before(SOURCE, at, end), output + at);
}
