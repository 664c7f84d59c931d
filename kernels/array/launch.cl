// Runs a kernel that is written in the formula language, as `body`, which the host puts behind this file. Its three
// axes are the user's in another order: neighbours along the first are the lanes of a vector.
//
// LOOPS_OVER_THREADS  whether a work-item runs whole groups (launch_groups.cl), or one thread (launch_threads.cl)
// ARGUMENTS(X)     X(number, stored type) for each array that the caller gives
// SHARED(X), PRIVATE(X)  X(number, stored type, length) for each array of a group, and of a thread
// SHARED_SPACE     where the group's arrays lie: local, or global if they do not fit
// SCALARS(X)       X(number) for the bits of each of the caller's numbers
// SIDE_0, SIDE_1, SIDE_2  the threads of a group
// COOPERATES       whether they share memory or wait for each other
// HAS_PLANES       whether there may be several groups along the third axis
// HAS_OFFSETS      whether an array may start within its buffer
// HAS_BARRIERS     whether the driver will see any
// UNROLLS          whether the kernel is short enough for the loops over its lanes to be unrolled
// RESTRICT         a qualifier for the caller's arrays

#include "array/elements.cl"

#include "array/atomics.cl"

#define THREADS (SIDE_0 * SIDE_1 * SIDE_2)

#if IS_WATCHED
#define UNSET = {0}
#else
#define UNSET
#endif

// A loop that the driver has cut short still wants to run. CUT_SHORT is the number of that check, if it is needed.
#ifdef CUT_SHORT
#define AFTER_LOOP(go)                                                                                                 \
    if (go) record_fault(fault, CUT_SHORT, 0, 0)
#else
#define AFTER_LOOP(go)
#endif

// On a CPU, PoCL 3.1 and 7.1 may give one work-item's value of a variable that lives across a barrier to the whole
// group, unless it is volatile. They also fare badly with a barrier in a branch, so there GROUP_IF tests nothing, and
// ONLY_IF tests again between the barriers. Other compilers do best with a real branch, and a loop that tests at its
// end.
#if HAS_BARRIERS && defined(POCL_DEVICE_ADDRESS_BITS) && !defined(__NVPTX__) && !defined(__SPIR__)
#define MEETS_EVERY_BARRIER
#define ACROSS_BARRIERS volatile
#define GROUP_IF(condition)
#define ONLY_IF if
#define BEGIN_PASSES(go) while (go)
#define END_PASSES(go)
#else
#define ACROSS_BARRIERS
#define GROUP_IF if
#define ONLY_IF(condition)
#define BEGIN_PASSES(go)                                                                                               \
    if (go) do
#define END_PASSES(go) while (go)
#endif

// Optimisers know a loop best by its plain exit, but only a flag shows whether it was taken.
#if defined(CUT_SHORT) || defined(MEETS_EVERY_BARRIER)
#define LEAVE(go) go = 0
#else
#define LEAVE(go) break
#endif

// A mask is a vector of ints, each 0 or 1. SPREAD puts a vector's lanes into an array, for a statement on each `lane`.
#define SPREAD(type, name, value)                                                                                      \
    type name[LANES];                                                                                                  \
    STORE(value, name);
#if LANES == 1
#define ANY_OF(mask) (mask)
#define EVERY_LANE
#define LANE_AFTER_LANE
#define EACH_LANE_OF(mask) if (mask)
#define lane 0
#else
// Clang turns its own reductions into one instruction. SPIR-V has none.
#if defined(__clang__) && !defined(__SPIR__) && __clang_major__ >= 14
#define OR_OF_LANES(x) __builtin_reduce_or(x)
#else
#define OR_OF_LANES(x) PASTE(FOLD, LANES)(|, x)
#endif
#define ANY_OF(mask) (OR_OF_LANES((mask) != 0) != 0)
#define ALL_OF(mask) (OR_OF_LANES((mask) == 0) == 0)
#define LANE_AFTER_LANE _Pragma("unroll 1") for (int lane = 0; lane < LANES; ++lane)
#if UNROLLS
#define EVERY_LANE UNROLLED for (int lane = 0; lane < LANES; ++lane)
#else
#define EVERY_LANE LANE_AFTER_LANE
#endif
#define EACH_LANE_OF(mask)                                                                                             \
    for (uint left = OR_OF_LANES((mask) << LANE_NUMBERS(int)), lane; lane = LOWEST_BIT(left), left != 0;               \
         left &= left - 1)
