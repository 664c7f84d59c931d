// Sums of reals that do not depend on the order of their terms (Demmel and Nguyen, "Parallel reproducible summation",
// IEEE Trans. Computers 64(7), 2015). A term is cut into signed digits at fixed places, 27 bits apart. The digits of
// each place, or bin, are added as integers. Only the highest bin that got a digit and the two below it count. Their
// total and the element's own value are added exactly, and rounded once. It is all integer arithmetic.
//
// NARROW_SUMS  whether the device lacks 64-bit atomic operations. It then keeps every bin, which serves floats only
// IS_WATCHED   whether the driver reports a plain read beside an atomic operation

#include "array/launches.cl"

#if !NARROW_SUMS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

#define BIN_BITS 27

// A bin's tag is its number + 1. Infinities and NaNs are counted in bins above all others.
#define TAG_OF_INFINITY 125
#define TAG_OF_MINUS_INFINITY 126
#define TAG_OF_NAN 127

// A word has a tag in its top 7 bits, and that bin's total + 2^56 below; it is 0 before its first digit. Word i of a
// sum serves the tags that leave the remainder i modulo 3, and drops its total when a higher one comes.
#define TAG(word) ((uint)((word) >> 57))
#define TOTAL(word) ((long)((word) & ((1UL << 57) - 1)) - (1L << 56))
#define WORD(tag, total) ((ulong)(tag) << 57 | (ulong)((total) + (1L << 56)))

// The formats, as the bits of their fractions and their largest biased exponents.
#define FORMAT_f32 23, 255
#define FORMAT_f64 52, 2047

// Three words and a 0, so that a processor takes them at once, with no branch.
typedef ulong4 Sum;
#define WORD_OF(sum, i) ((i) == 0 ? (sum).x : (i) == 1 ? (sum).y : (sum).z)

// The sum of one term for each lane. Cutting all lanes at once takes a fraction of the instructions.
struct Terms {
    ulong words[3][LANES];
};

INLINE Sum term_of(const struct Terms* terms, int which) {
    return (Sum)(terms->words[0][which], terms->words[1][which], terms->words[2][which], 0);
}

INLINE VECTOR(int) low_digit(VECTOR(uint) number) {
    return AS(int, number << (32 - BIN_BITS)) >> (32 - BIN_BITS);
}

// The terms are given by their bits.
INLINE void cut_terms(struct Terms* terms, VECTOR(ulong) bits, int fraction_bits, uint special) {
    // The significand is high 2^27 + low. Lanes of 32 bits are twice as quick, and a float has no high part.
    const VECTOR(ulong) fraction = bits & ((1UL << fraction_bits) - 1);
    const VECTOR(int) head = CAST(int, bits >> fraction_bits), exponent = head & (int)special;
    const VECTOR(int) is_normal = exponent != 0 ? SPLAT(int, 1) : SPLAT(int, 0), place = exponent - is_normal;
    const VECTOR(uint) one = AS(uint, is_normal) << fraction_bits % BIN_BITS, no_bits = 0;
    const VECTOR(uint) fraction_low = CAST(uint, fraction) & ((1U << BIN_BITS) - 1);
    const VECTOR(uint) fraction_high = fraction_bits < BIN_BITS ? no_bits : CAST(uint, fraction >> BIN_BITS);
    const VECTOR(uint) low = fraction_bits < BIN_BITS ? fraction_low | one : fraction_low;
    const VECTOR(uint) high = fraction_bits < BIN_BITS ? no_bits : fraction_high | one;
    const VECTOR(uint) bin = AS(uint, place) * 2428 >> 16;  // place / 27, for a place below 2048
    const VECTOR(uint) shift = AS(uint, place) - bin * BIN_BITS;

    VECTOR(int) first = low_digit(low << shift);
    const VECTOR(uint) middle =
        (high << shift & ((1U << BIN_BITS) - 1)) + (low >> (BIN_BITS - shift)) + (AS(uint, first) >> 31);
    VECTOR(int) second = low_digit(middle);
    VECTOR(int) third = AS(int, (high >> (BIN_BITS - shift)) + ((middle + (1U << (BIN_BITS - 1))) >> BIN_BITS));

    const VECTOR(int) is_special = exponent == (int)special, is_negative = head != exponent, none = 0;
    const VECTOR(int) infinity = is_negative ? SPLAT(int, TAG_OF_MINUS_INFINITY) : SPLAT(int, TAG_OF_INFINITY);
    const VECTOR(int) special_tag = (fraction_low | fraction_high) != 0 ? SPLAT(int, TAG_OF_NAN) : infinity;
    const VECTOR(int) tag = is_special ? special_tag : AS(int, bin) + 1;
    const VECTOR(int) turn = tag - 3 * (tag * 171 >> 9);  // tag % 3
    first = is_special ? SPLAT(int, 1) : is_negative ? -first : first;
    second = is_special ? none : is_negative ? -second : second;
    third = is_special ? none : is_negative ? -third : third;
    UNROLLED for (int i = 0; i < 3; ++i) {
        const VECTOR(int) rise = turn > i ? i + 3 - turn : i - turn;
        const VECTOR(int) digit = rise == 0 ? first : rise == 1 ? second : third;
        const VECTOR(int) mark = digit != 0 ? 2 * (tag + rise) + 1 : none;
        STORE((CAST(ulong, mark) << 56) + AS(ulong, CAST(long, digit)), terms->words[i]);
    }
}

