// The type that samples are iterated in.
//
// DOUBLE  1 for doubles, 0 for floats

#if DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define REAL double
#define REAL_FROM_BITS(bits) as_double(bits)
#else
#define REAL float
#define REAL_FROM_BITS(bits) as_float((uint)(bits))
#endif

// In a vector, a count must be as wide as the comparisons that select it.
#if DOUBLE && LANES > 1
#define COUNT long
#else
#define COUNT int
#endif
