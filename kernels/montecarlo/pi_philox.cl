// Counts the points of a range of Philox blocks that lie inside the quarter circle. Each block holds two points.
//
// LANES  blocks a vector
// WAYS   independent vectors interleaved, to hide the multiplier's latency

#include "common/philox.cl"
#include "montecarlo/total.cl"

#define EACH_WAY UNROLLED for (uint w = 0; w < WAYS; ++w)

// Shifting the halves of a lane separately keeps the high one out of the low one, in one instruction.
#define HALVED(word) WIDE(AS(ulong, PASTE(as_uint, TWICE(LANES))(word) >> 1))
#define TWICE(n) PASTE(TWICE_, n)
#define TWICE_2 4
#define TWICE_4 8
#define TWICE_8 16

// 1 for a point outside. The sum of squares is below 2^63, so its bit 62 says whether it reaches 2^62.
INLINE philox_word misses(philox_word a, philox_word b) {
#if LANES == 1
    const uint x = a >> 1, y = b >> 1;
    return (uint)(((ulong)x * x + (ulong)y * y) >> 62);
#else
    const philox_word x = HALVED(a), y = HALVED(b);
    return (x * x + y * y) >> 62;
#endif
}

// Each work-item takes the next `passes` * LANES * WAYS blocks. All of a launch's share their high 32 bits, so
// the compiler moves a tenth of the work out of the loop.
kernel void whole_blocks(global uint* hits, ulong seed, ulong first_block, uint items, uint passes) {
    const uint item = get_global_id(0);
    if (item >= items) return;
    const uint high = (uint)(first_block >> 32);
    philox_word low = (uint)first_block + item * passes * (LANES * WAYS) + (philox_word)LANE_NUMBERS(ulong);
    philox_word missed = 0;
    for (uint pass = 0; pass < passes; ++pass, low += LANES * WAYS) {
        philox_block blocks[WAYS];
        EACH_WAY blocks[w] = (philox_block){{low + w * LANES, (philox_word)high, (philox_word)0, (philox_word)0}};
        // Compilers keep this order, and a processor does not look far enough ahead to overlap whole blocks.
        EACH_ROUND EACH_WAY blocks[w] = philox_round(blocks[w], round, seed);
        EACH_WAY missed += misses(blocks[w].word[0], blocks[w].word[1]) + misses(blocks[w].word[2], blocks[w].word[3]);
    }
    hits[item] = passes * (2 * LANES * WAYS) - (uint)SUM_LANES(missed);
}

// For the ends of a range: each work-item takes the next LANES points.
kernel void single_points(global uint* hits, ulong seed, ulong first_point, uint points) {
    const uint item = get_global_id(0);
    if (item * LANES >= points) return;
    const VECTOR(ulong) offset = item * LANES + LANE_NUMBERS(ulong), point = first_point + offset;
    const philox_block block = philox(point >> 1, 0, seed);
    const philox_word missed =
        (point & 1) == 0 ? misses(block.word[0], block.word[1]) : misses(block.word[2], block.word[3]);
    const philox_word hit = offset < points ? 1 - missed : (philox_word)0;
    hits[item] = (uint)SUM_LANES(hit);
}