// The first thread that fails a check leaves its numbers.
INLINE void record_fault(global struct Fault* fault, uint check, long first, long second) {
    if (atomic_cmpxchg(&fault->check, 0U, check) == 0) fault->first = first, fault->second = second;
}

INLINE Sum merged(Sum a, Sum b, global struct Fault* fault) {
    const Sum totals = a + (b & ((1UL << 57) - 1)) - (1UL << 56), higher = a > b ? a : b;
    const Sum sum = (a >> 57 == b >> 57) & (a != 0UL) ? totals : higher, spilled = (sum ^ higher) >> 57;
    if ((spilled.x | spilled.y | spilled.z) != 0) record_fault(fault, TOO_MANY_TERMS, 0, 0);
    return sum;
}

INLINE bool is_empty(Sum sum) {
    return (sum.x | sum.y | sum.z) == 0;
}

// Sums in memory that other work-items share. `add_to` returns whether the sum may have been empty.
#if NARROW_SUMS

// The first word has a bit for each bin that got a digit, and word `tag` has that bin's total, in two halves.
#define SUM_WORDS 13
#define BIT_OF(tag) ((tag) < SUM_WORDS ? (tag) : (tag)-TAG_OF_INFINITY + SUM_WORDS)
#define DEFINE_SUMS(space)                                                                                             \
    INLINE bool add_to_##space(space ulong* words, Sum sum, global struct Fault* fault) {                              \
        volatile space uint* const halves = (volatile space uint*)words;                                               \
        UNROLLED for (int i = 0; i < 3; ++i) {                                                                         \
            const uint tag = TAG(WORD_OF(sum, i)), low = (uint)TOTAL(WORD_OF(sum, i));                                 \
            if (tag != 0) atomic_or(halves, 1U << BIT_OF(tag));                                                        \
            if (tag == 0 || tag >= SUM_WORDS) continue;                                                                \
            const uint carry = atomic_add(halves + 2 * tag, low) + low < low;                                          \
            atomic_add(halves + 2 * tag + 1, (uint)(TOTAL(WORD_OF(sum, i)) >> 32) + carry);                            \
        }                                                                                                              \
        return true;                                                                                                   \
    }                                                                                                                  \
    INLINE Sum sum_in_##space(space const ulong* words) {                                                              \
        ulong sum[3] = {0, 0, 0};                                                                                      \
        UNROLLED for (uint bit = 1; bit < SUM_WORDS + 3; ++bit) {                                                      \
            const uint tag = bit < SUM_WORDS ? bit : bit - SUM_WORDS + TAG_OF_INFINITY;                                \
            if (words[0] >> bit & 1) sum[tag % 3] = WORD(tag, bit < SUM_WORDS ? (long)words[bit] : 1);                 \
        }                                                                                                              \
        return (Sum)(sum[0], sum[1], sum[2], 0);                                                                       \
    }

#else

