"""Finds what a call or an attribute stands for."""
from __future__ import annotations

import functools
import inspect
from dataclasses import replace
from types import FunctionType
from typing import TYPE_CHECKING, Any, Callable

import numpy as np

from .._types import DType, NumberType, element_type
from . import helpers, mathematics, sequences, views  # noqa: F401 (sequences adds its handlers)
from .handlers import HANDLERS, Handler, Method, handles
from .numbers import convert, truth
from .values import (
    BOOL,
    INT64,
    Complex,
    Identity,
    Inner,
    Iteration,
    Neighbours,
    Range,
    Unsupported,
    Vector,
    View,
    constant,
    describe,
    integer,
    is_number,
)
from .vectors import elementwise, has_vector

if TYPE_CHECKING:
    from .translator import Translator

_MEASURES = "shape", "size", "ndim", "dtype", "flat", "T"  # of an array, which hide its records' fields
_ELEMENTWISE = abs, pow, np.where, np.clip, np.round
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


def dtype_of(value: Any) -> DType | None:
    """If it names a type of numbers or of records."""
    if isinstance(value, (NumberType, np.dtype, str)) or any(value is kind for kind in (bool, int, float, complex)):
        try:
            return element_type(np.dtype("int64" if value is int else value))
        except TypeError:
            return None
    return np.dtype(value) if isinstance(value, type) and issubclass(value, (np.number, np.bool_)) else None


def call(t: Translator, function: Any, arguments: list[Any], keywords: dict[str, Any]) -> Any:
    if has_vector(*arguments) and (isinstance(function, np.ufunc) or any(function is each for each in _ELEMENTWISE)):
        return elementwise(t.writer, lambda *numbers: call(t, function, list(numbers), keywords), *arguments)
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
        handler = functools.partial(mathematics.apply_ufunc, function)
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
            return Method(mathematics.conjugate, owner)
        if name == "value" and owner.dtype == INT64:  # of an Enum's member
            return replace(owner, member=None)
    elif isinstance(owner, tuple) and name in getattr(owner, "_fields", ()):
        return getattr(owner, name)
    elif isinstance(owner, View) and name in (owner.dtype.names or ()) and not (owner.shape and name in _MEASURES):
        return views.get_item(w, owner, name)
    elif isinstance(owner, (View, tuple)) and name in ("sum", "prod", "min", "max", "mean", "any", "all"):
        return Method(HANDLERS[getattr(np, name)], owner)
    elif isinstance(owner, Vector) and name in ("cumsum", "cumprod", "dot"):
        return Method(HANDLERS[getattr(np, name)], owner)
    elif isinstance(owner, Vector) and name in ("size", "shape"):
        return integer(len(owner)) if name == "size" else (integer(len(owner)),)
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


handles(np.real)(lambda t, z: attribute(t, z, "real"))
handles(np.imag)(lambda t, z: attribute(t, z, "imag"))
