// Selects double, as single.cl selects float. The functions get the suffix _f64.

#define FN(name) name##_f64
#define SCALAR double
#define SIGNED long
#define UNSIGNED ulong
#define K(number) SPLAT(double, number)

#define FRACTION_BITS_f64 52
#define BIAS_f64 1023
#define TWO_TO_FRACTION_BITS_f64 K(0x1p52)
#define LEAST_NORMAL_f64 K(0x1p-1022)
#define EXP_LIMIT_f64 K(760.0)
#define TINY_f64 K(0x1p-28)
#define TRIG_LIMIT_f64 K(0x1p40)

INLINE VECTOR(double) divide_f64(VECTOR(double) a, VECTOR(double) b) {
    return a / b;
}

INLINE VECTOR(double) sqrt_f64(VECTOR(double) x) {
    return sqrt(x);
}
