"""Calls of decorated functions, ours and Numba's: the casts of their signatures, and what they have frozen."""
from __future__ import annotations

import sys
from types import ModuleType
from typing import TYPE_CHECKING, Any, Callable, Sequence

import numpy as np

from .._types import NumberType, Parameter, Signature, closest, is_numbas, signature_of, tuple_like
from . import numbers
from .values import Frozen, Unsupported, View, describe, is_number

if TYPE_CHECKING:
    from .translator import Translator


def type_of(value: Any) -> Any:
    """As a signature has it."""
    if isinstance(value, tuple):
        return tuple(map(type_of, value))
    if isinstance(value, View):
        return Parameter(value.dtype, len(value.shape))
    return Parameter(value.dtype) if is_number(value) else None


def closest_signature(t: Translator, signatures: Sequence[Signature], arguments: Sequence[Any]) -> Signature:
    found = closest(signatures, tuple(map(type_of, arguments)), t.writer.held)
    if found is None:
        given = (f"{x.dtype}[{','.join(':' * len(x.shape))}]" if type(x) is View else describe(x) for x in arguments)
        raise Unsupported(f"the function has no signature that takes ({', '.join(given)}); add one")
    return found


def _cast(t: Translator, value: Any, declared: Any) -> Any:
    if isinstance(declared, tuple) and not (isinstance(value, tuple) and len(value) == len(declared)):
        raise Unsupported(f"the signature returns a tuple of {len(declared)}, and this is {describe(value)}")
    if isinstance(declared, np.dtype):
        return value if declared.names else numbers.convert(t.writer, value, declared)
    if isinstance(declared, Parameter):
        return value if declared.ndim else _cast(t, value, declared.dtype)
    return value if declared is None else tuple_like(value, [_cast(t, *each) for each in zip(value, declared)])


def call(
    t: Translator,
    function: Any,
    frozen: Frozen,
    signature_for: Callable[[Sequence[Any]], Signature] | None,
    arguments: Sequence[Any],
    keywords: dict[str, Any],
) -> Any:
    with t.freezing(frozen):
        if signature_for is None:
            return t.inline(function, *arguments, **keywords)
        given = t.bind(function, arguments, keywords)
        signature = signature_for(tuple(given.values()))
        cast = _cast(t, tuple(given.values()), signature.parameters)
        return _cast(t, t.run(function, dict(zip(given, cast))), signature.result)


def ours_for(value: Any) -> Any:
    """Lockstep's own in place of one of Numba's types, intrinsics or modules, so that Numba's helpers can use those."""
    if is_numbas(value) and type(value).__name__ in ("Boolean", "Integer", "Float", "Complex", "Record"):
        return NumberType(signature_of(value).parameters[0].dtype)
    package = sys.modules[__name__.partition(".")[0]]
    homes = {"numba.cuda": package, "numba.cuda.random": package.random}
    if isinstance(value, ModuleType):
        return homes.get(value.__name__, value)
    homes.update(dict.fromkeys(("numba.cuda.stubs", "numba.cuda.intrinsics", "numba.misc.special"), package))
    home = homes.get(getattr(value, "__module__", "")) if callable(value) else None
    return value if home is None else getattr(home, value.__name__, value)


def _frozen_by_numba(dispatcher: Any) -> Frozen:
    """The globals and closure variables, which stand as constants in the code that Numba has compiled."""
    return {
        (dispatcher.py_func, statement.value.name): statement.value.value
        for compiled in dispatcher.overloads.values()
        for block in getattr(compiled.type_annotation, "blocks", {}).values()
        for statement in block.body
        if type(getattr(statement, "value", None)).__name__ in ("Global", "FreeVar")
    }


def call_numbas(t: Translator, dispatcher: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
    """A function under numba.njit or numba.cuda.jit. One that was given signatures compiles no others."""
    if getattr(dispatcher, "locals", None):
        raise Unsupported(f"{describe(dispatcher)} has Numba's locals=; write a cast in each assignment instead")
    if getattr(dispatcher, "_can_compile", True):
        return t.inline(dispatcher.py_func, *arguments, **keywords)
    try:
        signatures = [*map(signature_of, dispatcher.nopython_signatures)]
    except ValueError:
        raise Unsupported(f"a signature of {describe(dispatcher)} may have only numbers, arrays and tuples") from None
    frozen = _frozen_by_numba(dispatcher)
    return call(t, dispatcher.py_func, frozen, lambda x: closest_signature(t, signatures, x), arguments, keywords)
