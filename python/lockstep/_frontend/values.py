"""What stands on the stack while a function is translated, and what becomes of it where two ways meet.

Beside the classes here, a value may be a tuple or a slice of values, or any object that is known beforehand, such as a
module, a function or None.
"""
from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, Callable, Iterator, Sequence, Union

import numpy as np

from .._types import DType, tuple_like

BOOL, INT64, UINT64, FLOAT32, FLOAT64 = map(np.dtype, ("bool", "int64", "uint64", "float32", "float64"))
Bounds = tuple[int, int]  # the least and the greatest value
Frozen = dict[Any, Any]  # the globals, closure variables and attributes that a function has read, by owner and name


class Unsupported(Exception):
    """What is wrong and what to write. The interpreter adds the line."""


@dataclass(frozen=True)
class Scalar:
    dtype: DType
    text: str  # a name or a literal; empty in a template, for a number that varies
    known: Any = field(default=None, compare=False)  # of a constant
    bounds: Bounds | None = field(default=None, compare=False)  # of a whole number, if narrower than its type's
    member: Any = field(default=None, compare=False)  # of an Enum, if it is the value of one


class Identity:
    """A key for an object that may have no hash."""

    def __init__(self, owner: Any) -> None:
        self.owner = owner

    def __hash__(self) -> int:
        return id(self.owner)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Identity) and other.owner is self.owner


class Listed(tuple[Any, ...]):
    """A list. It is read as a tuple is, and cannot be changed."""


class Vector(tuple[Any, ...]):
    """A vector of integrate, on which arithmetic acts as on NumPy's arrays."""

    whole: Scalar | None = None  # the formula's own vector, if the elements are all those of one

    @classmethod
    def of(cls, whole: Scalar, size: int) -> Vector:
        vector = cls(Scalar(whole.dtype, f"{whole.dtype.name}({whole.text}[{place}])") for place in range(size))
        vector.whole = whole
        return vector


@dataclass(frozen=True)
class Complex:
    real: Scalar
    imag: Scalar

    @property
    def dtype(self) -> DType:
        return np.dtype(f"c{2 * self.real.dtype.itemsize}")


@dataclass(frozen=True)
class View:
    """Elements of one of a kernel's flat arrays, or of a table of constants. A complex one takes two places there.

    A view of records without axes is one record.
    """

    array: Memory | OneOf
    dtype: DType
    offset: Scalar
    shape: tuple[Scalar, ...]
    strides: tuple[Scalar, ...]


@dataclass(frozen=True)
class Records:
    """Where records lie. Each field has its view in record 0, and the step to the next record, or else a problem."""

    fields: tuple[tuple[str, tuple[View, int] | str], ...]


Memory = Union[str, tuple[Scalar, ...], Records]


@dataclass(frozen=True)
class OneOf:
    """The memory of a variable that names one of several arrays."""

    choices: tuple[Memory, ...]
    which: Scalar


@dataclass(frozen=True)
class Inner:
    """A function that is defined within another."""

    function: Any
    owner: Any  # the Frame whose variables it sees
    defaults: tuple[Any, ...]


@dataclass(frozen=True)
class Neighbours:
    """A stencil's input, whose indices are relative."""

    name: str
    dtype: DType
    ndim: int


@dataclass(frozen=True)
class Range:
    start: Scalar
    stop: Scalar
    step: Scalar


@dataclass(frozen=True, eq=False)
class Iteration:
    """What a `for` runs through: an item for each number of a range."""

    numbers: Range
    item: Callable[[Scalar], Any]
    is_iterator: bool = False  # which a loop uses up, as it does a zip


@dataclass(frozen=True)
class Unusable:
    """A variable whose ways disagree. That is an error only if it is read."""

    reason: str


UNSET = Unusable("it has no value yet")


def constant(number: Any, dtype: DType) -> Scalar:
    with np.errstate(over="ignore"):
        known = dtype.type(number).item()
    return Scalar(dtype, f"{dtype.name}({int(known) if dtype == BOOL else known!r})", known)


def integer(number: int) -> Scalar:
    return constant(number, INT64)


def bounds_of(x: Scalar) -> Bounds:
    """Of a whole number or a boolean."""
    if x.known is not None:
        return int(x.known), int(x.known)
    return x.bounds or ((0, 1) if x.dtype == BOOL else (np.iinfo(x.dtype).min, np.iinfo(x.dtype).max))


def bounded(x: Scalar, bounds: Bounds | None) -> Scalar:
    """With the bounds of its exact value, unless it may have wrapped round."""
    if bounds is None or x.dtype.kind not in "iu":
        return x
    limits = np.iinfo(x.dtype)
    return replace(x, bounds=bounds) if limits.min <= bounds[0] <= bounds[1] <= limits.max else x


def is_number(value: Any) -> bool:
    return isinstance(value, (Scalar, Complex))


def describe(value: Any) -> str:
    if is_number(value):
        return str(value.dtype.name)
    if isinstance(value, View) and value.dtype.names and not value.shape:
        return "a record"
    if isinstance(value, (View, Neighbours)):
        return "an array"
    if isinstance(value, Inner):
        return "an inner function"
    if isinstance(value, tuple):
        return f"a {'vector' if isinstance(value, Vector) else 'tuple'} of {len(value)}"
    return "None" if value is None else str(getattr(value, "__name__", f"a {type(value).__name__.lower()}"))


