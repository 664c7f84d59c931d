"""Numba's arithmetic: its types (numba/core/typing/builtins.py says which), on the formula language's operations."""
from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any, Callable

import numpy as np

from .._types import DType
from . import library
from .values import (
    BOOL,
    FLOAT32,
    INT64,
    UINT64,
    Bounds,
    Complex,
    Listed,
    Scalar,
    Unsupported,
    Vector,
    View,
    bounded,
    bounds_of,
    constant,
    describe,
    is_number,
    unified,
)
from .vectors import elementwise, has_vector
from .writer import Writer

if TYPE_CHECKING:
    from .translator import Translator

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
# Shapes and the bounds of a stencil must stay constants.
_FOLDED: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


def number(value: Any) -> Scalar | Complex:
    if isinstance(value, View):
        raise Unsupported("there is no arithmetic on whole arrays here; write a loop over the elements")
    if not isinstance(value, (Scalar, Complex)):
        raise Unsupported(f"expected a number, and this is {describe(value)}")
    return value


def real(value: Any) -> Scalar:
    x = number(value)
    if isinstance(x, Complex):
        raise Unsupported("expected a real number, and this is complex; take its .real, or its abs()")
    return x


def whole(w: Writer, value: Any, what: str = "an index") -> Scalar:
    if not isinstance(value, Scalar) or value.dtype.kind == "f":
        raise Unsupported(f"{what} must be a whole number, and this is {describe(value)}; write int(...) or use //")
    return w.cast(value, INT64)


def known(value: Any, what: str) -> int:
    if not isinstance(value, Scalar) or not isinstance(value.known, int):
        raise Unsupported(f"{what} must be a constant whole number; write a literal, or a global")
    return value.known


def arithmetic_type(w: Writer, *types: DType) -> DType:
    if all(dtype.kind != "f" for dtype in types):
        return UINT64 if all(dtype.kind == "u" for dtype in types) else INT64
    return FLOAT32 if all(dtype in (FLOAT32, np.int16) or dtype.itemsize == 1 for dtype in types) else w.real


def real_type(w: Writer, *types: DType) -> DType:
    dtype = arithmetic_type(w, *types)
    return dtype if dtype.kind == "f" else w.real


def convert(w: Writer, value: Any, dtype: DType) -> Scalar | Complex:
    if dtype.kind != "c":
        return w.cast(real(value), dtype)
    z, part = number(value), np.dtype(f"f{dtype.itemsize // 2}")
    parts = (z.real, z.imag) if isinstance(z, Complex) else (z, constant(0, z.dtype))
    return Complex(w.cast(parts[0], part), w.cast(parts[1], part))


def truth(w: Writer, value: Any) -> Scalar:
    if isinstance(value, Vector):
        raise Unsupported("a vector is neither true nor false; use its any() or all(), or numpy.where")
    if isinstance(value, Complex):
        return w.let(BOOL, f"{value.real.text} || {value.imag.text}")
    if value is None or isinstance(value, (tuple, str)):
        return constant(bool(value), BOOL)
    x = real(value)
    return w.cast(x, BOOL) if x.known is None else constant(x.known, BOOL)


def select(w: Writer, condition: Scalar, a: Any, b: Any) -> Scalar | Complex:
    dtype = unified(number(a).dtype, number(b).dtype)
    x, y = convert(w, a, dtype), convert(w, b, dtype)
    if isinstance(x, Complex) and isinstance(y, Complex):
        return Complex(real(select(w, condition, x.real, y.real)), real(select(w, condition, x.imag, y.imag)))
    if condition.known is not None:
        return x if condition.known else y
    return w.let(x.dtype, f"{condition.text} ? {real(x).text} : {real(y).text}")


def apply(w: Writer, function: str, dtype: DType, *arguments: Scalar) -> Scalar:
    return w.let(dtype, f"{function}({', '.join(w.text_as(x, dtype) for x in arguments)})")


def _bounds(symbol: str, a: Scalar, b: Scalar) -> Bounds | None:
    """Interval arithmetic, which spares an index its check where it cannot leave a table."""
    if "f" in (a.dtype.kind, b.dtype.kind):
        return None
    x, y = bounds_of(a), bounds_of(b)
    if symbol in ("+", "-", "*") or (symbol == "//" and y[0] > 0 and max(x + y) < 2**63):
        corners = [_FOLDED[symbol](p, q) for p in x for q in y]
        return min(corners), max(corners)
    if symbol == "%" and 0 < y[0] <= y[1] < 2**63:
        return 0, y[1] - 1
    masks = [high for low, high in (x, y) if low >= 0]
    return (0, min(masks)) if symbol == "&" and masks else None


