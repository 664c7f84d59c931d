// One generation of a word of cells, as a circuit of bitwise operations. Bit i of a word is the cell i places east of
// bit 0. The including file defines the type `words`.
//
// PLANES    words a cell is spread over. Plane 0 marks state 1. The others hold, in binary, a dying cell's state - 1.
// STATES    2, or more for a Generations rule
// BIRTH     bit n is set if a dead cell with n live neighbours is born
// SURVIVAL  the same for a live cell
// NEIGHBOURS  8, 6 (hexagonal: no north-east and south-west) or 4
// CIRCUIT   for a rule that looks at more than the count: statements that return the new plane 0

// A word of plane 0, and the same word as seen from the cells beside it.
typedef struct {
    words west, centre, east;
} row;

// A number from 0 to 3 in each bit position.
typedef struct {
    words ones, twos;
} sum;

#define EACH_PLANE UNROLLED for (int plane = 0; plane < PLANES; ++plane)
#define NONE ((words)0)
#define ALL (~NONE)

INLINE words mux(words selector, words if_clear, words if_set) {
    return (if_clear & ~selector) | (if_set & selector);
}

INLINE sum add(words a, words b, words c) {
    return (sum){a ^ b ^ c, (a & b) | (c & (a ^ b))};
}

// Bit 2n of the constant `table`, where n = carry + pairs.ones + 2 * pairs.twos.
INLINE words look_up(uint table, words carry, sum pairs) {
#define ENTRY(n) ((table >> 2 * (n)) & 1 ? ALL : NONE)
#define FROM(n) mux(carry, mux(pairs.ones, ENTRY(n), ENTRY(n + 1)), mux(pairs.ones, ENTRY(n + 1), ENTRY(n + 2)))
    return mux(pairs.twos, FROM(0), FROM(2));
}

INLINE words next_alive(row above, row here, row below) {
#ifdef CIRCUIT
    CIRCUIT
#else
    // Whole rows are added, the cell itself included, so that a row's sum serves three rows.
    const sum top = add(NEIGHBOURS > 4 ? above.west : NONE, above.centre, NEIGHBOURS > 6 ? above.east : NONE);
    const sum middle = add(here.west, here.centre, here.east);
    const sum bottom = add(NEIGHBOURS > 6 ? below.west : NONE, below.centre, NEIGHBOURS > 4 ? below.east : NONE);
    const sum units = add(top.ones, middle.ones, bottom.ones), pairs = add(top.twos, middle.twos, bottom.twos);
    const words odd = units.ones, carry = units.twos, alive = here.centre;
#if BIRTH == 8 && SURVIVAL == 12
    // Conway's rule in three operations of three inputs: of all such circuits, one with the fewest two-input gates.
    const words odd_pairs = (pairs.ones & ~(carry & pairs.twos)) ^ carry;
    const words not_too_many = odd_pairs & ~(odd & pairs.twos);
    return (odd | alive) & ~(odd ^ not_too_many);
#else
    const words born = mux(odd, look_up(BIRTH, carry, pairs), look_up(BIRTH >> 1, carry, pairs));
    const words stays = mux(odd, look_up(SURVIVAL << 1, carry, pairs), look_up(SURVIVAL, carry, pairs));
    return mux(alive, born, stays);
#endif
#endif
}

INLINE void evolve(words cell[PLANES], row above, row here, row below) {
    const words alive = next_alive(above, here, below);
#if PLANES == 1
    cell[0] = alive;
#else
    words dying = NONE, last = ALL;
    UNROLLED for (int plane = 1; plane < PLANES; ++plane) {
        dying |= cell[plane];
        if ((STATES - 2) >> (plane - 1) & 1) last &= cell[plane];
    }
    words carry = dying | (here.centre & ~alive);
    UNROLLED for (int plane = 1; plane < PLANES; ++plane) {
        const words bit = cell[plane];
        cell[plane] = (bit ^ carry) & ~last;
        carry &= bit;
    }
    cell[0] = alive & ~dying;
#endif
}
