"""Operations that are written in Python, and inlined like the user's own functions."""
from __future__ import annotations

import cmath
import math
from typing import Any, Callable

from numpy import float32

# Constants are float32, which leaves the type of what they meet as it is.
_ZERO, _QUARTER, _HALF, _ONE = map(float32, (0, 0.25, 0.5, 1))
_SMALL, _LARGE, _ROOT_OF_LARGE = map(float32, (2.0**-64, 2.0**64, 2.0**32))
_LOG_2, _LOG_10 = math.log(2), math.log(10)
_RIGHT_ANGLE = math.pi / 2


def _add(a: complex, b: complex) -> complex:
    return complex(a.real + b.real, a.imag + b.imag)


def _subtract(a: complex, b: complex) -> complex:
    return complex(a.real - b.real, a.imag - b.imag)


def _multiply(a: complex, b: complex) -> complex:
    return complex(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)


def _divide(a: complex, b: complex) -> complex:
    """Smith, "Algorithm 116: Complex division", CACM 5(8), 1962."""
    if abs(b.real) >= abs(b.imag):
        ratio = b.imag / b.real if b.real else b.real
        scale = b.real + b.imag * ratio if b.real else abs(b.real)
        return complex((a.real + a.imag * ratio) / scale, (a.imag - a.real * ratio) / scale)
    ratio = b.real / b.imag
    scale = b.real * ratio + b.imag
    return complex((a.real * ratio + a.imag) / scale, (a.imag * ratio - a.real) / scale)


def _equal(a: complex, b: complex) -> bool:
    return (a.real == b.real) & (a.imag == b.imag)


def _differ(a: complex, b: complex) -> bool:
    return not a == b


COMPLEX_OPERATORS: dict[str, Callable[[complex, complex], Any]] = {
    "+": _add,
    "-": _subtract,
    "*": _multiply,
    "/": _divide,
    "==": _equal,
    "!=": _differ,
}


def conjugate(z: complex) -> complex:
    return complex(z.real, -z.imag)


def modulus(z: complex) -> float:
    return math.hypot(z.real, z.imag)


def phase(z: complex) -> float:
    return math.atan2(z.imag, z.real)


def polar(z: complex) -> tuple[float, float]:
    return abs(z), phase(z)


# The functions of complex numbers have the special values of C99, Annex G, and overflow only where their result does.
# Where C leaves a sign open, they have that of Python's cmath.


def by_type(x: float, single: float, double: float) -> float:
    """One of two constants, in the type of x."""
    raise RuntimeError("this has a meaning only in translated code, for which mathematics.py has its handler")


def _overflows_exp(x: float) -> bool:
    return x > by_type(x, 88, 709)


def _times(size: float, wave: float) -> float:
    """A zero stays zero beside an infinity or a NaN."""
    return size * wave if size and wave else math.copysign(_ZERO, size) * math.copysign(_ZERO, wave)


def _with_infinity(size: float, real: float, imag: float) -> complex:
    """An infinite number stays infinite where its angle is not known."""
    return complex(abs(size) if math.isinf(size) and math.isnan(real) else real, imag)


def rect(r: float, angle: float) -> complex:
    return _with_infinity(r, _times(r, math.cos(angle)), _times(r, math.sin(angle)))


def complex_exp(z: complex) -> complex:
    is_large = _overflows_exp(z.real)
    size = math.exp(z.real * _QUARTER if is_large else z.real)
    real, imag = _times(size, math.cos(z.imag)), _times(size, math.sin(z.imag))
    if is_large:
        real, imag = real * size * size * size, imag * size * size * size if imag else imag
    if math.isinf(z.real):
        return _with_infinity(size, real, imag)
    return complex(real, imag) if math.isfinite(z.imag) else complex(z.imag - z.imag, z.imag - z.imag)


def complex_log(z: complex) -> complex:
    larger, smaller = (abs(z.imag), abs(z.real)) if abs(z.real) < abs(z.imag) else (abs(z.real), abs(z.imag))
    is_huge, is_tiny = math.isinf(larger + larger), not larger * _SMALL
    scale = _QUARTER if is_huge else _LARGE if is_tiny else _ONE
    size = math.hypot(larger * scale, smaller * scale)
    is_near_one = _HALF + _QUARTER < size < _ONE + _HALF  # where the size's rounding would be most of its logarithm
    excess = (larger - _ONE) * (larger + _ONE) + smaller * smaller
    square = _ONE + excess
    rough = math.log(square if is_near_one else size)
    doublings = float32(2) if is_huge else float32(-64) if is_tiny else _ZERO
    if is_near_one:
        return complex((rough + (excess - (square - _ONE)) / square) * _HALF, phase(z))
    return complex(rough + doublings * by_type(size, _LOG_2, _LOG_2), phase(z))


