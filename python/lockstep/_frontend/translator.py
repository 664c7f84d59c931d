"""Translates a function: inlines those that it calls, and freezes what they read from outside."""
from __future__ import annotations

import builtins
import contextlib
import enum
import inspect
from types import FunctionType
from typing import Any, Callable, Iterator, Sequence

import numpy as np

from .._errors import TypingError
from .._types import Array, element_type, tuple_like
from . import calls, helpers, library, records, views
from .flow import Frame
from .values import (
    INT64,
    UINT64,
    Complex,
    Frozen,
    Identity,
    Inner,
    Listed,
    Memory,
    Range,
    Unsupported,
    View,
    constant,
    integer,
)
from .writer import Place, Writer


def outer_value(function: Any, name: str) -> Any:
    """A global or a closure's variable."""
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or ()))
    try:
        return cells[name].cell_contents if name in cells else {**vars(builtins), **function.__globals__}[name]
    except (KeyError, ValueError):
        raise Unsupported(f"{name} is not defined; define it before the function is compiled") from None


def snapshot(value: Any) -> Any:
    """What no later change to the value reaches."""
    if isinstance(value, (tuple, list)):
        return [*map(snapshot, value)] if isinstance(value, list) else tuple_like(value, map(snapshot, value))
    return value.copy() if isinstance(value, (np.ndarray, np.void)) else value


