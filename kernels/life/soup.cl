// Fills words with random cells: bit i of the stream is set when word i % 4 of Philox block i / 4 is below `threshold`.
//
// LANES  32-bit words a work-item

#include "common/philox.cl"

#define SOUP_STREAM 1

kernel void soup(global uint* cells, uint words, ulong first_word, ulong seed, ulong threshold) {
    const uint first = get_global_id(0) * LANES;
    if (first >= words) return;
    const VECTOR(ulong) first_block = 8 * (first_word + first + LANE_NUMBERS(ulong));
    VECTOR(ulong) bits = 0;
    _Pragma("unroll 4") for (uint b = 0; b < 8; ++b) {
        const philox_block block = philox(first_block + b, SOUP_STREAM, seed);
        UNROLLED for (uint i = 0; i < 4; ++i) bits |= (WIDE(block.word[i]) - threshold) >> 63 << (4 * b + i);
    }
    STORE(CONVERT(uint, bits), cells + first);
}
