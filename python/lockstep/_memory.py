"""A device's memory, strided views of it, and the library's jobs on those and on NumPy's arrays."""
from __future__ import annotations

import ctypes
import functools
import math
import weakref
from ctypes import byref, c_size_t, c_void_p
from typing import TYPE_CHECKING, Any, Callable, Iterable, Mapping, Sequence, TypeVar

import numpy as np

from . import _library
from ._devices import Device, DeviceSpec, opened
from ._frontend.writer import Source
from ._types import Array, DType, type_of

if TYPE_CHECKING:
    from ._pending import Step

Self = TypeVar("Self", bound="Strided")


class Buffer:
    """Memory on a device. While an operation that fills it is put off, it may have none yet."""

    def __init__(self, device: Device, size: int, is_put_off: bool = False) -> None:
        self.device, self.size = device, size
        self.read_only_because = ""
        self.is_unset = False  # True from device_array until anything uses it
        self.pending: Step | None = None
        self.readers: weakref.WeakSet[Buffer] = weakref.WeakSet()  # whose pending steps read this buffer
        self._handle = c_void_p()
        if not is_put_off or size > device.largest_buffer:  # a size that the device refuses fails at once
            self.allocated()

    @property
    def handle(self) -> c_void_p:
        """The library's buffer, with its values."""
        if self.pending:
            self.settle()
        self.is_unset = False
        return self._handle

    def allocated(self) -> c_void_p:
        """The library's buffer, whatever it holds."""
        self.is_unset = False
        if not self._handle:
            handle = c_void_p()
            _library.call("buffer_create", self.device.handle, c_size_t(self.size), byref(handle))
            weakref.finalize(self, _library.library().lockstep_buffer_free, handle).atexit = False
            self._handle, self.device.largest_buffer = handle, max(self.device.largest_buffer, self.size)
        return self._handle

    def lend(self) -> int | None:
        """The address of its bytes if they are the host's. The host may then use them between any two calls."""
        address = c_void_p()
        self.settle_readers()
        _library.call("buffer_address", self.handle, byref(address), keeps=self)
        if address:
            self.device.lent_buffers.add(self)
        return address.value

    def catch_up(self) -> None:
        """After a job, which may have used a buffer that is lent."""
        if self.device.lent_buffers:
            _library.call_at_once_if_short("device_wait", (self.device.handle,))

    def settle(self) -> None:
        """Computes the values, if that was put off."""
        with self.device.pending_lock:
            if self.pending:
                self.pending.run(self)

    def settle_readers(self) -> None:
        """Computes all that was put off and depends on the present values. A chain's end may make the rest needless."""
        with self.device.pending_lock:
            while reader := next(iter(self.readers), None):
                while later := next(iter(reader.readers), None):
                    reader = later
                reader.settle()
                self.readers.discard(reader)


@functools.lru_cache(maxsize=256)
def dense_layout(shape: tuple[int, ...], dtype: DType) -> Array:
    """A stand-in for an array in C order."""
    if any(side < 0 for side in shape):
        raise ValueError("negative dimensions are not allowed")
    strides = [dtype.itemsize * math.prod(shape[axis + 1:]) for axis in range(len(shape))]
    return np.lib.stride_tricks.as_strided(np.empty(1, dtype), shape, strides)


def _as_words(layout: Array, word: DType) -> Array:
    """With a further axis, if an element has several."""
    return (layout if layout.itemsize == word.itemsize else layout[..., None]).view(word)


