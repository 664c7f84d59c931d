"""Runs a function's blocks. A jump becomes a goto, and a loop's header a while or a for."""
from __future__ import annotations

import sys
from collections import defaultdict
from types import FunctionType
from typing import TYPE_CHECKING, Any

from .._errors import TypingError
from . import bytecode, helpers, numbers
from .bytecode import Block, Instruction
from .interpreter import Interpreter, State, refusal
from .values import (
    BOOL,
    INT64,
    UNSET,
    Iteration,
    Scalar,
    Unsupported,
    Unusable,
    bounded,
    bounds_of,
    constant,
    copies,
    merged,
    named,
)
from .writer import Place

if TYPE_CHECKING:
    from .translator import Translator


class Frame(Interpreter):
    """One call. Its blocks are written again until each loop's header knows the types that come back to it."""

    def __init__(self, translator: Translator, function: FunctionType, owner: Interpreter | None = None) -> None:
        super().__init__(translator, function, owner)
        self.blocks = bytecode.blocks_of(function.__code__)
        self.exit = Block(-1, [])
        self.prefix = f"L{self.writer.name()}"
        self.carried: dict[Block, dict[Any, Any]] = defaultdict(dict)  # templates of what a loop changes
        self.arrivals: dict[Block, list[tuple[State, list[str]]]] = defaultdict(list)
        self.open_loops: dict[Block, tuple[dict[Any, Any], State]] = {}
        self.widened = False
        self.errors: list[TypingError] = []

    def run(self, arguments: dict[str, Any]) -> Any:
        for instruction in bytecode.instructions_of(self.function.__code__)[0]:
            if instruction.name == "PUSH_EXC_INFO":  # which no jump leads to
                self.locate(instruction)
                raise self.translator.error(refusal(instruction))
        self.types = helpers.type_of(tuple(arguments.values()))
        self.christen(arguments)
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
        if self.is_users:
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
        state = State({name: named(template, self.writer.name) for name, template in templates.items()}, depth)
        self.christen(state.variables)
        return state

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
