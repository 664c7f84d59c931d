"""Arithmetic on the vectors of integrate. It stays one operation of the formula for as long as it can."""
from __future__ import annotations

import re
from typing import Any, Callable

from .values import Scalar, Unsupported, Vector, View, describe
from .writer import Writer

_PLAIN_ASSIGNMENT = re.compile(r"_\d+ = ")


def has_vector(*values: Any) -> bool:
    return any(isinstance(value, Vector) for value in values)


def _as_operand(value: Any) -> Any:
    """A constant array or a tuple becomes a vector."""
    if isinstance(value, View) and isinstance(value.array, tuple) and len(value.shape) == 1:
        start, count, step = value.offset.known, value.shape[0].known, value.strides[0].known
        if None not in (start, count, step) and value.dtype.kind != "c":
            return Vector(value.array[start + place * step] for place in range(count))
    return Vector(value) if isinstance(value, tuple) and not isinstance(value, Vector) else value


def elementwise(w: Writer, operation: Callable[..., Any], *given: Any) -> Vector:
    """`operation` takes numbers. One that checks or branches is done for each element in turn."""
    operands = [_as_operand(each) for each in given]
    vectors = [each for each in operands if isinstance(each, Vector)]
    size = len(vectors[0])
    if any(len(each) != size for each in vectors):
        raise Unsupported(f"{' and '.join(map(describe, vectors))} do not go together")
    if all(each.whole for each in vectors):
        mark = w.mark()
        result = operation(*(each.whole if isinstance(each, Vector) else each for each in operands))
        written = (line for _, lines in w.lines[mark[0]:] for line in lines)
        is_plain = all(isinstance(line, str) and _PLAIN_ASSIGNMENT.match(line) for line in written)
        if is_plain and isinstance(result, Scalar) and _follows(w, mark[0], result, vectors):
            return Vector.of(result, size)
        w.undo(mark)
    columns = [each if isinstance(each, Vector) else (each,) * size for each in operands]
    return Vector(operation(*numbers) for numbers in zip(*columns))


def _follows(w: Writer, first_line: int, result: Scalar, vectors: list[Vector]) -> bool:
    """Whether the lines from that one on make `result` of the vectors. z**0, for one, is just a number."""
    names = {each.whole.text for each in vectors if each.whole}
    for line in (line for _, lines in w.lines[first_line:] for line in lines):
        target, *sources = re.findall(r"\w+", line)
        if names.intersection(sources):
            names.add(target)
    return result.text in names