class Translator:
    def __init__(self, writer: Writer, frozen: Frozen) -> None:
        """`frozen` is that of the outermost function. A translation that succeeds adds what it has read."""
        self.writer = writer
        self.calling: list[FunctionType] = []
        self.site: Any = None  # of the call that is being made: the caller, its arguments' types, and the instruction
        self.path: list[Any] = []  # the sites of the calls that have led there
        self._frozen = frozen
        self._added: list[tuple[Frozen, Any]] = []

    def translate(self, function: Any, *arguments: Any) -> Any:
        """For the outermost function. Errors that have no line of their own get that of its definition."""
        w, code = self.writer, getattr(function, "py_func", function).__code__
        mark, errors = w.mark(), []
        for keeps_unsigned in (False, True):
            w.keeps_unsigned = keeps_unsigned
            w.place = place = Place(code.co_filename, code.co_firstlineno, function.__name__)
            try:
                if isinstance(function, FunctionType):
                    return self.inline(function, *arguments)
                return self.call(function, *arguments)
            except Unsupported as problem:
                w.place = place
                errors.append(self.error(str(problem)))
            except TypingError as error:
                errors.append(error)
            w.undo(mark)
        for frozen, key in self._added:
            del frozen[key]
        raise errors[-1]

    @contextlib.contextmanager
    def freezing(self, frozen: Frozen) -> Iterator[None]:
        """Within a call of a function that keeps its own."""
        outer, self._frozen = self._frozen, frozen
        try:
            yield
        finally:
            self._frozen = outer

    def frozen(self, owner: Any, name: str, read: Callable[[], Any]) -> Any:
        """A value from outside the function, as it was when it was first read."""
        if (owner, name) not in self._frozen:
            self._frozen[owner, name] = snapshot(read())
            self._added.append((self._frozen, (owner, name)))
        return self.lift(self._frozen[owner, name])

    def outer(self, function: FunctionType, name: str) -> Any:
        """A global or a closure's variable."""
        return self.frozen(function, name, lambda: outer_value(function, name))

    def error(self, problem: str) -> TypingError:
        place = self.writer.place
        return TypingError(place.quote(problem), place.filename, place.line)

    def call(self, function: Any, /, *arguments: Any) -> Any:
        """Of anything that a program may call."""
        return calls.call(self, function, list(arguments), {})

    def inline(self, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        return self.run(function, self.bind(function, arguments, keywords))

    def bind(
        self, function: Any, arguments: Sequence[Any], keywords: dict[str, Any], defaults: tuple[Any, ...] = ()
    ) -> dict[str, Any]:
        """The value of each parameter, in their order. An inner function does not hold its own `defaults`."""
        if function in self.calling and function.__module__ != library.__name__:
            raise Unsupported(f"{function.__name__} cannot call itself; write a loop")
        if function.__code__.co_flags & (inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_VARKEYWORDS):
            raise Unsupported(f"{function.__name__} must be a plain function, without yield, async or **keywords")
        if defaults:
            function = FunctionType(function.__code__, {}, None, defaults, function.__closure__)
        signature = inspect.signature(function, follow_wrapped=False)
        try:
            given = dict(signature.bind(*arguments, **keywords).arguments)
        except TypeError as error:
            raise Unsupported(f"{function.__name__}: {error}") from None
        for name, parameter in signature.parameters.items():
            if name not in given:
                given[name] = () if parameter.kind == parameter.VAR_POSITIONAL else self.lift(parameter.default)
        return {name: given[name] for name in signature.parameters}

    def run(self, function: Any, given: dict[str, Any], inner: Inner | None = None) -> Any:
        caller = self.writer.place
        self.calling.append(function)
        self.path.append(self.site)
        try:
            result = Frame(self, function, inner.owner if inner else None).run(given)
        finally:
            self.calling.pop()
            self.site = self.path.pop()
        self.writer.place = caller
        return result

    def lift(self, value: Any) -> Any:
        """A constant, a global or a closure's variable."""
        w = self.writer
        if hasattr(type(value), "_lifted"):
            return value._lifted(self)
        if isinstance(value, enum.Enum):
            return views.member(value)
        if isinstance(value, tuple):
            return tuple_like(value, map(self.lift, value))
        if isinstance(value, (list, frozenset)):
            return (Listed if isinstance(value, list) else tuple)(map(self.lift, value))
        if isinstance(value, np.ma.MaskedArray):
            raise Unsupported("a masked array would lose its mask; use its .filled(numpy.nan)")
        if isinstance(value, slice):
            return slice(self.lift(value.start), self.lift(value.stop), self.lift(value.step))
        if isinstance(value, (np.ndarray, np.void)) and w.is_kernel:
            if value.dtype.names or (value.dtype.kind in "biufc" and not 0 < value.size <= views.MAX_TABLE):
                return self._constant_input(value)
        if isinstance(value, np.ndarray) and value.dtype.kind in "biufc":
            if not 0 < value.size <= views.MAX_TABLE:
                raise Unsupported(f"a constant array may have 1 to {views.MAX_TABLE} elements; pass it as an argument")
            flat = value.astype(value.dtype.newbyteorder("=")).ravel()
            table = tuple(map(self.lift, flat.view(views.part_of(flat.dtype))))
            return views.dense(w, table, flat.dtype, [integer(side) for side in value.shape])
        if isinstance(value, (complex, np.complexfloating)):
            return Complex(self.lift(value.real), self.lift(value.imag))
        if isinstance(value, (bool, float, np.number, np.bool_)):
            return constant(value, w.held(np.asarray(value).dtype))
        if isinstance(value, int):
            if not -(2**63) <= value < 2**64:
                raise Unsupported(f"{value} does not fit 64 bits; write it as a float")
            return constant(int(value), INT64 if value < 2**63 else UINT64)
        if isinstance(value, range):
            return Range(*map(self.lift, (value.start, value.stop, value.step)))
        return helpers.ours_for(value)

    def _constant_input(self, value: Array | np.void) -> View:
        """A constant array that a kernel reads from memory, and not from its text."""
        w, dtype = self.writer, element_type(value.dtype)
        name = w.array_name(Identity(value))
        w.constants[name] = np.asarray(value, dtype)
        memory: Memory = records.interleaved(name, dtype) if dtype.names else name
        return views.dense(w, memory, dtype, [integer(side) for side in value.shape])
