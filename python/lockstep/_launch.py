"""Launches of a kernel in the formula language."""
from __future__ import annotations

import contextlib
import ctypes
import functools
import struct
from ctypes import byref
from typing import TYPE_CHECKING, Any, Mapping, Sequence

from . import _library
from ._devices import Device
from ._errors import VerificationError
from ._frontend.writer import Source
from ._types import DType

if TYPE_CHECKING:
    from ._memory import Buffer

Sides = tuple[int, ...]
# The struct module's code for each of _library.TYPES, filled up to 8 bytes.
_CODES = "?7x b7x h6x i4x q B7x H6x I4x Q e6x f4x d".split()


class _Request:
    """The C interface's request, with room for its numbers. Making one takes longer than a small launch."""

    def __init__(self, text: str, arrays: Mapping[str, DType], numbers: Mapping[str, DType]) -> None:
        types = [_library.TYPE_CODES[dtype] for dtype in (*arrays.values(), *numbers.values())]
        self.words = (ctypes.c_size_t * len(types))()  # each array's length, and each number
        codes = ["Q"] * len(arrays) + [_CODES[code - 1] for code in types[len(arrays):]]
        self.fill = functools.partial(struct.Struct("=" + "".join(codes)).pack_into, self.words, 0)
        kind = _library.struct("input")
        self.inputs = (kind * len(types))()
        for place, (name, code) in enumerate(zip((*arrays, *numbers), types)):
            word = ctypes.pointer(ctypes.c_size_t.from_buffer(self.words, 8 * place))
            self.inputs[place] = (
                kind(name.encode(), shape=word, rank=1, type=code)
                if name in arrays
                else kind(name.encode(), ctypes.addressof(word.contents), 8, type=code)
            )
        self.arrays = [(self.inputs[place], dtype.itemsize) for place, dtype in enumerate(arrays.values())]
        self.struct = _library.struct("launch_request")(
            text.encode(), self.inputs, len(types), unchecked=1, may_return_early=1
        )
        self.result = _library.struct("launch_result")()
        self.pointer, self.answer = byref(self.struct), (byref(self.result),)
        self.grid: tuple[Sides, Sides] = (), ()

    def set_grid(self, groups: Sides, group: Sides) -> None:
        if max(*groups, *group) >= 2**32:
            raise ValueError("a launch has fewer than 2^32 groups and threads on each axis")
        self.struct.groups[:], self.struct.group[:] = (*groups, 1, 1)[:3], (*group, 1, 1)[:3]
        self.grid = groups, group


class Found(Exception):
    """A verified launch has a finding, which its `result` describes."""

    def __init__(self, result: Any) -> None:
        self.result = result


class Launcher:
    """A kernel that checks its own indices, with the names and types of its inputs. Each array is a whole buffer."""

    def __init__(self, text: str, arrays: Mapping[str, DType], numbers: Mapping[str, DType]) -> None:
        self._text, self._arrays, self._numbers = text, arrays, numbers
        self._idle: list[_Request] = []

    def __call__(
        self,
        buffers: Sequence[Buffer],
        numbers: Sequence[Any],
        groups: Sides,
        group: Sides,
        device: Device,
        verify: bool = False,
    ) -> tuple[int, int, int] | None:
        """Returns the number of a check that failed, and its two values."""
        unset = [buffer.is_unset for buffer in buffers] if verify or _library.showing.programs is not None else None
        try:
            request = self._idle.pop()
        except IndexError:
            request = _Request(self._text, self._arrays, self._numbers)
        lengths = []
        for (described, itemsize), buffer in zip(request.arrays, buffers):
            described.buffer = buffer.handle
            lengths.append(buffer.size // itemsize)
        request.fill(*lengths, *numbers)
        if request.grid != (groups, group):
            request.set_grid(groups, group)
        keeps = request, buffers
        try:
            if unset is None:
                _library.call_at_once_if_short("launch", (device.handle, request.pointer), request.answer, keeps)
            else:
                self._inspect(request, buffers, unset, device, verify)
        except ValueError as error:
            if request.result.failed_check:
                return request.result.failed_check, request.result.values[0], request.result.values[1]
            raise (self._text.blame(error) if isinstance(self._text, Source) else error) from None
        self._idle.append(request)
        return None

    def _inspect(
        self, request: _Request, buffers: Sequence[Buffer], unset: list[bool], device: Device, verify: bool
    ) -> None:
        """Verifies the launch, or only lists its source."""
        request.struct.unset = (ctypes.c_uint8 * len(request.inputs))(*unset)
        arguments = device.handle, request.pointer, _library.options(verify), *request.answer
        with contextlib.suppress(VerificationError):  # the finding says more
            _library.call("launch", *arguments, keeps=(request, buffers), formula=self._text)
        is_stopped = _library.enumeration("FINDING")[request.result.finding] in ("race", "unset", "outside")
        if not verify or (is_stopped and device.name != "reference"):  # then the device has run nothing
            for buffer, is_unset in zip(buffers, unset):
                buffer.is_unset = is_unset
        if request.result.finding:
            raise Found(request.result)