def complex_sqrt(z: complex) -> complex:
    """Kahan, "Branch cuts for complex elementary functions", 1987."""
    rough = abs(z.real) + abs(z.imag)
    root = _QUARTER if rough > _LARGE else _ROOT_OF_LARGE if rough < _SMALL else _ONE
    x, y = z.real * (root * root), z.imag * (root * root)
    larger = math.sqrt((abs(x) + math.hypot(x, y)) / 2) / root
    smaller = abs(z.imag) / (larger + larger) if larger else larger
    if math.isinf(z.imag):
        return complex(abs(z.imag), z.imag)
    if z.real >= 0:
        return complex(larger, math.copysign(smaller, z.imag))
    return complex(smaller, math.copysign(larger, z.imag))


def _hyperbolic(x: float, of_cosh: float, of_sinh: float) -> tuple[float, float]:
    """cosh(x) and sinh(x), each times its factor."""
    is_large = _overflows_exp(abs(x))
    part: Any = x * _QUARTER if is_large else x
    size = math.cosh(part)
    even, odd = _times(size, of_cosh), _times(math.sinh(part), of_sinh)
    if is_large:
        twice = size + size  # exp(|x| / 4)
        return even * twice * twice * twice if even else even, odd * twice * twice * twice if odd else odd
    return even, odd


def complex_sin(z: complex) -> complex:
    return _over_i(complex_sinh(_times_i(z)))


def complex_cos(z: complex) -> complex:
    real, imag = _hyperbolic(z.imag, math.cos(z.real), -math.sin(z.real))
    return _with_infinity(z.imag, real, imag)


def _times_i(z: complex) -> complex:
    return complex(-z.imag, z.real)


def _over_i(z: complex) -> complex:
    return complex(z.imag, -z.real)


def complex_sinh(z: complex) -> complex:
    imag, real = _hyperbolic(z.real, math.sin(z.imag), math.cos(z.imag))
    return _with_infinity(z.real, real, imag)


def complex_cosh(z: complex) -> complex:
    return complex_cos(_times_i(z))


def complex_tanh(z: complex) -> complex:
    """This and the inverse functions are Kahan's too."""
    if abs(z.real) > by_type(z.real, 10, 22) and (math.isinf(z.real) or math.isfinite(z.imag)):
        decay = math.exp(-abs(z.real))
        wave = math.sin(z.imag) * math.cos(z.imag) * float32(4) * decay * decay
        return complex(math.copysign(_ONE, z.real), _ZERO if math.isinf(z.real) and math.isnan(wave) else wave)
    tangent, sine = math.tan(z.imag), math.sinh(z.real)
    secant_squared = _ONE + tangent * tangent
    scale = _ONE + secant_squared * sine * sine
    real = secant_squared * math.sqrt(_ONE + sine * sine) * sine / scale
    return complex(real, tangent / scale if z.imag else z.imag)


def complex_tan(z: complex) -> complex:
    return _over_i(complex_tanh(_times_i(z)))


def _is_far(z: complex) -> Any:
    """Whether 1 is lost beside it."""
    return abs(z.real) > _ROOT_OF_LARGE or abs(z.imag) > _ROOT_OF_LARGE


def _log_of_twice(z: complex) -> float:
    return complex_log(z).real + by_type(z.real, _LOG_2, _LOG_2)


def complex_acos(z: complex) -> complex:
    below, above = complex_sqrt(complex(_ONE - z.real, -z.imag)), complex_sqrt(complex(_ONE + z.real, z.imag))
    if _is_far(z):
        return complex(abs(phase(z)), math.copysign(_log_of_twice(z), -z.imag))
    half = math.atan2(below.real, above.real)
    real = half + half if z.real else by_type(half, _RIGHT_ANGLE, _RIGHT_ANGLE)
    return complex(real, math.asinh(above.real * below.imag - above.imag * below.real))


def complex_acosh(z: complex) -> complex:
    turned = complex_acos(z)
    return complex(abs(turned.imag), z.imag if math.isnan(z.imag) else math.copysign(turned.real, z.imag))


