// The part of elementary.cpp that is compiled once for each precision.

// clang-format off
#include "../../kernels/common/math/basics.cl"
#include "../../kernels/common/math/pair.cl"
#include "../../kernels/common/math/exponential.cl"
#include "../../kernels/common/math/logarithm.cl"
#include "../../kernels/common/math/trigonometry.cl"
#include "../../kernels/common/math/gamma.cl"
#include "../../kernels/common/math/quantile.cl"
// clang-format on

Real FN(call)(Operation operation, Real a, Real b) {
    switch (operation) {
#define ARGUMENTS_1 a
#define ARGUMENTS_2 a, b
#define ELEMENTARY(name, names, arity, ...) case Operation::name: return FN(name)(ARGUMENTS_##arity);
#define PRIMITIVE(...)
#define COMPOSED(...)
#include "formula/functions.inc"
    default: throw std::logic_error("not an elementary function");
    }
}

#include "../../kernels/common/math/end.cl"
