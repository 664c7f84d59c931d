"""Runs a function's blocks on symbolic values. A jump becomes a goto, and a loop's header a while or a for."""
from __future__ import annotations

import builtins
import contextlib
import enum
import functools
import inspect
import sys
from collections import defaultdict
from dataclasses import dataclass
from types import CellType, CodeType, FunctionType
from typing import Any, Callable, Iterator, Sequence

import numpy as np

from .._errors import TypingError
from .._types import Array, element_type, tuple_like
from . import bytecode, calls, helpers, library, numbers, records, views
from .bytecode import Block, Instruction
from .values import (
    BOOL,
    INT64,
    UINT64,
    UNSET,
    Complex,
    Frozen,
    Identity,
    Inner,
    Iteration,
    Listed,
    Memory,
    Range,
    Scalar,
    Unsupported,
    Unusable,
    View,
    bounded,
    bounds_of,
    constant,
    copies,
    describe,
    integer,
    merged,
    named,
)
from .writer import Place, Writer

_UNARY = {
    "UNARY_NEGATIVE": "-",
    "UNARY_POSITIVE": "+",
    "INTRINSIC_UNARY_POSITIVE": "+",
    "UNARY_INVERT": "~",
    "UNARY_NOT": "not",
}
_BINARY_OF_3_10 = {
    "ADD": "+",
    "SUBTRACT": "-",
    "MULTIPLY": "*",
    "TRUE_DIVIDE": "/",
    "FLOOR_DIVIDE": "//",
    "MODULO": "%",
    "POWER": "**",
    "AND": "&",
    "OR": "|",
    "XOR": "^",
    "LSHIFT": "<<",
    "RSHIFT": ">>",
    "MATRIX_MULTIPLY": "@",
    "SUBSCR": "[]",
}
_ROTATIONS = {"ROT_TWO": 2, "ROT_THREE": 3, "ROT_FOUR": 4}
_REFUSALS = {
    "LOAD_FAST_AND_CLEAR": "comprehensions are not supported; write a loop",
    "STORE_GLOBAL STORE_ATTR": "only local variables and elements of arrays can be assigned to; store it in an array",
    "BUILD_MAP BUILD_SET BUILD_CONST_KEY_MAP": "dictionaries and sets are not supported; use a tuple or an array",
    "FORMAT_VALUE FORMAT_SIMPLE FORMAT_WITH_SPEC CONVERT_VALUE": "text cannot be formatted; write a constant one",
    "IMPORT_NAME": "import the module outside the function",
    "CALL_FUNCTION_EX UNPACK_EX DICT_MERGE": "* unpacks only a tuple into a call here; write each item out",
    "SETUP_FINALLY SETUP_WITH PUSH_EXC_INFO": "try and with are not supported; test for the case with if",
}


@dataclass
class State:
    variables: dict[Any, Any]  # by name, and the stack by its places
    depth: int = 0

    def copy(self) -> State:
        return State(dict(self.variables), self.depth)

    def push(self, *values: Any) -> None:
        for value in values:
            self.variables[self.depth] = value
            self.depth += 1

    def take(self, count: int) -> list[Any]:
        self.depth -= count
        values = [self.variables.pop(self.depth + place) for place in range(count)]
        for value in values:
            if isinstance(value, Unusable):
                raise Unsupported(f"this value has no one type: {value.reason}")
        return values

    def pop(self) -> Any:
        return self.take(1)[0]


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


@functools.lru_cache(maxsize=256)
def _inner_function(outer: FunctionType, code: CodeType) -> FunctionType:
    return FunctionType(code, outer.__globals__, closure=tuple(CellType() for _ in code.co_freevars))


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
                return calls.call(self, function, list(arguments), {})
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

    def error(self, problem: str) -> TypingError:
        place = self.writer.place
        return TypingError(place.quote(problem), place.filename, place.line)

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


