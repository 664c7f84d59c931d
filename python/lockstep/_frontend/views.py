"""Indexing: of a kernel's arrays, of constant tables, of tuples, and of a stencil's inputs."""
from __future__ import annotations

import enum
import itertools
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Callable, Sequence

import numpy as np

from .._types import DType, tuple_like
from . import library, numbers, records
from .numbers import infix, known, whole
from .values import (
    BOOL,
    INT64,
    Complex,
    Iteration,
    Memory,
    Neighbours,
    OneOf,
    Range,
    Scalar,
    Unsupported,
    Vector,
    View,
    bounds_of,
    choices_of,
    constant,
    describe,
    integer,
    is_number,
    widened,
)
from .writer import Writer

if TYPE_CHECKING:
    from .translator import Translator

MAX_TABLE = 1024


class SeveralArrays(Unsupported):
    """An operation needs to know its flat array. `each_choice` can do it for each one."""

    def __init__(self, view: View) -> None:
        super().__init__("this variable names one of several arrays; write the operation in each branch")
        self.view = view


def part_of(dtype: DType) -> DType:
    """The type of the flat array that holds such elements."""
    return np.dtype(f"f{dtype.itemsize // 2}") if dtype.kind == "c" else dtype


def dense(w: Writer, array: Memory, dtype: DType, shape: Sequence[Scalar]) -> View:
    strides = [integer(2 if dtype.kind == "c" else 1)]
    for side in shape[:0:-1]:
        strides.insert(0, infix(w, "*", side, strides[0]))
    return View(array, dtype, integer(0), tuple(shape), tuple(strides[: len(shape)]))


def size_of(w: Writer, view: View) -> Scalar:
    size = integer(1)
    for side in view.shape:
        size = infix(w, "*", size, side)
    return size


def _position(w: Writer, index: Any, side: Scalar, axis: int) -> Scalar:
    """A negative index counts from the end."""
    given = place = whole(w, index)
    low, high = bounds_of(given)
    if side.known is not None and 0 <= low and high < side.known:
        return given
    if given.known is None and index.dtype.kind == "i" and low < 0:
        place = w.let(INT64, f"{given.text} < 0 ? {given.text} + {side.text} : {given.text}")
    elif given.known is not None and given.known < 0:
        place = infix(w, "+", given, side)
    message = f"index {{0}} is out of bounds for axis {axis} with size {{1}}"
    if side.known is not None and -side.known <= low and high < side.known and index.dtype.kind == "i":
        return place
    if place.known is not None and side.known is not None and not (w.is_kernel and w.checks_indices):
        raise Unsupported(message.format(given.known, side.known))
    if not w.is_kernel:
        message = f"an index is out of bounds for axis {axis}" + f" with size {side.known}" * (side.known is not None)
    if w.checks_indices:
        w.check(f"uint64({place.text}) < uint64({side.text})", IndexError, message, given, side)
    return place


def _slice(w: Writer, part: slice, side: Scalar) -> tuple[Scalar, Scalar, Scalar]:
    """Its start, its length and its step."""
    step = 1 if part.step is None else known(part.step, "a slice's step")
    if step == 0:
        raise Unsupported("a slice's step cannot be 0")
    low, high = (integer(0), side) if step > 0 else (integer(-1), infix(w, "-", side, integer(1)))

    def bound(given: Any, default: Scalar) -> Scalar:
        if given is None:
            return default
        i = whole(w, given).text
        return w.let(INT64, f"clip({i} < 0 ? {i} + {side.text} : {i}, {low.text}, {high.text})")

    start, stop = bound(part.start, low if step > 0 else high), bound(part.stop, high if step > 0 else low)
    return start, length_of(w, Range(start, stop, integer(step))), integer(step)


def length_of(w: Writer, span: Range) -> Scalar:
    if None not in (span.start.known, span.stop.known) and span.step.known:
        return integer(len(range(span.start.known, span.stop.known, span.step.known)))
    distance = infix(w, "-", span.stop, span.start).text
    return w.let(
        INT64, f"max({distance}, 0)" if span.step.known == 1 else f"max(-(-{distance} // {span.step.text}), 0)"
    )


