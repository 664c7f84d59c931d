// Lets one source serve both shapes: with LANES = 1 every vector is a scalar.
//
// A comparison gives 1 on scalars and -1 on vectors. Use the result only with ?:, & and |, and ANY.

#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)

#if LANES == 1
#define VECTOR(type) type
#define LOAD(pointer) (*(pointer))
#define STORE(value, pointer) (*(pointer) = (value))
#define ANY(mask) ((mask) != 0)
#define SUM_LANES(value) (value)
#else
#define VECTOR(type) PASTE(type, LANES)
#define LOAD(pointer) PASTE(vload, LANES)(0, pointer)
#define STORE(value, pointer) PASTE(vstore, LANES)(value, 0, pointer)
#define ANY(mask) (PASTE(FOLD, LANES)(|, mask) != 0)
#define SUM_LANES(value) PASTE(FOLD, LANES)(+, value)
#endif

#define FOLD2(op, v) ((v).lo op(v).hi)
#define FOLD4(op, v) FOLD2(op, FOLD2(op, v))
#define FOLD8(op, v) FOLD2(op, FOLD4(op, v))
#define FOLD16(op, v) FOLD2(op, FOLD8(op, v))

#define CONVERT(type, value) PASTE(convert_, VECTOR(type))(value)
#define AS(type, value) PASTE(as_, VECTOR(type))(value)

#define TO(type, scalar) ((type)(scalar))
#define SPLAT(type, scalar) ((VECTOR(type))((type)(scalar)))

// PoCL's convert_ functions go lane by lane, and the optimiser does not always put them together again.
#if LANES == 1
#define CAST TO
#elif defined(__clang__)
#define CAST(type, value) __builtin_convertvector(value, VECTOR(type))
#else
#define CAST CONVERT
#endif

// 0, 1, ... LANES - 1
#define LANE_NUMBERS(type) ((VECTOR(type))(PASTE(COUNT_TO_, LANES)))
#define COUNT_TO_1 0
#define COUNT_TO_2 0, 1
#define COUNT_TO_4 0, 1, 2, 3
#define COUNT_TO_8 0, 1, 2, 3, 4, 5, 6, 7
#define COUNT_TO_16 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15

// Bit i is set where lane i of a comparison holds.
#if LANES == 1
#define LANE_BITS(mask) ((uint)((mask) != 0))
#else
#define LANE_BITS(mask) ((uint)PASTE(FOLD, LANES)(|, CAST(int, mask) & SPLAT(int, 1) << LANE_NUMBERS(int)))
#endif
#define LOWEST_BIT(bits) (31 - (int)clz((bits) & -(bits)))

#define UNROLLED _Pragma("unroll")

// Arrays stay in registers only if the functions that take them are inlined. Compilers that go through unoptimised
// SPIR inline later by themselves, and Oclgrind cannot run what inlining leaves behind.
#if defined(__SPIR__) && !defined(__OPTIMIZE__)
#define INLINE static inline
#else
#define INLINE static inline __attribute__((always_inline))
#endif