class Strided:
    """Elements in a buffer. NumPy does the arithmetic of views, on a stand-in whose own memory is never touched."""

    def __init__(self, buffer: Buffer, offset: int, layout: Array) -> None:
        self._buffer, self._offset, self._layout = buffer, offset, layout
        self.shape: tuple[int, ...] = layout.shape
        self.strides: tuple[int, ...] = layout.strides
        self.dtype: DType = layout.dtype
        self.ndim, self.size, self.nbytes = layout.ndim, layout.size, layout.nbytes
        self.device = buffer.device

    @classmethod
    def _empty(cls: type[Self], shape: Sequence[int], dtype: DType, device: Device) -> Self:
        layout = dense_layout(tuple(shape), dtype)
        return cls(Buffer(device, layout.nbytes), 0, layout)

    def _view(self: Self, change: Callable[[Array], Array]) -> Self:
        """`change` must give a view."""
        layout = change(self._layout)
        moved = layout.ctypes.data - self._layout.ctypes.data
        return type(self)(self._buffer, self._offset + moved if layout.size else 0, layout)

    def is_c_contiguous(self) -> bool:
        return bool(self._layout.flags.c_contiguous)

    def _check_writeable(self) -> None:
        """Comes before every store, which operations that were put off must not see."""
        if self._buffer.read_only_because:
            raise ValueError(f"the array is read-only, because {self._buffer.read_only_because}; store into a .copy()")
        if self._buffer.readers:
            self._buffer.settle_readers()

    def _is_same_view(self, other: Strided) -> bool:
        own = self._buffer, self._offset, self.shape, self.strides, self.dtype
        return own == (other._buffer, other._offset, other.shape, other.strides, other.dtype)

    def _extent(self) -> tuple[int, int]:
        """The bytes of the buffer from the lowest element to the end of the highest."""
        reaches = [(side - 1) * stride for side, stride in zip(self.shape, self.strides)]
        before, after = sum(min(reach, 0) for reach in reaches), sum(max(reach, 0) for reach in reaches)
        return self._offset + before, self._offset + after + self.dtype.itemsize

    def _may_overlap(self, other: Strided) -> bool:
        if other._buffer is not self._buffer:
            return False
        starts, ends = zip(self._extent(), other._extent())
        return bool(max(starts) < min(ends))

    def _strides_for(self, shape: Sequence[int]) -> list[int] | None:
        """With which a view has the same elements in C order, and that shape. None if no view has."""
        runs: list[tuple[int, int]] = []  # the length and the stride of each run of evenly spaced axes, from the last
        for side, stride in zip(self.shape[::-1], self.strides[::-1]):
            if runs and math.prod(runs[-1]) == stride:
                runs[-1] = runs[-1][0] * side, runs[-1][1]
            elif side != 1:
                runs.append((side, stride))
        strides, length, stride = [], 1, self.dtype.itemsize
        for side in shape[::-1]:
            if length == 1 and side != 1:
                length, stride = runs.pop(0)
            if length % side:
                return None
            strides.append(stride)
            length, stride = length // side, stride * side
        return strides[::-1]

    def _dense(self: Self) -> Self:
        if self.is_c_contiguous():
            return self
        copy = self._empty(self.shape, self.dtype, self.device)
        copy._copy_from(self)
        return copy

    def _read(self) -> Array:
        source, host = self._dense(), np.empty(self.shape, self.dtype)
        source._transfer("buffer_read", host)
        return host

    def _write(self, host: Array) -> None:
        """`host` has the same shape."""
        target = self if self.is_c_contiguous() else self._empty(self.shape, self.dtype, self.device)
        target._transfer("buffer_write", np.asarray(host, self.dtype, order="C"))
        if target is not self:
            self._copy_from(target)

    def _transfer(self, function: str, host: Array) -> None:
        arguments = self._buffer.handle, c_size_t(self._offset), c_void_p(host.ctypes.data), c_size_t(host.nbytes)
        _library.call(function, *arguments, keeps=(self, host))
        self._buffer.catch_up()

    def _copy_from(self, source: Strided) -> None:
        """Copies the bits of a view of the same type, which is broadcast."""
        if self._is_same_view(source):  # as when Python stores the result of a[1:] += 1
            return
        if self._may_overlap(source):
            between = self._empty(source.shape, self.dtype, self.device)
            between._copy_from(source)
            source = between
        source = source._view(lambda layout: np.broadcast_to(layout, self.shape))
        if self.is_c_contiguous() and source.is_c_contiguous():
            word = np.dtype(f"u{math.gcd(self._offset, source._offset, self.nbytes, 8)}")
            layout = dense_layout((self.nbytes // word.itemsize,), word)
            target, words = (Strided(view._buffer, view._offset, layout) for view in (self, source))
        else:
            steps = self.dtype.itemsize, self._offset, source._offset, *self.strides, *source.strides
            word = np.dtype(f"u{math.gcd(*steps, 8)}")
            target, words = (view._view(lambda layout: _as_words(layout, word)) for view in (self, source))
        Request(_library.struct("map_request"), "x", {"x": words}).run("map", target, self.device, False)

    def _steps(self) -> Any:
        """The strides, as the library takes them."""
        if self.is_c_contiguous():
            return None
        return (ctypes.c_int64 * self.ndim)(*(stride // self.dtype.itemsize for stride in self.strides))


def device_for(arrays: Iterable[Any], device: DeviceSpec) -> Device:
    """That of the device arrays among them, if there are any."""
    homes = {array.device for array in arrays if isinstance(array, Strided)}
    if device is not None or not homes:
        homes.add(opened(device))
    if len(homes) > 1:
        raise ValueError(
            "the arrays and the call are not all on one device; move an array with to_device(a, device=...)"
        )
    return homes.pop()


class Request:
    """A struct of the C interface that starts with a text and its inputs, and all that it points to."""

    def __init__(self, kind: Any, text: str, inputs: Mapping[str, Any], **fields: Any) -> None:
        if "\0" in text:
            raise ValueError("a formula cannot hold a NUL character")
        takes_views = kind is _library.struct("map_request")
        self.arrays: list[Any] = [
            (a if takes_views else a._dense()) if isinstance(a, Strided) else np.asarray(a, type_of(a), order="C")
            for a in inputs.values()
        ]
        self.inputs = (_library.struct("input") * len(inputs))()
        for place, (name, array) in enumerate(zip(inputs, self.arrays)):
            if array.dtype not in _library.TYPE_CODES:
                raise TypeError(
                    f"formulas have no {array.dtype}; pass the parts of {name} one by one, or use vectorize"
                )
            described = _library.struct("input")(
                name.encode(),
                None,
                array.nbytes,
                (c_size_t * array.ndim)(*array.shape),
                array.ndim,
                _library.TYPE_CODES[array.dtype],
            )
            if isinstance(array, Strided):
                described.buffer, described.offset = array._buffer.handle, array._offset
                described.strides = array._steps()
            else:
                described.data = array.ctypes.data
            self.inputs[place] = described
        self.struct = kind(text.encode(), self.inputs, len(inputs), **fields)
        self.text = text

    def call(self, function: str, *arguments: Any, **keywords: Any) -> None:
        try:
            _library.call(function, *arguments, formula=self.text, **keywords)
        except ValueError as error:
            raise (self.text.blame(error) if isinstance(self.text, Source) else error) from None

    def layout(self, job: str) -> tuple[tuple[int, ...], DType]:
        found = _library.struct("layout")()
        self.call(f"{job}_layout", byref(self.struct), byref(found), is_quick=True)
        return tuple(found.shape[: found.rank]), _library.TYPES[found.type - 1]

    def run(self, job: str, output: Array | Strided, device: Device, verify: bool) -> None:
        """`output` is dense and overlaps no input. A plain map may also fill a view, or replace an input."""
        if isinstance(output, Strided):
            if steps := output._steps():
                self.struct.output_strides = steps
            return self.run_into(job, output._buffer, output._buffer.handle, output._offset, verify)
        place = c_void_p(output.ctypes.data), c_size_t(output.nbytes)
        self.call(job, device.handle, byref(self.struct), _library.options(verify), *place, None, keeps=(self, output))

    def run_into(self, job: str, buffer: Buffer, handle: c_void_p, offset: int, verify: bool = False) -> None:
        self.struct.output_buffer, self.struct.output_offset = handle, offset
        arguments = byref(self.struct), _library.options(verify), None, c_size_t(0), None
        self.call(job, buffer.device.handle, *arguments, keeps=(self, buffer))
        buffer.catch_up()
