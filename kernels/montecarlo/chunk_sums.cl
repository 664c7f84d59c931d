// The sums of a chunk's values, in order. They are of the differences from its first value, so that a large mean costs
// no accuracy. Between launches they lie in five rows that are `pitch` long.
//
// REAL   float or double
// LANES  chunks a vector

#include "common/vector.cl"

typedef struct {
    VECTOR(REAL) first, sum, squares, minimum, maximum;
} chunk_sums;

#define NO_SUMS ((chunk_sums){0, 0, 0, INFINITY, -INFINITY})

INLINE chunk_sums with_value(chunk_sums s, VECTOR(REAL) value, bool is_first) {
    if (is_first) s.first = value;
    const VECTOR(REAL) difference = value - s.first;
    s.sum += difference;
    s.squares += difference * difference;
    s.minimum = value < s.minimum ? value : s.minimum;
    s.maximum = value > s.maximum ? value : s.maximum;
    return s;
}

INLINE chunk_sums load_sums(global const REAL* rows, uint pitch) {
    return (chunk_sums){LOAD(rows), LOAD(rows + pitch), LOAD(rows + 2 * pitch), LOAD(rows + 3 * pitch),
                        LOAD(rows + 4 * pitch)};
}

INLINE void store_sums(chunk_sums s, global REAL* rows, uint pitch) {
    STORE(s.first, rows);
    STORE(s.sum, rows + pitch);
    STORE(s.squares, rows + 2 * pitch);
    STORE(s.minimum, rows + 3 * pitch);
    STORE(s.maximum, rows + 4 * pitch);
}
