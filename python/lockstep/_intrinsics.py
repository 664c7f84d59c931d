"""What numba.cuda offers within a kernel: a thread's place, its group's memory, barriers and atomic operations."""
from __future__ import annotations

import functools
from typing import Any, NoReturn

from ._frontend import numbers
from ._frontend.handlers import HANDLERS, handles
from ._frontend.translator import Translator
from ._frontend.values import INT64, Scalar, Unsupported

# In formula text: a thread's number in its group, and how many there are.
THREAD = "(thread_z * group_size_y + thread_y) * group_size_x + thread_x"
THREADS = "group_size_x * group_size_y * group_size_z"


class OnlyInKernel(RuntimeError):
    """Python itself has run what only a kernel can."""


def _only_in_kernel() -> NoReturn:
    raise OnlyInKernel("this has a meaning only within a kernel; decorate the function with lockstep.jit")


class Dim3:
    """A thread's or a group's place, or their number, along x, y and z."""

    x = y = z = property(lambda self: _only_in_kernel())

    def __init__(self, name: str) -> None:
        self._name = name

    def _attribute(self, t: Translator, axis: str) -> Scalar:
        t.writer.needs_kernel("a thread's place")
        if axis not in ("x", "y", "z"):
            raise Unsupported(f"there is no axis {axis}; write x, y or z")
        return t.writer.let(INT64, f"int64({self._name}_{axis})")


threadIdx, blockIdx, blockDim, gridDim = map(Dim3, ("thread", "group", "group_size", "groups"))


def grid(ndim: int) -> Any:
    """The thread's place in the whole grid: a number for 1, else a tuple."""
    _only_in_kernel()


def gridsize(ndim: int) -> Any:
    """The number of threads along each axis of the whole grid."""
    _only_in_kernel()


def syncthreads() -> None:
    """Waits for the threads of the group. They then see what each other have stored."""
    _only_in_kernel()


def selp(test: Any, a: Any, b: Any) -> Any:
    """`a` if the test holds, and else `b`."""
    return a if test else b


def _for_each_axis(pattern: str, t: Translator, ndim: Any) -> Any:
    t.writer.needs_kernel("a thread's place")
    count = numbers.known(ndim, "the number of axes")
    if count not in (1, 2, 3):
        raise Unsupported("a grid has 1, 2 or 3 axes")
    places = tuple(t.writer.let(INT64, pattern.format(axis)) for axis in "xyz"[:count])
    return places[0] if count == 1 else places


HANDLERS[grid] = functools.partial(_for_each_axis, "group_{0} * group_size_{0} + thread_{0}")
HANDLERS[gridsize] = functools.partial(_for_each_axis, "groups_{0} * group_size_{0}")


@handles(syncthreads)
def _barrier(t: Translator) -> None:
    t.writer.needs_kernel("syncthreads")
    t.writer.write("barrier();")