// A plain addition is much quicker than a swap where threads contend. If a higher bin has taken the word meanwhile,
// the addition is taken back, and so on until two in a row meet the same bin; any others were dropped with theirs.
#define SUM_WORDS 3
#define DEFINE_SUMS(space)                                                                                             \
    INLINE bool add_word_##space(space ulong* place, ulong word, global struct Fault* fault) {                         \
        ulong seen = IS_WATCHED ? atom_add(place, 0UL) : *place;                                                       \
        while (TAG(seen) < TAG(word)) {                                                                                \
            const ulong expected = seen;                                                                               \
            seen = atom_cmpxchg(place, expected, word);                                                                \
            if (seen == expected) return true;                                                                         \
        }                                                                                                              \
        if (TAG(seen) != TAG(word)) return false;                                                                      \
        for (long total = TOTAL(word);; total = -total) {                                                              \
            const uint tag = TAG(seen);                                                                                \
            seen = atom_add(place, (ulong)total);                                                                      \
            if (TAG(seen + total) != TAG(seen)) record_fault(fault, TOO_MANY_TERMS, 0, 0);                             \
            if (TAG(seen) == tag) return false;                                                                        \
        }                                                                                                              \
    }                                                                                                                  \
    INLINE bool add_to_##space(space ulong* words, Sum sum, global struct Fault* fault) {                              \
        bool was_empty = false;                                                                                        \
        UNROLLED for (int i = 0; i < 3; ++i) if (WORD_OF(sum, i) != 0) was_empty |=                                    \
            add_word_##space(words + i, WORD_OF(sum, i), fault);                                                       \
        return was_empty;                                                                                              \
    }                                                                                                                  \
    INLINE Sum sum_in_##space(space const ulong* words) {                                                              \
        return (Sum)(words[0], words[1], words[2], 0);                                                                 \
    }

#endif

DEFINE_SUMS(global)
DEFINE_SUMS(local)

#define CLEAR_SUM(words) UNROLLED for (int word = 0; word < SUM_WORDS; ++word)(words)[word] = 0

// Behind an argument's sums there is a byte for each block of them, which says whether any may have a term.
#define SUMS_IN_BLOCK 16
#define MARKS(sums, length) ((global uchar*)((sums) + SUM_WORDS * (length)))

// Rounding. Numbers of 128 bits are a ulong2, with the low half first.

INLINE ulong2 wide_sum(ulong2 a, ulong2 b) {
    return (ulong2)(a.x + b.x, a.y + b.y + (a.x + b.x < a.x));
}

INLINE ulong2 wide_negated(ulong2 a) {
    return wide_sum(~a, (ulong2)(1, 0));
}

INLINE ulong2 shifted_up(ulong2 a, int count) {
    if (count >= 64) return (ulong2)(0, a.x << (count - 64));
    return count == 0 ? a : (ulong2)(a.x << count, a.y << count | a.x >> (64 - count));
}

// The lowest bit is set if any that was shifted out was.
INLINE ulong2 shifted_down(ulong2 a, int count) {
    if (count == 0) return a;
    if (count >= 128) return (ulong2)((a.x | a.y) != 0, 0);
    if (count >= 64) return (ulong2)(a.y >> (count - 64) | (a.x != 0 || a.y >> (count - 64) << (count - 64) != a.y), 0);
    return (ulong2)(a.x >> count | a.y << (64 - count) | (a.x << (64 - count) != 0), a.y >> count);
}

// size 2^place, counted in the least denormal. The size is 0, or has bit 125 as its highest.
struct Exact {
    ulong2 size;
    int place;
    bool is_negative;
};

INLINE struct Exact normalised(ulong2 size, int place, bool is_negative) {
    const int up = (size.y != 0 ? (int)clz(size.y) : 64 + (int)clz(size.x)) - 2;
    const struct Exact exact = {up < 0 ? shifted_down(size, -up) : shifted_up(size, up),
                                (size.x | size.y) != 0 ? place - up : -(1 << 20), is_negative};
    return exact;
}

INLINE struct Exact from_signed(ulong2 number, int place) {
    return normalised((long)number.y < 0 ? wide_negated(number) : number, place, (long)number.y < 0);
}

INLINE ulong2 aligned(struct Exact x, int place) {
    const ulong2 size = shifted_down(x.size, place - x.place);
    return x.is_negative ? wide_negated(size) : size;
}

