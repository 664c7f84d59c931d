// The most that a device can do of one thing. Every kernel leaves a result that the host checks.
//
// TYPE    float, double or uint
// DOUBLE  1 if that is double
// LANES   elements a vector
// CHAINS  independent vectors, enough to hide the latency of each
// STEP    the operation that is repeated, an expression in x, a and b

#include "common/vector.cl"

#if DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define REPEATS 16

kernel void arithmetic(global TYPE* results, uint passes, TYPE a, TYPE b) {
    VECTOR(TYPE) chains[CHAINS];
    UNROLLED for (int i = 0; i < CHAINS; ++i) chains[i] = LANE_NUMBERS(TYPE) + (TYPE)(i + get_global_id(0) % 4);
    for (uint pass = 0; pass < passes; ++pass) {
        UNROLLED for (int repeat = 0; repeat < REPEATS * CHAINS; ++repeat) {
            const VECTOR(TYPE) x = chains[repeat % CHAINS];
            chains[repeat % CHAINS] = STEP;
        }
    }
    VECTOR(TYPE) sum = 0;
    UNROLLED for (int i = 0; i < CHAINS; ++i) sum += chains[i];
    STORE(sum, results + get_global_id(0) * LANES);
}
