// Payne and Hanek's reduction of a huge angle, in integers, for one lane of either precision.

#define TURN_DIGITS 6
#define TURN_DIGIT_BITS 21

// 64 bits of 2/pi, from the one that `skipped` bits of the table precede.
INLINE ulong two_over_pi_from(int skipped) {
    const int word = skipped >> 6, shift = skipped & 63;
    return two_over_pi_bits[word] << shift | two_over_pi_bits[word + 1] >> 1 >> (63 - shift);
}

// Writes the angle significand 2^exponent, for an exponent from -62 to 972, as n + f quarter turns with |f| <= 1/2.
// Gives n modulo 4, and the digits of f in base 2^TURN_DIGIT_BITS, of which only the first has a sign.
INLINE int quarter_turns(ulong significand, int exponent, int* digits) {
    const int skipped = exponent + 62;  // these bits contribute whole turns
    const ulong second = two_over_pi_from(skipped + 64);
    const ulong partial = significand * second;
    const ulong low = partial + mul_hi(significand, two_over_pi_from(skipped + 128));
    const ulong high = significand * two_over_pi_from(skipped) + mul_hi(significand, second) + (low < partial ? 1 : 0);

    const ulong mask = (1UL << TURN_DIGIT_BITS) - 1;
    const int round_up = TO(int, high >> 61 & 1);
    digits[0] = TO(int, high >> 41 & mask) - (round_up << TURN_DIGIT_BITS);
    digits[1] = TO(int, high >> 20 & mask);
    digits[2] = TO(int, (high << 1 | low >> 63) & mask);
    digits[3] = TO(int, low >> 42 & mask);
    digits[4] = TO(int, low >> 21 & mask);
    digits[5] = TO(int, low& mask);
    return (TO(int, high >> 62) + round_up) & 3;
}
