"""What the decorators share."""
from __future__ import annotations

import contextlib
import functools
import inspect
from types import FunctionType
from typing import Any, Callable, Mapping, Sequence

import numpy as np

from ._devices import DeviceSpec, spec_of
from ._frontend import helpers, numbers
from ._frontend.bytecode import instructions_of
from ._frontend.translator import Translator, outer_value, snapshot
from ._frontend.values import Complex, Frozen, Identity, Scalar, Unsupported, describe
from ._frontend.views import part_of
from ._frontend.writer import Check, Writer
from ._pickling import is_importable, portable
from ._types import DType, Signature, Type, is_numbas, signatures_of

# Numba's options that have nothing to choose here. There is no fast mathematics, which would change the bits.
_WITHOUT_EFFECT = {
    "nopython",
    "cache",
    "fastmath",
    "nogil",
    "parallel",
    "debug",
    "opt",
    "lineinfo",
    "inline",
    "max_registers",
    "forceinline",
    "forceobj",
    "looplift",
    "error_model",
}


class Compiled:
    """A decorated function. It is translated for its signatures at once, and for other types at their first call."""

    __name__: str
    _CACHES: tuple[str, ...] = ("_translations",)  # which a pickle leaves out

    def __init__(
        self,
        function: Callable[..., Any],
        signatures: Any = None,
        *,
        device: DeviceSpec = None,
        precision: str = "double",
        target: str = "cpu",
        **options: Any,
    ) -> None:
        function = getattr(function, "py_func", function)
        if not isinstance(function, FunctionType):
            raise TypeError(f"expected a function written with def or lambda, and this is {function!r}")
        if unknown := sorted(options.keys() - _WITHOUT_EFFECT):
            raise TypeError(f"The following target options are not supported: {', '.join(unknown)}")
        Writer(precision)
        functools.update_wrapper(self, function)
        self.py_func = function
        self._signatures = signatures_of(signatures)
        self._device, self._precision, self._target = device, precision, target
        self._frozen: Frozen = {}
        self._translations: dict[Any, Any] = {}
        for signature in self._signatures:
            if len(signature.parameters) != len(self._parameters):
                raise TypeError(
                    f"each signature of {self.__name__} needs {len(self._parameters)} parameters"
                )

    @functools.cached_property
    def _parameters(self) -> Mapping[str, inspect.Parameter]:
        return inspect.signature(self.py_func, follow_wrapped=False).parameters

    def __repr__(self) -> str:
        return f"<lockstep.{type(self).__name__} {self.__name__}>"

    def __reduce__(self) -> str | tuple[Any, ...]:
        """By its name if another process can import it, and else with its code and what it has frozen."""
        if is_importable(self):
            return self.py_func.__qualname__
        # Attributes that are functions and modules are looked up again.
        data = int, float, complex, tuple, list, np.ndarray, np.generic
        frozen = {key: x for key, x in self._frozen.items() if isinstance(x, data) or not isinstance(key[0], Identity)}
        device = None if self._device is None else spec_of(self._device)
        state = dict(vars(self), _frozen=frozen, _device=device, __annotations__={})
        state.update({name: {} for name in self._CACHES})
        state.pop("_parameters", None)
        return object.__new__, (type(self),), portable(state, {})

    def _freeze_own_closure(self) -> None:
        """Reads its globals and closure now, for a function that cannot be translated yet."""
        for each in instructions_of(self.py_func.__code__)[0]:
            if each.name in ("LOAD_GLOBAL", "LOAD_DEREF"):
                with contextlib.suppress(Unsupported):
                    self._frozen[self.py_func, each.value] = snapshot(outer_value(self.py_func, each.value))

    def _translator(self, is_kernel: bool = False, checks_indices: bool = True) -> Translator:
        return Translator(Writer(self._precision, is_kernel, checks_indices, self._target == "cuda"), self._frozen)

    def _inner_signature(self, t: Translator, arguments: Sequence[Any]) -> Signature:
        return helpers.closest_signature(t, self._signatures, arguments)

    def _inlined(self, t: Translator, /, *arguments: Any, **keywords: Any) -> Any:
        """For a call from another such function."""
        signature_for = functools.partial(self._inner_signature, t) if self._signatures else None
        return helpers.call(t, self.py_func, self._frozen, signature_for, arguments, keywords)

    def _value(
        self, t: Translator, arguments: Sequence[Any], dtype: DType | None, function: Any = None
    ) -> Scalar | Complex:
        """Translates a function that must return one number: this one, or `function`, which has decorated it."""
        result = t.translate(function or self.py_func, *arguments)
        if not isinstance(result, (Scalar, Complex)):
            raise t.error(
                f"it must return one number, and returns {describe(result)}; for several results use guvectorize"
            )
        try:
            return result if dtype is None else numbers.convert(t.writer, result, dtype)
        except Unsupported as problem:
            raise t.error(str(problem)) from None


def raise_failed(checks: Sequence[Check], number: Any) -> None:
    """For the result of Writer.checks_text."""
    if number:
        raise checks[int(number) - 1].error()


def decorator(kind: Callable[..., Any], first: Any, **options: Any) -> Any:
    """Serves @d, @d(...) and @d(signatures, ...)."""
    if callable(first) and not isinstance(first, Type) and not is_numbas(first):
        return kind(first, **options)
    return lambda function: kind(function, first, **options)


def read_number(w: Writer, name: str, dtype: DType) -> Scalar | Complex:
    """The input `name`, whose imaginary part is another one."""
    if dtype.kind == "c":
        return Complex(w.read(part_of(dtype), name), w.read(part_of(dtype), f"{name}_imag"))
    return w.read(dtype, name)


def number_inputs(name: str, value: Any) -> dict[str, Any]:
    """What `read_number` reads."""
    return {name: value.real, f"{name}_imag": value.imag} if value.dtype.kind == "c" else {name: value}