def narrowed(w: Writer, view: View, index: Any) -> View:
    if view.dtype.names and (isinstance(index, str) or (isinstance(index, Scalar) and not view.shape)):
        names = dict(enumerate(view.dtype.names))
        found: View = field(w, view, index if isinstance(index, str) else names.get(known(index, "a field"), ""))
        return found
    indices = list(index) if isinstance(index, tuple) else [index]
    ellipsis = next((i for i, each in enumerate(indices) if each is Ellipsis), len(indices))
    del indices[ellipsis:ellipsis + 1]
    if len(indices) > len(view.shape):
        raise Unsupported(f"the array has {len(view.shape)} axes, and here are {len(indices)} indices")
    indices[ellipsis:ellipsis] = [slice(None)] * (len(view.shape) - len(indices))
    offset, shape, strides = view.offset, [], []
    for axis, (each, side, stride) in enumerate(zip(indices, view.shape, view.strides)):
        if isinstance(each, slice):
            start, length, step = (integer(0), side, integer(1)) if each == slice(None) else _slice(w, each, side)
            shape.append(length)
            strides.append(infix(w, "*", stride, step))
        else:
            start = _position(w, each, side, axis)
        offset = infix(w, "+", offset, infix(w, "*", start, stride))
    return replace(view, offset=offset, shape=tuple(shape), strides=tuple(strides))


def _choose(w: Writer, items: Sequence[Scalar], place: Scalar) -> Scalar:
    if place.known is not None and 0 <= place.known < len(items):
        return items[int(place.known)]
    if len(set(items)) == 1:
        return items[0]
    return w.let(items[0].dtype, f"choose({place.text}, {', '.join(item.text for item in items)})")


def _pick(w: Writer, items: Sequence[Any], place: Scalar) -> Any:
    """From a tuple, at a place that only the running program knows."""
    if items and all(isinstance(item, tuple) and len(item) == len(items[0]) for item in items):
        return tuple_like(items[0], [_pick(w, column, place) for column in zip(*items)])
    if all(isinstance(item, View) for item in items) and len({(a.dtype, len(a.shape)) for a in items}) == 1:
        choices = tuple(dict.fromkeys(each for view in items for each in choices_of(view)))
        parts = _pick(w, [(a.offset, a.shape, a.strides) for a in items], place)
        if len(choices) == 1:
            return View(choices[0], items[0].dtype, *parts)
        wide: list[Any] = [widened(view, choices).array for view in items]
        return View(OneOf(choices, _choose(w, [each.which for each in wide], place)), items[0].dtype, *parts)
    if not items or not all(map(is_number, items)):
        raise Unsupported(
            "only a tuple of numbers or of like arrays can be run through or take a varying index; write each case out"
        )
    dtype = np.result_type(*{item.dtype for item in items})
    alike: list[Any] = [numbers.convert(w, item, dtype) for item in items]
    if dtype.kind == "c":
        return Complex(_choose(w, [z.real for z in alike], place), _choose(w, [z.imag for z in alike], place))
    return _choose(w, alike, place)


def each_choice(w: Writer, view: View, operation: Callable[[View], Any]) -> Any:
    """Does an operation in a branch for each array that the view may lie in. It gives a real number, or None."""
    if not isinstance(view.array, OneOf):
        return operation(view)
    name, result, last = w.name(), None, len(view.array.choices) - 1
    for place, array in enumerate(view.array.choices):
        w.write("} else " * (place > 0) + f"if {view.array.which.text} == {place} " * (place < last) + "{")
        result = operation(replace(view, array=array))
        if result is not None:
            w.write(f"{name} = {result.text};")
    w.write("}")
    return None if result is None else Scalar(result.dtype, name)


def field(w: Writer, view: View, name: str) -> Any:
    """Of a record, or of each one in an array."""
    fields = [records.field(w, replace(view, array=array), name) for array in choices_of(view)]
    return _pick(w, fields, view.array.which) if isinstance(view.array, OneOf) else fields[0]


