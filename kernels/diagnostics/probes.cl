// Single operations, whose results the host compares with its own.
//
// DOUBLE  1 for doubles, 0 for floats

#if DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
#else
typedef float real;
#endif

// Four results for every three operands.
kernel void operations(global real* results, global const real* operands, uint count) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    const real a = operands[3 * i], b = operands[3 * i + 1], c = operands[3 * i + 2];
    results[4 * i] = a * b + c;
    results[4 * i + 1] = fma(a, b, c);
    results[4 * i + 2] = a / b;
    results[4 * i + 3] = sqrt(fabs(a));
}

// A loop that no compiler can shorten: Marsaglia's xorshift32. Leaves the last state and the passes made.
kernel void long_loop(global uint* result, uint passes) {
    uint state = 1, made = 0;
    for (; made < passes && state != 0; ++made) {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
    }
    result[0] = state;
    result[1] = made;
}
