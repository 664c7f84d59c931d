"""numba.cuda's functions on one number, and those of the math module that take a number apart."""
from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from ._frontend import numbers
from ._frontend.handlers import HANDLERS, handles
from ._frontend.mathematics import of_reals
from ._frontend.translator import Translator
from ._frontend.values import Scalar, Unsupported, describe
from ._intrinsics import _only_in_kernel


def popc(x: Any) -> Any:
    """How many of an integer's bits are set."""
    _only_in_kernel()


def clz(x: Any) -> Any:
    """How many of an integer's highest bits are 0."""
    _only_in_kernel()


def ffs(x: Any) -> Any:
    """The place of an integer's lowest bit that is set, from 1; 0 if there is none."""
    _only_in_kernel()


def brev(x: Any) -> Any:
    """An integer with its bits in the opposite order."""
    _only_in_kernel()


def fma(a: Any, b: Any, c: Any) -> Any:
    """a * b + c, rounded once."""
    _only_in_kernel()


def cbrt(x: Any) -> Any:
    """The cube root."""
    _only_in_kernel()


def _on_bits(name: str, t: Translator, x: Any) -> Scalar:
    if not isinstance(x, Scalar) or x.dtype.kind not in "iu":
        raise Unsupported(f"{name} takes an integer, and this is {describe(x)}; use a cast")
    return t.writer.let(x.dtype, f"{x.dtype.name}({name}({x.dtype.name}({x.text})))")


def _as_real(t: Translator, x: Any) -> Scalar:
    return t.writer.cast(numbers.real(x), numbers.real_type(t.writer, x.dtype))


def _taken_apart(name: str, t: Translator, x: Any) -> tuple[Scalar, Scalar]:
    w, whole = t.writer, _as_real(t, x)
    parts = Scalar(whole.dtype, w.name()), Scalar(np.dtype("int32") if name == "frexp" else whole.dtype, w.name())
    w.write(f"{parts[0].text}, {parts[1].text} = {name}({whole.text});")
    return parts


@handles(math.ldexp)
def _ldexp(t: Translator, x: Any, i: Any) -> Scalar:
    digits = _as_real(t, x)
    return t.writer.let(digits.dtype, f"ldexp({digits.text}, {numbers.whole(t.writer, i, 'the exponent').text})")


HANDLERS.update({function: functools.partial(_on_bits, function.__name__) for function in (popc, clz, ffs, brev)})
HANDLERS.update({function: functools.partial(_taken_apart, function.__name__) for function in (math.frexp, math.modf)})
HANDLERS[fma] = functools.partial(of_reals, "fma", 3)
HANDLERS[cbrt] = functools.partial(of_reals, "cbrt", 1)
