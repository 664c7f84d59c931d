"""The functions and attributes that a program may use."""
from __future__ import annotations

import cmath
import functools
import inspect
import math
import operator
from dataclasses import dataclass, replace
from types import FunctionType
from typing import TYPE_CHECKING, Any, Callable

import numpy as np

from .._types import DType, NumberType, element_type
from . import helpers, library, numbers, views
from .numbers import binary, convert, infix, real, truth, whole
from .values import (
    BOOL,
    INT64,
    UINT64,
    Complex,
    Identity,
    Inner,
    Iteration,
    Neighbours,
    Range,
    Scalar,
    Unsupported,
    View,
    bounded,
    bounds_of,
    constant,
    describe,
    integer,
    is_number,
    unified,
)
from .writer import Writer

if TYPE_CHECKING:
    from .interpreter import Translator

Handler = Callable[..., Any]  # of the translator, and the call's arguments
HANDLERS: dict[Any, Handler] = {}

# NumPy's names for functions that the formula language has too.
UFUNCS = frozenset(
    """add subtract multiply divide true_divide floor_divide remainder fmod power float_power negative absolute fabs
    sign square sqrt cbrt hypot exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan arctan2 sinh
    cosh tanh arcsinh arccosh arctanh floor ceil trunc rint copysign minimum maximum fmin fmax degrees radians
    deg2rad rad2deg isnan isinf isfinite less less_equal greater greater_equal equal not_equal logical_and
    logical_or logical_xor logical_not bitwise_and bitwise_or bitwise_xor invert left_shift right_shift""".split()
)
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
_MEASURES = "shape", "size", "ndim", "dtype", "flat", "T"  # of an array, which hide its records' fields
_ADVICE = {
    **dict.fromkeys(
        ("zeros", "ones", "empty", "full", "array", "zeros_like", "empty_like", "list"),
        "pass an array in, or write lockstep.local.array(shape, dtype)",
    ),
    **dict.fromkeys(
        ("random", "rand", "randn", "uniform", "normal", "randint", "gauss"),
        "under jit, lockstep.random has random numbers",
    ),
}
# What to write for the attributes of numba.cuda, and of its arrays, that Lockstep has not.
INSTEAD = {
    name: advice
    for names, advice in {
        "cg": "groups cannot wait for each other; end the kernel there, and launch the rest as another",
        "libdevice": "use math",
        "view": "call view on the device array, and pass the result",
        "as_cuda_array from_cuda_array_interface": "OpenCL cannot reach CUDA's memory; copy it through NumPy",
        "compile_ptx compile_ptx_for_current_device declare_device": "there is no PTX; write the function in Python",
    }.items()
    for name in names.split()
}


@dataclass(frozen=True, eq=False)
class Method:
    handler: Handler
    owner: Any


def handles(*functions: Any) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        HANDLERS.update(dict.fromkeys(functions, handler))
        return handler

    return register


def dtype_of(value: Any) -> DType | None:
    """If it names a type of numbers or of records."""
    if isinstance(value, (NumberType, np.dtype, str)) or any(value is kind for kind in (bool, int, float, complex)):
        try:
            return element_type(np.dtype("int64" if value is int else value))
        except TypeError:
            return None
    return np.dtype(value) if isinstance(value, type) and issubclass(value, (np.number, np.bool_)) else None