def infix(w: Writer, symbol: str, a: Scalar, b: Scalar) -> Scalar:
    """Any operator but **, on real numbers."""
    if w.keeps_unsigned and UINT64 in (a.dtype, b.dtype):
        a, b = (constant(x.known, UINT64) if x.dtype == INT64 and (x.known or 0) > 0 else x for x in (a, b))
    dtype = real_type(w, a.dtype, b.dtype) if symbol == "/" else arithmetic_type(w, a.dtype, b.dtype)
    if a.dtype == b.dtype == INT64:
        if symbol in _FOLDED and a.known is not None and b.known:
            folded = _FOLDED[symbol](a.known, b.known)
            if -(2**63) <= folded < 2**63:
                return constant(folded, BOOL if symbol in COMPARISONS else INT64)
        if symbol in COMPARISONS and a.known is not None and b.known == 0:
            return constant(_FOLDED[symbol](a.known, 0), BOOL)
        if (symbol, b.known) in (("+", 0), ("-", 0), ("*", 1)) or (symbol, a.known) == ("*", 0):
            return a
        if (symbol, a.known) in (("+", 0), ("*", 1)) or (symbol, b.known) == ("*", 0):
            return b
    if symbol in COMPARISONS:
        if dtype.kind != "f":  # which the library compares exactly, whatever their signs
            return w.let(BOOL, f"{a.text} {symbol} {b.text}")
        return w.let(BOOL, f"{w.text_as(a, dtype)} {symbol} {w.text_as(b, dtype)}")
    if symbol in ("&", "|", "^", "<<", ">>"):
        if dtype.kind == "f":
            raise Unsupported(
                f"{symbol} needs whole numbers; write {'** for a power' if symbol == '^' else 'int(...)'}"
            )
        if symbol in ("<<", ">>"):
            dtype = arithmetic_type(w, a.dtype)
        elif a.dtype == b.dtype == BOOL:
            dtype = BOOL
    if symbol == "^":
        return apply(w, "xor", dtype, a, b)
    if symbol == "@":
        raise Unsupported("there is no @ here; write a loop")
    return bounded(w.let(dtype, f"{w.text_as(a, dtype)} {symbol} {w.text_as(b, dtype)}"), _bounds(symbol, a, b))


def _power(t: Translator, base: Scalar | Complex, exponent: Scalar | Complex) -> Any:
    w = t.writer
    if isinstance(exponent, Scalar) and exponent.dtype.kind != "f":
        if isinstance(base, Scalar) and base.dtype.kind != "f":
            dtype = arithmetic_type(w, base.dtype, exponent.dtype)
            if dtype == INT64 and base.known is not None and exponent.known is not None and 0 <= exponent.known < 64:
                if abs(base.known**exponent.known) < 2**63:
                    return constant(base.known**exponent.known, INT64)
            if dtype == UINT64 or (exponent.known is not None and exponent.known >= 0):
                return apply(w, "power", dtype, base, exponent)
            a, b = w.cast(base, dtype).text, w.cast(exponent, dtype).text  # Numba truncates a negative power
            return w.let(dtype, f"{b} < 0 && abs({a}) != 1 ? int64(0) : power({a}, max({b}, {b} & 1))")
        if isinstance(base, Complex):
            base = _both_complex(w, base, exponent)[0]
        one = convert(w, constant(1, INT64), base.dtype)
        if exponent.known is None or abs(exponent.known) > 0x10000:
            return t.inline(library.whole_power, base, exponent, one)
        result, square = None, base
        for place, bit in enumerate(reversed(f"{abs(exponent.known):b}")):  # in Numba's order
            square = binary(t, "*", square, square) if place else square
            if bit == "1":
                result = square if result is None else binary(t, "*", result, square)
        return binary(t, "/", one, result) if exponent.known < 0 else result or one
    if isinstance(base, Complex) or isinstance(exponent, Complex):
        z, power = _both_complex(w, base, exponent)
        return convert(w, t.inline(library.complex_power, z, power), z.dtype)
    dtype = arithmetic_type(w, base.dtype, exponent.dtype)
    x = w.cast(base, dtype)
    if exponent.known == 2:
        return infix(w, "*", x, x)
    if exponent.known == 0.5:  # the root, but for C's powers of -0 and -inf
        return w.let(dtype, f"abs(isinf({x.text}) ? {x.text} : sqrt({x.text}))")
    return apply(w, "power", dtype, base, exponent)


