"""CUDA's vector types, such as float32x3: named tuples of one type, with the fields x, y, z and w."""
from __future__ import annotations

from collections import namedtuple
from typing import Any

import numpy as np

from ._frontend.numbers import convert
from ._frontend.translator import Translator
from ._frontend.values import Unsupported
from ._intrinsics import _only_in_kernel

_KINDS = "int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64".split()
_ALIASES = "char short int long uchar ushort uint ulong float double".split()
_TUPLES: dict[int, Any] = {count: namedtuple(f"Vector{count}", list("xyzw"[:count])) for count in range(1, 5)}


class VectorType:
    """In a kernel, call it with its numbers, or with shorter vectors that hold them."""

    def __init__(self, kind: str, count: int) -> None:
        self.__name__, self._dtype, self._count = f"{kind}x{count}", np.dtype(kind), count

    def __call__(self, *parts: Any) -> Any:
        _only_in_kernel()

    def _inlined(self, t: Translator, /, *parts: Any, **keywords: Any) -> Any:
        items = [item for part in parts for item in (part if isinstance(part, tuple) else (part,))]
        if len(items) != self._count or keywords:
            raise Unsupported(f"{self.__name__} takes {self._count} numbers, by position")
        return _TUPLES[self._count](*(convert(t.writer, item, self._dtype) for item in items))


VECTOR_TYPES = {
    name: VectorType(kind, count)
    for kind, alias in zip(_KINDS, _ALIASES)
    for count in _TUPLES
    for name in (f"{kind}x{count}", f"{alias}{count}")
}
