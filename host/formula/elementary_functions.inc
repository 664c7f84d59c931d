// The part of elementary.cpp that is compiled once for each precision.

// clang-format off
#include "../../kernels/common/math/basics.cl"
#include "../../kernels/common/math/pair.cl"
#include "../../kernels/common/math/exponential.cl"
#include "../../kernels/common/math/logarithm.cl"
#include "../../kernels/common/math/trigonometry.cl"
// clang-format on

Real FN(call)(Operation operation, Real a, Real b) {
    switch (operation) {
    case Operation::exp: return FN(exp)(a);
    case Operation::exp2: return FN(exp2)(a);
    case Operation::expm1: return FN(expm1)(a);
    case Operation::log: return FN(log)(a);
    case Operation::log2: return FN(log2)(a);
    case Operation::log10: return FN(log10)(a);
    case Operation::log1p: return FN(log1p)(a);
    case Operation::cbrt: return FN(cbrt)(a);
    case Operation::sin: return FN(sin)(a);
    case Operation::cos: return FN(cos)(a);
    case Operation::tan: return FN(tan)(a);
    case Operation::asin: return FN(asin)(a);
    case Operation::acos: return FN(acos)(a);
    case Operation::atan: return FN(atan)(a);
    case Operation::sinh: return FN(sinh)(a);
    case Operation::cosh: return FN(cosh)(a);
    case Operation::tanh: return FN(tanh)(a);
    case Operation::asinh: return FN(asinh)(a);
    case Operation::acosh: return FN(acosh)(a);
    case Operation::atanh: return FN(atanh)(a);
    case Operation::erf: return FN(erf)(a);
    case Operation::erfc: return FN(erfc)(a);
    case Operation::pow: return FN(pow)(a, b);
    case Operation::atan2: return FN(atan2)(a, b);
    case Operation::hypot: return FN(hypot)(a, b);
    default: throw std::logic_error("not an elementary function");
    }
}

#include "../../kernels/common/math/end.cl"
