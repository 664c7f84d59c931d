"""What verifying a launch has found, in the terms of the Python function."""
from __future__ import annotations

import linecache
import re
import struct
from typing import Any, Mapping, Sequence

import numpy as np

from . import _library
from ._errors import Diagnostic, exception_for, warn
from ._frontend import records
from ._frontend.writer import Source
from ._memory import Strided
from ._types import DType

_VERBS = dict(load="reads it", store="stores into it", atomic="updates it atomically")


def _index_in(view: Strided, byte: int) -> tuple[int, ...] | None:
    """Of the element that holds this byte of the buffer."""
    rest, index = byte - view._extent()[0], [0] * view.ndim
    for axis in sorted(range(view.ndim), key=lambda axis: -abs(view.strides[axis])):
        stride, last = view.strides[axis], view.shape[axis] - 1
        steps = min(rest // abs(stride), last) if stride and rest >= 0 else 0
        rest -= steps * abs(stride)
        index[axis] = steps if stride >= 0 else last - steps
    return tuple(index) if 0 <= rest < view.dtype.itemsize else None


class Finding:
    def __init__(
        self, result: Any, text: Source, types: Mapping[str, DType], views: Mapping[str, Sequence[Strided]], axes: int
    ) -> None:
        """`views` has the arguments that lie in each flat array."""
        self._result, self._text, self._axes = result, text, axes
        self._kind = _library.enumeration("FINDING")[result.finding]
        array = re.split(r"\W", text[result.array:], maxsplit=1)[0]
        self._dtype = types.get(array)
        found: list[Any] = []
        if self._dtype is not None:
            byte = result.index * self._dtype.itemsize
            found = [_index_in(view, byte) for view in views.get(records.root(array), ())]
        elif array in text.shapes and self._kind != "outside":
            found = [np.unravel_index(result.index, text.shapes[array])]
        index = next((each for each in found if each is not None), (result.index,))
        self._element = f"{text.users_name(array) or 'an array'}[{', '.join(map(str, index)) or '()'}]"

    def _access(self, access: Any) -> str:
        thread, group = (tuple(at[: self._axes]) if self._axes > 1 else at[0] for at in (access.thread, access.group))
        place, verb = self._text.places[access.line - 1], _VERBS[_library.enumeration("ACCESS")[access.kind]]
        source = linecache.getline(place.filename, place.line).strip()
        where = f'File "{place.filename}", line {place.line}, in {place.function}'
        return f"\n  thread {thread} of group {group} {verb}: {where}" + f"\n    {source}" * bool(source)

    def _value(self, bits: int) -> Any:
        assert self._dtype is not None
        if self._dtype.kind == "f":
            return self._dtype.type(struct.unpack("d", struct.pack("q", bits))[0])
        return np.int64(bits).astype(self._dtype)

    def report(self) -> None:
        """Raises VerificationError, or only warns of an order that has done no harm this time."""
        element, result = self._element, self._result
        accesses = "".join(self._access(each) for each in result.accesses if each.kind)
        if self._kind == "order":
            return warn(f"the results may depend on the order in which the threads come to {element}:{accesses}")
        if self._kind == "difference":
            ours, theirs = map(self._value, result.values)
            cause = f"{element} is {ours!s} on the device, and {theirs!s} on the reference; " + (
                "the kernel depends on the order of these atomic operations:"
                if accesses
                else "run `lockstep selftest` on this device"
            )
        else:
            cause = dict(
                race=f"a race on {element}: no syncthreads of a common group stands between these two",
                unset=f"{element} is unset: nothing has stored into it yet",
                outside=f"{element} is out of bounds",
            )[self._kind]
        message = f"verification failed: {cause}{accesses}"
        raise exception_for(message, Diagnostic("verification", cause=message)) from None
