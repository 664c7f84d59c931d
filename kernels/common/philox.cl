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

// The block for the counter (low, high, stream, 0). Where `high` is the same in every pass of a loop, the
// compiler moves a tenth of the work out of it.
INLINE philox_block philox_of_halves(philox_word low, philox_word high, uint stream, ulong seed) {
    philox_word a = low, b = high, c = stream, d = 0;
    uint key_low = (uint)seed, key_high = (uint)(seed >> 32);
    UNROLLED for (int round = 0; round < 10; ++round) {
        const philox_word old_a = a, old_c = c;
        a = HIGH_PRODUCT(old_c, 0xCD9E8D57U) ^ b ^ (philox_word)key_low;
        b = LOW_PRODUCT(old_c, 0xCD9E8D57U);
        c = HIGH_PRODUCT(old_a, 0xD2511F53U) ^ d ^ (philox_word)key_high;
        d = LOW_PRODUCT(old_a, 0xD2511F53U);
        key_low += 0x9E3779B9U;
        key_high += 0xBB67AE85U;
    }
    return (philox_block){{a, b, c, d}};
}

INLINE philox_block philox(VECTOR(ulong) index, uint stream, ulong seed) {
    return philox_of_halves((philox_word)index, (philox_word)(index >> 32), stream, seed);
}