def component(w: Writer, view: View, name: str) -> View:
    """The real or the imaginary parts of complex elements."""
    return replace(view, dtype=part_of(view.dtype), offset=infix(w, "+", view.offset, integer(int(name == "imag"))))


def reshaped(w: Writer, view: View, shape: Sequence[Any]) -> View:
    sides, size = [whole(w, side, "a side") for side in shape], size_of(w, view)
    for place in [place for place, side in enumerate(sides) if side.known == -1][:1]:
        sides[place] = infix(w, "//", size, size_of(w, replace(view, shape=(*sides[:place], *sides[place + 1:]))))
    own, wanted = (dense(w, choices_of(view)[0], view.dtype, each) for each in (view.shape, sides))
    fits = [f"{size_of(w, wanted).text} == {size.text}", *(f"{side.text} >= 0" for side in sides)]
    w.check(" && ".join(fits), ValueError, "the new shape has another number of elements")
    for side, stride, needed in zip(view.shape, view.strides, own.strides):
        if stride != needed:
            is_dense = f"{stride.text} == {needed.text} || {side.text} == 1 || {size.text} == 0"
            w.check(is_dense, ValueError, "only a contiguous array can be reshaped; pass a .copy() of it")
    return replace(view, shape=wanted.shape, strides=wanted.strides)


def value_of(w: Writer, view: View) -> Any:
    """The view itself, or its element if it has no axes."""
    return view if view.shape else element(w, view, view.offset)


def element(w: Writer, view: View, offset: Scalar) -> Any:
    if view.dtype.names:
        return replace(view, offset=offset, shape=(), strides=())
    if isinstance(view.array, OneOf):
        cell = replace(view, offset=offset)
        parts = [component(w, cell, name) for name in ("real", "imag")] if view.dtype.kind == "c" else [cell]
        loaded = [each_choice(w, part, lambda one: element(w, one, one.offset)) for part in parts]
        return Complex(*loaded) if view.dtype.kind == "c" else loaded[0]

    def load(place: Scalar) -> Scalar:
        if isinstance(view.array, tuple):
            return _choose(w, view.array, place)
        return w.read(part_of(view.dtype), f"{view.array}[{place.text}]")

    return Complex(load(offset), load(infix(w, "+", offset, integer(1)))) if view.dtype.kind == "c" else load(offset)


def _neighbours(w: Writer, array: Neighbours, index: Any) -> Any:
    """A slice gives all its cells, as one tuple."""
    indices = index if isinstance(index, tuple) else (index,)
    if len(indices) != array.ndim:
        raise Unsupported(f"the array has {array.ndim} axes, and here are {len(indices)} indices")

    def places(each: Any) -> list[str]:
        if not isinstance(each, slice):
            return [whole(w, each).text]
        ends = each.start, each.stop, integer(1) if each.step is None else each.step
        return [str(i) for i in range(*(known(end, "each end of a stencil's slice") for end in ends))]

    choices = map(places, indices)
    cells = tuple(w.read(array.dtype, f"{array.name}[{', '.join(cell)}]") for cell in itertools.product(*choices))
    return cells if any(isinstance(each, slice) for each in indices) else cells[0]


def member(value: enum.Enum) -> Any:
    """A member of an Enum is its value if that is a whole number, so that it can vary."""
    return replace(constant(value.value, INT64), member=value) if isinstance(value.value, int) else value


def get_item(w: Writer, owner: Any, index: Any) -> Any:
    if isinstance(owner, View):
        return value_of(w, narrowed(w, owner, index))
    if isinstance(owner, enum.EnumMeta) and index in owner.__members__:
        return member(owner[index])
    if isinstance(owner, Neighbours):
        return _neighbours(w, owner, index)
    if not isinstance(owner, tuple):
        raise Unsupported(f"{describe(owner)} takes no index")
    if isinstance(index, slice):
        ends = (index.start, index.stop, index.step)
        part = owner[slice(*(end if end is None else known(end, "each end of a tuple's slice") for end in ends))]
        return Vector(part) if isinstance(owner, Vector) else part
    place = _position(w, index, integer(len(owner)), 0)
    return owner[place.known] if place.known in range(len(owner)) else _pick(w, owner, place)


