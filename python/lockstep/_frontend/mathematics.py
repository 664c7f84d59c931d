"""The functions of numbers: those of math, cmath and operator, NumPy's ufuncs, and Python's own."""
from __future__ import annotations

import cmath
import functools
import math
import operator
from typing import TYPE_CHECKING, Any

import numpy as np

from . import library, numbers
from .handlers import HANDLERS, Handler, handles
from .numbers import binary, convert, real, truth, whole
from .values import BOOL, INT64, UINT64, Complex, Scalar, Unsupported, bounded, bounds_of, constant, describe, unified

if TYPE_CHECKING:
    from .translator import Translator

# NumPy's names for functions that the formula language has too.
UFUNCS = frozenset(
    """add subtract multiply divide true_divide floor_divide remainder fmod power float_power negative absolute fabs
    sign square sqrt cbrt hypot exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan arctan2 sinh
    cosh tanh arcsinh arccosh arctanh floor ceil trunc rint copysign minimum maximum fmin fmax degrees radians
    deg2rad rad2deg isnan isinf isfinite less less_equal greater greater_equal equal not_equal logical_and
    logical_or logical_xor logical_not bitwise_and bitwise_or bitwise_xor invert left_shift right_shift""".split()
)
_OF_SCIPY = "ndtri", "ndtr", "erf", "erfc"
_OF_COMPLEX: dict[str, Handler] = {
    "exp": library.complex_exp,
    "log": library.complex_log,
    "sqrt": library.complex_sqrt,
    "sin": library.complex_sin,
    "cos": library.complex_cos,
    "tan": library.complex_tan,
    "sinh": library.complex_sinh,
    "cosh": library.complex_cosh,
    "tanh": library.complex_tanh,
    "arcsin": library.complex_asin,
    "arccos": library.complex_acos,
    "arctan": library.complex_atan,
    "arcsinh": library.complex_asinh,
    "arccosh": library.complex_acosh,
    "arctanh": library.complex_atanh,
    "log10": library.complex_log10,
    "isnan": library.complex_isnan,
    "isinf": library.complex_isinf,
    "isfinite": library.complex_isfinite,
    "absolute": library.modulus,
    "conjugate": library.conjugate,
}


def conjugate(t: Translator, z: Any) -> Any:
    return t.inline(library.conjugate, z) if isinstance(z, Complex) else real(z)


def apply_ufunc(ufunc: np.ufunc, t: Translator, *arguments: Any) -> Any:
    """It has the type of NumPy's own loop."""
    w, name = t.writer, ufunc.__name__
    if len(arguments) != ufunc.nin:
        raise Unsupported(f"{name} takes {ufunc.nin} arguments here")
    if name == "conjugate" or (name in _OF_COMPLEX and isinstance(arguments[0], Complex)):
        return conjugate(t, arguments[0]) if name == "conjugate" else _of_complex(name, t, arguments[0])
    if name in _OF_SCIPY:
        return of_reals(name, 1, t, *arguments)
    if name not in UFUNCS:
        raise Unsupported(f"numpy.{name} cannot be called here; docs/python.md lists the functions")
    operands = [real(x) for x in arguments]
    for x in [x for x in operands if x.dtype.kind == "f"]:  # in Numba, a whole number adopts a real one's type
        operands = [each if each.dtype.kind == "f" else w.cast(each, x.dtype) for each in operands]
    try:
        result = w.held(ufunc(*(np.empty(0, x.dtype) for x in operands)).dtype)
    except TypeError:
        raise Unsupported(f"numpy.{name} does not take {' and '.join(map(describe, operands))}; use a cast") from None
    common = w.held(np.result_type(*(x.dtype for x in operands))) if result == BOOL else result
    value = w.let(result, f"{result.name}({name}({', '.join(w.text_as(x, common) for x in operands)}))")
    return as_extreme(value, min if name == "minimum" else max, *operands) if name.endswith("imum") else value


def as_extreme(value: Scalar, function: Any, a: Scalar, b: Scalar) -> Scalar:
    """With the bounds of the least or the greatest of two numbers."""
    if value.dtype.kind == "f":
        return value
    low, high = map(function, bounds_of(a), bounds_of(b))
    return bounded(value, (low, high))


def _of_complex(name: str, t: Translator, z: Any) -> Any:
    if not isinstance(z, Complex):
        z = _complex(t, z)
    result = t.inline(_OF_COMPLEX[name], z)
    return convert(t.writer, result, z.dtype) if isinstance(result, Complex) else result


def _complex_log(t: Translator, z: Any, base: Any = None) -> Any:
    if base is None:
        return _of_complex("log", t, z)
    logarithms = (_of_complex("log", t, convert(t.writer, x, np.dtype(complex))) for x in (z, base))
    return convert(t.writer, binary(t, "/", *logarithms), unified(_complex(t, z).dtype, _complex(t, base).dtype))


def of_reals(name: str, count: int, t: Translator, *arguments: Any) -> Any:
    if name == "log" and len(arguments) == 2:
        return t.inline(library.logarithm, *arguments)
    if len(arguments) != count:
        raise Unsupported(f"math.{name} takes {count} argument{'s' * (count > 1)} here")
    operands = [real(x) for x in arguments]
    return numbers.apply(t.writer, name, numbers.real_type(t.writer, *(x.dtype for x in operands)), *operands)