def complex_asin(z: complex) -> complex:
    below, above = complex_sqrt(complex(_ONE - z.real, -z.imag)), complex_sqrt(complex(_ONE + z.real, z.imag))
    if _is_far(z):
        side: Any = -_ONE if math.isnan(z.imag) else z.imag
        return complex(math.atan2(z.real, abs(z.imag)), math.copysign(_log_of_twice(z), side))
    real = math.atan2(z.real, below.real * above.real - below.imag * above.imag) if z.real else z.real
    return complex(real, math.asinh(below.real * above.imag - below.imag * above.real))


def complex_asinh(z: complex) -> complex:
    turned = complex_asin(complex(z.imag, z.real))
    return complex(abs(turned.imag) if math.isnan(z.real) else turned.imag, turned.real)


def complex_atanh(z: complex) -> complex:
    x, y = abs(z.real), abs(z.imag)
    real: Any
    imag: Any
    if math.isinf(x) or math.isinf(y) or (_is_far(z) and not math.isnan(x + y)):
        size = math.hypot(x * _HALF, y * _HALF)
        real = _ZERO if math.isinf(size) else x * _QUARTER / size / size
        imag = y if math.isnan(y) else by_type(y, _RIGHT_ANGLE, _RIGHT_ANGLE)
    elif x == _ONE and y < _ONE / _ROOT_OF_LARGE:
        real = (by_type(y, _LOG_2, _LOG_2) - math.log(y)) * _HALF
        imag = math.atan2(_ONE + _ONE, -y) * _HALF if y else y
    else:
        real = math.log1p(float32(4) * x / ((_ONE - x) * (_ONE - x) + y * y)) * _QUARTER if x else x
        imag = math.atan2(y + y, (_ONE - x) * (_ONE + x) - y * y) * _HALF
    return complex(math.copysign(real, z.real), math.copysign(imag, z.imag))


def complex_atan(z: complex) -> complex:
    return _over_i(complex_atanh(_times_i(z)))


def complex_log10(z: complex) -> complex:
    natural, scale = complex_log(z), by_type(z.real, _LOG_10, _LOG_10)
    return complex(natural.real / scale, natural.imag / scale)


def complex_isnan(z: complex) -> bool:
    return math.isnan(z.real) | math.isnan(z.imag)


def complex_isinf(z: complex) -> bool:
    return math.isinf(z.real) | math.isinf(z.imag)


def complex_isfinite(z: complex) -> bool:
    return math.isfinite(z.real) & math.isfinite(z.imag)


def complex_power(z: complex, exponent: complex) -> complex:
    if exponent == 2:
        return z * z
    if not z:
        return z if exponent else z + 1
    return cmath.exp(exponent * cmath.log(z))


def whole_power(base: Any, exponent: int, one: Any) -> Any:
    result, rest = one, abs(exponent)
    while rest > 0:
        if rest & 1:
            result *= base
        base *= base
        rest >>= 1
    return one / result if exponent < 0 else result


def gcd(a: int, b: int) -> int:
    while b:
        a, b = b, a % b
    return abs(a)


def round_to(x: float, digits: int) -> float:
    scale = 10.0 ** abs(digits)
    scaled = x * scale if digits >= 0 else x / scale
    if not abs(scaled) < 2**52:
        return x
    whole = round(scaled)
    return whole / scale if digits >= 0 else whole * scale if whole else 0.0


def logarithm(x: float, base: float) -> float:
    return math.log(x) / math.log(base)


def fold(items: Any, total: Any, step: Callable[[Any, Any], Any]) -> Any:
    for item in items:
        total = step(total, item)
    return total


def dot(a: Any, b: Any, total: Any) -> Any:
    if len(a) != len(b):
        raise ValueError("the two arrays of dot differ in length")
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


def hazards(places: Any) -> tuple[bool, bool]:
    """Whether a copy stores into its source above the place that it reads, and whether below."""
    above = below = False
    for target, source, is_in_source in places:
        above |= is_in_source & (target > source)
        below |= is_in_source & (target < source)
    return above, below


def exhaust(steps: Any) -> None:
    for _ in steps:
        pass


def fill(target: Any, value: Any) -> None:
    for i in range(len(target)):
        target[i] = value


def copy(target: Any, source: Any) -> None:
    if len(target) != len(source):
        raise ValueError("cannot assign an array to one of another shape")
    for i in range(len(target)):
        target[i] = source[i]
