"""A translated kernel: how arrays and numbers become its inputs, and its failed checks exceptions."""
from __future__ import annotations

import enum
import itertools
from typing import Any, Callable, Iterator, NamedTuple, Sequence

import numpy as np

from . import _errors, _library
from ._arrays import DeviceArray, as_array, to_device
from ._devices import Device
from ._findings import Finding
from ._frontend import records, views
from ._frontend.translator import Translator
from ._frontend.values import INT64, Memory, Scalar, View, integer
from ._frontend.writer import FIRST_CHECK
from ._function import read_number
from ._launch import Found, Launcher, Sides
from ._memory import Buffer
from ._printing import Printer
from ._types import DType, element_type, type_of

_NUMBERS = {bool, float, complex, *(np.dtype(code).type for code in "?bhilqBHILQefdFD")}


class _NotCopiedBack(np.ndarray[Any, Any]):
    pass


def In(value: Any) -> Any:
    """As a kernel's argument: what the kernel stores does not come back into this NumPy array."""
    return value.view(_NotCopiedBack) if isinstance(value, np.ndarray) else value


def InOut(value: Any) -> Any:
    """As a kernel's argument: the array itself, which comes back if the kernel stores into it."""
    return value


class ArrayType(NamedTuple):
    dtype: DType
    ndim: int
    has_dense_rows: bool
    memory: str  # the name of the first argument that lies in the same flat array


class _Named(NamedTuple):
    """The type of a named tuple."""

    kind: type
    items: tuple[Any, ...]


class _Constant(NamedTuple):
    """An argument that is compiled in: a function, text, or a member of an Enum."""

    kind: type
    value: Any


class _Leaf(NamedTuple):
    """What a launch needs to know of an argument that is no tuple."""

    word: int = 0  # the bytes of an element of its flat array; 0 if it is no array
    flat_arrays: int = 0  # that it brings: none if an earlier argument has, and for records one for each type
    is_written: bool = False
    parts: int = 0  # of a number: two if it is complex, and none for None


def _identity(array: Any) -> Any:
    """Equal for arrays that a kernel finds in one flat array."""
    if isinstance(array, DeviceArray):
        return array._buffer, views.part_of(array.dtype)
    return array.ctypes.data, array.shape, array.strides, array.dtype


def _type_of(value: Any, name: str, names: dict[Any, str]) -> Any:
    if isinstance(value, (DeviceArray, np.ndarray)):
        is_dense = isinstance(value, np.ndarray) or value.strides[-1:] == (value.dtype.itemsize,)
        dtype = element_type(value.dtype) if value.dtype.kind == "V" else type_of(as_array(value))
        return ArrayType(dtype, value.ndim, is_dense, names.setdefault(_identity(value), name))
    if type(value) is int and -(2**63) <= value < 2**63:
        return INT64
    if isinstance(value, tuple):
        items = tuple([_type_of(each, f"{name}_{place}", names) for place, each in enumerate(value)])
        return items if type(value) is tuple else _Named(type(value), items)
    if isinstance(value, (float, complex, np.number)):
        return type_of(value)
    if isinstance(value, np.void):
        return _type_of(_holding(value), name, names)
    if isinstance(value, (enum.Enum, str)) or callable(value):
        return _Constant(type(value), value)
    if value is not None and not isinstance(value, (int, np.generic)):
        raise TypeError(f"a kernel takes arrays, numbers and tuples, and no {type(value).__name__}; use numpy.asarray")
    return None if value is None else type_of(value)


def _holding(record: np.void) -> Any:
    """An array without axes in the record's own memory."""
    return np.asarray(record)


def example_of(parameter: Any) -> Any:
    """An argument of that type."""
    if parameter is None or isinstance(parameter, tuple):
        return parameter and tuple(map(example_of, parameter))
    return np.zeros((1,) * parameter.ndim, parameter.dtype)[()]


def types_of(arguments: Sequence[Any]) -> Any:
    """A key that is the same for arguments that one translation serves."""
    return _type_of(tuple(arguments), "a", {})