def call(t: Translator, function: Any, arguments: list[Any], keywords: dict[str, Any]) -> Any:
    if isinstance(function, Method):
        handler, arguments = function.handler, [function.owner, *arguments]
    elif isinstance(function, Inner):
        return t.run(function.function, t.bind(function.function, arguments, keywords, function.defaults), function)
    elif isinstance(function, type) and issubclass(function, tuple) and hasattr(function, "_fields"):
        handler = functools.partial(_named_tuple, function)
    elif hasattr(function, "_inlined"):
        return function._inlined(t, *arguments, **keywords)
    elif hasattr(function, "py_func"):  # one of Numba's own
        return helpers.call_numbas(t, function, arguments, keywords)
    elif callable(function) and getattr(function, "__hash__") and function in HANDLERS:
        handler = HANDLERS[function]
    elif isinstance(function, np.ufunc):
        handler = functools.partial(_ufunc, function)
    elif isinstance(function, type) and issubclass(function, BaseException):
        if not all(isinstance(argument, str) for argument in arguments):
            raise Unsupported("an exception's message must be constant text")
        return function(*arguments)
    elif dtype_of(function) is not None and not isinstance(function, str):
        handler = functools.partial(_cast, dtype_of(function))
    elif isinstance(function, FunctionType) and not (function.__module__ or "").startswith(("numpy", "scipy")):
        return t.inline(function, *arguments, **keywords)
    else:
        advice = _ADVICE.get(describe(function), "docs/python.md lists the functions")
        raise Unsupported(f"{describe(function)} cannot be called here; {advice}")
    try:
        inspect.signature(handler).bind(t, *arguments, **keywords)
    except TypeError as error:
        raise Unsupported(f"this call is not supported with these arguments: {error}") from None
    return _handled(t, handler, arguments, keywords)


def _handled(t: Translator, handler: Handler, arguments: list[Any], keywords: dict[str, Any]) -> Any:
    """An operation on a variable that names one of several arrays, such as an atomic one, is done for each."""
    mark = t.writer.mark()
    try:
        return handler(t, *arguments, **keywords)
    except views.SeveralArrays as several:
        if not arguments or arguments[0] is not several.view:
            raise
        t.writer.undo(mark)
        return views.each_choice(t.writer, several.view, lambda one: handler(t, one, *arguments[1:], **keywords))


def _named_tuple(kind: type, t: Translator, /, *arguments: Any, **keywords: Any) -> Any:
    try:
        return t.lift(kind(*arguments, **keywords))
    except TypeError as error:
        raise Unsupported(str(error)) from None


def _reshape(t: Translator, view: View, *shape: Any) -> View:
    t.writer.needs_kernel("reshape")
    return views.reshaped(t.writer, view, shape[0] if len(shape) == 1 and isinstance(shape[0], tuple) else shape)


def attribute(t: Translator, owner: Any, name: str) -> Any:
    w = t.writer
    if is_number(owner):
        if name in ("real", "imag"):
            return (
                getattr(owner, name)
                if isinstance(owner, Complex)
                else owner
                if name == "real"
                else constant(0, owner.dtype)
            )
        if name == "conjugate":
            return Method(_conjugate, owner)
        if name == "value" and owner.dtype == INT64:  # of an Enum's member
            return replace(owner, member=None)
    elif isinstance(owner, tuple) and name in getattr(owner, "_fields", ()):
        return getattr(owner, name)
    elif isinstance(owner, View) and name in (owner.dtype.names or ()) and not (owner.shape and name in _MEASURES):
        return views.get_item(w, owner, name)
    elif isinstance(owner, (View, tuple)) and name in ("sum", "prod", "min", "max", "mean", "any", "all"):
        return Method(HANDLERS[getattr(np, name)], owner)
    elif isinstance(owner, View):
        properties: dict[str, Callable[[], Any]] = {
            "shape": lambda: owner.shape,
            "size": lambda: views.size_of(w, owner),
            "ndim": lambda: integer(len(owner.shape)),
            "dtype": lambda: owner.dtype,
            "flat": lambda: views.flat(w, owner),
            "T": lambda: replace(owner, shape=owner.shape[::-1], strides=owner.strides[::-1]),
            "itemsize": lambda: integer(owner.dtype.itemsize),
            "real": lambda: views.component(w, owner, "real"),
            "reshape": lambda: Method(_reshape, owner),
            "ravel": lambda: Method(lambda t, view: _reshape(t, view, integer(-1)), owner),
            "fill": lambda: Method(lambda t, view, value: views.set_item(t, view, (), value), owner),
        }
        if name == "imag" and owner.dtype.kind == "c":
            return views.component(w, owner, name)
        if name in properties:
            return properties[name]()
    elif hasattr(owner, "_attribute"):
        return owner._attribute(t, name)
    elif not isinstance(owner, (Neighbours, Range, Iteration, tuple)) and hasattr(owner, name):
        return t.frozen(Identity(owner), name, lambda: getattr(owner, name))
    advice = INSTEAD.get(name, "docs/python.md lists what there is")
    raise Unsupported(f"{describe(owner)} has no attribute {name} here; {advice}")


