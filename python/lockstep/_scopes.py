"""The arrays that a kernel makes for itself: shared.array, local.array and const.array_like."""
from __future__ import annotations

import functools
import math
from typing import Any

from ._frontend import numbers, records, views
from ._frontend.calls import dtype_of
from ._frontend.handlers import HANDLERS, handles
from ._frontend.translator import Translator
from ._frontend.values import Memory, Unsupported, View, describe, integer
from ._intrinsics import _only_in_kernel
from ._types import DType


class shared:
    """Memory that the threads of a group share."""

    @staticmethod
    def array(shape: int | tuple[int, ...], dtype: Any) -> Any:
        """An array of a constant shape, whose elements are undefined. The shape 0 gives the launch's shared bytes."""
        _only_in_kernel()


class local:
    """A thread's own memory."""

    @staticmethod
    def array(shape: int | tuple[int, ...], dtype: Any) -> Any:
        """An array of a constant shape, whose elements are undefined."""
        _only_in_kernel()


class const:
    """Memory that no kernel changes."""

    @staticmethod
    def array_like(ndarray: Any) -> Any:
        """A global or a closure's array, as it was when the kernel was compiled."""
        _only_in_kernel()


@handles(const.array_like)
def _constant(t: Translator, ndarray: Any) -> View:
    if not isinstance(ndarray, View):
        raise Unsupported(f"expected a NumPy array, and this is {describe(ndarray)}; pass others as arguments")
    return ndarray


def _declare(scope: str, t: Translator, shape: Any, dtype: Any) -> View:
    w = t.writer
    w.needs_kernel(f"{scope}.array")
    sides = [
        numbers.known(side, "each side of the shape") for side in (shape if isinstance(shape, tuple) else (shape,))
    ]
    element, is_dynamic = dtype_of(dtype), scope == "shared" and sides == [0]
    if element is None and isinstance(dtype, str):
        raise Unsupported(f"Invalid NumPy dtype specified: {dtype!r}; write one such as 'float32'")
    if element is None or (min(sides, default=0) < 1 and not is_dynamic):
        raise Unsupported(f"expected positive sides and a type of numbers, as in {scope}.array((16, 16), float32)")
    # As in CUDA, all calls of a device function have the same shared array, and all dynamic ones start at one place.
    site = (t.site, *t.path) if scope == "local" else None if is_dynamic else t.site
    if is_dynamic:
        sides = [w.shared_bytes // element.itemsize]

    def flat_array(path: str, word: DType, words: int) -> str:
        return w.declare(scope, (site, path and (element, path)), word, words * math.prod(sides))

    part = views.part_of(element)
    memory: Memory = (
        records.separate(w, element, flat_array)
        if element.names
        else flat_array("", w.held(part) if part.itemsize == 8 else part, element.itemsize // part.itemsize)
    )
    if isinstance(memory, str) and element.kind != "c":
        w.shapes[memory] = tuple(sides)
    return views.dense(w, memory, w.held(element), [integer(side) for side in sides])


HANDLERS[shared.array] = functools.partial(_declare, "shared")
HANDLERS[local.array] = functools.partial(_declare, "local")
