"""A translated kernel: how arrays and numbers become its inputs, and its failed checks exceptions."""
from __future__ import annotations

from typing import Any, Callable, NamedTuple, Sequence

import numpy as np

from ._arrays import DeviceArray, as_array, to_device
from ._devices import Device
from ._frontend import views
from ._frontend.interpreter import Translator
from ._frontend.values import INT64, Scalar, View, integer
from ._frontend.writer import FIRST_CHECK, Writer
from ._function import number_inputs, read_number
from ._memory import launch
from ._types import DType, Parameter, type_of

# Of a xoroshiro128+ generator. A kernel sees its words as a further axis.
STATE = np.dtype([("s0", np.uint64), ("s1", np.uint64)], align=True)


class ArrayType(NamedTuple):
    dtype: DType
    ndim: int
    has_dense_rows: bool
    memory: str  # the name of the first argument that lies in the same flat array


def _is_array(value: Any) -> bool:
    return isinstance(value, (DeviceArray, np.ndarray))


def _identity(array: Any) -> Any:
    """Equal for arrays that a kernel finds in one flat array."""
    if isinstance(array, DeviceArray):
        return array._buffer, views.part_of(array.dtype)
    return array.ctypes.data, array.shape, array.strides, array.dtype


def _type_of(value: Any, name: str, names: dict[Any, str]) -> Any:
    if value is None:
        return None
    if isinstance(value, tuple):
        return tuple(_type_of(each, f"{name}_{place}", names) for place, each in enumerate(value))
    if _is_array(value):
        is_dense = isinstance(value, np.ndarray) or value.strides[-1:] == (value.dtype.itemsize,)
        dtype = STATE if value.dtype == STATE else type_of(as_array(value))
        return ArrayType(dtype, value.ndim, is_dense, names.setdefault(_identity(value), name))
    if not isinstance(value, (int, float, complex, np.generic)):
        raise TypeError(f"a kernel takes arrays, numbers and tuples, and no {type(value).__name__}; use numpy.asarray")
    return type_of(value)


def example_of(parameter: Parameter) -> Any:
    """An argument of that type."""
    return np.zeros((1,) * parameter.ndim, parameter.dtype)[()]


def types_of(arguments: Sequence[Any]) -> str:
    """Equal for arguments that one translation serves."""
    return repr(_type_of(tuple(arguments), "a", {}))


def _symbol(w: Writer, name: str, kind: Any) -> Any:
    if isinstance(kind, ArrayType):
        shape = [Scalar(INT64, f"{name}_side{axis}") for axis in range(kind.ndim)]
        strides = [Scalar(INT64, f"{name}_stride{axis}") for axis in range(kind.ndim)]
        if kind.has_dense_rows and strides:
            strides[-1] = integer(2 if kind.dtype.kind in "cV" else 1)
        start = Scalar(INT64, f"{name}_start")
        if kind.dtype == STATE:
            return View(kind.memory, np.dtype("uint64"), start, (*shape, integer(2)), (*strides, integer(1)))
        return View(kind.memory, kind.dtype, start, tuple(shape), tuple(strides))
    if isinstance(kind, tuple):
        return tuple(_symbol(w, f"{name}_{place}", each) for place, each in enumerate(kind))
    return None if kind is None else read_number(w, name, kind)


class Translation:
    def __init__(
        self, t: Translator, arguments: Sequence[Any], body: Callable[[Translator, tuple[Any, ...]], object]
    ) -> None:
        """`body` writes the statements, given a symbolic value for each argument."""
        w = t.writer
        self._types = _type_of(tuple(arguments), "a", {})
        body(t, _symbol(w, "a", self._types))
        self.text, self._checks, self._written = w.text(), w.checks, w.written

    def stores_into(self, argument: int) -> bool:
        return self._types[argument].memory in self._written

    def run(self, arguments: Sequence[Any], groups: Sequence[int], group: Sequence[int], device: Device) -> None:
        """NumPy arrays go to the device, and those that the kernel stores into come back unless it fails."""
        inputs: dict[str, Any] = {}
        copies: dict[Any, DeviceArray] = {}
        changed = []

        def add(name: str, value: Any) -> None:
            if isinstance(value, tuple):
                for place, each in enumerate(value):
                    add(f"{name}_{place}", each)
            elif isinstance(value, np.ndarray):
                key = _identity(value)
                if key not in copies:
                    copies[key] = to_device(value, device=device)
                if name in self._written:
                    if not value.flags.writeable:
                        raise ValueError("the kernel stores into an array that is read-only")
                    changed.append((value, copies[key]))
                add(name, copies[key])
            elif isinstance(value, DeviceArray):
                if name in self._written:
                    value._check_writeable()
                word = np.dtype("uint64") if value.dtype == STATE else views.part_of(value.dtype)
                inputs.update({name: value._flat(word), f"{name}_start": value._offset // word.itemsize})
                for axis, (side, stride) in enumerate(zip(value.shape, value.strides)):
                    inputs.update({f"{name}_side{axis}": side, f"{name}_stride{axis}": stride // word.itemsize})
            elif value is not None:
                inputs.update(number_inputs(name, np.asarray(value)))

        add("a", tuple(arguments))
        for place, (host, copy) in enumerate(changed):
            if any(own is not copy and np.shares_memory(other, host) for other, own in changed[:place]):
                raise ValueError(
                    "the kernel stores into two NumPy arrays that overlap; pass slices of one device array"
                )
        failure = launch(self.text, inputs, groups, group, device)
        if failure is not None:
            raise self._checks[failure[0] - FIRST_CHECK].error(*failure[1:])
        for host, copy in changed:
            host[...] = copy.copy_to_host()
