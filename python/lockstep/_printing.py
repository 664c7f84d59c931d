"""`print` in a kernel. Each call takes the next row of two tables, and the host sorts the rows by their threads."""
from __future__ import annotations

import sys
from typing import Any, Iterator

import numpy as np

from ._arrays import DeviceArray, device_array, to_device
from ._devices import Device
from ._errors import warn
from ._frontend.handlers import handles
from ._frontend.translator import Translator
from ._frontend.values import INT64, Complex, Scalar, Unsupported, describe
from ._frontend.writer import Writer
from ._intrinsics import THREAD, THREADS
from ._types import DType

MAX_LINES = 100_000  # in one launch
_COUNT = np.dtype("int32")
_HEAD = 2  # a row starts with its thread's number and its call's


def _pieces(value: Any) -> Iterator[str | Scalar]:
    if isinstance(value, Complex):
        yield "complex"
        yield from _pieces((value.real, value.imag))
    elif isinstance(value, tuple):
        yield "("
        for place, item in enumerate(value):
            yield ", " * (place > 0)
            yield from _pieces(item)
        yield "," * (len(value) == 1) + ")"
    elif isinstance(value, Scalar):
        yield value
    elif value is None or isinstance(value, str):
        yield str(value)
    else:
        raise Unsupported(f"print takes text, numbers and tuples, and this is {describe(value)}; print its elements")


@handles(print)
def _print(t: Translator, *values: Any, sep: Any = " ", end: Any = "\n") -> None:
    w = t.writer
    w.needs_kernel("print")
    if not isinstance(sep, str) or not isinstance(end, str):
        raise Unsupported("sep and end must be constant text")
    pieces = [piece for place, value in enumerate(values) for piece in (sep * (place > 0), *_pieces(value))]
    w.prints.append([*pieces, end])
    line = w.let(INT64, "int64(atomic_add(__printed_count, 0, 1))").text
    thread = f"((group_z * groups_y + group_y) * groups_x + group_x) * ({THREADS}) + {THREAD}"
    cells = [Scalar(INT64, thread), Scalar(INT64, str(len(w.prints) - 1))]
    cells += [piece for piece in pieces if isinstance(piece, Scalar)]
    stores = (
        f"__printed_{'reals' if cell.dtype.kind == 'f' else 'words'}[{line} * printed_width + {column}]"
        f" = {cell.text};"
        for column, cell in enumerate(cells)
    )
    w.write(f"if {line} < {MAX_LINES} {{", *stores, "}")
    # The count must not wrap round.
    w.write(f"if {line} > {MAX_LINES} {{ {w.name()} = atomic_min(__printed_count, 0, {MAX_LINES + 1}); }}")


def _text(piece: Scalar, word: Any, real: Any) -> str:
    """Reals have six decimals, as in CUDA."""
    return f"{real:f}" if piece.dtype.kind == "f" else str(word.astype(piece.dtype))


class Printer:
    """The inputs that a kernel which prints has beyond its arguments."""

    def __init__(self, w: Writer) -> None:
        self._calls = w.prints
        self.width = _HEAD + max(sum(isinstance(piece, Scalar) for piece in call) for call in w.prints)
        # The rows' order is the threads', so these names start with __, which verifying leaves out.
        self.arrays = {"__printed_count": _COUNT, "__printed_words": INT64, "__printed_reals": w.real}
        self.numbers: dict[str, DType] = {"printed_width": INT64}

    def tables(self, device: Device) -> list[DeviceArray]:
        types = [*self.arrays.values()][1:]
        rows = [device_array((MAX_LINES, self.width), dtype, device=device) for dtype in types]
        return [to_device(np.zeros(1, _COUNT), device=device), *rows]

    def show(self, tables: list[DeviceArray]) -> None:
        count = int(tables[0][0])
        words, reals = (table[:count].copy_to_host() for table in tables[1:])
        text = []
        for row in np.argsort(words[:, 0], kind="stable"):
            cells = zip(words[row, _HEAD:], reals[row, _HEAD:])
            call = self._calls[words[row, 1]]
            text += [piece if isinstance(piece, str) else _text(piece, *next(cells)) for piece in call]
        sys.stdout.write("".join(text))
        if count > MAX_LINES:
            warn(f"the kernel printed more than {MAX_LINES:,} times; the rest, which may be of any thread, is left out")
