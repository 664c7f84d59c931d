"""The arguments of a function that Python runs in Numba's place.

NumPy computes in an element's own type, where 200 + 100 is 44 and True + True is True. Numba computes in int64.
"""
from __future__ import annotations

from typing import Any, Iterator

import numpy as np

from ._types import tuple_like

_COUNTING = np.add, np.subtract, np.multiply


def _is_narrow(value: Any) -> bool:
    return isinstance(value, (np.ndarray, np.generic)) and value.dtype.kind in "iu" and value.itemsize < 8


def _operands(ufunc: np.ufunc, given: list[Any]) -> list[Any]:
    """In the types in which Numba applies one of NumPy's ufuncs to them."""
    if ufunc in _COUNTING and not any(map(np.ndim, given)):
        return [np.int64(x) if isinstance(x, (bool, np.bool_)) else x for x in given]
    if any(type(x) in (int, np.int64) for x in given):
        return [x.astype(np.int64) if _is_narrow(x) else x for x in given]
    return given


class _Widening(np.ndarray[Any, Any]):
    """An array of narrow integers, booleans or records, whose elements come widened."""

    def __getitem__(self, index: Any) -> Any:
        return _element(super().__getitem__(index))

    def __getattr__(self, name: str) -> Any:
        if name not in (self.dtype.names or ()):
            raise AttributeError(f"an array of {self.dtype} has no attribute {name}")
        return self[name]

    @property
    def flat(self) -> Any:
        return _Flat(plain(self).flat)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **keywords: Any) -> Any:
        out, given = keywords.pop("out", None), [*map(plain, inputs)]
        keywords = {name: plain(x) for name, x in keywords.items()}
        if out and not isinstance(out[0], _Boolean):  # whose += makes a new value, as a number's does
            keywords["out"] = plain(out)
        if isinstance(ufunc, np.ufunc) and method == "__call__" and not keywords:
            result = ufunc(*_operands(ufunc, given))
            if getattr(result, "dtype", None) == np.float16 and all(map(_is_narrow, given)):
                result = ufunc(*given, dtype=np.float32)
            return _element(result)
        return widened(getattr(ufunc, method)(*given, **keywords))

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        return widened(super().__array_function__(function, types, arguments, keywords))


class _Boolean(_Widening):
    """An element, as an array without axes. Python's bool would not do, for its ~True is true."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(bool(self))


class _Flat:
    def __init__(self, elements: Any) -> None:
        self._elements = elements

    def __len__(self) -> int:
        return len(self._elements)

    def __iter__(self) -> Iterator[Any]:
        return map(_element, self._elements)

    def __getitem__(self, index: Any) -> Any:
        return _element(self._elements[index])

    def __setitem__(self, index: Any, value: Any) -> None:
        self._elements[index] = value


class _Record(np.record):
    """Its fields are attributes too."""

    def __getitem__(self, name: Any) -> Any:
        return _element(super().__getitem__(name))

    def __getattribute__(self, name: str) -> Any:
        found = super().__getattribute__(name)
        return _element(found) if name in (np.void.__getattribute__(self, "dtype").names or ()) else found


def _element(value: Any) -> Any:
    return np.array(value).view(_Boolean) if isinstance(value, np.bool_) else widened(value)


def widened(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple_like(value, map(widened, value))
    if type(value) is np.ndarray and (_is_narrow(value) or value.dtype == bool or value.dtype.names):
        return value.view(_Widening)
    if type(value) is np.void and value.dtype.names:
        return np.asarray(value).view((_Record, value.dtype))[()]
    return np.int64(value) if isinstance(value, np.integer) and _is_narrow(value) else value


def plain(value: Any) -> Any:
    """As NumPy has it."""
    if isinstance(value, tuple):
        return tuple_like(value, map(plain, value))
    if type(value) is list and any(isinstance(each, (_Widening, _Record)) for each in value):
        return [*map(plain, value)]
    if isinstance(value, _Record):
        return np.asarray(value).view((np.void, value.dtype))[()]
    if isinstance(value, _Boolean):
        return value.view(np.ndarray)[()]
    return value.view(np.ndarray) if isinstance(value, _Widening) else value
