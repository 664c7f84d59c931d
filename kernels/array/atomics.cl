// The atomic operations of launch.cl, on elements as they are stored: a real is an unsigned integer of its size.
//
// WIDE_ATOMICS  whether any is on 64 bits
// SUMMED_ARGUMENTS(X), SUMMED_SHARED(X)  X(number, stored type, tag, length) for each array whose elements have sums

#include "array/sums.cl"

#if WIDE_ATOMICS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif

#define PREFIX_int atomic
#define PREFIX_uint atomic
#define PREFIX_long atom
#define PREFIX_ulong atom
#define ATOMIC(stored, suffix) PASTE(PREFIX_##stored, suffix)

// What each operation leaves in place of `old`.
#define UPDATED_add(old, x) ((ulong)(old) + (ulong)(x))
#define UPDATED_min min
#define UPDATED_max max
#define UPDATED_and(old, x) ((old) & (x))
#define UPDATED_or(old, x) ((old) | (x))
#define UPDATED_xor(old, x) ((old) ^ (x))
#define UPDATED_xchg(old, x) (x)
#define UPDATED_cmpxchg(old, expected, x) ((old) == (expected) ? (x) : (old))
#define UPDATED_inc(old, limit) ((old) < (limit) ? (old) + 1 : 0)
#define UPDATED_dec(old, limit) ((old)-1 < (limit) ? (old)-1 : (limit))

// Reals are compared by their bits, which puts -0 below +0 whatever the order of the threads.
#define DEFINE_UPDATES(tag, stored, real, sign, infinity)                                                              \
    INLINE bool is_nan_##tag(stored x) {                                                                               \
        return (x & ~sign) > infinity;                                                                                 \
    }                                                                                                                  \
    INLINE bool is_below_##tag(stored a, stored b) {                                                                   \
        return ((a | b) & sign) != 0 ? a > b : a < b;                                                                  \
    }                                                                                                                  \
    INLINE stored UPDATED_nanmin_##tag(stored old, stored x) {                                                         \
        return !is_nan_##tag(x) && (is_nan_##tag(old) || is_below_##tag(x, old)) ? x : old;                            \
    }                                                                                                                  \
    INLINE stored UPDATED_nanmax_##tag(stored old, stored x) {                                                         \
        return !is_nan_##tag(x) && (is_nan_##tag(old) || is_below_##tag(old, x)) ? x : old;                            \
    }                                                                                                                  \
    INLINE stored UPDATED_min_##tag(stored old, stored x) {                                                            \
        return is_nan_##tag(old) ? old : UPDATED_nanmin_##tag(old, x);                                                 \
    }                                                                                                                  \
    INLINE stored UPDATED_max_##tag(stored old, stored x) {                                                            \
        return is_nan_##tag(old) ? old : UPDATED_nanmax_##tag(old, x);                                                 \
    }                                                                                                                  \
    INLINE stored UPDATED_add_##tag(stored old, stored x) {                                                            \
        return FIRST_LANE(encode_##tag(SPLAT(real, as_##real(old) + as_##real(x))));                                   \
    }
DEFINE_UPDATES(f32, uint, float, 0x80000000U, 0x7f800000U)
#if HAS_DOUBLE
DEFINE_UPDATES(f64, ulong, double, (1UL << 63), (0x7ffUL << 52))
#endif

// For an operation that OpenCL lacks. Sets `old`.
#define UPDATE_BY_SWAPS(stored, space, suffix, place, old, x)                                                          \
    for (stored seen = IS_WATCHED ? ATOMIC(stored, _add)(place, 0) : *(volatile space stored*)(place);;) {             \
        old = seen;                                                                                                    \
        const stored next = UPDATED##suffix(old, x);                                                                   \
        if (next == old || (seen = ATOMIC(stored, _cmpxchg)(place, old, next)) == old) break;                          \
    }

// An element with a sum has the value that both give together. A store empties the sum.
#define DEFINE_SUMMED(number, stored, tag, space)                                                                      \
    INLINE stored read_summed##number(space const stored* array, space const ulong* sums, Index at) {                  \
        return (stored)with_sum(array[at], PASTE(sum_in_, space)(sums + SUM_WORDS * (long)at), FORMAT_##tag);          \
    }                                                                                                                  \
    INLINE void check_empty##number(space const ulong* sums, Index at, global struct Fault* fault) {                   \
        if (!is_empty(PASTE(sum_in_, space)(sums + SUM_WORDS * (long)at))) record_fault(fault, MIXED_ATOMICS, at, 0);  \
    }
#define DEFINE_SUMMED_ARGUMENT(number, stored, tag, length)                                                            \
    DEFINE_SUMMED(number, stored, tag, global)                                                                         \
    INLINE void add_sum##number(global ulong* sums, long count, Index at, Sum sum, global struct Fault* fault) {       \
        if (add_to_global(sums + SUM_WORDS * (long)at, sum, fault)) MARKS(sums, count)[at / SUMS_IN_BLOCK] = 1;        \
    }
#define DEFINE_SUMMED_SHARED(number, stored, tag, length)                                                              \
    DEFINE_SUMMED(number, stored, tag, SHARED_SPACE)                                                                   \
    INLINE void add_sum##number(SHARED_SPACE ulong* sums, long count, Index at, Sum sum, global struct Fault* fault) { \
        SHARED_SPACE ulong* const words = sums + SUM_WORDS * at;                                                       \
        if (!LOOPS_OVER_THREADS || NARROW_SUMS) {                                                                      \
            PASTE(add_to_, SHARED_SPACE)(words, sum, fault);                                                           \
            return;                                                                                                    \
        }                                                                                                              \
        sum = merged(PASTE(sum_in_, SHARED_SPACE)(words), sum, fault);                                                 \
        UNROLLED for (int i = 0; i < 3; ++i) words[i] = WORD_OF(sum, i);                                               \
    }
SUMMED_ARGUMENTS(DEFINE_SUMMED_ARGUMENT)
SUMMED_SHARED(DEFINE_SUMMED_SHARED)

// OpenCL 1.2 promises no order between groups. These are what CUDA's and HIP's own fences compile to.
#if defined(__NV_CL_C_VERSION)
#define FENCE asm volatile("membar.gl;" ::: "memory")
#elif defined(__AMDGCN__)
#define FENCE __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent")
#else
#define FENCE mem_fence(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE)
#endif
