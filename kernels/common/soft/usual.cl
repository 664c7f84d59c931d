// Sums and products, after arithmetic.cl. Intel's GPUs without doubles have no 64-bit integers either, and their
// compiler makes long, branching code of them. So ordinary doubles go in 32-bit words, and the rest by a call.
//
// IN_WORDS  1 in the GPU shape

#if IN_WORDS && WIDTH == 64

static __attribute__((noinline)) ulong soft_unusual_add(ulong a, ulong b) {
    return SOFT(general_add)(a, b);
}

static __attribute__((noinline)) ulong soft_unusual_multiply(ulong a, ulong b) {
    return SOFT(general_multiply)(a, b);
}

// As `pack`, for digits whose leading bit is the top one. `top` has the sign and the exponent.
INLINE ulong soft_pack_words(uint top, uint high, uint low) {
    const uint kept = high << 21 | low >> 11, rounded = kept + ((low << 21 | (kept & 1)) > 0x80000000U);
    return as_ulong((uint2)(rounded, (top << 20) + (high >> 11) + (rounded < kept)));
}

// The high word of a significand that is moved 9 bits up.
INLINE uint soft_raised(uint high, uint low) {
    return ((high << 9 | low >> 23) & 0x1fffffff) | 0x20000000;
}

// Only the high words decide which is larger. If that is wrong, or they cancel, the sum's high word shows it.
OPERATION ulong SOFT(add)(ulong a, ulong b) {
    const uint2 x = as_uint2(a), y = as_uint2(b);
    const bool swaps = x.hi << 1 < y.hi << 1;
    const uint2 large = swaps ? y : x, small = swaps ? x : y;
    const uint exponent = large.hi >> 20 & TOP, other = small.hi >> 20 & TOP, gap = min(exponent - other, 63U);

    uint high = soft_raised(small.hi, small.lo), low = small.lo << 9;
    const uint dropped = gap < 32 ? 0 : low;
    low = gap < 32 ? low : high;
    high = gap < 32 ? high : 0;
    const uint sticky = min(low << 1 << ~gap | dropped, 1U);
    const uint2 addend = (uint2)(high << 1 << ~gap | low >> gap | sticky, high >> gap);

    const uint2 augend = (uint2)(large.lo << 9, soft_raised(large.hi, large.lo));
    const uint flip = (int)(x.hi ^ y.hi) >> 31;  // a - b is ~(~a + b)
    const uint2 sum = as_uint2(as_ulong(augend ^ flip) + as_ulong(addend)) ^ flip;
    if (((int)sum.hi <= 0) | (other < 32) | (exponent > TOP - 2)) return soft_unusual_add(a, b);
    const uint shift = clz(sum.hi);
    return soft_pack_words((large.hi >> 20) + 1 - shift, sum.hi << shift | sum.lo >> -shift, sum.lo << shift);
}

OPERATION ulong SOFT(multiply)(ulong a, ulong b) {
    const uint2 x = as_uint2(a), y = as_uint2(b);
    const uint first = (x.hi >> 20 & TOP) - 1, second = (y.hi >> 20 & TOP) - 1, exponent = first + second - (BIAS - 1);
    if (max(max(first, second), exponent) >= TOP - 2) return soft_unusual_multiply(a, b);
    const uint x_high = (x.hi & 0xfffff) | 0x100000, y_high = (y.hi & 0xfffff) | 0x100000;
    const ulong low = (ulong)x.lo * y.lo, middle = (ulong)x.lo * y_high + (ulong)x_high * y.lo + (low >> 32);
    const uint2 high = as_uint2((ulong)x_high * y_high + (middle >> 32));
    const uint carry = high.hi >> 9, up = 23 - carry, down = 9 + carry;
    const uint sticky = min((uint)middle << up | (uint)low, 1U);
    return soft_pack_words(((x.hi ^ y.hi) >> 20 & 0x800) + exponent + carry, high.hi << up | high.lo >> down,
                           high.lo << up | (uint)middle >> down | sticky);
}

#else

INLINE Bits SOFT(add)(Bits a, Bits b) {
    return SOFT(general_add)(a, b);
}

INLINE Bits SOFT(multiply)(Bits a, Bits b) {
    return SOFT(general_multiply)(a, b);
}

#endif

INLINE Bits SOFT(subtract)(Bits a, Bits b) {
    return SOFT(add)(a, SOFT(negate)(b));
}
