// Vectors of 32 lanes, which OpenCL C lacks, through Clang's own extension. It adds what vector.cl and formula.cl need
// of a vector type. A long chain of dependent operations then runs as four chains, even with 64-byte registers.

#define OVERLOADED static inline __attribute__((overloadable, always_inline))

#define COUNT_TO_32 COUNT_TO_16, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
#define FOLD32(op, v) FOLD2(op, FOLD16(op, v))
#include "common/vector.cl"

#define JOINED(low, high) __builtin_shufflevector(low, high, COUNT_TO_32)

#define DEFINE_ACCESS(type, space)                                                                                     \
    OVERLOADED type##32 load_wide(space const type* from) {                                                            \
        return *(space const unaligned_##type*)from;                                                                   \
    }                                                                                                                  \
    OVERLOADED void store_wide(type##32 x, space type* to) {                                                           \
        *(space unaligned_##type*)to = x;                                                                              \
    }

#define DEFINE_TYPE(type)                                                                                              \
    typedef type type##32 __attribute__((ext_vector_type(32)));                                                        \
    typedef type##32 unaligned_##type __attribute__((aligned(sizeof(type))));                                          \
    DEFINE_ACCESS(type, global)                                                                                        \
    DEFINE_ACCESS(type, private)

#define DEFINE_1(name, type)                                                                                           \
    OVERLOADED type name(type a) {                                                                                     \
        return JOINED(name(a.lo), name(a.hi));                                                                         \
    }
#define DEFINE_2(name, type)                                                                                           \
    OVERLOADED type name(type a, type b) {                                                                             \
        return JOINED(name(a.lo, b.lo), name(a.hi, b.hi));                                                             \
    }
#define DEFINE_3(name, type)                                                                                           \
    OVERLOADED type name(type a, type b, type c) {                                                                     \
        return JOINED(name(a.lo, b.lo, c.lo), name(a.hi, b.hi, c.hi));                                                 \
    }

#define DEFINE_INTEGERS(type)                                                                                          \
    DEFINE_TYPE(type) DEFINE_1(clz, type##32) DEFINE_2(min, type##32) DEFINE_2(max, type##32) DEFINE_3(clamp, type##32)
#define DEFINE_REALS(type) DEFINE_TYPE(type) DEFINE_1(sqrt, type##32) DEFINE_3(fma, type##32)

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
DEFINE_INTEGERS(int)
DEFINE_INTEGERS(uint)
DEFINE_INTEGERS(long)
DEFINE_INTEGERS(ulong)
DEFINE_REALS(float)
DEFINE_REALS(double)

#undef LOAD
#undef STORE
#undef CONVERT
#undef AS
#define LOAD load_wide
#define STORE store_wide
#define CONVERT CAST
#define AS(type, value) __builtin_astype(value, VECTOR(type))