def quick_key(arguments: Sequence[Any]) -> tuple[Any, ...] | None:
    """The same only for arguments with the same types and devices, and found much sooner than those. None unless they
    are numbers and device arrays, and not all numbers.
    """
    key: list[Any] = []
    buffers: list[Buffer] = []
    for value in arguments:
        kind = type(value)
        if kind is DeviceArray:
            buffers.append(value._buffer)
            is_dense = value.strides[-1:] == (value.dtype.itemsize,)
            key += value.dtype, value.ndim, is_dense, value.device, buffers.index(value._buffer)
        elif kind in _NUMBERS or (kind is int and -(2**63) <= value < 2**63):
            key.append(kind)
        else:
            return None
    return tuple(key) if buffers else None


def leaves_of(arguments: Sequence[Any]) -> Sequence[Any]:
    """The arguments, with each tuple's items in its place."""
    if not any([isinstance(each, tuple) for each in arguments]):
        return arguments
    return [leaf for each in arguments for leaf in (leaves_of(each) if isinstance(each, tuple) else (each,))]


def _named_leaves(name: str, kind: Any) -> Iterator[tuple[str, Any]]:
    kind = kind.items if isinstance(kind, _Named) else kind
    if type(kind) is not tuple:
        yield name, kind
        return
    for place, each in enumerate(kind):
        yield from _named_leaves(f"{name}_{place}", each)


def _symbol(t: Translator, name: str, kind: Any) -> Any:
    if isinstance(kind, ArrayType):
        shape = [Scalar(INT64, f"{name}_side{axis}") for axis in range(kind.ndim)]
        strides = [Scalar(INT64, f"{name}_stride{axis}") for axis in range(kind.ndim)]
        if kind.has_dense_rows and strides:
            strides[-1] = integer(2 if kind.dtype.kind == "c" else 1)
        memory: Memory = records.interleaved(kind.memory, kind.dtype) if kind.dtype.names else kind.memory
        return View(memory, kind.dtype, Scalar(INT64, f"{name}_start"), tuple(shape), tuple(strides))
    if isinstance(kind, _Constant):
        return t.lift(kind.value)
    if isinstance(kind, _Named):
        return tuple.__new__(kind.kind, _symbol(t, name, kind.items))
    if isinstance(kind, tuple):
        return tuple(_symbol(t, f"{name}_{place}", each) for place, each in enumerate(kind))
    return None if kind is None else read_number(t.writer, name, kind)


