// Runs a kernel that is written in the formula language, as `body`, which the host puts behind this file.
// The first axis numbers a group's threads, and the second the groups of this launch. LANES is 1.
//
// ARGUMENTS(X)  X(number, tag) for each array that the caller gives
// SHARED(X), PRIVATE(X)  X(number, tag, length) for each array of a group, and of a thread
// SCALARS(X)    X(number) for the bits of each of the caller's numbers
// SIZE_X, SIZE_Y, SIZE_Z  the threads of a group
// COOPERATES    whether they share memory or wait for each other, and so must be one work-group
// WIDE_ATOMICS  whether any atomic operation is on 64 bits
// ACROSS_BARRIERS  a qualifier for the variables of loops, if there is a barrier

#include "array/elements.cl"
#include "array/launches.cl"

#if WIDE_ATOMICS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif

#define THREADS (SIZE_X * SIZE_Y * SIZE_Z)

#define READ(tag, array, index) decode_##tag(array[index])
#define WRITE(tag, array, index, x) array[index] = encode_##tag(x)

#define PREFIX_i32 atomic
#define PREFIX_u32 atomic
#define PREFIX_i64 atom
#define PREFIX_u64 atom
#define ATOMIC(operation, tag, array, index, x) PASTE(PREFIX_##tag, operation)(array + index, encode_##tag(x))
#define ATOMIC_ADD(tag, array, index, x) ATOMIC(_add, tag, array, index, x)
#define ATOMIC_MIN(tag, array, index, x) ATOMIC(_min, tag, array, index, x)
#define ATOMIC_MAX(tag, array, index, x) ATOMIC(_max, tag, array, index, x)
#define ATOMIC_AND(tag, array, index, x) ATOMIC(_and, tag, array, index, x)
#define ATOMIC_OR(tag, array, index, x) ATOMIC(_or, tag, array, index, x)
#define ATOMIC_XOR(tag, array, index, x) ATOMIC(_xor, tag, array, index, x)
#define ATOMIC_EXCHANGE(tag, array, index, x) ATOMIC(_xchg, tag, array, index, x)
#define COMPARE_AND_SWAP(tag, array, index, expected, x)                                                               \
    PASTE(PREFIX_##tag, _cmpxchg)(array + index, encode_##tag(expected), encode_##tag(x))

#define BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

// The first thread that fails a check leaves its numbers.
#define FAULT(number, when, a, b)                                                                                      \
    if (when != 0 && atomic_cmpxchg(&fault->check, 0U, (uint)number) == 0) fault->first = a, fault->second = b

// A loop that the driver has cut short still wants to run. CUT_SHORT is the number of that check, if it is needed.
#ifdef CUT_SHORT
#undef AFTER_LOOP
#define AFTER_LOOP(running) FAULT(CUT_SHORT, running, 0, 0)
#endif

// All of a group must meet each barrier, so they make a loop's passes together, and those that are done stay idle.
#define ANY_IN_GROUP(truth) any_in_group(vote, truth)
INLINE bool any_in_group(local uint* vote, long truth) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) *vote = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (truth != 0) atomic_or(vote, 1U);
    barrier(CLK_LOCAL_MEM_FENCE);
    return *vote != 0;
}

#define THREAD_X ((long)(thread % SIZE_X))
#define THREAD_Y ((long)(thread / SIZE_X % SIZE_Y))
#define THREAD_Z ((long)(thread / (SIZE_X * SIZE_Y)))
#define GROUP_X ((long)(group % groups_x))
#define GROUP_Y ((long)(group / groups_x % groups_y))
#define GROUP_Z ((long)(group / groups_x / groups_y))

#define TAKE_ARGUMENT(number, tag) global Stored_##tag *array##number,
#define TAKE_SHARED(number, tag, length) local Stored_##tag *array##number,
#define TAKE_PRIVATE(number, tag, length) Stored_##tag *array##number,
#define TAKE_SCALAR(number) ulong scalar##number,
#define BODY_PARAMETERS                                                                                                \
    ARGUMENTS(TAKE_ARGUMENT)                                                                                           \
    SHARED(TAKE_SHARED)                                                                                                \
    PRIVATE(TAKE_PRIVATE)                                                                                              \
    SCALARS(TAKE_SCALAR)                                                                                               \
    global struct Fault *fault, local uint *vote, uint thread, uint group, uint groups_x, uint groups_y
INLINE long body(BODY_PARAMETERS);

#define TAKE_MEMORY(number, tag) global Stored_##tag *memory##number, ulong offset##number,
#define DECLARE_SHARED(number, tag, length) local Stored_##tag array##number[length];
#define DECLARE_PRIVATE(number, tag, length) Stored_##tag array##number[length];
#define PASS_ARGUMENT(number, tag) memory##number + offset##number,
#define PASS_ARRAY(number, tag, length) array##number,
#define PASS_SCALAR(number) scalar##number,

#if COOPERATES
__attribute__((reqd_work_group_size(THREADS, 1, 1)))
#endif
kernel void
launch(ARGUMENTS(TAKE_MEMORY) SCALARS(TAKE_SCALAR) global struct Fault* fault, uint first_group, uint groups_x,
       uint groups_y) {
    local uint vote;
    SHARED(DECLARE_SHARED)
    PRIVATE(DECLARE_PRIVATE)
    const uint thread = (uint)get_global_id(0), group = first_group + (uint)get_global_id(1);
    if (groups_x == 0 || (!COOPERATES && thread >= THREADS)) return;
    body(ARGUMENTS(PASS_ARGUMENT) SHARED(PASS_ARRAY) PRIVATE(PASS_ARRAY) SCALARS(PASS_SCALAR) fault, &vote, thread,
         group, groups_x, groups_y);
}
