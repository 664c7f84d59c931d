"""Kernels of the user's own OpenCL C."""
from __future__ import annotations

import contextlib
import ctypes
import faulthandler
import functools
import os
import threading
from ctypes import byref, c_size_t, c_void_p
from typing import Any, Callable, Iterator, Sequence, Union

import numpy as np

from . import _library
from ._arrays import DeviceArray, as_array
from ._devices import DeviceSpec
from ._errors import TypingError, diagnostic_of
from ._jit import _sides
from ._memory import device_for
from ._types import Array


@contextlib.contextmanager
def _reporting_crashes() -> Iterator[None]:
    """On a CPU the kernel runs in this process. If it crashes, Python at least says so, and shows the launch's line."""
    is_ours = not faulthandler.is_enabled() and threading.current_thread() is threading.main_thread()
    if is_ours:
        faulthandler.enable(2)
    try:
        yield
    finally:
        if is_ours:
            faulthandler.disable()


def _staged(value: Any) -> Any:
    """A dense array in native byte order, which on a device fills its buffer. It is `value` itself if that is one."""
    if isinstance(value, DeviceArray):
        return value if value.is_c_contiguous() and value.nbytes == value._buffer.size else value.copy()
    host = as_array(value)
    if host.dtype not in _library.TYPE_CODES and host.dtype.kind not in "biufcV":
        raise TypeError(f"a kernel takes arrays and numbers, and no {type(value).__name__} of {host.dtype}")
    return np.require(host, host.dtype.newbyteorder("="), ["C", "W", "A"])


def _described(array: Any) -> Any:
    """A complex number is two reals, as in a float2, and a record is its bytes."""
    shape, dtype = array.shape, array.dtype
    if dtype.kind in "cV":
        part = np.dtype(f"f{dtype.itemsize // 2}" if dtype.kind == "c" else "u1")
        shape, dtype = (*shape, dtype.itemsize // part.itemsize), part
    if dtype not in _library.TYPE_CODES:
        raise TypeError(f"a device has no {dtype}; convert the array with astype")
    sides = (c_size_t * len(shape))(*shape)
    described = _library.struct("input")(None, None, array.nbytes, sides, len(shape), _library.TYPE_CODES[dtype])
    if isinstance(array, DeviceArray):
        if not array._buffer.read_only_because:
            array._check_writeable()
        described.buffer = array._buffer.handle
    else:
        described.data = array.ctypes.data
    return described


def _copy_back(copy: Any, original: Any, before: bytes | None) -> None:
    if before is not None and np.asarray(copy).tobytes() == before:
        return
    if _is_read_only(original):
        raise ValueError("the kernel stores into an array that is read-only")
    original[...] = copy


def _is_read_only(array: Any) -> bool:
    if isinstance(array, DeviceArray):
        return bool(array._buffer.read_only_because) or 0 in array.strides
    return not array.flags.writeable


def _snapshot(copy: Any, original: Any, arguments: Sequence[Any]) -> bytes | None:
    """The bytes before the launch, unless it does no harm to copy them back unchanged."""
    if isinstance(original, DeviceArray) and not _is_read_only(original):
        if not any(x is not original and isinstance(x, DeviceArray) and x._may_overlap(original) for x in arguments):
            return None
    return np.asarray(copy).tobytes()


class RawKernel:
    """A kernel of OpenCL C: RawKernel(source, "add")[groups, group](a, b, c, 10).

    `source` is the text, or a pathlib.Path. `name` may be left out if it has one kernel. `options` go to the driver's
    compiler. The arguments are NumPy's or device arrays, numbers, a tuple for a vector, and for local memory the number
    of its elements. `kernel_seconds` is the last launch's time by the device's clock.
    """

    def __init__(
        self,
        source: Union[str, "os.PathLike[str]"],
        name: str = "",
        options: str | Sequence[str] = (),
        *,
        device: DeviceSpec = None,
    ) -> None:
        self._path = "source" if isinstance(source, str) else os.fspath(source)
        if not isinstance(source, str):
            with open(source, encoding="utf-8", errors="replace") as file:
                source = file.read()
        self.source, self.name, self._device = source, name, device
        self.options = options if isinstance(options, str) else " ".join(options)
        self.kernel_seconds: float | None = None
        if "\0" in source + name + self.options:
            raise ValueError("OpenCL C cannot hold a NUL character; save it as UTF-8, not as UTF-16")

    def __repr__(self) -> str:
        return f"<lockstep.RawKernel {self.name}>"

    def __call__(self, *arguments: Any, **keywords: Any) -> None:
        raise TypeError("a kernel needs its grid: write kernel[groups, group](...)")

    def __getitem__(self, configuration: tuple[Any, Any]) -> Callable[..., None]:
        if not isinstance(configuration, tuple) or len(configuration) != 2:
            raise ValueError("write kernel[groups, group]")
        groups, group = _sides(configuration[0], "griddim"), _sides(configuration[1], "blockdim")
        if max(*groups, *group) >= 2**32:
            raise ValueError("a launch has fewer than 2^32 groups and work-items on each axis")
        return functools.partial(self._launch, groups, group)

    def _launch(self, groups: Sequence[int], group: Sequence[int], *arguments: Any, device: DeviceSpec = None) -> None:
        chosen = device_for(arguments, self._device if device is None else device)
        copies = {id(value): _staged(value) for value in arguments}
        staged: list[Array | DeviceArray] = [copies[id(value)] for value in arguments]
        copied = [
            (copy, value, _snapshot(copy, value, arguments))
            for value, copy in zip(arguments, staged)
            if copy is not value and isinstance(value, (np.ndarray, DeviceArray))
        ]
        described = [*map(_described, staged)]
        request = _library.struct("raw_request")(
            self.source.encode(),
            os.fsencode(self._path),
            self.name.encode(),
            self.options.encode(),
            (_library.struct("input") * len(staged))(*described),
            len(staged),
            (c_void_p * len(staged))(*(each.data if each.rank else None for each in described)),
            (ctypes.c_uint32 * 3)(*groups),
            (ctypes.c_uint32 * 3)(*group),
        )
        result = _library.struct("raw_result")()
        try:
            with _reporting_crashes():
                call = chosen.handle, byref(request), _library.options(), byref(result)
                _library.call("raw_launch", *call, keeps=(staged, described))
        except ValueError as error:
            place = diagnostic_of(error).place
            kind = TypeError if place.endswith(")") else TypingError if " does not build " in str(error) else None
            raise (kind(str(error)) if kind else error) from None
        self.kernel_seconds = result.kernel_seconds
        for each in copied:
            _copy_back(*each)
