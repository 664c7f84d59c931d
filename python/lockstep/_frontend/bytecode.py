"""A function's control-flow graph: its basic blocks in reverse postorder, and its natural loops."""
from __future__ import annotations

import dis
import functools
from dataclasses import dataclass, field
from types import CodeType
from typing import Any, NamedTuple

# These change no value. The NULL that Python pushes under a function is left out as well.
_IGNORED = {"NOP", "RESUME", "EXTENDED_ARG", "NOT_TAKEN", "PRECALL", "PUSH_NULL", "COPY_FREE_VARS", "MAKE_CELL"}
_ENDINGS = {"RETURN_VALUE", "RETURN_CONST", "RAISE_VARARGS", "RERAISE"}
UNCONDITIONAL = {"JUMP_FORWARD", "JUMP_BACKWARD", "JUMP_ABSOLUTE", "JUMP_BACKWARD_NO_INTERRUPT"}


class Instruction(NamedTuple):
    name: str
    arg: int
    value: Any
    text: str
    line: int
    offset: int = 0


@dataclass(eq=False)
class Block:
    number: int
    instructions: list[Instruction]
    following: Block | None = None  # if it can run on
    target: Block | None = None  # of its jump
    predecessors: list[Block] = field(default_factory=list)
    loop: set[Block] = field(default_factory=set)  # the blocks of the loop that it is the header of

    @property
    def is_for(self) -> bool:
        return self.instructions[-1].name == "FOR_ITER"

    @property
    def successors(self) -> list[Block]:
        return [block for block in (self.target, self.following) if block is not None]


def instructions_of(code: CodeType) -> tuple[list[Instruction], dict[int, int]]:
    """Also the place that each jump leads to, by its own."""
    lines = dict(dis.findlinestarts(code))
    line = code.co_firstlineno
    kept: list[Instruction] = []
    places, jumps = {}, {}
    for each in dis.get_instructions(code):
        line = lines.get(each.offset) or line
        places[each.offset] = len(kept)
        if each.opcode in dis.hasjrel or each.opcode in dis.hasjabs:
            jumps[len(kept)] = each.argval
        if each.opname not in _IGNORED:
            constant = code.co_consts[each.arg or 0] if each.opname == "KW_NAMES" else each.argval
            kept.append(Instruction(each.opname, each.arg or 0, constant, each.argrepr, line, each.offset))
    return kept, {place: places[offset] for place, offset in jumps.items()}


def _reverse_postorder(entry: Block) -> list[Block]:
    order, seen, stack = [], {entry}, [(entry, iter(entry.successors))]
    while stack:
        block = next((block for block in stack[-1][1] if block not in seen), None)
        if block is None:
            order.append(stack.pop()[0])
        else:
            seen.add(block)
            stack.append((block, iter(block.successors)))
    return order[::-1]


def _find_loops(order: list[Block]) -> None:
    rank = {block: place for place, block in enumerate(order)}
    for header in order:
        work = [block for block in header.predecessors if rank[block] >= rank[header]]
        if work or header.is_for:
            header.loop.add(header)
        while work:
            block = work.pop()
            if block not in header.loop:
                header.loop.add(block)
                work += block.predecessors
    # What comes just before a `break` or `return` stays in its `for`, where a stencil's index is still a constant.
    for header in filter(lambda block: block.is_for, order):
        header.loop |= {
            after
            for block in header.loop
            for after in block.successors
            if after.predecessors == [block] and after is not header.target and not after.loop
        }


@functools.lru_cache(maxsize=256)
def blocks_of(code: CodeType) -> list[Block]:
    instructions, jumps = instructions_of(code)
    ends = {place + 1 for place, each in enumerate(instructions) if place in jumps or each.name in _ENDINGS}
    headers = {place for place, each in enumerate(instructions) if each.name == "FOR_ITER"}
    starts = sorted({0, len(instructions), *ends, *headers, *jumps.values()})
    blocks = {start: Block(start, instructions[start:end]) for start, end in zip(starts, starts[1:])}
    for start, block in blocks.items():
        end = start + len(block.instructions)
        if end - 1 in jumps:
            block.target = blocks[jumps[end - 1]]
        if instructions[end - 1].name not in _ENDINGS | UNCONDITIONAL:
            block.following = blocks.get(end)
    order = _reverse_postorder(blocks[0])
    for block in order:
        for successor in block.successors:
            successor.predecessors.append(block)
    _find_loops(order)
    return order
