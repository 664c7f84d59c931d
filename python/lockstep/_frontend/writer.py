"""The formula text that a translation produces, and what its caller must know to run it."""
from __future__ import annotations

import linecache
import re
from typing import Iterable, NamedTuple

import numpy as np

from .._errors import TypingError
from .._types import DType
from .values import FLOAT32, FLOAT64, INT64, Scalar, Unsupported, constant

FIRST_CHECK = 2  # the library keeps 1 for itself


class Place(NamedTuple):
    filename: str
    line: int
    function: str

    def quote(self, problem: str) -> str:
        source = linecache.getline(self.filename, self.line).strip()
        return f'File "{self.filename}", line {self.line}, in {self.function}: {problem}' + (
            f"\n    {source}" if source else ""
        )


class Source(str):
    """Formula text that knows the line of Python which each of its own lines came from."""

    places: list[Place]

    def blame(self, error: ValueError) -> Exception:
        """The same error at its line of Python, if the library has found it in this text."""
        found = re.match(r"(?:line (\d+), )?column \d+ of the formula \(.*?\): (.*)", str(error))
        if str(error).startswith("the formula is longer"):
            place = self.places[-1]
            return TypingError(place.quote("it is too long; split it, or roll it into loops"), *place[:2])
        if found is None:
            return error
        place = self.places[int(found[1] or 1) - 1]
        problem = (
            "an index of a stencil must be a constant, or count through a constant range"
            if "an index" in found[2]
            else found[2].partition(", or in mc")[0]
        )
        return TypingError(place.quote(problem), place.filename, place.line)


class Check(NamedTuple):
    """What to raise if a thread fails it."""

    exception: type[BaseException]
    message: str  # with {0} and {1} for the two numbers that the thread leaves
    place: Place


class Writer:
    def __init__(self, precision: str = "double", is_kernel: bool = False, checks_indices: bool = True) -> None:
        if precision not in ("double", "single"):
            raise ValueError(f"precision is 'double' or 'single', and not {precision!r}")
        self.real: DType = FLOAT64 if precision == "double" else FLOAT32  # stands in for float64
        self.is_kernel = is_kernel
        self.checks_indices = checks_indices and is_kernel
        self.lines: list[tuple[Place, list[str]]] = []
        self.declarations: list[tuple[Place, list[str]]] = []
        self.checks: list[Check] = []
        self.written: set[str] = set()  # the arrays that are stored into
        self.place = Place("", 0, "")
        self._names = 0

    def text(self, result: str = "") -> Source:
        placed = [
            (place, line)
            for place, lines in (*self.declarations, *self.lines, (self.place, [result]))
            for line in lines
        ]
        source = Source("\n".join(line for _, line in placed))
        source.places = [place for place, _ in placed]
        return source

    def mark(self) -> tuple[int, int, int, int]:
        return len(self.lines), len(self.declarations), len(self.checks), self._names

    def undo(self, mark: tuple[int, int, int, int]) -> None:
        del self.lines[mark[0]:], self.declarations[mark[1]:], self.checks[mark[2]:]
        self._names = mark[3]

    def name(self) -> str:
        self._names += 1
        return f"_{self._names}"

    def write(self, *lines: str) -> list[str]:
        """More may be added to the returned list later."""
        self.lines.append((self.place, list(lines)))
        return self.lines[-1][1]

    def held(self, dtype: DType) -> DType:
        """The type in which a real or whole number of this type is computed."""
        return self.real if dtype == FLOAT64 else FLOAT32 if dtype == np.float16 else dtype

    def let(self, dtype: DType, expression: str) -> Scalar:
        """`expression` must have that type."""
        result = Scalar(dtype, self.name())
        self.write(f"{result.text} = {expression};")
        return result

    def read(self, dtype: DType, expression: str) -> Scalar:
        """An input or an element."""
        held = self.held(dtype)
        return self.let(held, expression if held == dtype else f"{held.name}({expression})")

    def text_as(self, x: Scalar, dtype: DType) -> str:
        if x.dtype == dtype:
            return x.text
        return constant(x.known, dtype).text if self._fits(x, dtype) else f"{dtype.name}({x.text})"

    def cast(self, x: Scalar, dtype: DType) -> Scalar:
        if dtype == np.float16:
            return self.read(dtype, self.text_as(x, dtype))
        dtype = self.held(dtype)
        if x.dtype == dtype:
            return x
        return constant(x.known, dtype) if self._fits(x, dtype) else self.let(dtype, self.text_as(x, dtype))

    @staticmethod
    def _fits(x: Scalar, dtype: DType) -> bool:
        """Whether NumPy converts a constant as the library would."""
        return x.known is not None and (
            0 <= x.known <= 127 or (dtype.kind in "if" and dtype.itemsize > 2 and abs(x.known) < 2**24)
        )

    def assignment(self, pairs: Iterable[tuple[Scalar, Scalar]]) -> list[str]:
        """All at once."""
        moves = [(to.text, self.text_as(value, self.held(to.dtype))) for to, value in pairs if to != value]
        return [f"{', '.join(to for to, _ in moves)} = {', '.join(value for _, value in moves)};"] if moves else []

    def check(self, condition: str, exception: type[BaseException], message: str, *numbers: Scalar) -> None:
        self.needs_kernel("assert and raise")
        self.checks.append(Check(exception, message, self.place))
        a, b = [*(self.text_as(x, INT64) for x in numbers), "0", "0"][:2]
        self.write(f"check({condition}, {len(self.checks) - 1 + FIRST_CHECK}, {a}, {b});")

    def needs_kernel(self, what: str) -> None:
        if not self.is_kernel:
            raise Unsupported(f"{what} can be used only under jit and guvectorize; here, compute and return a value")
