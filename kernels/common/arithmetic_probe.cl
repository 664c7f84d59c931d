// The operations that the promise of equal bits rests on, written as jobs write them. The host compares each result
// with its own.
//
// DOUBLE  1 for doubles, 0 for floats
// LANES   values a vector

#include "common/divide_sqrt.cl"

#if DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#include "common/math/double.cl"
#else
#include "common/math/single.cl"
#endif

typedef VECTOR(SCALAR) reals;

// `operands` has three rows of `count` values, and `results` a row for each expression in arithmetic_probe.cpp.
kernel void operations(global SCALAR* results, global const SCALAR* operands, uint count) {
    const uint i = get_global_id(0) * LANES;
    if (i >= count) return;
    const reals a = LOAD(operands + i), b = LOAD(operands + count + i), c = LOAD(operands + 2 * count + i);
    const reals product = b * c;
    STORE(a * b + c, results + i);
    STORE(product - a, results + count + i);
    STORE(fma(a, b, c), results + 2 * count + i);
    STORE(FN(divide)(a, b), results + 3 * count + i);
    STORE(FN(divide)(K(1.0), c), results + 4 * count + i);
    STORE(FN(divide)(c, K(5.0)), results + 5 * count + i);
    STORE(FN(sqrt)(a), results + 6 * count + i);
    // Optimisers like to make one reciprocal for two divisions, and a reciprocal root.
    STORE(FN(divide)(c, b), results + 7 * count + i);
    STORE(FN(divide)(K(1.0), FN(sqrt)(b)), results + 8 * count + i);
    // Relaxed arithmetic cancels the first, drops the sign of a zero or a NaN, and shortens a constant.
    STORE(((a + b) - a) - c, results + 9 * count + i);
    STORE(-(b - c) - (b - b), results + 10 * count + i);
    STORE(b * K(0.1), results + 11 * count + i);
}

// Work that only the rate of multiply-adds bounds.
kernel void multiply_adds(global SCALAR* results, uint passes) {
    SCALAR x = get_global_id(0), y = x + 1, z = x + 2, w = x + 3;
    for (uint pass = 0; pass < passes; ++pass) {
        UNROLLED for (int i = 0; i < 8; ++i) {
            x = x * (SCALAR)0.75f + 1, y = y * (SCALAR)0.75f + 1, z = z * (SCALAR)0.75f + 1, w = w * (SCALAR)0.75f + 1;
        }
    }
    if (passes != 0) results[get_global_id(0)] = x + y + z + w;
}
