"""What the threads of a warp or a group do together. A warp is 32 threads in a row of their group, on every device.

Threads hand values over in the group's memory, between barriers. The library lets a barrier stand in any branch or
loop, so these may too.
"""
from __future__ import annotations

import functools
from typing import Any, Callable

import numpy as np

from ._frontend import numbers
from ._frontend.handlers import HANDLERS
from ._frontend.translator import Translator
from ._frontend.values import BOOL, INT64, Scalar, Unsupported, bounded, constant
from ._frontend.writer import Writer
from ._intrinsics import THREAD, THREADS, _only_in_kernel

warpsize = 32
_MASK = np.dtype("uint32")
_ALL, _TRUE = constant(2**32 - 1, _MASK), constant(True, BOOL)


def _intrinsic(handler: Callable[..., Any]) -> Callable[..., Any]:
    """The function that a kernel calls to have `handler` write its statements."""

    @functools.wraps(handler)  # whose parameters a call is checked against
    def in_kernel(t: Translator, *arguments: Any, **keywords: Any) -> Any:
        t.writer.needs_kernel(handler.__name__)
        return handler(t.writer, *arguments, **keywords)

    def stub(*arguments: Any) -> Any:
        _only_in_kernel()

    stub.__name__, stub.__qualname__, stub.__doc__ = handler.__name__, handler.__qualname__, handler.__doc__
    HANDLERS[stub] = in_kernel
    return stub


def _lane(w: Writer) -> Scalar:
    w.needs_kernel("laneid")
    return bounded(w.let(INT64, f"({THREAD}) & 31"), (0, 31))


class _LaneId:
    """A thread's place in its warp."""

    def _lifted(self, t: Translator) -> Scalar:
        return _lane(t.writer)


laneid: Any = _LaneId()


def _offer(w: Writer, value: Any) -> tuple[Scalar, str]:
    """Puts each thread's value where the others can read it, and names that array. A barrier must follow them."""
    x = numbers.real(value)
    box = w.declare("shared", "values", x.dtype, THREADS, is_ours=True)
    w.write(f"{box}[{THREAD}] = {x.text};", "barrier();")
    return x, box


def _shuffled(w: Writer, value: Any, source: str) -> Scalar:
    """From the lane `source`, an expression of {lane}. A thread keeps its own value if its warp has no such lane."""
    lane = _lane(w).text
    wanted = w.let(INT64, source.format(lane=lane)).text
    place = w.let(INT64, f"{THREAD} - {lane} + {wanted}").text
    x, box = _offer(w, value)
    result = w.let(x.dtype, x.text)
    exists = f"0 <= {wanted} && {wanted} < 32 && 0 <= {place} && {place} < {THREADS}"
    w.write(f"if {exists} {{ {result.text} = {box}[{place}]; }}", "barrier();")
    return result


def _tally(w: Writer, word: str, operation: str, term: str) -> Scalar:
    """Combines the terms of all threads that name the same word, of up to 32."""
    words = w.declare("shared", "tallies", _MASK, "32", is_ours=True)
    w.write(f"{w.name()} = atomic_and({words}, {word}, 0);", "barrier();")
    w.write(f"{w.name()} = {operation}({words}, {word}, {term});", "barrier();")
    result = w.let(_MASK, f"{words}[{word}]")
    w.write("barrier();")
    return result


def _ballot(w: Writer, mask: Any, holds: str) -> Scalar:
    votes = _tally(w, f"({THREAD}) >> 5", "atomic_or", f"int64({holds}) << {_lane(w).text}")
    return w.let(_MASK, f"{votes.text} & uint32({numbers.whole(w, mask, 'a mask').text})")


def _count(w: Writer, holds: str) -> str:
    return _tally(w, "0", "atomic_add", f"uint32({holds})").text


@_intrinsic
def shfl_sync(w: Writer, mask: Any, value: Any, src_lane: Any) -> Scalar:
    """The value of the thread in that lane."""
    return _shuffled(w, value, f"{numbers.whole(w, src_lane, 'a lane').text} & 31")


@_intrinsic
def shfl_up_sync(w: Writer, mask: Any, value: Any, delta: Any) -> Scalar:
    """The value of the thread `delta` lanes below."""
    return _shuffled(w, value, f"{{lane}} - ({numbers.whole(w, delta, 'a distance').text} & 31)")


@_intrinsic
def shfl_down_sync(w: Writer, mask: Any, value: Any, delta: Any) -> Scalar:
    """The value of the thread `delta` lanes above."""
    return _shuffled(w, value, f"{{lane}} + ({numbers.whole(w, delta, 'a distance').text} & 31)")


