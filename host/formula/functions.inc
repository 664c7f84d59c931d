// The functions and operators of the formula language, one row each, in any order. To add an elementary function,
// write FN(name) in a file of kernels/common/math, and add its row here.
//
//     ELEMENTARY(operation, names, arity, build, traits)         FN(operation) defines its bits, on the host too
//     PRIMITIVE(operation, names, arity, build, traits, symbol)  evaluator.cpp computes it apart from the kernels
//     COMPOSED(names, arity, build, operation)                   `build` makes it of other operations
//
// operation  the tree's Operation, which an ELEMENTARY or PRIMITIVE row declares. A COMPOSED row only hands it to
//            `build`, and has `constant` if that needs none.
// names      what a formula may call it, separated by spaces
// build      the function in functions.cpp that chooses the types; `real` suits most
// traits     see formula.hpp
// symbol     OpenCL C's operator; without one, a kernel calls operation_f32, operation_i64 and so on
//
// The file that includes this one defines the three macros.

ELEMENTARY(exp, "exp", 1, real, costly)
ELEMENTARY(exp2, "exp2", 1, real, costly)
ELEMENTARY(expm1, "expm1", 1, real, costly)
ELEMENTARY(log, "log ln", 1, real, costly)
ELEMENTARY(log2, "log2", 1, real, costly)
ELEMENTARY(log10, "log10", 1, real, costly)
ELEMENTARY(log1p, "log1p", 1, real, costly)
ELEMENTARY(pow, "power pow", 2, power, costly | grows)
ELEMENTARY(cbrt, "cbrt", 1, real, costly)
ELEMENTARY(hypot, "hypot", 2, real, costly)
ELEMENTARY(sin, "sin", 1, real, costly)
ELEMENTARY(cos, "cos", 1, real, costly)
ELEMENTARY(tan, "tan", 1, real, costly)
ELEMENTARY(asin, "asin arcsin", 1, real, costly)
ELEMENTARY(acos, "acos arccos", 1, real, costly)
ELEMENTARY(atan, "atan arctan", 1, real, costly)
ELEMENTARY(atan2, "atan2 arctan2", 2, real, costly | jumps)
ELEMENTARY(sinh, "sinh", 1, real, costly)
ELEMENTARY(cosh, "cosh", 1, real, costly)
ELEMENTARY(tanh, "tanh", 1, real, costly)
ELEMENTARY(asinh, "asinh arcsinh", 1, real, costly)
ELEMENTARY(acosh, "acosh arccosh", 1, real, costly)
ELEMENTARY(atanh, "atanh arctanh", 1, real, costly)
ELEMENTARY(erf, "erf", 1, real, costly)
ELEMENTARY(erfc, "erfc", 1, real, costly)
ELEMENTARY(ndtri, "ndtri norminv", 1, real, costly)
ELEMENTARY(gamma, "gamma tgamma", 1, real, costly)
ELEMENTARY(lgamma, "lgamma", 1, real, costly)
ELEMENTARY(logb, "logb", 1, real, jumps)
ELEMENTARY(ldexp, "ldexp", 2, scaled, costly | jumps)

PRIMITIVE(less, "less", 2, compare, compares, "<")
PRIMITIVE(less_equal, "less_equal", 2, compare, compares, "<=")
PRIMITIVE(equal, "equal", 2, compare, compares, "==")
PRIMITIVE(not_equal, "not_equal", 2, compare, compares, "!=")
PRIMITIVE(negate, "negative", 1, growing, grows, "-")
PRIMITIVE(add, "add", 2, growing, grows | chains, "+")
PRIMITIVE(subtract, "subtract", 2, growing, grows | chains, "-")
PRIMITIVE(multiply, "multiply", 2, growing, grows | chains, "*")
PRIMITIVE(divide, "divide true_divide", 2, real, chains, "")
PRIMITIVE(bit_and, "bitwise_and", 2, bitwise, chains, "&")
PRIMITIVE(bit_or, "bitwise_or", 2, bitwise, chains, "|")
PRIMITIVE(bit_xor, "bitwise_xor xor", 2, bitwise, chains, "^")
PRIMITIVE(abs, "abs fabs absolute", 1, absolute, grows, "")
PRIMITIVE(min, "min minimum", Function::two_or_more, extreme, chains, "")
PRIMITIVE(max, "max maximum", Function::two_or_more, extreme, chains, "")
PRIMITIVE(floor_divide, "floor_divide", 2, on_integers, costly | jumps, "")
PRIMITIVE(mod, "mod remainder", 2, on_integers, costly | jumps, "")
PRIMITIVE(fmod, "fmod", 2, on_integers, costly | jumps, "")
PRIMITIVE(shift_left, "left_shift", 2, shifted, grows | jumps, "")
PRIMITIVE(shift_right, "right_shift", 2, shifted, jumps, "")
PRIMITIVE(copysign, "copysign", 2, real, jumps, "")
PRIMITIVE(floor, "floor", 1, rounding, jumps, "")
PRIMITIVE(ceil, "ceil", 1, rounding, jumps, "")
PRIMITIVE(trunc, "trunc fix", 1, rounding, jumps, "")
PRIMITIVE(rint, "rint round", 1, rounding, jumps, "")
PRIMITIVE(sqrt, "sqrt", 1, real, none, "")
PRIMITIVE(fma, "fma", 3, real, none, "")
PRIMITIVE(count_ones, "popc", 1, on_bits, jumps, "")
PRIMITIVE(leading_zeros, "clz", 1, on_bits, jumps, "")
PRIMITIVE(reverse_bits, "brev", 1, on_bits, jumps, "")

COMPOSED("float_power", 2, real_power, constant)
COMPOSED("greater", 2, compare_reversed, less)
COMPOSED("greater_equal", 2, compare_reversed, less_equal)
COMPOSED("logical_and", 2, logical, bit_and)
COMPOSED("logical_or", 2, logical, bit_or)
COMPOSED("logical_xor", 2, logical, bit_xor)
COMPOSED("logical_not", 1, with_zero, equal)
COMPOSED("where", 3, where, constant)
COMPOSED("invert", 1, invert, constant)
COMPOSED("sign", 1, sign_of, constant)
COMPOSED("fmin", 2, ignoring_nan, min)
COMPOSED("fmax", 2, ignoring_nan, max)
COMPOSED("clip clamp", 3, clip, constant)
COMPOSED("square", 1, with_itself, multiply)
COMPOSED("isnan", 1, with_itself, not_equal)
COMPOSED("isinf", 1, with_infinity, equal)
COMPOSED("isfinite", 1, with_infinity, less)
COMPOSED("radians deg2rad", 1, by_degree, multiply)
COMPOSED("degrees rad2deg", 1, by_degree, divide)
COMPOSED("ffs", 1, first_set, constant)
COMPOSED("ieee_remainder", 2, nearest_remainder, constant)
COMPOSED("exp10", 1, exp10, constant)
COMPOSED("ndtr normcdf", 1, normal_probability, constant)

#undef ELEMENTARY
#undef PRIMITIVE
#undef COMPOSED
