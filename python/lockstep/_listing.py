"""The OpenCL C of a function. The library lists it with the formula's names and lines, and this puts in Python's."""
from __future__ import annotations

import linecache
import os
import re
from typing import Callable

from . import _library
from ._frontend.writer import Source

_USERS_PART = "// ---- Generated from your code ----"


def _in_users_terms(code: str, text: Source) -> str:
    def renamed(match: re.Match[str]) -> str:
        name = text.users_name(match[1])
        if name and name.isascii():
            return f"{name}_{match[2]}"
        return match[2] if re.fullmatch(r"_\d+", match[1]) else match[0]

    lines, last = [], None
    for line in code.splitlines():
        if quoted := re.match(r"( *)// line (\d+):", line):
            place = text.places[int(quoted[2]) - 1]
            if place != last:
                # A backslash or a trigraph at its end would make the next line a comment too.
                source = re.sub(r"(\\|\?\?/|\s)+$", "", linecache.getline(place.filename, place.line).strip())
                lines.append(f"{quoted[1]}// {os.path.basename(place.filename)}:{place.line}: {source}")
            last = place
        else:
            lines.append(re.sub(r"\b(\w+)_((?:v|array|scalar)\d+)\b", renamed, line))
    return "\n".join(lines) + "\n"


def opencl_source_of(call: Callable[[], object]) -> str:
    """The last program that a call has built from a Python function. A kernel is not launched meanwhile."""
    programs: list[tuple[str, str]] = []
    outer, _library.showing.programs = _library.showing.programs, programs
    try:
        call()
    finally:
        _library.showing.programs = outer
    for program, text in reversed(programs):
        if isinstance(text, Source) and _USERS_PART in program:
            source: Source = text
            return re.sub(rf"(?ms)^{_USERS_PART}.*?^}}\n", lambda part: _in_users_terms(part[0], source), program)
    raise ValueError("this call builds no OpenCL C; give arrays that have elements, and a device other than reference")