def _cast(dtype: DType, t: Translator, x: Any) -> Any:
    return truth(t.writer, x) if dtype == BOOL else convert(t.writer, x, dtype)


def _conjugate(t: Translator, z: Any) -> Any:
    return t.inline(library.conjugate, z) if isinstance(z, Complex) else real(z)


def _ufunc(ufunc: np.ufunc, t: Translator, *arguments: Any) -> Any:
    """It has the type of NumPy's own loop."""
    w, name = t.writer, ufunc.__name__
    if len(arguments) != ufunc.nin:
        raise Unsupported(f"{name} takes {ufunc.nin} arguments here")
    if name == "conjugate" or (name in _OF_COMPLEX and isinstance(arguments[0], Complex)):
        return _conjugate(t, arguments[0]) if name == "conjugate" else _of_complex(name, t, arguments[0])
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
    return _as_extreme(value, min if name == "minimum" else max, *operands) if name.endswith("imum") else value


def _as_extreme(value: Scalar, function: Any, a: Scalar, b: Scalar) -> Scalar:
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
        np.real: lambda t, z: attribute(t, z, "real"),
        np.imag: lambda t, z: attribute(t, z, "imag"),
        np.where: lambda t, condition, a, b: numbers.select(t.writer, truth(t.writer, condition), a, b),
        np.clip: lambda t, x, low, high: _ufunc(np.minimum, t, _ufunc(np.maximum, t, x, low), high),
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


def _fold(t: Translator, items: Any, step: Any, start: int | None = None, as_real: bool = False) -> Any:
    """Without a `start` the first element is that."""
    w = t.writer
    if not isinstance(items, (tuple, View)) or (items == () and start is None):
        raise Unsupported(f"expected an array or a tuple of numbers, and this is {describe(items)}")

    def initial(like: Any) -> Any:
        dtype = _total_type(t, like)
        return convert(w, integer(start or 0), w.real if as_real and dtype.kind not in "fc" else dtype)

    if isinstance(items, tuple):
        first = items[0] if start is None else initial(items[0] if items else integer(0))
        return functools.reduce(lambda total, item: call(t, step, [total, item], {}), items[start is None:], first)
    elements = views.flat(w, items)
    if start is not None:
        return t.inline(library.fold, elements, initial(items), step)
    if not elements.numbers.stop.known:
        w.check(f"{elements.numbers.stop.text} > 0", ValueError, "an empty array has no least or greatest element")
    return t.inline(library.fold, elements, views.element(w, items, items.offset), step)


def _total_type(t: Translator, items: Any) -> DType:
    dtype: DType = items.dtype if isinstance(items, View) else numbers.number(items).dtype
    return dtype if dtype.kind in "fc" else numbers.arithmetic_type(t.writer, dtype)


def _extreme(function: Any, symbol: str, t: Translator, *items: Any) -> Any:
    """As in Python, the first stays unless the next is beyond it. On Numba's CUDA target, two reals skip a NaN."""
    w = t.writer
    if len(items) != 2:
        step = Method(lambda t, _, a, b: _first_unless(function, symbol, w, a, b), None)
        return _fold(t, items[0] if len(items) == 1 else items, step)
    a, b = map(real, items)
    if w.is_cuda and a.dtype.kind == b.dtype.kind == "f":
        return numbers.apply(w, f"f{function.__name__}", np.promote_types(a.dtype, b.dtype), a, b)
    return _first_unless(function, symbol, w, a, b)


