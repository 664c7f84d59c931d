"""Arrays whose elements have labels, such as those of pandas and xarray, and other types that take over ufuncs."""
from __future__ import annotations

import itertools
from typing import Any, Callable, Iterable, Sequence

import numpy as np

from ._arrays import DeviceArray


class _Bound:
    """What another type's __array_ufunc__ sees. Its name is none of NumPy's, for which pandas has code of its own."""

    __name__ = "lockstep_ufunc"

    def __init__(self, ufunc: Any, call: Callable[..., Any]) -> None:
        self.nin, self.nout, self.signature, self._call = ufunc.nin, ufunc.nout, ufunc.signature, call

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._call(*arguments, **keywords)


def overriding(arguments: Iterable[Any]) -> list[Any]:
    """The arguments that take over a ufunc's call (NumPy's NEP 13)."""
    plain = np.ndarray.__array_ufunc__, DeviceArray.__array_ufunc__, None
    return [x for x in arguments if getattr(type(x), "__array_ufunc__", None) not in plain]


def _is_frame(value: Any) -> bool:
    return hasattr(type(value), "columns") and hasattr(type(value), "align")


def _with_frames_aligned(inputs: Sequence[Any]) -> list[Any]:
    """Before version 2, pandas pairs a DataFrame with another, or with a Series, by position."""
    aligned = list(inputs)
    places = [place for place, x in enumerate(inputs) if hasattr(type(x), "axes") and hasattr(type(x), "align")]
    ranks = {inputs[place].ndim for place in places}
    if len(ranks) > 1:
        raise TypeError("a ufunc cannot align a DataFrame with a Series; pass .to_numpy() to pair them by position")
    for i, j in itertools.combinations(places if ranks == {2} else [], 2):
        aligned[i], aligned[j] = aligned[i].align(aligned[j])
    return aligned


def _on_frames(call: Callable[..., Any], inputs: Sequence[Any], outputs: Sequence[Any]) -> Any:
    """A result of the DataFrames' shape gets their labels."""
    like = overriding(inputs)[0]
    made = call(*(x.to_numpy() if _is_frame(x) else x for x in inputs), out=tuple(outputs))

    def labelled(x: Any) -> Any:
        return type(like)(np.asarray(x), like.index, like.columns) if np.shape(x) == like.shape else x

    return tuple(map(labelled, made)) if isinstance(made, tuple) else labelled(made)


def handed_over(ufunc: Any, call: Callable[..., Any], inputs: Sequence[Any], outputs: Sequence[Any]) -> Any:
    """The result of the first such argument that accepts the call. It aligns the arrays, and passes them to `call`."""
    inputs = _with_frames_aligned(inputs)
    takers = overriding([*inputs, *outputs])
    # pandas would give a gufunc the columns of each type apart, and transposed. It refuses two DataFrames and a number.
    if (ufunc.signature or len(takers) > 1) and all(map(_is_frame, takers)) and not overriding(outputs):
        return _on_frames(call, inputs, outputs)
    keywords = {"out": tuple(outputs)} if any(output is not None for output in outputs) else {}
    for x in takers:
        result = x.__array_ufunc__(_Bound(ufunc, call), "__call__", *inputs, **keywords)
        if result is not NotImplemented:
            return result
    raise TypeError(f"a {type(takers[0]).__name__} does not take {ufunc.__name__}; pass numpy.asarray of it")


def _axes(array: Any) -> list[tuple[Any, Any]]:
    """The name and the labels of each axis, from the last. Either is None if the axis has none."""
    if hasattr(type(array), "dims") and hasattr(type(array), "indexes"):
        return [(name, array.indexes.get(name)) for name in reversed(array.dims)]
    return [(None, labels) for labels in reversed(array.axes)] if hasattr(type(array), "axes") else []


def check_aligned(arrays: Iterable[Any]) -> None:
    """For jobs that pair elements by position."""
    for a, b in itertools.combinations(map(_axes, arrays), 2):
        for (name, labels), (other_name, other_labels) in zip(a, b):
            if (None not in (name, other_name) and name != other_name) or not (
                labels is None or other_labels is None or labels.equals(other_labels)
            ):
                raise ValueError("the arrays' labels differ; align them, or pass .to_numpy() to pair them by position")