def writable(w: Writer, owner: Any) -> str:
    """The name of its flat array."""
    if isinstance(owner, Neighbours):
        raise Unsupported("a stencil cannot store into its input; return the cell's new value")
    if isinstance(owner, View) and isinstance(owner.array, OneOf):
        raise SeveralArrays(owner)
    if isinstance(owner, View) and owner.dtype.names:
        raise Unsupported("this takes an array of numbers; name a field of the records")
    if not isinstance(owner, View) or not isinstance(owner.array, str) or records.root(owner.array) in w.constants:
        raise Unsupported("only an array that is an argument, or made by local.array or shared.array, can be changed")
    w.written.add(owner.array)
    return owner.array


def set_item(t: Translator, owner: Any, index: Any, value: Any) -> None:
    w = t.writer
    if not isinstance(owner, View):
        writable(w, owner)
    view = narrowed(w, owner, index)
    if isinstance(view.array, OneOf):
        each_choice(w, view, lambda one: set_item(t, one, (), value))
    elif isinstance(value, View) and isinstance(value.array, OneOf):
        each_choice(w, value, lambda one: set_item(t, view, (), one))
    elif view.dtype.names:
        _set_records(t, view, value)
    else:
        _set_numbers(t, view, value)


def _set_records(t: Translator, view: View, value: Any) -> None:
    if not isinstance(value, View) or value.dtype != view.dtype:
        raise Unsupported(f"expected a record of the same type, and this is {describe(value)}; store each field")
    if view.shape and not value.shape:
        t.inline(library.fill, view, value)
        return
    for name in view.dtype.names or ():
        set_item(t, view, name, get_item(t.writer, value, name))


def _set_numbers(t: Translator, view: View, value: Any) -> None:
    w = t.writer
    array = writable(w, view)
    if isinstance(value, (View, tuple)):
        rank = len(value.shape) if isinstance(value, View) else 1
        if rank > len(view.shape):
            raise Unsupported(f"cannot store {describe(value)} here; give each element its own index")
        if isinstance(value, View) and value.array == array and view.shape:
            _copy_within(t, view, value)
        else:
            t.inline(library.copy if rank == len(view.shape) else library.fill, view, value)
    elif view.shape:
        t.inline(library.fill, view, value)
    elif view.dtype.kind == "c":
        z: Any = numbers.convert(w, value, view.dtype)
        w.write(f"{array}[{view.offset.text}] = {z.real.text};", f"{array}[{view.offset.text} + 1] = {z.imag.text};")
    else:
        w.write(f"{array}[{view.offset.text}] = {numbers.real(value).text};")


def _in_source_order(w: Writer, target: View, source: View) -> tuple[View, View]:
    """Both views, with their axes turned and sorted alike so that the source's elements come at rising places."""

    def either(condition: Scalar, a: Scalar, b: Scalar) -> Scalar:
        return numbers.real(numbers.select(w, condition, a, b))

    offsets, axes = [target.offset, source.offset], []
    for side, *strides in zip(target.shape, target.strides, source.strides):
        falls = infix(w, "<", strides[1], integer(0))
        first, sign = either(falls, infix(w, "-", side, integer(1)), integer(0)), either(falls, integer(-1), integer(1))
        offsets = [infix(w, "+", offset, infix(w, "*", first, stride)) for offset, stride in zip(offsets, strides)]
        axes.append([side, *(infix(w, "*", stride, sign) for stride in strides)])
    for i, j in itertools.combinations(range(len(axes)), 2):
        a, b = axes[i], axes[j]
        swaps = infix(w, "<", a[2], b[2])
        axes[i], axes[j] = ([either(swaps, *pair) for pair in zip(*pairs)] for pairs in ((b, a), (a, b)))
    shape, target_strides, source_strides = zip(*axes)
    return (
        replace(target, offset=offsets[0], shape=shape, strides=target_strides),
        replace(source, offset=offsets[1], shape=shape, strides=source_strides),
    )