def _first_unless(function: Any, symbol: str, w: Writer, a: Any, b: Any) -> Scalar:
    return _as_extreme(real(numbers.select(w, infix(w, symbol, real(b), real(a)), b, a)), function, a, b)


handles(min)(functools.partial(_extreme, min, "<"))
handles(max)(functools.partial(_extreme, max, ">"))
handles(np.min, np.amin)(lambda t, a: _fold(t, a, np.minimum))
handles(np.max, np.amax)(lambda t, a: _fold(t, a, np.maximum))
handles(sum, np.sum)(lambda t, a: _fold(t, a, operator.add, 0))
handles(math.prod, np.prod)(lambda t, a: _fold(t, a, operator.mul, 1))
handles(any, np.any)(lambda t, a: truth(t.writer, _fold(t, a, np.logical_or, 0)))
handles(all, np.all)(lambda t, a: truth(t.writer, _fold(t, a, np.logical_and, 1)))


@handles(np.mean)
def _mean(t: Translator, a: Any) -> Any:
    total = _fold(t, a, operator.add, 0, as_real=True)
    return binary(t, "/", total, views.size_of(t.writer, a) if isinstance(a, View) else integer(len(a)))


@handles(np.dot)
def _dot(t: Translator, a: Any, b: Any) -> Any:
    if not all(isinstance(x, View) and len(x.shape) == 1 for x in (a, b)):
        raise Unsupported("dot takes two arrays of one axis here; for more, write a loop")
    return t.inline(library.dot, a, b, convert(t.writer, integer(0), _total_type(t, a)))


@handles(range)
def _range(t: Translator, first: Any, stop: Any = None, step: Any = None) -> Range:
    """As in Numba, a real number is truncated."""
    given = [t.writer.cast(real(x), INT64) for x in (first, stop, step) if x is not None]
    if len(given) == 3 and given[2].known == 0:
        raise Unsupported("the step of range cannot be 0")
    if len(given) == 3 and t.writer.checks_indices and bounds_of(given[2])[0] <= 0 <= bounds_of(given[2])[1]:
        t.writer.check(f"{given[2].text} != 0", ValueError, "the step of range cannot be 0")
    return views.counting(given[0]) if len(given) == 1 else Range(*(given + [integer(1)])[:3])


@handles(len)
def _len(t: Translator, items: Any) -> Scalar:
    if isinstance(items, View) and items.shape:
        return items.shape[0]
    if not isinstance(items, (tuple, Range)):
        raise Unsupported(f"{describe(items)} has no len")
    return integer(len(items)) if isinstance(items, tuple) else views.length_of(t.writer, items)


@handles(zip)
def _zip(t: Translator, first: Any, *others: Any) -> Iteration:
    w = t.writer
    columns = [views.iteration(w, items) for items in (first, *others)]
    count = _extreme(min, "<", t, tuple(views.length_of(w, items.numbers) for items in columns))
    return Iteration(views.counting(count), lambda place: tuple(views.nth(w, each, place) for each in columns), True)


@handles(enumerate)
def _enumerate(t: Translator, iterable: Any, start: Any = integer(0)) -> Iteration:
    w, items = t.writer, views.iteration(t.writer, iterable)
    return Iteration(
        views.counting(views.length_of(w, items.numbers)),
        lambda place: (infix(w, "+", place, whole(w, start, "start")), views.nth(w, items, place)),
        True,
    )


@handles(reversed)
def _reversed(t: Translator, sequence: Any) -> Iteration:
    w, items = t.writer, views.iteration(t.writer, sequence)
    last = infix(w, "-", views.length_of(w, items.numbers), integer(1))
    return Iteration(Range(last, integer(-1), integer(-1)), lambda place: views.nth(w, items, place), True)