class Translation:
    def __init__(
        self, t: Translator, arguments: Sequence[Any], body: Callable[[Translator, tuple[Any, ...]], object]
    ) -> None:
        """`body` writes the statements, given a symbolic value for each argument."""
        w = t.writer
        self._types = types_of(arguments)
        body(t, _symbol(t, "a", self._types))
        self.text, self._checks, self._written = w.text(), w.checks, set(map(records.root, w.written))
        self._leaves: list[_Leaf] = []
        arrays, numbers = {}, {}
        for name, kind in _named_leaves("a", self._types):
            if isinstance(kind, ArrayType):
                flat = self._flat_arrays(name, kind.dtype) if name == kind.memory else {}
                arrays.update(flat)
                measures = [f"{name}_{measure}{axis}" for measure in ("side", "stride") for axis in range(kind.ndim)]
                numbers.update(dict.fromkeys([f"{name}_start", *measures], INT64))
                is_written = kind.memory in self._written
                self._leaves.append(_Leaf(views.part_of(kind.dtype).itemsize, len(flat), is_written))
                continue
            parts = [] if not isinstance(kind, np.dtype) else [name, f"{name}_imag"] if kind.kind == "c" else [name]
            numbers.update({part: views.part_of(kind) for part in parts})
            self._leaves.append(_Leaf(parts=len(parts)))
        self._constants = []  # each global array, once for each of its flat arrays
        for name, constant in w.constants.items():
            flat = self._flat_arrays(name, constant.dtype)
            arrays.update(flat)
            self._constants += [(name, constant)] * len(flat)
        self._resident: dict[Device, tuple[int, list[Buffer]]] = {}  # with the failures before they were made
        self._printer = Printer(w) if w.prints else None
        if self._printer:
            arrays.update(self._printer.arrays)
            numbers.update(self._printer.numbers)
        self._arrays = arrays
        self._launcher = Launcher(self.text, arrays, numbers)

    def _flat_arrays(self, name: str, dtype: DType) -> dict[str, DType]:
        if dtype.names is None:
            return {name: views.part_of(dtype)}
        return {each: word for each, word in records.flat_arrays(name, dtype).items() if each in self.text}

    def _constants_on(self, device: Device) -> list[Buffer]:
        if device not in self._resident or self._resident[device][0] != _errors.failures:
            copies = {name: to_device(array, device=device)._buffer for name, array in dict(self._constants).items()}
            self._resident[device] = _errors.failures, [copies[name] for name, _ in self._constants]
        return self._resident[device][1]

    def stores_into(self, argument: int) -> bool:
        return self._types[argument].memory in self._written

    def check_views(self, leaves: Sequence[Any]) -> bool:
        """Raises if it stores into bytes that it also gets as another type, where a driver or an atomic sum would hide
        the store. Returns whether two such types are in one buffer, so that the next launch needs the check too.
        """
        arrays = [(x, leaf) for x, leaf in zip(leaves, self._leaves) if isinstance(x, DeviceArray)]
        found = False
        for (a, own), (b, other) in itertools.permutations(arrays, 2):
            if own.is_written and a._buffer is b._buffer and _identity(a) != _identity(b):
                found = True
                is_hidden = own.word != other.word or bool(a.dtype.names) or "atomic_add(" in self.text
                if is_hidden and a._may_overlap(b):
                    raise ValueError(
                        f"the kernel stores into an array of {a.dtype} that it also gets as a view of {b.dtype}; "
                        "pass a .copy() of that view"
                    )
        return found

    def run(self, leaves: Sequence[Any], groups: Sides, group: Sides, device: Device, verify: bool = False) -> None:
        """NumPy arrays go to the device, and those that the kernel stores into come back unless it fails."""
        buffers: list[Buffer] = []
        numbers: list[Any] = []
        copies: dict[Any, DeviceArray] = {}
        changed: list[tuple[Any, DeviceArray]] = []
        for (word, flat_arrays, is_written, parts), value in zip(self._leaves, leaves):
            if not word:
                numbers += (value,) if parts == 1 else (value.real, value.imag) if parts else ()
                continue
            if not isinstance(value, DeviceArray):
                value = _copy_of(value, copies, changed if is_written else None, device)
            if is_written:
                value._check_writeable()
            buffers += (value._buffer,) * flat_arrays
            numbers += value._offset // word, *value.shape
            for stride in value.strides:
                numbers.append(stride // word)
        if self._constants:
            buffers += self._constants_on(device)
        if self._printer:
            tables = self._printer.tables(device)
            buffers += [table._buffer for table in tables]
            numbers.append(self._printer.width)
        try:
            failure = self._launcher(buffers, numbers, groups, group, device, verify)
        except Found as found:
            failure = None
            views_ = self._views(leaves, copies, device)
            Finding(found.result, self.text, self._arrays, views_, max(len(groups), len(group))).report()
        if self._printer:
            self._printer.show(tables)
        if failure is not None:
            raise self._checks[failure[0] - FIRST_CHECK].error(*failure[1:])
        for host, copy in changed if changed and _library.showing.programs is None else ():
            host[...] = copy.copy_to_host()

    def _views(
        self, leaves: Sequence[Any], copies: dict[Any, DeviceArray], device: Device
    ) -> dict[str, list[DeviceArray]]:
        """The arguments on the device, by the flat array in which they lie."""
        found: dict[str, list[DeviceArray]] = {}
        for (_, kind), value in zip(_named_leaves("a", self._types), leaves):
            if isinstance(kind, ArrayType):
                view = value if isinstance(value, DeviceArray) else _copy_of(value, copies, None, device)
                found.setdefault(kind.memory, []).append(view)
        return found


def _copy_of(
    host: Any, copies: dict[Any, DeviceArray], changed: list[tuple[Any, DeviceArray]] | None, device: Device
) -> DeviceArray:
    """A NumPy array on the device. If the kernel stores into it, both join `changed`."""
    host = _holding(host) if isinstance(host, np.void) else host
    key = _identity(host)
    if key not in copies:
        copies[key] = to_device(host, device=device)
    if changed is not None and not isinstance(host, _NotCopiedBack) and all(copies[key] is not c for _, c in changed):
        if not host.flags.writeable:
            raise ValueError("the kernel stores into an array that is read-only")
        if any(np.shares_memory(other, host) for other, _ in changed):
            raise ValueError("the kernel stores into two NumPy arrays that overlap; pass slices of one device array")
        changed.append((host, copies[key]))
    return copies[key]