#define RUN(type, first, step) (SPLAT(type, first) + LANE_NUMBERS(type) * (type)(step))
#endif

// Python's // and % for a quotient that fits 32 bits. A processor divides no vector of integers, unless by a constant,
// but the quotient of two such doubles truncates to the same number.
INLINE VECTOR(int) floor_divide_i32(VECTOR(int) a, VECTOR(int) b, bool is_constant) {
    const VECTOR(int) divisor = (b == 0) | (b == -1) ? SPLAT(int, 1) : b;
#if LANES > 1 && HAS_DOUBLE
    const VECTOR(int) truncated = is_constant ? a / divisor : CAST(int, CAST(double, a) / CAST(double, divisor));
#else
    const VECTOR(int) truncated = a / divisor;
#endif
    const VECTOR(int) below = (truncated * divisor != a) & ((a ^ divisor) < 0) ? truncated - 1 : truncated;
    return b == 0 ? b : b == -1 ? AS(int, -AS(uint, a)) : below;
}

INLINE VECTOR(int) mod_i32(VECTOR(int) a, VECTOR(int) b, bool is_constant) {
    return b == 0 ? b : AS(int, AS(uint, a) - AS(uint, floor_divide_i32(a, b, is_constant)) * AS(uint, b));
}

#define ROW_IN_PLANE(row, range) (HAS_PLANES ? (row) % (range).rows_in_plane : (row))
#define PLANE(row, range) (HAS_PLANES ? (row) / (range).rows_in_plane : 0)

// Only the CPU shape is told the lengths, since a GPU has little room for arguments.
#if LOOPS_OVER_THREADS
#define LENGTH(type, number) type length##number,
#else
#define LENGTH(type, number)
#endif
#define TAKE_MEMORY(number, stored) global stored *RESTRICT memory##number, ulong offset##number, LENGTH(long, number)
#define TAKE_ARGUMENT(number, stored) global stored *array##number, LENGTH(long, number)
#define TAKE_SHARED(number, stored, length) SHARED_SPACE stored *array##number,
#define TAKE_SCALAR(number) ulong scalar##number,
#define DECLARE_SHARED(number, stored, length) local stored array##number[length];
#define DECLARE_PRIVATE(number, stored, length) stored array##number[VECTORS * LANES * length];
#define START(number) (memory##number + (HAS_OFFSETS ? offset##number : 0))
#define PASS_ARGUMENT(number, stored) START(number), LENGTH(, number)
#define PASS_SHARED(number, stored, length) array##number,
#define PASS_SCALAR(number) scalar##number,

#define TAKE_SUMS(number, stored, tag, length) global ulong *sums##number, long count##number,
#define TAKE_SHARED_SUMS(number, stored, tag, length) SHARED_SPACE ulong *sums##number, long count##number,
#define PASS_SUMS(number, stored, tag, length) sums##number, count##number,
#define PASS_SHARED_SUMS(number, stored, tag, length) sums##number, length,
#define DECLARE_SHARED_SUMS(number, stored, tag, length) local ulong sums##number[SUM_WORDS * length];

#define KERNEL_PARAMETERS                                                                                              \
    ARGUMENTS(TAKE_MEMORY)                                                                                             \
    SUMMED_ARGUMENTS(TAKE_SUMS) SCALARS(TAKE_SCALAR) global struct Fault *fault, struct GroupRange range
#define COMMON_PARAMETERS                                                                                              \
    ARGUMENTS(TAKE_ARGUMENT)                                                                                           \
    SHARED(TAKE_SHARED)                                                                                                \
    SUMMED_ARGUMENTS(TAKE_SUMS)                                                                                        \
    SUMMED_SHARED(TAKE_SHARED_SUMS)                                                                                    \
    SCALARS(TAKE_SCALAR) global struct Fault *fault, uint group0, uint group1, uint group2
#define COMMON_ARGUMENTS                                                                                               \
    ARGUMENTS(PASS_ARGUMENT)                                                                                           \
    SHARED(PASS_SHARED) SUMMED_ARGUMENTS(PASS_SUMS) SUMMED_SHARED(PASS_SHARED_SUMS) SCALARS(PASS_SCALAR) fault

#if LOOPS_OVER_THREADS
#include "array/launch_groups.cl"
#else
#include "array/launch_threads.cl"
#endif
