"""Does single instructions of bytecode on symbolic values, and writes a statement for each operation."""
from __future__ import annotations

import collections
import functools
import sys
from dataclasses import dataclass
from types import CellType, CodeType, FunctionType
from typing import TYPE_CHECKING, Any, Sequence

from . import calls, numbers, views
from .bytecode import Instruction

from .values import UNSET, Inner, Listed, Unsupported, Unusable, Vector, View, describe, integer

if TYPE_CHECKING:
    from .translator import Translator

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


@functools.lru_cache(maxsize=256)
def _inner_function(outer: FunctionType, code: CodeType) -> FunctionType:
    return FunctionType(code, outer.__globals__, closure=tuple(CellType() for _ in code.co_freevars))


def _outputs(names: Sequence[Any], values: Sequence[Any]) -> Any:
    """A dictionary, as a named tuple."""
    try:
        return collections.namedtuple("Outputs", names)(*values)
    except ValueError:
        raise Unsupported("a dictionary's keys must be the outputs' names, each once, as constant text") from None


def _check_in_place(target: Any, symbol: str) -> None:
    """Python would change it under all its names, and here a name holds a value."""
    if isinstance(target, (Listed, Vector)):
        what = "list" if isinstance(target, Listed) else "vector"
        raise Unsupported(f"a {what} cannot be changed here; write a = a {symbol} b, which makes a new one")


class Interpreter:
    """The variables of one call, and the instructions that do not jump."""

    def __init__(self, translator: Translator, function: FunctionType, owner: Interpreter | None) -> None:
        self.translator, self.writer, self.function = translator, translator.writer, function
        self.owner = owner  # of an inner function: the call that has defined it
        self.state = State({})  # which is what its own inner functions see
        self.keywords: tuple[str, ...] = ()
        self.types: Any = ()  # of the arguments

    @property
    def is_users(self) -> bool:
        return self.function.__module__ not in ("lockstep._frontend.library", "lockstep.random", "lockstep.fp16")

    def christen(self, variables: dict[Any, Any]) -> None:
        for name, value in variables.items() if self.is_users else ():
            if isinstance(name, str):
                self.writer.christen(value, name)

    def local(self, name: str) -> Any:
        value = self.state.variables.get(name, UNSET)
        if isinstance(value, Unusable):
            raise Unsupported(f"{name} cannot be used: {value.reason}")
        return value

    def outer(self, name: str) -> Any:
        if self.owner:
            return self.owner.outer(name)
        return self.translator.outer(self.function, name)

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
            self.christen({value: s.variables[value]})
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
            if kind == "INPLACE" or name == "BINARY_OP" and instruction.text.endswith("="):
                _check_in_place(s.variables[s.depth - 2], symbol)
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
        elif name == "BUILD_MAP" and w.is_model:
            items = s.take(2 * arg)
            s.push(_outputs(items[::2], items[1::2]))
        elif name == "BUILD_CONST_KEY_MAP" and w.is_model:
            s.push(_outputs(s.pop(), s.take(arg)))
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
            raise Unsupported(refusal(instruction))


def refusal(instruction: Instruction) -> str:
    for names, advice in _REFUSALS.items():
        if instruction.name in names.split():
            return advice
    return f"this is not supported (Python's {instruction.name}); docs/python.md lists what a function may do"
