// Short names for the types and values of the precision that single.cl or double.cl selects. A Mask is the result
// of a comparison. A precision's constants are written FN(NAME).

#define Real VECTOR(SCALAR)
#define Word VECTOR(UNSIGNED)
#define Mask VECTOR(SIGNED)
#define Pair FN(Pair)
#define W(number) SPLAT(UNSIGNED, number)

#define SIGN_BIT (~(~W(0) >> 1))
#define INFINITE AS(SCALAR, W(2 * FN(BIAS) + 1) << FN(FRACTION_BITS))
#define NOT_A_NUMBER AS(SCALAR, W(4 * FN(BIAS) + 3) << (FN(FRACTION_BITS) - 1))
// Adding this to a number of moderate size rounds it to a whole one, which then fills the sum's lowest bits.
#define ROUNDER (K(1.5) * FN(TWO_TO_FRACTION_BITS))
