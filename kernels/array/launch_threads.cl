// The GPU shape of launch.cl: a work-item is a thread. The first axis runs through the threads of a row of groups, and
// the second through the rows.
//
// IS_ONE_GROUP  whether a work-group is a group
// TURNS         the threads of a work-item: more than 1 only where the driver refuses a work-group as large as a group
// VOTES         whether `body` needs ANY_IN_GROUP
// SPILLED_WORDS if defined, the words of `spill` that hold each group's arrays, because local memory is too small
// LENDER        if defined, a shared array that lends a byte for votes, because the arrays fill the local memory

#define BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define WORK_ITEMS ((THREADS + TURNS - 1) / TURNS)
#define VECTORS TURNS

// Neighbouring work-items have neighbouring threads in each turn. Unrolling keeps the threads' values in registers.
#if TURNS == 1
#define EACH_VECTOR
#else
#define EACH_TURN                                                                                                      \
    for (uint vector = 0, thread = (uint)get_local_id(0); vector < TURNS; ++vector, thread += WORK_ITEMS)              \
        if (THREADS % TURNS == 0 || thread < THREADS)
#if TURNS <= 4
#define EACH_VECTOR UNROLLED EACH_TURN
#else
#define EACH_VECTOR EACH_TURN
#endif
#endif

#define THREAD_0 (thread % SIDE_0)
#define THREAD_1 (thread / SIDE_0 % SIDE_1)
#define THREAD_2 (thread / (SIDE_0 * SIDE_1))

#ifdef LENDER
#define ANY_IN_GROUP(truth) any_in_group((local uchar*)LENDER, truth)
INLINE int any_in_group(local uchar* box, int truth) {
    barrier(CLK_LOCAL_MEM_FENCE);
    ACROSS_BARRIERS uchar lent = 0;
    if (get_local_id(0) == 0) lent = *box, *box = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (truth) *box = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    ACROSS_BARRIERS const int outcome = *box;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) *box = lent;
    barrier(CLK_LOCAL_MEM_FENCE);
    return outcome;
}
#else
// Those in favour leave the number of the ballot. With two boxes in turn, none is written while it may still be read.
#define ANY_IN_GROUP(truth) any_in_group(boxes, ++ballots, truth)
INLINE int any_in_group(local uint* boxes, uint ballot, int truth) {
    if (truth) boxes[ballot & 1] = ballot;
    barrier(CLK_LOCAL_MEM_FENCE);
    return boxes[ballot & 1] == ballot;
}
#endif

#define PROLOGUE                                                                                                       \
    ACROSS_BARRIERS uint ballots = 0;                                                                                  \
    PRIVATE(DECLARE_PRIVATE)
#define EMPTY_SUMS(number, stored, tag, length)                                                                        \
    for (uint i = thread; i < SUM_WORDS * length; i += WORK_ITEMS) sums##number[i] = 0;                                \
    BARRIER;
#define TAKE_FROM_SPILL(type, name, length)                                                                            \
    global type* const name = (global type*)spill;                                                                     \
    spill += ((length) * sizeof(type) + 7) / 8;
#define PLACE_SHARED(number, stored, length) TAKE_FROM_SPILL(stored, array##number, length)
#define PLACE_SHARED_SUMS(number, stored, tag, length) TAKE_FROM_SPILL(ulong, sums##number, (length)*SUM_WORDS)
#ifdef SPILLED_WORDS
#define AND_SPILL , global ulong* spill
#else
#define AND_SPILL
#endif
#define BODY_PARAMETERS COMMON_PARAMETERS, local uint *boxes, uint thread
INLINE bool body(BODY_PARAMETERS);

#if IS_ONE_GROUP
__attribute__((reqd_work_group_size(WORK_ITEMS, 1, 1)))
#endif
kernel void
launch(KERNEL_PARAMETERS AND_SPILL) {
    const struct GroupRange groups = range;
    const uint item = (uint)get_global_id(0), row = groups.first_row + (uint)get_global_id(1);
    const uint thread = IS_ONE_GROUP ? (uint)get_local_id(0) : item % THREADS;
    const uint column = IS_ONE_GROUP ? (uint)get_group_id(0) : item / THREADS;
    if (column >= groups.columns) return;
#ifdef SPILLED_WORDS
    spill += (get_global_id(1) * groups.columns + column) * SPILLED_WORDS;
    SHARED(PLACE_SHARED)
    SUMMED_SHARED(PLACE_SHARED_SUMS)
#else
    SHARED(DECLARE_SHARED)
    SUMMED_SHARED(DECLARE_SHARED_SUMS)
#endif
    SUMMED_SHARED(EMPTY_SUMS)
#if VOTES && !defined(LENDER)
    local uint boxes[2];
    if (thread == 0) boxes[0] = boxes[1] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#else
    local uint* const boxes = 0;
#endif
    body(COMMON_ARGUMENTS, groups.first_column + column, ROW_IN_PLANE(row, groups), PLANE(row, groups), boxes, thread);
#ifdef CUT_SHORT
    // A driver that has cut any loop short cuts this one too, even where its optimiser has dropped that loop's check.
    uint passes = 0;
    while (passes <= min(groups.rows, 2U)) ++passes;
    AFTER_LOOP(passes <= min(groups.rows, 2U));
#endif
}
