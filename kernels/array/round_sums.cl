// Adds to each element of an array the sum that launch.cl has gathered for it, and leaves all sums empty again. A
// work-item takes a block of them.
//
// STORED  uint for floats, and ulong for doubles
// FORMAT  FORMAT_f32 or FORMAT_f64

#include "common/vector.cl"

#include "array/sums.cl"

kernel void round_sums(global STORED* memory, ulong offset, global ulong* sums, ulong length) {
    const ulong block = get_global_id(0), first = block * SUMS_IN_BLOCK;
    if (first >= length || MARKS(sums, length)[block] == 0) return;
    MARKS(sums, length)[block] = 0;
    // A processor could not predict a branch on each sum.
    uint filled = 0;
    for (uint i = 0; i < min((ulong)SUMS_IN_BLOCK, length - first); ++i)
        filled |= (uint)!is_empty(sum_in_global(sums + SUM_WORDS * (first + i))) << i;
    for (; filled != 0; filled &= filled - 1) {
        const ulong i = first + LOWEST_BIT(filled);
        memory[offset + i] = (STORED)with_sum(memory[offset + i], sum_in_global(sums + SUM_WORDS * i), FORMAT);
        CLEAR_SUM(sums + SUM_WORDS * i);
    }
}
