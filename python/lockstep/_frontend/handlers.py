"""The table of what translates a call of each function that is not inlined."""
from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Callable

Handler = Callable[..., Any]  # of the translator, and the call's arguments
HANDLERS: dict[Any, Handler] = {}


@dataclass(frozen=True, eq=False)
class Method:
    handler: Handler
    owner: Any


def handles(*functions: Any) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        HANDLERS.update(dict.fromkeys(functions, handler))
        return handler

    return register