def _rounded(name: str, t: Translator, x: Any) -> Scalar:
    if t.writer.is_cuda and name != "rint":
        return numbers.apply(t.writer, name, real(x).dtype if real(x).dtype.kind == "f" else t.writer.real, x)
    dtype = UINT64 if real(x).dtype.kind == "u" and name != "rint" else INT64
    return t.writer.let(dtype, f"{dtype.name}({name}({x.text}))")


def _test(name: str, t: Translator, x: Any) -> Scalar:
    return t.writer.let(BOOL, f"{name}({real(x).text})")


def _written_in_python(function: Handler, t: Translator, *arguments: Any) -> Any:
    return t.inline(function, *arguments)


def _register_mathematics() -> None:
    unary = "sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh"
    for count, names in (
        (1, unary + " erf erfc gamma lgamma fabs degrees radians"),
        (2, "pow atan2 hypot copysign fmod"),
        (3, "fma"),
    ):
        for name in filter(functools.partial(hasattr, math), names.split()):
            HANDLERS[getattr(math, name)] = functools.partial(of_reals, name, count)
    HANDLERS[math.remainder] = lambda t, x, y: of_reals("ieee_remainder", 2, t, x, y)
    for handler, names in ((_rounded, "floor ceil trunc"), (_test, "isnan isinf isfinite")):
        for name in names.split():
            HANDLERS[getattr(math, name)] = functools.partial(handler, name)
    for name in _OF_COMPLEX.keys() - {"absolute", "conjugate"}:
        HANDLERS[getattr(cmath, name.replace("arc", "a"))] = functools.partial(_of_complex, name)
    HANDLERS[cmath.log] = _complex_log
    written: dict[Any, Handler] = {
        cmath.phase: library.phase,
        np.angle: library.phase,
        cmath.polar: library.polar,
        cmath.rect: library.rect,
    }
    HANDLERS.update({function: functools.partial(_written_in_python, own) for function, own in written.items()})


def _operator(symbol: str, t: Translator, a: Any, b: Any) -> Any:
    return binary(t, symbol, a, b)


def _register_operators() -> None:
    names = "add sub mul truediv floordiv mod pow and_ or_ xor lshift rshift lt le gt ge eq ne"
    for name, symbol in zip(names.split(), "+ - * / // % ** & | ^ << >> < <= > >= == !=".split()):
        HANDLERS[getattr(operator, name)] = functools.partial(_operator, symbol)


_register_mathematics()
_register_operators()
HANDLERS.update(
    {
        library.by_type: lambda t, x, *values: constant(values[x.dtype != np.float32].known, x.dtype),
        operator.neg: lambda t, a: numbers.unary(t.writer, "-", a),
        operator.not_: lambda t, a: numbers.unary(t.writer, "not", a),
        pow: lambda t, a, b: binary(t, "**", a, b),
        divmod: lambda t, a, b: (binary(t, "//", a, b), binary(t, "%", a, b)),
        np.where: lambda t, condition, a, b: numbers.select(t.writer, truth(t.writer, condition), a, b),
        np.clip: lambda t, x, low, high: apply_ufunc(np.minimum, t, apply_ufunc(np.maximum, t, x, low), high),
    }
)


@handles(int)
def _int(t: Translator, x: Any) -> Scalar:
    return real(x) if real(x).dtype.kind in "iu" else t.writer.cast(x, INT64)


@handles(float)
def _float(t: Translator, x: Any) -> Scalar:
    if isinstance(x, str) and x.lower().lstrip("+-") in ("inf", "infinity", "nan"):
        return constant(float(x), t.writer.real)
    return t.writer.cast(real(x), numbers.real_type(t.writer, real(x).dtype))


@handles(complex)
def _complex(t: Translator, x: Any, y: Any = None) -> Complex:
    if isinstance(x, Complex) and y is None:
        return x
    parts = real(x), constant(0, real(x).dtype) if y is None else real(y)
    dtype = parts[0].dtype if parts[0].dtype == parts[1].dtype == np.float32 else t.writer.real
    return Complex(t.writer.cast(parts[0], dtype), t.writer.cast(parts[1], dtype))


@handles(abs)
def _abs(t: Translator, x: Any) -> Any:
    if isinstance(x, Complex):
        return t.inline(library.modulus, x)
    dtype = np.dtype("int8") if real(x).dtype == BOOL else x.dtype
    return t.writer.let(dtype, f"{dtype.name}(abs({x.text}))")


@handles(math.gcd)
def _gcd(t: Translator, a: Any, b: Any) -> Any:
    for x in (a, b):
        whole(t.writer, x, "an argument of gcd")
    return t.inline(library.gcd, a, b)


@handles(round)
def _round(t: Translator, number: Any, ndigits: Any = None) -> Any:
    if ndigits is None:
        return _rounded("rint", t, number)
    if real(number).dtype.kind != "f":
        digits, (low, high) = whole(t.writer, ndigits, "ndigits"), bounds_of(number)
        if bounds_of(digits)[0] >= 0:
            return number
        if max(-low, high) > 2**52:
            fits = f"-{2**52} <= {number.text} <= {2**52}"
            t.writer.check(fits, OverflowError, "with these digits, round takes whole numbers up to 2^52; use //")
    return convert(
        t.writer, t.inline(library.round_to, real(number), whole(t.writer, ndigits, "ndigits")), number.dtype
    )


@handles(np.round, np.around)
def _numpy_round(t: Translator, a: Any, decimals: Any = None) -> Any:
    return numbers.apply(t.writer, "rint", real(a).dtype, a) if decimals is None else _round(t, a, decimals)