def _both_complex(w: Writer, a: Scalar | Complex, b: Scalar | Complex) -> tuple[Any, Any]:
    part = real_type(w, *((z.real if isinstance(z, Complex) else z).dtype for z in (a, b)))
    dtype = np.dtype(f"c{2 * part.itemsize}")
    return convert(w, a, dtype), convert(w, b, dtype)


def _on_elements(symbol: str, *elements: Any) -> str:
    """NumPy's arrays of booleans add by `or`, and multiply by `and`."""
    if not all(isinstance(each, Scalar) and each.dtype == BOOL for each in elements):
        return symbol
    if symbol == "-":
        raise Unsupported("NumPy does not subtract booleans; multiply one by 1 first")
    return {"+": "|", "*": "&"}.get(symbol, symbol)


def binary(t: Translator, symbol: str, a: Any, b: Any) -> Any:
    if has_vector(a, b):
        if symbol == "@":
            return t.call(np.dot, a, b)
        return elementwise(t.writer, lambda x, y: binary(t, _on_elements(symbol, x, y), x, y), a, b)
    if isinstance(a, tuple) and isinstance(b, tuple) and symbol in ("+", "==", "!="):
        if symbol == "+":
            return Listed(a + b) if isinstance(a, Listed) else a + b
        equal = constant(len(a) == len(b), BOOL)
        for x, y in zip(a, b):
            equal = infix(t.writer, "&", equal, binary(t, "==", x, y))
        return equal if symbol == "==" else unary(t.writer, "not", equal)
    if symbol in ("==", "!=") and not (is_number(a) or is_number(b) or isinstance(a, View) or isinstance(b, View)):
        return constant((a == b) == (symbol == "=="), BOOL)
    members = [x.member if isinstance(x, Scalar) else None for x in (a, b)]
    if symbol in ("==", "!=") and None not in members:
        return constant(_FOLDED[symbol](*members), BOOL)
    if symbol == "*" and isinstance(a, tuple) and isinstance(b, Scalar):
        return (Listed if isinstance(a, Listed) else tuple)(a * known(b, "a tuple's factor"))
    x, y = number(a), number(b)
    if symbol == "**":
        return _power(t, x, y)
    if isinstance(x, Scalar) and isinstance(y, Scalar):
        return infix(t.writer, symbol, x, y)
    if symbol not in library.COMPLEX_OPERATORS:
        raise Unsupported(f"complex numbers have no {symbol}; use their .real, .imag or abs()")
    return t.inline(library.COMPLEX_OPERATORS[symbol], *_both_complex(t.writer, x, y))


def identical(w: Writer, a: Any, b: Any) -> Scalar:
    """Python's `is`."""
    if isinstance(a, Scalar) and isinstance(b, Scalar):
        if a.member is not None and b.member is not None:
            return constant(a.member is b.member, BOOL)
        if a.member is not None or b.member is not None or a.dtype == b.dtype == BOOL:
            return infix(w, "==", a, b)
    if a is not None and b is not None and any(is_number(x) or isinstance(x, (View, tuple)) for x in (a, b)):
        raise Unsupported("`is` compares only with None, a boolean or a member of an Enum here; write ==")
    return constant(a is b, BOOL)


def unary(w: Writer, symbol: str, value: Any) -> Scalar | Complex | Vector:
    if isinstance(value, Vector) and symbol != "not":
        return elementwise(w, lambda x: unary(w, symbol, x), value)
    if symbol == "not":
        holds = truth(w, value)
        return w.let(BOOL, f"!{holds.text}") if holds.known is None else constant(not holds.known, BOOL)
    if isinstance(value, Complex) and symbol != "~":
        return Complex(real(unary(w, symbol, value.real)), real(unary(w, symbol, value.imag)))
    x = real(value)
    dtype = arithmetic_type(w, x.dtype)
    if symbol == "+":
        return w.cast(x, dtype)
    if symbol == "~" and dtype.kind == "f":
        raise Unsupported("~ needs a whole number or a boolean; write not")
    if x.dtype == BOOL:
        return w.let(BOOL if symbol == "~" else INT64, f"{symbol}{x.text}")
    if symbol == "-" and x.dtype == INT64 and x.known is not None and x.known != -(2**63):
        return constant(-x.known, INT64)
    if x.dtype == dtype:
        return w.let(dtype, f"{symbol}{x.text}")
    return w.let(dtype, f"{dtype.name}({x.dtype.name}({symbol}{x.text}))")  # Numba widens it afterwards
