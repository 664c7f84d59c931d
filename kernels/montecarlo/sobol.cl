// Fills tables of a scrambled Sobol' sequence, which host/montecarlo/sobol.hpp describes. The sequence is linear, so a
// point follows from the one before it by the bits in which their indices differ.
//
// BITS  direction numbers a dimension; its shift follows them
// RUN   entries a work-item

static ulong offset_of(global const ulong* directions, ulong index) {
    ulong bits = 0;
    for (; index != 0; index &= index - 1) bits ^= directions[63 - clz(index & -index)];
    return bits;
}

// A row of `table`, for each row of `directions`: the points of the indices first, first + stride ..., or without
// `shifted` their offsets.
kernel void sobol_table(global ulong* table, global const ulong* directions, ulong first, uint stride, uint length,
                        uint rows, uint shifted) {
    const uint runs = (length + RUN - 1) / RUN;
    if (get_global_id(0) >= runs * rows) return;
    const uint row = get_global_id(0) / runs, start = get_global_id(0) % runs * RUN;
    directions += row * (BITS + 1);
    table += row * length;
    ulong index = first + (ulong)start * stride;
    ulong bits = offset_of(directions, index) ^ (shifted ? directions[BITS] : 0);
    for (uint i = start; i < min(start + RUN, length); ++i, index += stride) {
        table[i] = bits;
        bits ^= offset_of(directions, index ^ (index + stride));
    }
}