def _holds(w: Writer, view: View, offset: Scalar) -> Scalar:
    """Whether an element lies there, for a view whose strides fall from axis to axis and are not negative."""
    rest = infix(w, "-", offset, view.offset).text
    for side, stride in zip(view.shape, view.strides):
        rest = w.let(INT64, f"{rest} - clip({rest} // {stride.text}, 0, {side.text} - 1) * {stride.text}").text
    return w.let(BOOL, f"{rest} == 0")


def _copy_within(t: Translator, target: View, source: View) -> None:
    """As memmove does, it goes in the direction in which each element is read before it is stored into."""
    w = t.writer
    repeats = len(target.shape) - len(source.shape)
    for side, other in zip(target.shape[repeats:], source.shape):
        w.check(f"{side.text} == {other.text}", ValueError, "cannot assign an array to one of another shape")
    source = replace(source, shape=target.shape, strides=(integer(0),) * repeats + source.strides)
    target, source = _in_source_order(w, target, source)
    size = size_of(w, target)

    def places(number: Scalar) -> tuple[Scalar, Scalar, Scalar]:
        to = _offset_of(w, target, number)
        return to, _offset_of(w, source, number), _holds(w, source, to)

    suspects = w.let(INT64, f"{_apart(w, target, source)} ? 0 : {size.text}")
    above, below = t.inline(library.hazards, Iteration(counting(suspects), places))
    w.check(
        f"!({above.text} {'||' if repeats else '&&'} {below.text})",
        ValueError,
        "the two slices overlap so that no order of copying is right; copy through a local.array, or swap in a loop",
    )

    def move(count: Scalar) -> None:
        number = w.let(INT64, f"{above.text} ? {size.text} - 1 - {count.text} : {count.text}")
        cell = replace(target, offset=_offset_of(w, target, number), shape=(), strides=())
        set_item(t, cell, (), element(w, source, _offset_of(w, source, number)))

    t.inline(library.exhaust, Iteration(counting(size), move))


def _apart(w: Writer, a: View, b: View) -> str:
    """Whether one view ends before the other starts."""

    def end(view: View, extreme: str) -> str:
        spans = (
            f" + {extreme}(({side.text} - 1) * {stride.text}, 0)" for side, stride in zip(view.shape, view.strides)
        )
        return view.offset.text + "".join(spans)

    return f"{end(a, 'max')} < {end(b, 'min')} || {end(b, 'max')} < {end(a, 'min')} || {size_of(w, a).text} == 0"


def counting(count: Scalar) -> Range:
    return Range(integer(0), count, integer(1))


def _offset_of(w: Writer, view: View, number: Scalar) -> Scalar:
    """Of the element that has this number in C order."""
    offset = view.offset
    for axis in reversed(range(len(view.shape))):
        place = infix(w, "%", number, view.shape[axis]) if axis else number
        number = infix(w, "//", number, view.shape[axis]) if axis else number
        offset = infix(w, "+", offset, infix(w, "*", place, view.strides[axis]))
    return offset


def flat(w: Writer, view: View) -> Iteration:
    return Iteration(counting(size_of(w, view)), lambda number: element(w, view, _offset_of(w, view, number)))


def iteration(w: Writer, value: Any) -> Iteration:
    if isinstance(value, Iteration):
        return value
    if isinstance(value, Range):
        return Iteration(value, lambda number: number)
    if isinstance(value, tuple):
        return Iteration(counting(integer(len(value))), lambda number: _pick(w, value, number))
    if not isinstance(value, View) or not value.shape:
        raise Unsupported(f"a for loop runs through a range, an array or a tuple, and this is {describe(value)}")
    if len(value.shape) == 1:
        return flat(w, value)
    return Iteration(counting(value.shape[0]), lambda number: narrowed(w, value, number))


def nth(w: Writer, items: Iteration, place: Scalar) -> Any:
    return items.item(infix(w, "+", items.numbers.start, infix(w, "*", place, items.numbers.step)))
