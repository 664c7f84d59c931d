"""Arrays that stay on a device, and jobs whose result goes where their inputs are."""
from __future__ import annotations

import math
import operator
from typing import Any, Callable, Iterator, Mapping, Sequence

import numpy as np
import numpy.typing as npt

from . import _library
from ._devices import DeviceSpec, opened
from ._frontend.mathematics import UFUNCS
from ._frontend.values import Unsupported
from ._memory import Request, Strided, device_for
from ._operators import Operation, operation_of
from ._orders import Flags, checked_order, order_for, order_like
from ._pending import fused, put_off
from ._streams import check_stream
from ._types import Array, DType, element_type, type_of

Axis = Any  # an int, a tuple of them, or None for all elements
# What runs on the device in place of a function of NumPy's. It gives NotImplemented to leave a call to the host.
FUNCTIONS: dict[Any, Callable[..., Any]] = {}


class DeviceArray(Strided, np.lib.mixins.NDArrayOperatorsMixin):
    """An array in a device's memory. Make one with to_device or device_array.

    Slices are views. Arithmetic, NumPy's ufuncs and the reductions run on the device, with NumPy's types.
    """

    def copy_to_host(self, ary: Array | None = None, stream: Any = 0) -> Array:
        """A new NumPy array with the elements, or `ary` filled with them."""
        check_stream(stream)
        if ary is None:
            return self.T._read().T if order_like(self) == "F" else self._read()
        _check_alike(ary, self)
        ary[...] = self._read().reshape(ary.shape)
        return ary

    def copy_to_device(self, ary: Array | DeviceArray, stream: Any = 0) -> None:
        """Takes the elements of an array of the same shape and type."""
        check_stream(stream)
        _check_alike(ary, self)
        self[...] = ary.reshape(self.shape)

    def __array__(self, dtype: npt.DTypeLike = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("a device array cannot become a NumPy array without a copy")
        return np.asarray(self._read(), dtype)

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        if not all(issubclass(kind, (DeviceArray, np.ndarray)) for kind in types):
            return NotImplemented
        result = FUNCTIONS[function](*arguments, **keywords) if function in FUNCTIONS else NotImplemented
        if result is NotImplemented:
            return getattr(function, "_implementation", function)(*arguments, **keywords)
        return result

    def __dlpack__(self, *, copy: bool | None = None, **options: Any) -> Any:
        """Shares the elements with another library, if they lie in the host's memory."""
        address = None if copy or not self.size else self._buffer.lend()
        if address is not None:
            return np.asarray(_Lent(self, address)).__dlpack__(**options)
        if not copy and self.size:
            raise BufferError(f"{self.device.name} has memory of its own; pass the array's copy_to_host()")
        return self._read().__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return 1, 0  # the host, which is all that __dlpack__ gives

    def _part(self, index: Any) -> DeviceArray:
        indices = [
            each if each is None or each is Ellipsis or isinstance(each, slice) else _whole(each)
            for each in (index if isinstance(index, tuple) else (index,))
        ]
        return self._view(lambda layout: layout[tuple(indices if Ellipsis in indices else [*indices, ...])])

    def __getitem__(self, index: Any) -> Any:
        part = self._part(index)
        return part if part.ndim else part._read()[()]

    def __setitem__(self, index: Any, value: Any) -> None:
        self._check_writeable()
        _check_unmasked(value)
        part = self._part(index)
        if isinstance(value, DeviceArray):
            device_for((self, value), None)
            value = value if value.dtype == self.dtype else value.astype(self.dtype)
            if value._buffer.pending and value.shape == part.shape and part.ndim:
                applied(Operation("{x}", {"x": value}, self.dtype, self.dtype), part)
            else:
                part._copy_from(value)
        elif np.shape(value) == part.shape:
            part._write(value)
        else:
            part._copy_from(to_device(np.asarray(value, self.dtype), device=self.device))

    def __len__(self) -> int:
        return len(self._layout)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._read()) if self.ndim == 1 else (self[i] for i in range(len(self)))

    def __bool__(self) -> bool:
        return bool(self._read() if self.size == 1 else np.empty(2))  # NumPy's own error

    def __float__(self) -> float:
        return float(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __repr__(self) -> str:
        return f"<lockstep.DeviceArray {self.dtype} {self.shape} on {self.device.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self._read(), self.device.spec)

    def _lifted(self, t: Any) -> None:
        raise Unsupported("a device array cannot be a global or a closure's variable; pass it as an argument")

    def item(self) -> Any:
        """The only element, as a Python number."""
        return self._read().item()

    @property
    def flags(self) -> Flags:
        own = self._layout.flags
        return Flags(own.c_contiguous, own.f_contiguous, not self._buffer.read_only_because)

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    def is_f_contiguous(self) -> bool:
        return self.flags.f_contiguous

    @property
    def T(self) -> DeviceArray:
        return self.transpose()

    @property
    def real(self) -> DeviceArray:
        return self._view(lambda layout: layout.real)

    @property
    def imag(self) -> DeviceArray:
        if self.dtype.kind != "c":
            zeros = to_device(np.zeros(self.shape, self.dtype), device=self.device)
            zeros._buffer.read_only_because = "a real array has no imaginary part"
            return zeros
        return self._view(lambda layout: layout.imag)

    def transpose(self, *axes: Any) -> DeviceArray:
        """A view, as in NumPy."""
        return self._view(lambda layout: layout.transpose(*axes))

    def reshape(self, *shape: Any, order: str = "C") -> DeviceArray:
        """A view wherever NumPy gives one. Else it is a read-only copy, so that no store is lost."""
        if checked_order(order) == "F":
            return self.T.reshape(np.broadcast_to(0, self.size).reshape(*shape).shape[::-1]).T
        if self.is_c_contiguous():
            return self._view(lambda layout: layout.reshape(*shape))
        sides = np.broadcast_to(0, self.size).reshape(*shape).shape
        strides = self._strides_for(sides)
        if strides is not None:
            return self._view(lambda layout: np.lib.stride_tricks.as_strided(layout, sides, strides))
        made = self.copy().reshape(sides)
        made._buffer.read_only_because = "reshape had to copy it, and a store would not reach the original"
        return made

    def ravel(self, order: str = "C", stream: Any = 0) -> DeviceArray:
        return self.reshape(self.size, order=order)

    def squeeze(self, axis: Axis = None, stream: Any = 0) -> DeviceArray:
        return self._view(lambda layout: layout.squeeze(axis))

    def view(self, dtype: npt.DTypeLike) -> DeviceArray:
        """The same bytes as elements of another type, by NumPy's rules."""
        if not np.dtype(dtype).isnative:
            raise TypeError(f"a device has no {np.dtype(dtype)}; take the view of its copy_to_host()")
        self._buffer.settle()  # a chain would take the values, and not their bytes
        made = self._view(lambda layout: layout.view(element_type(np.dtype(dtype))))
        word = made.dtype.alignment if made.dtype.kind == "c" else made.itemsize
        if any(step % word for step in (made._offset, *made.strides)):
            raise ValueError(f"these bytes are not aligned for {made.dtype}; take the view of a .copy()")
        return made

    def copy(self) -> DeviceArray:
        made = device_array(self.shape, self.dtype, device=self.device)
        made._copy_from(self)
        return made

    def astype(self, dtype: npt.DTypeLike) -> DeviceArray:
        """A copy. A real number that an integer type cannot hold saturates, and NaN gives 0."""
        wanted = element_type(np.dtype(dtype))
        if wanted.kind != "c":
            out = None if self.ndim else device_array((), wanted, device=self.device)
            cast: DeviceArray = applied(Operation("{x}", {"x": self}, wanted, wanted), out)
            return cast
        made = device_array(self.shape, wanted, device=self.device)
        made.real[...], made.imag[...] = self.real, self.imag
        return made

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
        (out,) = keywords.pop("out", (None,))
        if ufunc in FUNCTIONS and method == "__call__" and not keywords:
            return FUNCTIONS[ufunc](*inputs, out)
        if method != "__call__" or keywords or (ufunc.__name__ not in UFUNCS and ufunc is not np.positive):
            name = ufunc.__name__ + (f".{method}" if method != "__call__" else "".join(f" with {k}=" for k in keywords))
            raise TypeError(f"a device array has no numpy.{name}; use its methods or vectorize, or copy_to_host first")
        return applied(operation_of(ufunc, [x if type(x) in (int, float) else as_array(x) for x in inputs]), out)

    def _reduced(self, operation: str, axis: Axis, dtype: npt.DTypeLike, out: Any, keepdims: bool) -> Any:
        result = reduce(self if dtype is None else self.astype(dtype), operation, axis)
        if dtype is not None and result.dtype != np.dtype(dtype):  # integers are joined in 64 bits
            result = result.astype(dtype)
        if keepdims:
            axes = axes_of(axis, self.ndim)
            kept = [1 if each in axes else side for each, side in enumerate(self.shape)]
            result = to_device(result, device=self.device).reshape(kept)
        return delivered(result, out)

    def sum(self, axis: Axis = None, dtype: npt.DTypeLike = None, out: Any = None, keepdims: bool = False) -> Any:
        return self._reduced("sum", axis, dtype, out, keepdims)

    def prod(self, axis: Axis = None, dtype: npt.DTypeLike = None, out: Any = None, keepdims: bool = False) -> Any:
        return self._reduced("prod", axis, dtype, out, keepdims)

    def mean(self, axis: Axis = None, dtype: npt.DTypeLike = None, out: Any = None, keepdims: bool = False) -> Any:
        return self._reduced("mean", axis, dtype, out, keepdims)

    def var(
        self, axis: Axis = None, dtype: npt.DTypeLike = None, out: Any = None, ddof: float = 0, keepdims: bool = False
    ) -> Any:
        return self._reduced(f"var({ddof})", axis, dtype, out, keepdims)

    def std(
        self, axis: Axis = None, dtype: npt.DTypeLike = None, out: Any = None, ddof: float = 0, keepdims: bool = False
    ) -> Any:
        return self._reduced(f"std({ddof})", axis, dtype, out, keepdims)

    def min(self, axis: Axis = None, out: Any = None, keepdims: bool = False) -> Any:
        return self._reduced("min", axis, None, out, keepdims)

    def max(self, axis: Axis = None, out: Any = None, keepdims: bool = False) -> Any:
        return self._reduced("max", axis, None, out, keepdims)

    def argmin(self, axis: Axis = None, out: Any = None, keepdims: bool = False) -> Any:
        return self._reduced("argmin", axis, None, out, keepdims)

    def argmax(self, axis: Axis = None, out: Any = None, keepdims: bool = False) -> Any:
        return self._reduced("argmax", axis, None, out, keepdims)

    def any(self, axis: Axis = None, out: Any = None, keepdims: bool = False) -> Any:
        return self._reduced("any", axis, None, out, keepdims)

    def all(self, axis: Axis = None, out: Any = None, keepdims: bool = False) -> Any:
        return self._reduced("all", axis, None, out, keepdims)

    def cumsum(self, axis: Axis = None, dtype: npt.DTypeLike = None, out: Any = None) -> Any:
        if dtype is None:
            return reduce(self, "sum", axis, is_scan=True, out=out)
        return delivered(self.astype(dtype).cumsum(axis).astype(dtype), out)


class _Lent:
    """What NumPy makes an array of, in a device array's own memory, which it keeps alive."""

    def __init__(self, array: DeviceArray, address: int) -> None:
        self._array = array
        data = address + array._offset, not array.flags.writeable
        self.__array_interface__ = {**array._layout.__array_interface__, "data": data}


def applied(operation: Operation, out: Any) -> Any:
    """The result of an operation on each element, which is put off where nothing can tell."""
    operands = operation.operands
    shapes = {np.shape(x) if type(x) is int else x.shape for x in operands.values()} - {()}
    try:
        shape = np.broadcast_shapes(*shapes) if len(shapes) != 1 else shapes.pop()
    except ValueError:  # which the library words better
        shape = None
    if out is None and shape and 0 not in shape and _can_wait(operation):
        operands.update({name: x[()] for name, x in operands.items() if isinstance(x, np.ndarray)})  # as copies
        return put_off(DeviceArray, operation, shape)
    if isinstance(out, DeviceArray):
        out._check_writeable()
    with fused(operation.template, operands, shape) as (text, inputs):
        return compute("map", text, inputs, dtype=operation.result, shape=shape, out=out)


def _can_wait(operation: Operation) -> bool:
    """Whether no operand can change unseen, and the library has no error left to give. Raises those that it has."""
    template, operands, _, dtype, _ = operation
    if not all(isinstance(x, DeviceArray) or getattr(x, "shape", None) == () for x in operands.values()):
        return False
    device, types = device_for(operands.values(), None), [type_of(x) for x in operands.values()]
    if device.lent_buffers and any(getattr(x, "_buffer", None) in device.lent_buffers for x in operands.values()):
        return False
    if (template, dtype, *types) not in device.tried_operations:
        nothing = {name: np.empty(0, kind) for name, kind in zip(operands, types)}
        with fused(template, nothing, None) as (text, inputs):
            compute("map", text, inputs, dtype=dtype, out=DeviceArray._empty((0,), dtype, device))
        device.tried_operations.add((template, dtype, *types))
    return True


def _whole(index: Any) -> int:
    if isinstance(index, (bool, np.bool_)) or not hasattr(index, "__index__") or np.ndim(index):
        raise IndexError("a device array takes whole numbers and slices as indices; for others, copy_to_host first")
    return operator.index(index)


def _check_alike(given: Any, own: DeviceArray) -> None:
    """As in Numba, axes of length 1 do not count."""
    if given.squeeze().shape != own.squeeze().shape or given.dtype.newbyteorder("=") != own.dtype:
        raise ValueError(f"expected an array of {own.dtype} {own.shape}, and this is {given.dtype} {given.shape}")


def _restored(host: Array, spec: str) -> DeviceArray:
    return to_device(host, device=spec)


def device_array(
    shape: int | Sequence[int],
    dtype: npt.DTypeLike = np.float64,
    strides: Any = None,
    order: str = "C",
    stream: Any = 0,
    *,
    device: DeviceSpec = None,
) -> DeviceArray:
    """A device array whose elements are undefined."""
    check_stream(stream)
    element = element_type(np.dtype(dtype))
    sides = [operator.index(side) for side in np.ravel(np.array(shape, object))]
    is_fortrans = order_for(sides, element, strides, order) == "F"
    made = DeviceArray._empty(sides[::-1] if is_fortrans else sides, element, opened(device))
    made._buffer.is_unset = True
    return made.T if is_fortrans else made


def device_array_like(ary: Any, stream: Any = 0, *, device: DeviceSpec = None) -> DeviceArray:
    """A device array of the same shape, type and order, whose elements are undefined."""
    home = ary.device if device is None and isinstance(ary, DeviceArray) else device
    return device_array(ary.shape, ary.dtype, None, order_like(ary), stream, device=home)


def to_device(
    obj: npt.ArrayLike, stream: Any = 0, copy: bool = True, to: DeviceArray | None = None, *, device: DeviceSpec = None
) -> DeviceArray:
    """A copy of an array on a device, in C order, or in `to`. One that is there already is returned as it is.

    With copy=False the elements are undefined.
    """
    check_stream(stream)
    if to is not None:
        if copy:
            to.copy_to_device(as_array(obj))
        return to
    if isinstance(obj, DeviceArray) and (device is None or opened(device) is obj.device):
        return obj
    host = as_array(np.asarray(obj) if isinstance(obj, DeviceArray) else obj)
    made = device_array(host.shape, host.dtype, device=device)
    if copy:
        made._write(host)
    return made


def _check_unmasked(value: Any) -> None:
    if isinstance(value, np.ma.MaskedArray):
        raise TypeError("a masked array would lose its mask; pass a.filled(numpy.nan), or a.compressed()")


def as_array(value: Any) -> Any:
    _check_unmasked(value)
    return value if isinstance(value, DeviceArray) else np.asarray(value)


def empty(shape: Sequence[int], dtype: DType, like: Sequence[Any], device: DeviceSpec) -> Any:
    """On the device if any of `like` is."""
    if any(isinstance(array, DeviceArray) for array in like):
        return DeviceArray._empty(shape, dtype, device_for(like, device))
    return np.empty(shape, dtype)


def check_output(out: Any, shape: tuple[int, ...], dtype: DType) -> None:
    if not isinstance(out, (np.ndarray, DeviceArray)):
        raise TypeError(f"out must be a NumPy array or a device array, and this is a {type(out).__name__}")
    _check_unmasked(out)
    if isinstance(out, DeviceArray):
        out._check_writeable()
    elif not out.flags.writeable:
        raise ValueError("out is read-only")
    if not np.can_cast(dtype, out.dtype, "same_kind"):
        raise TypeError(f"the result is {dtype}, which an out of {out.dtype} cannot hold")
    if shape != out.shape and np.broadcast_shapes(shape, out.shape) != out.shape:
        raise ValueError(f"the result has the shape {shape}, and out has {out.shape}")


def delivered(result: Any, out: Any) -> Any:
    if out is None:
        return result
    check_output(out, result.shape, result.dtype)
    out[...] = result
    return out


def _takes_result(out: Any, shape: tuple[int, ...], dtype: DType, inputs: Sequence[Any], is_elementwise: bool) -> bool:
    """Whether the library can write into it directly."""
    if out.shape != shape or out.dtype != dtype:
        return False
    if isinstance(out, DeviceArray):
        others = [x for x in inputs if isinstance(x, Strided) and not (is_elementwise and out._is_same_view(x))]
        return (is_elementwise or out.is_c_contiguous()) and not any(map(out._may_overlap, others))
    return bool(out.flags.c_contiguous) and not any(
        isinstance(x, np.ndarray) and np.may_share_memory(x, out) for x in inputs
    )


def compute(
    job: str,
    text: str,
    inputs: Mapping[str, Any],
    *,
    dtype: DType | None = None,
    shape: tuple[int, ...] | None = None,
    out: Any = None,
    device: DeviceSpec = None,
    verify: bool = False,
    **fields: Any,
) -> Any:
    """Runs lockstep_map or lockstep_stencil. A result of no axes is a NumPy number."""
    chosen = device_for([*inputs.values(), out], device)
    if dtype is not None and dtype not in _library.TYPE_CODES:
        raise TypeError(f"formulas have no {dtype}; use vectorize")
    kind = _library.struct(f"{job}_request")
    request = Request(kind, text, inputs, type=0 if dtype is None else _library.TYPE_CODES[dtype], **fields)
    if shape is None or dtype is None:
        shape, dtype = request.layout(job)
    if out is not None:
        check_output(out, shape, dtype)
    is_elementwise = job == "map" and not (fields.get("reduce") or fields.get("scan"))
    if out is not None and _takes_result(out, shape, dtype, request.arrays, is_elementwise):
        result = out
    else:
        result = empty(shape, dtype, [out] if out is not None else request.arrays if shape else [], chosen)
    request.run(job, result, chosen, verify)
    if out is None:
        return result if shape else result[()]
    if result is not out:
        out[...] = result
    return out


def reduction_fields(operation: str, axis: Axis, is_scan: bool) -> dict[str, Any]:
    if isinstance(axis, tuple):
        raise TypeError("this takes one axis, or None for all")
    if axis is not None and not -64 < operator.index(axis) < 64:
        raise ValueError(f"there is no axis {axis}")
    return {"scan" if is_scan else "reduce": operation.encode(), "has_axis": axis is not None, "axis": axis or 0}


def axes_of(axis: Axis, ndim: int) -> list[int]:
    """In rising order, counted from the first."""
    listed = range(ndim) if axis is None else axis if isinstance(axis, tuple) else (axis,)
    for each in listed:
        if not -ndim <= operator.index(each) < ndim:
            raise ValueError(f"axis {each} is out of bounds for an array of {ndim} axes")
    axes = sorted({each % ndim for each in listed})
    if len(axes) < len(listed):
        raise ValueError(f"an axis is given twice in {axis}")
    return axes


def with_axes_joined(a: Any, axes: Sequence[int]) -> tuple[Any, int]:
    """The array with one axis in place of these, in C order, and that axis. Neighbours need no transposing."""
    kept = [each for each in range(a.ndim) if each not in axes]
    place = axes[0] if axes else 0
    sides = [a.shape[each] for each in kept]
    sides.insert(place, math.prod(a.shape[each] for each in axes))
    return a.transpose(*kept[:place], *axes, *kept[place:]).reshape(sides), place


def reduce(a: Any, operation: str, axis: Axis, is_scan: bool = False, **keywords: Any) -> Any:
    a = as_array(a)
    if isinstance(axis, tuple) and not is_scan and "arg" not in operation:
        a, axis = with_axes_joined(a, axes_of(axis, a.ndim))
    fields = reduction_fields(operation, axis, is_scan)
    with fused("{x}", {"x": a}, a.shape) as (text, inputs):
        return compute("map", text, inputs, **keywords, **fields)
