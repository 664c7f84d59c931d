"""NumPy's ufuncs as formula text, with NumPy 2's types."""
from __future__ import annotations

import functools
from typing import Any, NamedTuple, Sequence

import numpy as np

from ._types import DType, type_of

# The ufuncs that take a few instructions.
_BRIEF = frozenset(
    getattr(np, name)
    for name in """add subtract multiply divide negative positive absolute square sqrt minimum maximum less less_equal
    greater greater_equal equal not_equal logical_and logical_or logical_not bitwise_and bitwise_or bitwise_xor invert
    left_shift right_shift""".split()
)


class Operation(NamedTuple):
    template: str  # with {a} and {b} for the operands
    operands: dict[str, Any]
    common: DType  # in which it computes
    result: DType
    length: int = 1  # of its code, in additions


@functools.lru_cache(maxsize=None)
def _loop(ufunc: np.ufunc, *types: Any) -> tuple[DType, DType, tuple[str, ...]]:
    """The common type, the result's, and each operand's term. A Python number stands as its class's repr."""
    numbers = [kind for kind in types if isinstance(kind, str)]
    common = np.result_type(*(kind for kind in types if not isinstance(kind, str)))
    # As in NumPy 2, a Python number adopts the type of the arrays, if that is of its kind.
    if common.kind in "biu" and repr(float) in numbers:
        common = np.dtype("float64")
    elif common.kind == "b" and numbers:
        common = np.dtype("int64")
    result = ufunc(*[np.empty(0, common)] * ufunc.nin).dtype
    common = common if result.kind == "b" else result
    term = "{}" if result.kind == "b" and common.kind != "f" else common.name + "({})"
    return common, result, tuple(term.format(name) for name in ("{a}", "{b}")[: len(types)])


@functools.lru_cache(maxsize=None)
def _range_of(dtype: DType) -> range:
    return range(np.iinfo(dtype).min, np.iinfo(dtype).max + 1)


def operation_of(ufunc: np.ufunc, given: Sequence[Any]) -> Operation:
    """`given` has arrays, and Python's own numbers."""
    types = [type_of(x) if hasattr(x, "dtype") else repr(type(x)) for x in given]
    common, result, terms = _loop(ufunc, *types)
    if common.kind == "c":
        raise TypeError(f"a device array of {common} has no numpy.{ufunc.__name__}; use vectorize")
    operands = {}
    for name, x in zip("ab", given):
        fits = type(x) is not int or common.kind == "f" or x in _range_of(common)
        if not fits and result.kind != "b":
            raise OverflowError(f"Python integer {x} out of bounds for {common}")
        operands[name] = x if hasattr(x, "dtype") or not fits else common.type(x)
    if ufunc is np.power and result.kind == "i" and np.size(given[1]) and np.min(given[1]) < 0:
        raise ValueError("integers cannot have negative powers; make them floats with astype")
    if ufunc is np.power and type(given[1]) in (int, float) and given[1] in (2, 0.5):
        terms = terms[0], str(given[1])  # which NumPy too computes as x * x and sqrt(x)
    template = terms[0] if ufunc is np.positive else f"{ufunc.__name__}({', '.join(terms)})"
    return Operation(template, operands, common, result, 1 if ufunc in _BRIEF else 4)
