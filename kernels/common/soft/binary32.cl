// Selects floats for arithmetic.cl. Its functions get the suffix _f32.

#define SOFT(name) soft_##name##_f32
#define Bits uint
#define Signed int
#define WIDTH 32
#define FRACTION 23
#define TOP 255

// The product of two significands, with its leading bit 4 or 3 places below the top.
INLINE uint2 soft_product_f32(uint a, uint b) {
    const ulong product = (ulong)a * b << 14;
    return (uint2)((uint)product, (uint)(product >> 32));
}
