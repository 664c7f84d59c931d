"""Functions for both the host and kernels, as numba.njit makes them."""
from __future__ import annotations

import inspect
from typing import Any, Callable, Sequence, overload

import numpy as np

from ._frontend.handlers import HANDLERS
from ._function import Compiled, decorator
from ._types import Parameter, Signature, closest, parameter_of, tuple_like
from ._widening import plain, widened


def _cast(value: Any, declared: Any) -> Any:
    if isinstance(declared, Parameter):
        return value if declared.ndim else _cast(value, declared.dtype)
    if isinstance(declared, tuple):
        return tuple_like(value, map(_cast, value, declared))
    return value if declared is None or declared.names else np.asarray(value).astype(declared)[()]


def cast_for(signature: Signature, arguments: Sequence[Any]) -> Sequence[Any]:
    return [*map(_cast, arguments, signature.parameters)]


class Function(Compiled):
    """Translated code inlines it. On the host Python runs it, so there it may call stencils, ufuncs and NumPy."""

    def __init__(self, function: Callable[..., Any], signatures: Any = None, **options: Any) -> None:
        super().__init__(function, signatures, **options)
        if self._signatures:
            self._freeze_own_closure()

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if not self._signatures:
            return plain(self.py_func(*map(widened, arguments), **{k: widened(x) for k, x in keywords.items()}))
        bound = inspect.signature(self.py_func, follow_wrapped=False).bind(*arguments, **keywords)
        bound.apply_defaults()
        signature, cast = self._as_declared(bound.args)
        return _cast(plain(self.py_func(*map(widened, cast))), signature.result)

    def _as_declared(self, arguments: Sequence[Any]) -> tuple[Signature, Sequence[Any]]:
        signature = closest(self._signatures, parameter_of(tuple(arguments)))
        if signature is None:
            raise TypeError(f"no signature of {self.__name__} takes these arguments; check the arrays' types and axes")
        return signature, cast_for(signature, arguments)


@overload
def njit(signature_or_function: Callable[..., Any], **options: Any) -> Function:
    ...


@overload
def njit(signature_or_function: Any = None, **options: Any) -> Callable[[Callable[..., Any]], Function]:
    ...


def njit(signature_or_function: Any = None, *, boundscheck: bool | None = None, **options: Any) -> Any:
    """Makes a function that the host, kernels and the other decorated functions may call, as numba.njit does."""
    return decorator(Function, signature_or_function, **options)


def prange(*arguments: int) -> range:
    """The same as range: the iterations run in order."""
    return range(*arguments)


def get_num_threads() -> int:
    """How many threads run a prange."""
    return 1


def set_num_threads(n: int) -> None:
    """Has no effect: one thread runs a prange, and the driver chooses those of a kernel."""


def literal_unroll(container: Any) -> Any:
    """The tuple itself, which a loop can run through."""
    return container


HANDLERS[prange] = HANDLERS[range]
