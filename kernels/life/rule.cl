// One generation of a word of cells, as a circuit of bitwise operations. Bit i of a word is the cell i places east of
// bit 0. The including file defines the type `words`.
//
// The neighbours are counted by a network of full adders that works on all bits of a word at once: see Knuth, The Art
// of Computer Programming, volume 4A, section 7.1.3.
//
// BIRTH     bit n is set if a dead cell with n live neighbours is born
// SURVIVAL  the same for a live cell
// NEIGHBOURS  8, 6 (hexagonal: no north-east and south-west) or 4
// CIRCUIT   for a rule that looks at more than the count: statements that return the new plane 0

#include "life/decay.cl"

// A function of three words. GPUs and AVX-512 have one instruction for any such function, but LLVM's x86 back end finds
// only half of them by itself.
#if defined(__AVX512F__) && LANES == 8
#define GATE(f, a, b, c)                                                                                               \
    as_ulong8(                                                                                                         \
        __builtin_ia32_pternlogq512_mask(as_long8(a), as_long8(b), as_long8(c), (f(0xf0, 0xcc, 0xaa)) & 0xff, 0xff))
#else
#define GATE(f, a, b, c) (f((a), (b), (c)))
#endif

#define MUX(selector, if_clear, if_set) (if_clear & ~selector) | (if_set & selector)
#define PARITY(a, b, c) a ^ b ^ c
#define MAJORITY(a, b, c) (a & b) | (c & (a ^ b))

// A number from 0 to 3 in each bit position.
typedef struct {
    words ones, twos;
} sum;

// A word of plane 0, the same word as seen from the cells beside it, and their sum, which serves three rows.
typedef struct {
    words west, centre, east;
    sum total;
} row;

INLINE words mux(words selector, words if_clear, words if_set) {
    return MUX(selector, if_clear, if_set);
}

INLINE sum add(words a, words b, words c) {
    return (sum){GATE(PARITY, a, b, c), GATE(MAJORITY, a, b, c)};
}

INLINE row make_row(words west, words centre, words east) {
    return (row){west, centre, east, add(west, centre, east)};
}

// Bit 2n of the constant `table`, where n = carry + ones + 2 * twos: a rule's verdict on the even or the odd sums.
#define ENTRY(table, n) (-(int)((table) >> 2 * (n)&1))
#define FROM(table, n, carry, ones)                                                                                    \
    (MUX(carry, (MUX(ones, ENTRY(table, n), ENTRY(table, n + 1))),                                                     \
         (MUX(ones, ENTRY(table, n + 1), ENTRY(table, n + 2)))))
#define LOOK_UP(table, carry, ones, twos) MUX(twos, FROM(table, 0, carry, ones), FROM(table, 2, carry, ones))
#define BORN_EVEN(a, b, c) LOOK_UP(BIRTH, a, b, c)
#define BORN_ODD(a, b, c) LOOK_UP(BIRTH >> 1, a, b, c)
#define STAYS_EVEN(a, b, c) LOOK_UP(SURVIVAL << 1, a, b, c)
#define STAYS_ODD(a, b, c) LOOK_UP(SURVIVAL, a, b, c)

#define BOTH_DIFFER(a, b, c) (a ^ c) & (b ^ c)
#define EXACTLY_ONE(a, b, c) (a ^ b ^ c) & ~(a & b)
#define MAJORITY_LAST_INVERTED(a, b, c) (a & b) | (~c & (a ^ b))
#define EITHER_AND(a, b, c) (a | b) & c

// Conway's rule on the sums of three rows. The first gates see only `a` and `b`, so the compiler computes them once for
// the cells of both those rows.
#if defined(__AVX512F__)
// Seven gates of three inputs, which a SAT solver found.
INLINE words conway(sum a, sum b, sum third, words alive) {
    const words low = GATE(MAJORITY_LAST_INVERTED, a.twos, b.twos, a.ones);
    const words third_decides = GATE(BOTH_DIFFER, a.ones, b.ones, low);
    const words high = GATE(MAJORITY_LAST_INVERTED, a.twos, b.twos, low);
    const words odd = GATE(PARITY, a.ones, b.ones, third.ones);
    const words carry = GATE(MUX, third_decides, low, odd);
    const words three_or_four = GATE(EXACTLY_ONE, high, third.twos, carry);
    return GATE(EITHER_AND, alive, odd, three_or_four);
}
#else
// Fourteen gates of two inputs, which simulated annealing found.
INLINE words conway(sum a, sum b, sum third, words alive) {
    const words one_odd = a.ones ^ b.ones, one_pair = a.twos ^ b.twos;
    const words two_pairs = b.twos & ~one_pair, first_differs = a.ones ^ one_pair;
    const words last_odd = b.ones ^ third.ones, mixed = last_odd | one_odd;
    const words may_live = alive | (a.ones ^ last_odd), misses = third.twos ^ (mixed ^ one_pair);
    return ((mixed | first_differs) ^ two_pairs) & (may_live & ~misses);
}
#endif

// Callers take rows in twos, and say whether `here` is the upper one. That changes only what work the two share.
INLINE words next_alive(row above, row here, row below, bool upper) {
#ifdef CIRCUIT
    CIRCUIT
#else
    // The sums include the cell itself.
#if NEIGHBOURS == 8
    const sum top = above.total, middle = here.total, bottom = below.total;
#elif NEIGHBOURS == 6
    const sum top = {above.west ^ above.centre, above.west & above.centre}, middle = here.total;
    const sum bottom = {below.centre ^ below.east, below.centre & below.east};
#else
    const sum top = {above.centre, NONE}, middle = here.total, bottom = {below.centre, NONE};
#endif
    const sum units = add(top.ones, middle.ones, bottom.ones), pairs = add(top.twos, middle.twos, bottom.twos);
    const words odd = units.ones, carry = units.twos, alive = here.centre;
#if BIRTH == 8 && SURVIVAL == 12
#define ODD_PAIRS(carry, ones, twos) (ones & ~(carry & twos)) ^ carry
#define NOT_TOO_MANY(odd_pairs, odd, twos) odd_pairs & ~(odd & twos)
#define LIVES(not_too_many, odd, alive) (odd | alive) & ~(odd ^ not_too_many)
    if (LANES > 1) return upper ? conway(middle, bottom, top, alive) : conway(top, middle, bottom, alive);
    // GPU compilers regroup conway() into a longer circuit. This shares nothing, and comes through nearly whole.
    const words odd_pairs = GATE(ODD_PAIRS, carry, pairs.ones, pairs.twos);
    const words not_too_many = GATE(NOT_TOO_MANY, odd_pairs, odd, pairs.twos);
    return GATE(LIVES, not_too_many, odd, alive);
#else
#define OF_PAIRS(f) GATE(f, carry, pairs.ones, pairs.twos)
    const words born_even = OF_PAIRS(BORN_EVEN), born_odd = OF_PAIRS(BORN_ODD);
    const words stays_even = OF_PAIRS(STAYS_EVEN), stays_odd = OF_PAIRS(STAYS_ODD);
    const words born = GATE(MUX, odd, born_even, born_odd), stays = GATE(MUX, odd, stays_even, stays_odd);
    return GATE(MUX, alive, born, stays);
#endif
#endif
}

INLINE void evolve(words cell[PLANES], row above, row here, row below, bool upper) {
    decay(cell, here.centre, next_alive(above, here, below, upper));
}