@_intrinsic
def shfl_xor_sync(w: Writer, mask: Any, value: Any, lane_mask: Any) -> Scalar:
    """The value of the thread whose lane differs in these bits."""
    return _shuffled(w, value, f"xor({{lane}}, {numbers.whole(w, lane_mask, 'a mask').text} & 31)")


@_intrinsic
def ballot_sync(w: Writer, mask: Any, predicate: Any) -> Scalar:
    """A bit for each thread of the mask whose predicate holds."""
    return _ballot(w, mask, numbers.truth(w, predicate).text)


@_intrinsic
def any_sync(w: Writer, mask: Any, predicate: Any) -> Scalar:
    """Whether the predicate holds in any thread of the mask."""
    return w.let(BOOL, f"{_ballot(w, mask, numbers.truth(w, predicate).text).text} != 0")


@_intrinsic
def all_sync(w: Writer, mask: Any, predicate: Any) -> Scalar:
    """Whether the predicate holds in all threads of the mask."""
    return w.let(BOOL, f"{_ballot(w, mask, '!' + numbers.truth(w, predicate).text).text} == 0")


@_intrinsic
def eq_sync(w: Writer, mask: Any, predicate: Any) -> Scalar:
    """Whether all threads of the mask agree on the predicate."""
    holds = numbers.truth(w, predicate).text
    return w.let(BOOL, f"{_ballot(w, mask, holds).text} == 0 || {_ballot(w, mask, '!' + holds).text} == 0")


@_intrinsic
def activemask(w: Writer) -> Scalar:
    """A bit for each thread of the warp that has come here."""
    return _ballot(w, _ALL, _TRUE.text)


@_intrinsic
def lanemask_lt(w: Writer) -> Scalar:
    """A bit for each lower lane."""
    return w.let(_MASK, f"uint32((int64(1) << {_lane(w).text}) - 1)")


def _matches(w: Writer, mask: Any, value: Any) -> tuple[Scalar, Scalar]:
    """The threads of the mask that have the same value, and all of them."""
    present = _ballot(w, mask, _TRUE.text)
    x, box = _offer(w, value)
    if x.dtype.kind not in "iuf":
        raise Unsupported("threads match numbers; write int(...)")
    same, lane, other = w.let(_MASK, "uint32(0)"), w.name(), w.name()
    w.write(
        f"for {lane} in range(int64(32)) {{ if ({present.text} >> {lane} & 1) != 0 {{",
        f"{other} = {box}[(({THREAD}) & -32) + {lane}];",
        f"if {other} == {x.text} || ({other} != {other} && {x.text} != {x.text}) {{",
        f"{same.text} = uint32({same.text} | int64(1) << {lane}); }} }} }}",
        "barrier();",
    )
    return same, present


@_intrinsic
def match_any_sync(w: Writer, mask: Any, value: Any) -> Scalar:
    """A bit for each thread of the mask that has the same value."""
    return _matches(w, mask, value)[0]


@_intrinsic
def match_all_sync(w: Writer, mask: Any, value: Any) -> tuple[Scalar, Scalar]:
    """The mask's threads and True if they all have the same value, and else 0 and False."""
    same, present = _matches(w, mask, value)
    agree = w.let(BOOL, f"{same.text} == {present.text}")
    return w.let(_MASK, f"{agree.text} ? {same.text} : uint32(0)"), agree


@_intrinsic
def syncwarp(w: Writer, mask: Any = None) -> None:
    """Waits for the threads of the warp. They then see what each other have stored."""
    w.write("barrier();")


@_intrinsic
def syncthreads_count(w: Writer, predicate: Any) -> Scalar:
    """Waits as syncthreads does, and counts the group's threads in which the predicate holds."""
    return w.let(np.dtype("int32"), f"int32({_count(w, numbers.truth(w, predicate).text)})")


@_intrinsic
def syncthreads_and(w: Writer, predicate: Any) -> Scalar:
    """Waits as syncthreads does, and gives 1 if the predicate holds in all threads of the group."""
    return w.let(np.dtype("int32"), f"int32({_count(w, '!' + numbers.truth(w, predicate).text)} == 0)")


@_intrinsic
def syncthreads_or(w: Writer, predicate: Any) -> Scalar:
    """Waits as syncthreads does, and gives 1 if the predicate holds in any thread of the group."""
    return w.let(np.dtype("int32"), f"int32({_count(w, numbers.truth(w, predicate).text)} != 0)")


@_intrinsic
def threadfence(w: Writer) -> None:
    """Other threads see this one's stores so far before any that follow."""
    w.write("fence();")


threadfence_block = threadfence_system = threadfence


@_intrinsic
def nanosleep(w: Writer, ns: Any) -> None:
    """Does nothing, since OpenCL has no clock."""
