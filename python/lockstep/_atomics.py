"""numba.cuda.atomic: updates of an element that no other thread can come between."""
from __future__ import annotations

from typing import Any

from ._frontend import numbers, views
from ._frontend.handlers import HANDLERS
from ._frontend.translator import Translator
from ._frontend.values import Scalar, Unsupported, integer
from ._intrinsics import _only_in_kernel

_KINDS = {"iuf": "32-bit and 64-bit numbers", "iu": "32-bit and 64-bit integers", "u": "uint32 and uint64"}


def _update(function: str, kinds: str, t: Translator, ary: Any, idx: Any, *values: Any, sign: str = "") -> Scalar:
    w = t.writer
    array = views.writable(w, ary)
    if ary.dtype.kind not in kinds or ary.dtype.itemsize < 4:
        advice = "update its .real and its .imag" if ary.dtype.kind == "c" else "use an array of such a type"
        raise Unsupported(f"this atomic operation takes {_KINDS[kinds]}, and this is {ary.dtype}; {advice}")
    element = views.narrowed(w, ary, idx)
    if element.shape:
        raise Unsupported(f"the array has {len(ary.shape)} axes; give a tuple with an index for each")
    operands = ", ".join(sign + w.text_as(numbers.real(value), w.held(ary.dtype)) for value in values)
    return w.read(ary.dtype, f"{function}({array}, {element.offset.text}, {operands})")


class Atomic:
    """An operation such as atomic.add(array, index, value). It gives the element's old value."""

    def __init__(self, function: str, kinds: str = "iuf", sign: str = "") -> None:
        HANDLERS[self] = lambda t, ary, idx, val: _update(f"atomic_{function}", kinds, t, ary, idx, val, sign=sign)

    def __call__(self, ary: Any, idx: Any, val: Any) -> Any:
        _only_in_kernel()


class atomic:
    """Sums of reals have the same bits in any order of the threads, unless the kernel uses the old values."""

    add, sub, exch = Atomic("add"), Atomic("add", sign="-"), Atomic("exchange")
    min, max, nanmin, nanmax = Atomic("min"), Atomic("max"), Atomic("nanmin"), Atomic("nanmax")
    and_, or_, xor = Atomic("and", "iu"), Atomic("or", "iu"), Atomic("xor", "iu")
    inc, dec = Atomic("inc", "u"), Atomic("dec", "u")

    @staticmethod
    def cas(ary: Any, idx: Any, old: Any, val: Any) -> Any:
        """Stores `val` if the element is `old`."""
        _only_in_kernel()

    @staticmethod
    def compare_and_swap(ary: Any, old: Any, val: Any) -> Any:
        """The same for the first element."""
        _only_in_kernel()


HANDLERS[atomic.cas] = lambda t, ary, idx, old, val: _update("compare_and_swap", "iu", t, ary, idx, old, val)
HANDLERS[atomic.compare_and_swap] = lambda t, ary, old, val: HANDLERS[atomic.cas](t, ary, integer(0), old, val)