class Frame:
    """One call. Its blocks are written again until each loop's header knows the types that come back to it."""

    def __init__(self, translator: Translator, function: FunctionType, owner: Frame | None = None) -> None:
        self.translator, self.writer, self.function = translator, translator.writer, function
        self.owner = owner  # of an inner function: the call that has defined it
        self.state = State({})  # which is what its own inner functions see
        self.blocks = bytecode.blocks_of(function.__code__)
        self.exit = Block(-1, [])
        self.prefix = f"L{self.writer.name()}"
        self.carried: dict[Block, dict[Any, Any]] = defaultdict(dict)  # templates of what a loop changes
        self.arrivals: dict[Block, list[tuple[State, list[str]]]] = defaultdict(list)
        self.open_loops: dict[Block, tuple[dict[Any, Any], State]] = {}
        self.widened = False
        self.errors: list[TypingError] = []
        self.keywords: tuple[str, ...] = ()
        self.types: Any = ()  # of the arguments

    def run(self, arguments: dict[str, Any]) -> Any:
        for instruction in bytecode.instructions_of(self.function.__code__)[0]:
            if instruction.name == "PUSH_EXC_INFO":  # which no jump leads to
                self.locate(instruction)
                raise self.translator.error(_refusal(instruction))
        self.types = helpers.type_of(tuple(arguments.values()))
        mark = self.writer.mark()
        while True:
            self.widened, self.errors = False, []
            self.go_to(self.blocks[0], State(dict(arguments)))
            self.write_blocks(self.blocks)
            end = self.arrive(self.exit)
            if not self.widened:
                break
            self.writer.undo(mark)
        if self.errors:
            raise self.errors[0]
        self.state = end or State({})
        result = end.variables[0] if end else None
        if isinstance(result, Unusable):
            raise self.translator.error(f"the result of {self.function.__name__} has no one type: {result.reason}")
        return result

    def locate(self, instruction: Instruction) -> None:
        if self.function.__module__ not in (library.__name__, "lockstep.random", "lockstep.fp16"):
            self.writer.place = Place(self.function.__code__.co_filename, instruction.line, self.function.__name__)

    def label(self, block: Block) -> str:
        return f"{self.prefix}_{block.number + 1}"

    def merged(self, a: Any, b: Any) -> Any:
        return merged(a, b, self.writer.keeps_unsigned)

    def go_to(self, block: Block | None, state: State) -> None:
        assert block is not None
        if block not in self.open_loops:
            self.arrivals[block].append((state.copy(), self.writer.write()))
            self.writer.write(f"goto {self.label(block)};")
            return
        templates, header = self.open_loops[block]
        for name in filter(lambda name: isinstance(name, str), {**templates, **state.variables}):
            before, value = templates.get(name, UNSET), state.variables.get(name, UNSET)
            wider = before if before is value else self.merged(before, value)
            if wider is not before and wider != before:
                self.carried[block][name] = self.merged(self.carried[block].get(name, wider), wider)
                self.widened = True
        if not self.widened:
            self.writer.write(*self.assignment(templates, header, state), f"goto {self.label(block)}_next;")

    def assignment(self, templates: dict[Any, Any], target: State, source: State) -> list[str]:
        return self.writer.assignment(
            pair
            for name, template in templates.items()
            for pair in copies(template, target.variables[name], source.variables.get(name, UNSET))
        )

    def state_of(self, templates: dict[Any, Any], depth: int) -> State:
        return State({name: named(template, self.writer.name) for name, template in templates.items()}, depth)

    def arrive(self, block: Block) -> State | None:
        arrivals = self.arrivals.pop(block, None)
        if not arrivals:
            return None
        jump = [f"goto {self.label(block)};"]
        if self.writer.lines[-1][1] == jump:
            self.writer.lines.pop()
            if len(arrivals) == 1:
                return arrivals[0][0]
        self.writer.write(f"{self.label(block)}:")
        templates = dict(arrivals[0][0].variables)
        for other, _ in arrivals[1:]:
            for name in {**templates, **other.variables}:
                templates[name] = self.merged(templates.get(name, UNSET), other.variables.get(name, UNSET))
        state = self.state_of(templates, arrivals[0][0].depth)
        for source, lines in arrivals:
            lines += self.assignment(templates, state, source)
        return state

    def write_blocks(self, blocks: list[Block]) -> None:
        for block in blocks:
            state = self.arrive(block)
            if state is not None and block.loop:
                self.write_loop(block, state)
            elif state is not None:
                self.write_block(block, state)

    def write_loop(self, header: Block, entry: State) -> None:
        w = self.writer
        templates = dict(entry.variables)
        for name, template in self.carried[header].items():
            templates[name] = self.merged(templates.get(name, UNSET), template)
        state = self.state_of(templates, entry.depth)
        w.write(*self.assignment(templates, state, entry))
        self.open_loops[header] = templates, state
        inside = state.copy()
        if header.is_for:
            items: Iteration = state.variables[state.depth - 1]
            counter, span = Scalar(INT64, w.name()), items.numbers
            start, stop, step = map(bounds_of, (span.start, span.stop, span.step))
            rises, falls = step[0] > 0, step[1] < 0
            reach = (start[0], stop[1] - 1) if rises else (stop[0] + 1, start[1]) if falls else None
            inside.push(bounded(counter, reach))
            w.write(f"for {counter.text} in range({span.start.text}, {span.stop.text}, {span.step.text}) {{")
        else:
            w.write("while 1 {")
        self.write_block(header, inside)
        self.write_blocks([block for block in self.blocks if block in header.loop and block is not header])
        w.write(f"{self.label(header)}_next:", "}")
        del self.open_loops[header]
        if header.is_for:
            if sys.version_info < (3, 12):
                state.pop()
            self.go_to(header.target, state)

    def write_block(self, block: Block, state: State) -> None:
        """An error counts only in the last pass: a variable may get its value further down a loop."""
        self.state = state
        try:
            for instruction in block.instructions[:-1]:
                self.locate(instruction)
                self.execute(instruction, state)
            self.locate(block.instructions[-1])
            self.leave(block, state)
        except Unsupported as problem:
            self.errors.append(self.translator.error(str(problem)))
        except TypingError as error:
            self.errors.append(error)

    def leave(self, block: Block, s: State) -> None:
        """Does a block's last instruction."""
        w, last = self.writer, block.instructions[-1]
        if last.name in ("RETURN_VALUE", "RETURN_CONST"):
            result = s.pop() if last.name == "RETURN_VALUE" else self.translator.lift(last.value)
            cells = {name: s.variables.get(name, UNSET) for name in self.function.__code__.co_cellvars}
            self.go_to(self.exit, State({0: result, **cells}, 1))
        elif last.name == "RAISE_VARARGS":
            raised = s.pop() if last.arg == 1 else None
            raised = raised() if isinstance(raised, type) else raised
            if not isinstance(raised, Exception):
                raise Unsupported("raise takes an exception with a constant message")
            w.needs_kernel("assert and raise")
            w.check(
                "0", type(raised), (str(raised) or "a thread has raised this").replace("{", "{{").replace("}", "}}")
            )
        elif last.name in bytecode.UNCONDITIONAL:
            self.go_to(block.target, s)
        elif last.name == "FOR_ITER":
            s.push(s.variables[s.depth - 2].item(s.pop()))
            self.go_to(block.following, s)
        elif "JUMP" in last.name:
            jumping = s.copy() if last.name.endswith("OR_POP") else s
            tested = s.pop()
            condition = constant(tested is None, BOOL) if last.name.endswith("NONE") else numbers.truth(w, tested)
            ways = [(block.target, jumping), (block.following, s)]
            if "FALSE" in last.name or "NOT_NONE" in last.name:
                ways.reverse()
            if condition.known is None:
                w.write(f"if {condition.text} {{")
                self.go_to(*ways[0])
                w.write("}")
            self.go_to(*ways[not condition.known])
        else:
            self.execute(last, s)
            self.go_to(block.following, s)

    def local(self, name: str) -> Any:
        value = self.state.variables.get(name, UNSET)
        if isinstance(value, Unusable):
            raise Unsupported(f"{name} cannot be used: {value.reason}")
        return value

    def outer(self, name: str) -> Any:
        if self.owner:
            return self.owner.outer(name)
        return self.translator.frozen(self.function, name, lambda: outer_value(self.function, name))

    def cell(self, name: str) -> Any:
        """As in Python, an inner function sees what a variable holds at the time of the call."""
        if name in self.function.__code__.co_cellvars:
            return self.local(name)
        return self.owner.cell(name) if self.owner else self.outer(name)

    def define(self, instruction: Instruction, s: State) -> None:
        """Of a function's attributes only the defaults count, whose flag is 1."""
        flags = instruction.arg
        if instruction.name == "MAKE_FUNCTION":
            code = s.take(2 if sys.version_info < (3, 11) else 1)[0]
            if code.co_name.startswith("<") and code.co_name != "<lambda>":
                raise Unsupported(_REFUSALS["LOAD_FAST_AND_CLEAR"])
            inner = Inner(_inner_function(self.function, code), self, ())
        else:
            inner = s.pop()
        attributes = s.take(flags.bit_count())
        s.push(Inner(inner.function, self, attributes[0]) if flags & 1 else inner)

    def call(self, count: int, s: State) -> None:
        names, self.keywords = self.keywords, ()
        arguments = s.take(count)
        function = s.pop()
        if s.depth and s.variables[s.depth - 1] is AssertionError:  # whose message stands where a function would
            function, arguments = s.pop(), [function]
        positional = len(arguments) - len(names)
        s.push(calls.call(self.translator, function, arguments[:positional], dict(zip(names, arguments[positional:]))))

    def execute(self, instruction: Instruction, s: State) -> None:
        t, w = self.translator, self.writer
        name, arg, value = instruction[:3]
        kind, _, rest = name.partition("_")
        code = self.function.__code__
        if name in ("LOAD_FAST", "LOAD_FAST_CHECK", "LOAD_FAST_BORROW", "LOAD_CLOSURE"):
            s.push(None if value in code.co_cellvars + code.co_freevars else self.local(value))  # a cell is not needed
        elif name == "STORE_DEREF" and value in code.co_freevars:
            raise Unsupported("nonlocal is not supported; return the new value, or store it in an array")
        elif name in ("STORE_FAST", "STORE_DEREF"):
            s.depth -= 1
            s.variables[value] = s.variables.pop(s.depth)
        elif name.count("_FAST") == 2:
            self.execute(instruction._replace(name=f"{kind}_FAST", value=value[0]), s)
            self.execute(instruction._replace(name="LOAD_FAST" if "LOAD" in rest else "STORE_FAST", value=value[1]), s)
        elif name == "DELETE_FAST":
            s.variables.pop(value, None)
        elif name in ("LOAD_CONST", "LOAD_SMALL_INT"):
            s.push(t.lift(value))
        elif name in ("LOAD_GLOBAL", "LOAD_DEREF"):
            s.push(self.outer(value) if rest == "GLOBAL" else self.cell(value))
        elif name in ("MAKE_FUNCTION", "SET_FUNCTION_ATTRIBUTE"):
            self.define(instruction, s)
        elif name == "STORE_ATTR" and isinstance(s.variables[s.depth - 1], View):
            stored, owner = s.take(2)
            if value not in (owner.dtype.names or ()):
                raise Unsupported(f"{describe(owner)} has no field {value} to store into")
            views.set_item(t, owner, value, stored)
        elif name == "CALL_FUNCTION_EX" and not arg and isinstance(s.variables[s.depth - 1], tuple):
            function, arguments = s.take(2)
            t.site = self.function, self.types, instruction.offset
            s.push(calls.call(t, function, list(arguments), {}))
        elif name == "LIST_APPEND":
            items, item = s.take(2)
            s.push(Listed((*items, item)))
        elif name == "LIST_TO_TUPLE" or instruction.text == "INTRINSIC_LIST_TO_TUPLE" and kind == "CALL":
            s.push(tuple(s.pop()))
        elif name == "LOAD_ASSERTION_ERROR" or (name, instruction.text) == ("LOAD_COMMON_CONSTANT", "AssertionError"):
            s.push(AssertionError)
        elif name in ("LOAD_ATTR", "LOAD_METHOD"):
            s.push(calls.attribute(t, s.pop(), value))
        elif name == "KW_NAMES":
            self.keywords = value
        elif name in ("CALL", "CALL_FUNCTION", "CALL_METHOD", "CALL_KW", "CALL_FUNCTION_KW"):
            self.keywords = s.pop() if name.endswith("KW") else self.keywords
            t.site = self.function, self.types, instruction.offset
            self.call(arg, s)
        elif name in ("BINARY_OP", "COMPARE_OP") or (kind in ("BINARY", "INPLACE") and rest in _BINARY_OF_3_10):
            symbol = value if kind == "COMPARE" else _BINARY_OF_3_10.get(rest) or instruction.text.rstrip("=")
            if isinstance(s.variables[s.depth - 2], Listed) and (kind == "INPLACE" or instruction.text == "+="):
                raise Unsupported("a list cannot be changed here; write a = a + b, which makes a new one")
            s.push(views.get_item(w, *s.take(2)) if symbol == "[]" else numbers.binary(t, symbol, *s.take(2)))
        elif name in _UNARY or (name == "CALL_INTRINSIC_1" and instruction.text in _UNARY):
            s.push(numbers.unary(w, _UNARY.get(name) or _UNARY[instruction.text], s.pop()))
        elif name == "TO_BOOL":
            s.push(numbers.truth(w, s.pop()))
        elif name == "IS_OP":
            same = numbers.identical(w, *s.take(2))
            s.push(numbers.unary(w, "not", same) if arg else same)
        elif name == "CONTAINS_OP":
            item, items = s.take(2)
            if not isinstance(items, tuple):
                raise Unsupported("`in` needs a tuple here; write comparisons, or a loop")
            found = calls.call(t, any, [tuple(numbers.binary(t, "==", item, each) for each in items)], {})
            s.push(numbers.unary(w, "not", found) if arg else found)
        elif name in ("BUILD_TUPLE", "BUILD_LIST"):
            s.push((Listed if rest == "LIST" else tuple)(s.take(arg)))
        elif name in ("LIST_EXTEND", "UNPACK_SEQUENCE"):
            items = s.pop()
            if isinstance(items, View) and name == "UNPACK_SEQUENCE" and items.shape:
                if items.shape[0].known != arg:
                    found = ", and got {0}" * w.is_kernel
                    w.check(
                        f"{items.shape[0].text} == {arg}",
                        ValueError,
                        f"expected {arg} values to unpack{found}",
                        items.shape[0],
                    )
                items = tuple(views.get_item(w, items, integer(place)) for place in range(arg))
            if not isinstance(items, tuple) or (name == "UNPACK_SEQUENCE" and len(items) != arg):
                raise Unsupported(
                    f"expected a tuple{f' of {arg}' * (name != 'LIST_EXTEND')}, and this is {describe(items)}"
                )
            s.push(Listed(s.pop() + items)) if name == "LIST_EXTEND" else s.push(*reversed(items))
        elif name in ("BUILD_SLICE", "BINARY_SLICE", "STORE_SLICE"):
            s.push(slice(*s.take(arg or 2)))
            if kind != "BUILD":
                self.execute(instruction._replace(name=f"{kind}_SUBSCR"), s)
        elif name == "STORE_SUBSCR":
            stored, owner, index = s.take(3)
            views.set_item(t, owner, index, stored)
        elif name == "GET_ITER":
            items = views.iteration(w, s.pop())
            spent = Unusable("a loop has used up this iterator; make it in the header of each loop")
            s.variables.update({key: spent for key, x in s.variables.items() if x is items and items.is_iterator})
            s.push(items)
        elif name in ("POP_TOP", "POP_ITER", "END_FOR"):
            if name != "END_FOR" or sys.version_info < (3, 13):  # later, an instruction of its own drops the iterator
                s.depth -= 1
                del s.variables[s.depth]
        elif name in ("COPY", "DUP_TOP", "DUP_TOP_TWO"):
            for _ in range(2 if name == "DUP_TOP_TWO" else 1):
                s.push(s.variables[s.depth - (2 if name == "DUP_TOP_TWO" else arg or 1)])
        elif name == "SWAP":
            first, *between, last = s.take(arg)
            s.push(last, *between, first)
        elif kind == "ROT":
            *below, top = s.take(_ROTATIONS.get(name, arg))
            s.push(top, *below)
        else:
            raise Unsupported(_refusal(instruction))


def _refusal(instruction: Instruction) -> str:
    for names, advice in _REFUSALS.items():
        if instruction.name in names.split():
            return advice
    return f"this is not supported (Python's {instruction.name}); docs/python.md lists what a function may do"