// The bits of an element's value with the sum added.
static inline ulong with_any_sum(ulong bits, Sum sum, int fraction_bits, uint special) {
    const ulong one = 1UL << fraction_bits, infinity = special * one, sign = infinity + one, nan = infinity | one >> 1;
    const uint top = max(max(TAG(WORD_OF(sum, 0)), TAG(WORD_OF(sum, 1))), TAG(WORD_OF(sum, 2)));
    const bool rises = bits == infinity || TAG(WORD_OF(sum, TAG_OF_INFINITY % 3)) == TAG_OF_INFINITY;
    const bool falls =
        bits == (sign | infinity) || TAG(WORD_OF(sum, TAG_OF_MINUS_INFINITY % 3)) == TAG_OF_MINUS_INFINITY;
    if (top == 0) return bits;
    if (top == TAG_OF_NAN || (bits & ~sign) > infinity || (rises && falls)) return nan;
    if (rises || falls) return falls ? sign | infinity : infinity;

    ulong2 total = 0;
    UNROLLED for (int i = 0; i < 3; ++i) {
        const int bin = (int)TAG(WORD_OF(sum, i)) + 2 - (int)top;
        const long digits = TOTAL(WORD_OF(sum, i));
        if (WORD_OF(sum, i) != 0 && bin >= 0)
            total = wide_sum(total, shifted_up((ulong2)((ulong)digits, (ulong)(digits >> 63)), bin * BIN_BITS));
    }
    if ((total.x | total.y) == 0) return bits;
    const int exponent = (int)((bits & ~sign) >> fraction_bits);
    const struct Exact a = from_signed(total, ((int)top - 3) * BIN_BITS);
    const struct Exact b =
        normalised((ulong2)((bits & (one - 1)) | (exponent != 0 ? one : 0), 0), max(exponent, 1) - 1, bits >= sign);
    const int common = max(a.place, b.place);
    const struct Exact c = from_signed(wide_sum(aligned(a, common), aligned(b, common)), common);

    // Two bits remain below the last place, whose carry may run into the exponent.
    const int last_place = max(c.place + 125 - fraction_bits, 0);
    const ulong kept = shifted_down(c.size, last_place - c.place - 2).x;
    const ulong size = ((ulong)min(last_place, (int)special) << fraction_bits) + ((kept + 1 + (kept >> 2 & 1)) >> 2);
    return min(size, infinity) | (c.is_negative ? sign : 0);
}

// The same. Most sums of floats need only 64 bits and no branch, which is several times as quick.
INLINE ulong with_sum(ulong bits, Sum sum, int fraction_bits, uint special) {
    if (fraction_bits > BIN_BITS) return with_any_sum(bits, sum, fraction_bits, special);
    const ulong one = 1UL << fraction_bits, infinity = special * one, sign = infinity + one;
    const int top = (int)TAG(max(max(WORD_OF(sum, 0), WORD_OF(sum, 1)), WORD_OF(sum, 2)));
    ulong totals[3] = {0, 0, 0};  // from the highest bin down
    UNROLLED for (int i = 0; i < 3; ++i) {
        const ulong total = (ulong)TOTAL(WORD_OF(sum, i)) & -(ulong)(WORD_OF(sum, i) != 0);
        UNROLLED for (int down = 0; down < 3; ++down) totals[down] |=
            total & -(ulong)((int)TAG(WORD_OF(sum, i)) + down == top);
    }

    // The element joins the lowest bin or the two others, if it lies within 64 places of the lowest.
    const int exponent = (int)((bits & ~sign) >> fraction_bits), lowest = (top - 3) * BIN_BITS;
    const ulong size = (bits & (one - 1)) | (exponent != 0 ? one : 0), element = bits >= sign ? -size : size;
    const int up = max(exponent, 1) - 1 - lowest;
    const ulong is_low = -(ulong)(up < BIN_BITS);
    const long low = (long)(totals[2] + (element << up & is_low));
    const ulong high =
        (totals[0] << BIN_BITS) + totals[1] + (ulong)(low >> BIN_BITS) + (element << (up - BIN_BITS) & ~is_low);

    // Beside a long number, the lowest bin only decides a tie.
    const ulong rest = (ulong)low & ((1UL << BIN_BITS) - 1), is_short = -(ulong)(high + (1UL << 35) < 1UL << 36);
    const long whole = (long)(((high << BIN_BITS | rest) & is_short) | ((high << 1 | (rest != 0)) & ~is_short));
    const int zeros = (int)clz(abs(whole));
    const int last_place = lowest + (int)((BIN_BITS - 1) & ~is_short) + 63 - zeros - fraction_bits;
    const bool fits = (totals[0] + (1UL << 33) < 1UL << 34) & ((size == 0) | ((uint)up <= 64));
    if (!(fits & (top != 0) & (top < TAG_OF_INFINITY) & (exponent != (int)special) & (whole != 0) & (last_place >= 0)))
        return with_any_sum(bits, sum, fraction_bits, special);

    const ulong leading = abs(whole) << zeros, kept = leading >> (63 - fraction_bits);
    const ulong rounded = kept + ((leading << (fraction_bits + 1) | (kept & 1)) > 1UL << 63);
    return min(((ulong)last_place << fraction_bits) + rounded, infinity) | (whole < 0 ? sign : 0);
}
