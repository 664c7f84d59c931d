// For 16 doubles in the four registers of an AVX2 processor. Short of registers, Clang finishes a polynomial in one
// before it starts the next, so each step waits for the last. Tying the four after every fma keeps them abreast.

#if defined(__x86_64__) && defined(__AVX2__)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
static inline __attribute__((overloadable, always_inline)) double16 abreast_fma(double16 a, double16 b, double16 c) {
    const double16 x = fma(a, b, c);
    double4 first = x.lo.lo, second = x.lo.hi, third = x.hi.lo, fourth = x.hi.hi;
    __asm__("" : "+x"(first), "+x"(second), "+x"(third), "+x"(fourth));
    return (double16)(first, second, third, fourth);
}

static inline __attribute__((overloadable, always_inline)) float16 abreast_fma(float16 a, float16 b, float16 c) {
    return fma(a, b, c);
}

#undef fma
#define fma abreast_fma
#endif
