#include "formula/derivative_rules.hpp"

#include <stdexcept>

namespace lockstep::formula {
namespace {

using Op = Operation;

// The digamma function, by its recurrence, its asymptotic series and the reflection formula
// (DLMF 5.5.2, 5.11.2, 5.5.4).
#define DIGAMMA                                                                                                        \
    "p = x > 0 ? x : 1 - x; w = p + 9; s = 1 / (w * w);"                                                               \
    "series = s * (1/12 - s * (1/120 - s * (1/252 - s * (1/240 - s * (1/132 - s * 691/32760)))));"                     \
    "steps = 1/p + 1/(p+1) + 1/(p+2) + 1/(p+3) + 1/(p+4) + 1/(p+5) + 1/(p+6) + 1/(p+7) + 1/(p+8);"                     \
    "digamma = log(w) - 0.5 / w - series - steps - (x > 0 ? 0 : pi / tan(pi * x));"

std::array<std::string_view, 3> partials_of(Operation operation) {
    switch (operation) {
    case Op::exp: return {"r"};
    case Op::exp2: return {"r * log(2)"};
    case Op::expm1: return {"exp(x)"};
    case Op::log: return {"1 / x"};
    case Op::log2: return {"1 / (x * log(2))"};
    case Op::log10: return {"1 / (x * log(10))"};
    case Op::log1p: return {"1 / (1 + x)"};
    case Op::pow: return {"y == 0 ? 0 : y * pow(x, y - 1)", "r == 0 ? 0 : r * log(x)"};
    case Op::cbrt: return {"1 / (3 * r * r)"};
    case Op::hypot: return {"r == 0 ? 0 : x / r", "r == 0 ? 0 : y / r"};
    case Op::sin: return {"cos(x)"};
    case Op::cos: return {"-sin(x)"};
    case Op::tan: return {"1 + r * r"};
    case Op::asin: return {"1 / sqrt((1 - x) * (1 + x))"};
    case Op::acos: return {"-1 / sqrt((1 - x) * (1 + x))"};
    case Op::atan: return {"1 / (1 + x * x)"};
    case Op::atan2: return {"y / hypot(x, y) / hypot(x, y)", "-x / hypot(x, y) / hypot(x, y)"};
    case Op::sinh: return {"cosh(x)"};
    case Op::cosh: return {"sinh(x)"};
    case Op::tanh: return {"1 / square(cosh(x))"};
    case Op::asinh: return {"1 / hypot(x, 1)"};
    case Op::acosh: return {"1 / (sqrt(x - 1) * sqrt(x + 1))"};
    case Op::atanh: return {"1 / ((1 - x) * (1 + x))"};
    case Op::erf: return {"2 / sqrt(pi) * exp(-x * x)"};
    case Op::erfc: return {"-2 / sqrt(pi) * exp(-x * x)"};
    case Op::ndtri: return {"sqrt(2 * pi) * exp(r * r / 2)"};
    case Op::gamma: return {DIGAMMA "r * digamma"};
    case Op::lgamma: return {DIGAMMA "digamma"};
    case Op::ldexp: return {"exp2(trunc(y))"};
    case Op::negate: return {"-1"};
    case Op::add: return {"1", "1"};
    case Op::subtract: return {"1", "-1"};
    case Op::multiply: return {"y", "x"};
    case Op::fma: return {"y", "x", "1"};
    case Op::divide: return {"1 / y", "-r / y"};
    case Op::sqrt: return {"0.5 / r"};
    case Op::abs: return {"sign(x)"};
    case Op::min: return {"x < y ? 1 : x == y ? 0.5 : 0", "y < x ? 1 : x == y ? 0.5 : 0"};
    case Op::max: return {"y < x ? 1 : x == y ? 0.5 : 0", "x < y ? 1 : x == y ? 0.5 : 0"};
    case Op::mod:
    case Op::fmod: return {"1", "rint((r - x) / y)"};
    case Op::copysign: return {"copysign(1, x) * copysign(1, y)"};
    case Op::floor_divide:
    case Op::floor:
    case Op::ceil:
    case Op::trunc:
    case Op::rint:
    case Op::logb: return {};
    default: throw std::logic_error("an operation on reals has no derivative");
    }
}

#undef DIGAMMA

}  // namespace

std::string_view partial_rule(Operation operation, std::size_t operand) {
    return partials_of(operation).at(operand);
}

std::string_view reduction_rule(Operation operation) {
    if (operation != Op::product) return "sum(x == r ? dx : 0) / sum(x == r)";
    return "zeros = sum(x == 0); rest = x == 0 ? 1 : x;"
           "zeros > 1 ? 0 : prod(rest) * sum(zeros == 0 || x == 0 ? dx / rest : 0)";
}

std::string_view nearness_rule(Operation operation) {
    if (has_trait(operation, trait::compares)) return "(dx - dy) / (x - y)";
    switch (operation) {
    case Op::rint: return "dx / (x - floor(x) - 0.5)";
    case Op::floor_divide:
    case Op::mod:
    case Op::fmod: return "n = rint(x / y); (dx - n * dy) / (x - n * y)";
    case Op::divide:
    case Op::copysign: return "dy / y";
    case Op::log:
    case Op::log2:
    case Op::log10: return "dx / x";
    case Op::pow: return "y < 0 ? dx / x : 0";
    case Op::tan: return "dx / (x - pi * floor(x / pi) - pi / 2)";
    case Op::atan2: return "y < 0 ? dx / x : 0";
    case Op::logb: return "dx / (abs(x) - exp2(rint(log2(abs(x)))))";
    case Op::ldexp: return "dy / (y - rint(y))";
    default: return "dx / (x - rint(x))";
    }
}

}  // namespace lockstep::formula
