// What becomes of a word of cells once their neighbours are counted. The including file defines the type `words`.
//
// PLANES  words a cell is spread over. Plane 0 marks state 1. The others hold, in binary, a dying cell's state - 1.
// STATES  2, or more for a Generations rule

#define EACH_PLANE UNROLLED for (int plane = 0; plane < PLANES; ++plane)
#define NONE ((words)0)
#define ALL (~NONE)

// `alive` marks the cells that their neighbours would let be born or survive.
INLINE void decay(words cell[PLANES], words was_alive, words alive) {
#if PLANES == 1
    cell[0] = alive;
#else
    words dying = NONE, last = ALL;
    UNROLLED for (int plane = 1; plane < PLANES; ++plane) {
        dying |= cell[plane];
        if ((STATES - 2) >> (plane - 1) & 1) last &= cell[plane];
    }
    words carry = dying | (was_alive & ~alive);
    UNROLLED for (int plane = 1; plane < PLANES; ++plane) {
        const words bit = cell[plane];
        cell[plane] = (bit ^ carry) & ~last;
        carry &= bit;
    }
    cell[0] = alive & ~dying;
#endif
}
