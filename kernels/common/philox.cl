// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3", 2011), one block a lane.
//
// LANES  blocks a vector

#include "common/vector.cl"

// A vector keeps each 32-bit word in the low half of a 64-bit lane, with anything in the high half. That is the form
// that a CPU's widening multiply takes and gives, so a round needs no shuffle.
#if LANES == 1
typedef uint philox_word;
#define WIDE(word) ((ulong)(word))
#define LOW_PRODUCT(word, factor) ((word) * (factor))
#define HIGH_PRODUCT(word, factor) mul_hi(word, factor)
#else
typedef VECTOR(ulong) philox_word;
#define WIDE(word) ((word)&0xffffffffUL)
#define LOW_PRODUCT(word, factor) (WIDE(word) * (ulong)(factor))
#define HIGH_PRODUCT(word, factor) (LOW_PRODUCT(word, factor) >> 32)
#endif

typedef struct {
    philox_word word[4];
} philox_block;

#define EACH_ROUND UNROLLED for (uint round = 0; round < 10; ++round)

INLINE philox_block philox_round(philox_block in, uint round, ulong seed) {
    const uint key_low = (uint)seed + round * 0x9E3779B9U, key_high = (uint)(seed >> 32) + round * 0xBB67AE85U;
    philox_block out;
    out.word[0] = HIGH_PRODUCT(in.word[2], 0xCD9E8D57U) ^ in.word[1] ^ (philox_word)key_low;
    out.word[1] = LOW_PRODUCT(in.word[2], 0xCD9E8D57U);
    out.word[2] = HIGH_PRODUCT(in.word[0], 0xD2511F53U) ^ in.word[3] ^ (philox_word)key_high;
    out.word[3] = LOW_PRODUCT(in.word[0], 0xD2511F53U);
    return out;
}

// The block for the counter (index, stream, 0), where the index is two words.
INLINE philox_block philox(VECTOR(ulong) index, uint stream, ulong seed) {
    philox_block block = {{(philox_word)index, (philox_word)(index >> 32), (philox_word)stream, (philox_word)0}};
    EACH_ROUND block = philox_round(block, round, seed);
    return block;
}
