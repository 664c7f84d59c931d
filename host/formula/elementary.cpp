#include "formula/elementary.hpp"

#include <boost/multiprecision/cpp_int.hpp>

#include <bit>
#include <cmath>
#include <cstdint>
#include <stdexcept>

#ifdef __clang__
#pragma clang diagnostic ignored "-Wbitwise-instead-of-logical"  // on a device the conditions are vectors of masks
#endif

namespace lockstep::formula {
namespace {

// As much of OpenCL C and of common/formula.cl as the files below use, for one lane.
using uint = unsigned;
using ulong = std::uint64_t;
using std::fma;
using std::sqrt;

ulong mul_hi(ulong a, ulong b) {
    return static_cast<ulong>(boost::multiprecision::uint128_t{a} * b >> 64);
}

float divide_f32(float a, float b) {
    return a / b;
}

float sqrt_f32(float x) {
    return sqrt(x);
}

#define constant constexpr
#define LANES 1
#define INLINE [[maybe_unused]] inline
#define FUNCTION inline
#define LANE_BY_LANE inline
#define UNROLLED
#define VECTOR(type) type
#define TO(type, value) static_cast<type>(value)
#define CAST TO
#define SPLAT TO
#define AS(type, value) std::bit_cast<type>(value)
#define BITS_OF AS
#define ANY(mask) ((mask) != 0)
#define LOAD(pointer) (*(pointer))
#define STORE(value, pointer) (*(pointer) = (value))

// The order matters, and is that of library_source.
// clang-format off
#include "../../kernels/common/math/two_over_pi.cl"
#include "../../kernels/common/math/large_angle.cl"
#include "../../kernels/common/math/names.cl"

#include "../../kernels/common/math/single.cl"
#include "../../kernels/common/math/coefficients_f32.cl"
#include "formula/elementary_functions.inc"

#include "../../kernels/common/math/double.cl"
#include "../../kernels/common/math/coefficients_f64.cl"
#include "formula/elementary_functions.inc"  // NOLINT(readability-duplicate-include): once for each precision
// clang-format on

}  // namespace

float elementary(Operation operation, float a, float b) {
    return call_f32(operation, a, b);
}

double elementary(Operation operation, double a, double b) {
    return call_f64(operation, a, b);
}

}  // namespace lockstep::formula
