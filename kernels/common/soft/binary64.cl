// Selects doubles for arithmetic.cl. Its functions get the suffix _f64.

#define SOFT(name) soft_##name##_f64
#define Bits ulong
#define Signed long
#define WIDTH 64
#define FRACTION 52
#define TOP 2047

// The product of two significands, with its leading bit 4 or 3 places below the top.
INLINE ulong2 soft_product_f64(ulong a, ulong b) {
    const uint a_low = (uint)a, a_high = (uint)(a >> 32), b_low = (uint)b, b_high = (uint)(b >> 32);
    const ulong low = (ulong)a_low * b_low, middle = (ulong)a_low * b_high + (ulong)a_high * b_low + (low >> 32);
    const ulong high = (ulong)a_high * b_high + (middle >> 32);
    return (ulong2)((middle << 32 | (uint)low) << 20, high << 20 | (uint)middle >> 12);
}
