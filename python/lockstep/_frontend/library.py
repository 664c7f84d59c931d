"""Operations that are written in Python, and inlined like the user's own functions."""
from __future__ import annotations

import cmath
import math
from typing import Any, Callable


def _add(a: complex, b: complex) -> complex:
    return complex(a.real + b.real, a.imag + b.imag)


def _subtract(a: complex, b: complex) -> complex:
    return complex(a.real - b.real, a.imag - b.imag)


def _multiply(a: complex, b: complex) -> complex:
    return complex(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)


def _divide(a: complex, b: complex) -> complex:
    """Smith, "Algorithm 116: Complex division", CACM 5(8), 1962."""
    if abs(b.real) >= abs(b.imag):
        ratio = b.imag / b.real
        scale = b.real + b.imag * ratio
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


def rect(r: float, angle: float) -> complex:
    return complex(r * math.cos(angle), r * math.sin(angle))


def complex_exp(z: complex) -> complex:
    return rect(math.exp(z.real), z.imag)


def complex_log(z: complex) -> complex:
    return complex(math.log(abs(z)), phase(z))


def complex_sqrt(z: complex) -> complex:
    larger = math.sqrt((abs(z.real) + abs(z)) / 2)
    smaller = abs(z.imag) / (larger + larger) if larger else larger
    if z.real >= 0:
        return complex(larger, math.copysign(smaller, z.imag))
    return complex(smaller, math.copysign(larger, z.imag))


def complex_sin(z: complex) -> complex:
    return complex(math.sin(z.real) * math.cosh(z.imag), math.cos(z.real) * math.sinh(z.imag))


def complex_cos(z: complex) -> complex:
    return complex(math.cos(z.real) * math.cosh(z.imag), -math.sin(z.real) * math.sinh(z.imag))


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
    return round(scaled) / scale if digits >= 0 else round(scaled) * scale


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


def fill(target: Any, value: Any) -> None:
    for i in range(len(target)):
        target[i] = value


def copy(target: Any, source: Any) -> None:
    if len(target) != len(source):
        raise ValueError("cannot assign an array to one of another shape")
    for i in range(len(target)):
        target[i] = source[i]
