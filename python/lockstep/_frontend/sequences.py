"""The functions of arrays and tuples: reductions, and what a loop runs through."""
from __future__ import annotations

import functools
import itertools
import math
import operator
from typing import TYPE_CHECKING, Any

import numpy as np

from .._types import DType
from . import library, mathematics, numbers, views
from .handlers import Method, handles
from .numbers import binary, convert, infix, real, truth, whole
from .values import INT64, Iteration, Range, Scalar, Unsupported, Vector, View, bounds_of, describe, integer
from .vectors import has_vector
from .writer import Writer

if TYPE_CHECKING:
    from .translator import Translator


_REDUCTIONS: dict[Any, str] = {
    operator.add: "sum({})",
    operator.mul: "prod({})",
    np.minimum: "min({})",
    np.maximum: "max({})",
    np.logical_or: "max(int64({} != 0))",
    np.logical_and: "min(int64({} != 0))",
}


def _fold(t: Translator, items: Any, step: Any, start: int | None = None, as_real: bool = False) -> Any:
    """Without a `start` the first element is that."""
    w = t.writer
    if not isinstance(items, (tuple, View)) or (items == () and start is None):
        raise Unsupported(f"expected an array or a tuple of numbers, and this is {describe(items)}")

    def initial(like: Any) -> Any:
        dtype = _total_type(t, like)
        return convert(w, integer(start or 0), w.real if as_real and dtype.kind not in "fc" else dtype)

    if isinstance(items, Vector) and items.whole and step in _REDUCTIONS:
        dtype = items.whole.dtype if start is None else initial(items.whole).dtype
        return w.let(dtype, f"{dtype.name}({_REDUCTIONS[step].format(items.whole.text)})")
    if isinstance(items, tuple):
        first = items[0] if start is None else initial(items[0] if items else integer(0))
        return functools.reduce(lambda total, item: t.call(step, total, item), items[start is None:], first)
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
    if len(items) == 1 and isinstance(items[0], Vector) and items[0].whole:
        return _fold(t, items[0], np.minimum if function is min else np.maximum)
    if len(items) != 2:
        step = Method(lambda t, _, a, b: _first_unless(function, symbol, w, a, b), None)
        return _fold(t, items[0] if len(items) == 1 else items, step)
    a, b = map(real, items)
    if w.is_cuda and a.dtype.kind == b.dtype.kind == "f":
        return numbers.apply(w, f"f{function.__name__}", np.promote_types(a.dtype, b.dtype), a, b)
    return _first_unless(function, symbol, w, a, b)


def _first_unless(function: Any, symbol: str, w: Writer, a: Any, b: Any) -> Scalar:
    return mathematics.as_extreme(real(numbers.select(w, infix(w, symbol, real(b), real(a)), b, a)), function, a, b)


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


def _running(symbol: str, t: Translator, a: Any) -> Vector:
    if not isinstance(a, Vector):
        raise Unsupported("cumsum and cumprod take a vector of integrate; here, write a loop")
    if a.whole and symbol == "+":
        return Vector.of(t.writer.let(_total_type(t, a.whole), f"cumsum({a.whole.text})"), len(a))
    return Vector(itertools.accumulate(a, lambda total, item: binary(t, symbol, total, item)))


handles(np.cumsum)(functools.partial(_running, "+"))
handles(np.cumprod)(functools.partial(_running, "*"))


@handles(np.dot)
def _dot(t: Translator, a: Any, b: Any) -> Any:
    if has_vector(a, b) and all(isinstance(x, (tuple, View)) for x in (a, b)):
        return _fold(t, binary(t, "*", a, b), operator.add, 0)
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