def unified(a: DType, b: DType) -> DType:
    """The type of a variable that takes both."""
    return np.promote_types(a, b)


def choices_of(view: View) -> tuple[Memory, ...]:
    return view.array.choices if isinstance(view.array, OneOf) else (view.array,)


def widened(view: View, others: Sequence[Memory]) -> View:
    """The same view, as one of the `others` and then of its own choices."""
    own = choices_of(view)
    choices = tuple(dict.fromkeys((*others, *own)))
    if choices == own:
        return view
    places = [integer(choices.index(each)) for each in own]
    if not isinstance(view.array, OneOf):
        return replace(view, array=OneOf(choices, places[0]))
    which = view.array.which.text and f"choose({view.array.which.text}, {', '.join(each.text for each in places)})"
    return replace(view, array=OneOf(choices, Scalar(INT64, which)))


def _parts(value: Any) -> tuple[Any, Sequence[Any]]:
    """What two values must share to be merged part by part, and the parts."""
    if isinstance(value, tuple):
        return (len(value), getattr(value, "_fields", None)), value
    if isinstance(value, Complex):
        return Complex, (value.real, value.imag)
    if isinstance(value, View):
        which = value.array.which if isinstance(value.array, OneOf) else None
        return (choices_of(value), value.dtype, len(value.shape)), (value.offset, value.shape, value.strides, which)
    if isinstance(value, Inner):
        return (value.function, value.owner), value.defaults
    if isinstance(value, Range):
        return Range, (value.start, value.stop, value.step)
    return None, ()


def _with_parts(value: Any, parts: Sequence[Any]) -> Any:
    if isinstance(value, View):
        array = value.array if parts[3] is None else OneOf(choices_of(value), parts[3])
        return View(array, value.dtype, *parts[:3])
    if isinstance(value, Inner):
        return replace(value, defaults=tuple(parts))
    if isinstance(value, (Complex, Range)):
        return type(value)(*parts)
    if isinstance(value, Vector) and value == tuple(parts):
        return value
    return tuple_like(value, parts) if isinstance(value, tuple) else value


def _like(template: Any, value: Any) -> Any:
    if isinstance(template, Complex) and isinstance(value, Scalar):
        return Complex(value, constant(0, value.dtype))
    if isinstance(template, View) and isinstance(value, View):
        return widened(value, choices_of(template))
    return value


def merged(a: Any, b: Any, keeps_unsigned: bool) -> Any:
    """A template for a variable that is `a` on one way and `b` on another. For `keeps_unsigned`, see Writer."""
    if a is UNSET:
        a, b = b, a
    b = _like(a, b)
    a = _like(b, a)
    if isinstance(a, Scalar) and b is UNSET:
        return Scalar(a.dtype, "")
    if isinstance(a, Scalar) and isinstance(b, Scalar):
        if keeps_unsigned and {a.dtype, b.dtype} == {INT64, UINT64} and min(bounds_of(a) + bounds_of(b)) >= 0:
            return Scalar(UINT64, "")
        return a if a == b else Scalar(unified(a.dtype, b.dtype), "")
    kind, parts = _parts(a)
    if kind is not None and (b is UNSET or kind == _parts(b)[0]):
        others = [UNSET] * len(parts) if b is UNSET else _parts(b)[1]
        joined = [merged(part, other, keeps_unsigned) for part, other in zip(parts, others)]
        return next((part for part in joined if isinstance(part, Unusable)), _with_parts(a, joined))
    if a is b or b is UNSET or isinstance(a, Unusable) or (isinstance(a, Neighbours) and a == b):
        return a
    if isinstance(b, Unusable):
        return b
    if isinstance(a, View) and isinstance(b, View):
        first, second = (f"{view.dtype}[{','.join(':' * len(view.shape))}]" for view in (a, b))
        return Unusable(f"it is {first} on one way to here, and {second} on another; give each a name of its own")
    if isinstance(a, (View, Neighbours)) and isinstance(b, (View, Neighbours)):
        return Unusable("it is one array on one way to here, and another on another; give each a name of its own")
    return Unusable(f"it is {describe(a)} on one way to here, and {describe(b)} on another; give it one type")


def named(template: Any, new_name: Callable[[], str]) -> Any:
    """The template with a new variable for each number that varies."""
    if isinstance(template, Scalar):
        return template if template.text else Scalar(template.dtype, new_name())
    return _with_parts(template, [named(part, new_name) for part in _parts(template)[1]])


def copies(template: Any, variables: Any, value: Any) -> Iterator[tuple[Scalar, Scalar]]:
    """Each of those variables, and what it takes from `value`. As in Numba, what is unset starts as zero."""
    if isinstance(template, Scalar):
        if not template.text:
            yield variables, constant(0, template.dtype) if value is UNSET else value
        return
    parts = _parts(template)[1]
    sources = [UNSET] * len(parts) if value is UNSET else _parts(_like(template, value))[1]
    for each in zip(parts, _parts(variables)[1], sources):
        yield from copies(*each)
