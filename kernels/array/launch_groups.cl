// The CPU shape of launch.cl: a work-item runs a strip of groups, with neighbouring threads as the lanes of a vector.
// A barrier only ends one loop over a group's vectors and starts the next, so the driver sees none.
//
// IS_WATCHED   whether the driver reports a read of an idle lane's element, although its value is dropped

#include "array/deferred.cl"

#define BARRIER
#define ANY_IN_GROUP(truth) (truth)

#define COLUMNS ((SIDE_0 + LANES - 1) / LANES)
#define ROWS (SIDE_1 * SIDE_2)
#define THREAD_0 (column * LANES)
#define THREAD_1 (row % SIDE_1)
#define THREAD_2 (row / SIDE_1)
#define LANES_IN_ROW (((int)THREAD_0 + LANE_NUMBERS(int) < SIDE_0) & 1)

// Threads that have nothing to do with each other run row by row through the whole strip, as memory lies.
#if COOPERATES
#define VECTORS (ROWS * COLUMNS)
#define EACH_VECTOR                                                                                                    \
    for (ulong row = 0, vector = 0; row < ROWS; ++row)                                                                 \
        for (ulong column = 0; column < COLUMNS; ++column, ++vector)
#else
#define VECTORS 1
#define EACH_VECTOR for (ulong column = 0, row = only_row, vector = 0; column < COLUMNS; ++column)
#endif

#if LANES > 1
#define IS_RUN(at) (CAST(int, (at) == RUN(INDEX, (at).s0, 1)) & 1)
#define IS_WITHIN(first, length) (!IS_WATCHED && (first) >= 0 && (first) <= (length)-LANES)

// PoCL 3.1 gives a function that is not inlined its own copy of a kernel's local array.
#define RARELY_global LANE_BY_LANE
#define RARELY_private LANE_BY_LANE
#define RARELY_local INLINE

// A run is of neighbouring elements. The idle lanes of one are read too if the array has them, and written back if no
// other work-item can reach the array.
#define DEFINE_ACCESSES(number, stored, space, is_own)                                                                 \
    RARELY_##space VECTOR(stored)                                                                                      \
        read_some##number(space const stored* array, VECTOR(INDEX) places, VECTOR(int) mask) {                         \
        SPREAD(Index, at, places)                                                                                      \
        stored x[LANES] = {0};                                                                                         \
        EACH_LANE_OF(mask) x[lane] = array[at[lane]];                                                                  \
        return LOAD(x);                                                                                                \
    }                                                                                                                  \
    INLINE VECTOR(stored) read##number(space const stored* array, VECTOR(INDEX) places, VECTOR(int) mask) {            \
        if (ALL_OF(mask & IS_RUN(places))) return LOAD(array + places.s0);                                             \
        if (IS_WATCHED) return read_some##number(array, places, mask);                                                 \
        SPREAD(Index, at, places & -CAST(INDEX, mask))                                                                 \
        stored x[LANES];                                                                                               \
        EVERY_LANE x[lane] = array[at[lane]];                                                                          \
        return LOAD(x);                                                                                                \
    }                                                                                                                  \
    INLINE VECTOR(stored) read_run##number(space const stored* array, long first, long length, VECTOR(int) mask) {     \
        return IS_WITHIN(first, length) ? LOAD(array + first) : read_some##number(array, RUN(INDEX, first, 1), mask);  \
    }                                                                                                                  \
    INLINE VECTOR(stored) read_steps##number(space const stored* first, long step) {                                   \
        stored x[LANES];                                                                                               \
        EVERY_LANE x[lane] = first[lane * step];                                                                       \
        return LOAD(x);                                                                                                \
    }                                                                                                                  \
    RARELY_##space void write_some##number(VECTOR(stored) value, space stored* array, VECTOR(INDEX) places,            \
                                           VECTOR(int) mask) {                                                         \
        SPREAD(Index, at, places)                                                                                      \
        SPREAD(stored, x, value)                                                                                       \
        EACH_LANE_OF(mask) array[at[lane]] = x[lane];                                                                  \
    }                                                                                                                  \
    INLINE void write##number(VECTOR(stored) value, space stored* array, VECTOR(INDEX) places, VECTOR(int) mask) {     \
        SPREAD(Index, at, places)                                                                                      \
        SPREAD(stored, x, value)                                                                                       \
        if (!ALL_OF(mask))                                                                                             \
            write_some##number(value, array, places, mask);                                                            \
        else if (ALL_OF(IS_RUN(places)))                                                                               \
            STORE(value, array + places.s0);                                                                           \
        else                                                                                                           \
            EVERY_LANE array[at[lane]] = x[lane];                                                                      \
    }                                                                                                                  \
    INLINE void write_run##number(VECTOR(stored) value, space stored* array, long first, long length,                  \
                                  VECTOR(int) mask) {                                                                  \
        if (is_own && IS_WITHIN(first, length))                                                                        \
            STORE(CAST(stored, mask) != (stored)0 ? value : LOAD(array + first), array + first);                       \
        else if (ALL_OF(mask))                                                                                         \
            STORE(value, array + first);                                                                               \
        else                                                                                                           \
            write_some##number(value, array, RUN(INDEX, first, 1), mask);                                              \
    }                                                                                                                  \
    INLINE void write_steps##number(VECTOR(stored) value, space stored* first, long step) {                            \
        SPREAD(stored, x, value)                                                                                       \
        EVERY_LANE first[lane * step] = x[lane];                                                                       \
    }

#define ACCESS_ARGUMENT(number, stored) DEFINE_ACCESSES(number, stored, global, false)
#define ACCESS_SHARED(number, stored, length) DEFINE_ACCESSES(number, stored, local, true)
#define ACCESS_PRIVATE(number, stored, length) DEFINE_ACCESSES(number, stored, private, true)
ARGUMENTS(ACCESS_ARGUMENT)
SHARED(ACCESS_SHARED)
PRIVATE(ACCESS_PRIVATE)
#endif

#define EMPTY_SUMS(number, stored, tag, length)                                                                        \
    for (int i = 0; i < SUM_WORDS * length; ++i) sums##number[i] = 0;
#define PROLOGUE PRIVATE(DECLARE_PRIVATE) SUMMED_SHARED(EMPTY_SUMS)
#define BODY_PARAMETERS COMMON_PARAMETERS, DEFERRED(TAKE_DEFERRED) uint only_row
INLINE bool body(BODY_PARAMETERS);

__attribute__((reqd_work_group_size(1, 1, 1))) kernel void launch(KERNEL_PARAMETERS) {
    SHARED(DECLARE_SHARED)
    SUMMED_SHARED(DECLARE_SHARED_SUMS)
    DEFERRED(DECLARE_DEFERRED)
    const uint strip_rows = max(range.strip / max(range.columns, 1U), 1U);
    const uint left = (uint)get_global_id(0) * range.strip, top = (uint)get_global_id(1) * strip_rows;
    const uint columns = min(range.strip, range.columns - left),
               rows = range.rows > top ? min(strip_rows, range.rows - top) : 0;
    bool goes_on = true;
    for (uint i = 0; i < rows; ++i) {
        const uint row = range.first_row + top + i, group1 = ROW_IN_PLANE(row, range), group2 = PLANE(row, range);
        for (uint only_row = 0; only_row < (COOPERATES ? 1 : ROWS); ++only_row)
            for (uint j = 0; j < columns && goes_on; ++j)
                goes_on = body(COMMON_ARGUMENTS, range.first_column + left + j, group1, group2,
                               DEFERRED(PASS_DEFERRED) only_row);
    }
    DEFERRED(APPLY_DEFERRED)
}
