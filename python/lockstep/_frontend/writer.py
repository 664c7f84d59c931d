"""The formula text that a translation produces, and what its caller must know to run it."""
from __future__ import annotations

import linecache
from typing import Any, Callable, Iterable, NamedTuple

import numpy as np

from .._errors import TypingError, diagnostic_of
from .._types import Array, DType
from .values import FLOAT32, FLOAT64, INT64, Neighbours, Scalar, Unsupported, View, bounded, bounds_of, constant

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
    names: dict[str, str]  # the user's name for each of the text's that has one
    shapes: dict[str, tuple[int, ...]]  # of the shared and local arrays

    def users_name(self, name: str) -> str:
        """Also for a part of an argument, such as its side. Empty for a value that the user has not named."""
        start = max((each for each in self.names if f"{name}_".startswith(f"{each}_")), key=len, default=None)
        return "" if start is None else self.names[start] + name[len(start):]

    def blame(self, error: ValueError) -> Exception:
        """The same error at its line of Python, if the library has found it in this text."""
        parts = diagnostic_of(error)
        if not parts.formula_line and parts.kind != "too_long":
            return error
        place = self.places[parts.formula_line - 1]
        problem = {
            "too_long": "it is too long; split it, or roll it into loops",
            "variable_index": "an index of a stencil must be a constant, or count through a constant range",
        }.get(parts.kind, "; ".join(filter(None, (parts.cause, parts.remedy))))
        return TypingError(place.quote(problem), place.filename, place.line)


class Check(NamedTuple):
    """What to raise if a thread fails it."""

    exception: type[BaseException]
    message: str  # with {0} and {1} for the two numbers that the thread leaves
    place: Place

    def error(self, *numbers: int) -> BaseException:
        return self.exception(self.place.quote(self.message.format(*numbers)))


class _Guard(NamedTuple):
    """A check outside a kernel, where a formula cannot fail, and can only return something else."""

    condition: str
    number: int

    def text(self, failure: Callable[[int], str] | None) -> str:
        return f"if !({self.condition}) {{ return {failure(self.number)}; }}" if failure else ""


class Writer:
    def __init__(
        self, precision: str = "double", is_kernel: bool = False, checks_indices: bool = True, is_cuda: bool = False
    ) -> None:
        if precision not in ("double", "single"):
            raise ValueError(f"precision is 'double' or 'single', and not {precision!r}")
        self.real: DType = FLOAT64 if precision == "double" else FLOAT32  # stands in for float64
        self.is_kernel = is_kernel
        self.is_cuda = is_cuda  # Numba's CUDA target has its own floor, ceil, trunc, min and max
        self.checks_indices = checks_indices
        self.is_model = False  # of integrate, which may return a dictionary of outputs
        # Numba makes an int64 of a uint64 and a constant, and a float64 of a variable that takes both. A function that
        # then fails is translated again with NumPy 2's rule, by which they stay uint64.
        self.keeps_unsigned = False
        self.shared_bytes = 0  # of a launch's dynamic shared memory
        self.constants: dict[str, Array] = {}  # by name, the global arrays that a kernel gets as further inputs
        self._arrays: dict[Any, str] = {}  # names stay the same from one pass over a loop to the next
        self.lines: list[tuple[Place, list[Any]]] = []
        self.declarations: list[tuple[Place, list[str]]] = []
        self.checks: list[Check] = []
        self.prints: list[list[str | Scalar]] = []  # the pieces of each call of print
        self.written: set[str] = set()  # the arrays that are stored into
        self.place = Place("", 0, "")
        self.users_names: dict[str, str] = {}
        self.shapes: dict[str, tuple[int, ...]] = {}
        self._inputs: dict[str, str] = {}  # the input that each local has been read from
        self._names = 0

    def text(self, result: str = "", failure: Callable[[int], str] | None = None) -> Source:
        """Outside a kernel it has its checks only with `failure`, which gives the result for a check's number."""
        placed = [
            (place, line if isinstance(line, str) else line.text(failure))
            for place, lines in (*self.declarations, *self.lines, (self.place, [result]))
            for line in lines
        ]
        source = Source("\n".join(line for _, line in placed))
        source.places = [place for place, _ in placed]
        source.names, source.shapes = self.users_names, self.shapes
        return source

    def checks_text(self, result: Scalar) -> Source:
        """Outside a kernel: a formula that gives the number, from 1, of the first check that fails, or else 0.

        It mentions the result, so that a stencil has the same border. The library computes only what the checks need.
        """
        return self.text(f"0 ? int32(({result.text}) != 0) : int32(0)", "int32({})".format)

    def mark(self) -> tuple[int, int, int, int]:
        return len(self.lines), len(self.declarations), len(self.checks), self._names

    def undo(self, mark: tuple[int, int, int, int]) -> None:
        del self.lines[mark[0]:], self.declarations[mark[1]:], self.checks[mark[2]:]
        for number in range(mark[3], self._names):
            self.users_names.pop(f"_{number + 1}", None)
            self._inputs.pop(f"_{number + 1}", None)
        self._names = mark[3]

    def christen(self, value: Any, name: str) -> None:
        """Notes the first variable that holds a number or an array, for messages and listings."""
        own = value.text if isinstance(value, Scalar) else value.name if isinstance(value, Neighbours) else None
        for each in (value.array,) if isinstance(value, View) else (own, self._inputs.get(own or "")):
            if isinstance(each, str) and each.isidentifier():
                self.users_names.setdefault(each, name)
        if isinstance(value, View) and value.dtype.names:
            for _, field in getattr(value.array, "fields", ()):
                if not isinstance(field, str):
                    self.christen(field[0], name)

    def name(self) -> str:
        self._names += 1
        return f"_{self._names}"

    def array_name(self, key: Any) -> str:
        return self._arrays.setdefault(key, f"m{len(self._arrays)}_")

    def declare(self, scope: str, key: Any, dtype: DType, count: int | str, is_ours: bool = False) -> str:
        """The name of a shared or local flat array. Each key has one. `count` may be a constant expression.

        Verifying leaves out an array that is ours, and not the user's.
        """
        name = "__" * is_ours + self.array_name((scope, key, dtype, count))
        line = [f"{scope} {dtype.name} {name}[{count or 1}];"]
        if all(line != other for _, other in self.declarations):
            self.declarations.append((self.place, line))
        return name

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
        result = self.let(held, expression if held == dtype else f"{held.name}({expression})")
        self._inputs[result.text] = expression
        return result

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
        if self._fits(x, dtype):
            return constant(x.known, dtype)
        return bounded(self.let(dtype, self.text_as(x, dtype)), None if x.dtype.kind == "f" else bounds_of(x))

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
        """Only a kernel can report `numbers`."""
        self.checks.append(Check(exception, message, self.place))
        if not self.is_kernel:
            self.lines.append((self.place, [_Guard(condition, len(self.checks))]))
            return
        a, b = [*(self.text_as(x, INT64) for x in numbers), "0", "0"][:2]
        self.write(f"check({condition}, {len(self.checks) - 1 + FIRST_CHECK}, {a}, {b});")

    def needs_kernel(self, what: str) -> None:
        if not self.is_kernel:
            raise Unsupported(f"{what} can be used only under jit and guvectorize; here, compute and return a value")
