"""What the decorators share."""
from __future__ import annotations

import functools
import inspect
from types import FunctionType
from typing import Any, Callable, Sequence

from ._devices import DeviceSpec
from ._frontend import numbers
from ._frontend.interpreter import Translator
from ._frontend.values import Complex, Scalar, Unsupported, describe, is_number
from ._frontend.views import part_of
from ._frontend.writer import Writer
from ._types import DType, Signature, matching, signatures_of

# Numba's options that have nothing to choose here. There is no fast mathematics, which would change the bits.
_WITHOUT_EFFECT = {
    "target",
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
    "writable_args",
}


class Compiled:
    """A decorated function. It is translated when it is first called with arguments of a type."""

    __name__: str
    _casts_with_loss = False

    def __init__(
        self,
        function: Callable[..., Any],
        signatures: Any = None,
        *,
        device: DeviceSpec = None,
        precision: str = "double",
        **options: Any,
    ) -> None:
        function = getattr(function, "py_func", function)
        if not isinstance(function, FunctionType):
            raise TypeError(f"expected a function written with def or lambda, and this is {function!r}")
        for name in options.keys() - _WITHOUT_EFFECT:
            raise TypeError(f"there is no option {name}")
        Writer(precision)
        functools.update_wrapper(self, function)
        self.py_func = function
        self._signatures = signatures_of(signatures)
        self._device, self._precision = device, precision
        self._parameters = inspect.signature(function, follow_wrapped=False).parameters
        self._translations: dict[Any, Any] = {}
        for signature in self._signatures:
            if len(signature.parameters) != len(self._parameters):
                raise TypeError(
                    f"each signature of {self.__name__} needs {len(self._parameters)} parameters"
                )

    def __repr__(self) -> str:
        return f"<lockstep.{type(self).__name__} {self.__name__}>"

    def __reduce__(self) -> str:
        """As a function is pickled: by its name."""
        return self.py_func.__qualname__

    def _inner_signature(self, arguments: Sequence[Any]) -> Signature:
        """As in Numba, the only signature of a device function also takes what it must cast with loss."""
        if len(self._signatures) == 1 and self._casts_with_loss:
            return self._signatures[0]
        if not all(hasattr(x, "dtype") for x in arguments):
            raise Unsupported(f"the signatures of {self.__name__} take only numbers and arrays")
        try:
            return matching(self._signatures, list(arguments), self.__name__)
        except TypeError as error:
            raise Unsupported(str(error).replace("use astype", "use a cast")) from None

    def _inlined(self, t: Translator, *arguments: Any, **keywords: Any) -> Any:
        """For a call from another such function."""
        if not self._signatures or keywords or len(arguments) != len(self._parameters):
            return t.inline(self.py_func, *arguments, **keywords)
        signature = self._inner_signature(arguments)
        cast = [
            numbers.convert(t.writer, x, p.dtype) if is_number(x) else x
            for x, p in zip(arguments, signature.parameters)
        ]
        result = t.inline(self.py_func, *cast)
        return result if signature.result is None else numbers.convert(t.writer, result, signature.result)

    def _value(self, t: Translator, arguments: Sequence[Any], dtype: DType | None) -> Scalar | Complex:
        """Translates a function that must return one number."""
        result = t.translate(self.py_func, *arguments)
        if not isinstance(result, (Scalar, Complex)):
            raise t.error(
                f"it must return one number, and returns {describe(result)}; for several results use guvectorize"
            )
        try:
            return result if dtype is None else numbers.convert(t.writer, result, dtype)
        except Unsupported as problem:
            raise t.error(str(problem)) from None


def decorator(kind: Callable[..., Any], first: Any, **options: Any) -> Any:
    """Serves @d, @d(...) and @d(signatures, ...)."""
    if isinstance(first, (FunctionType, Compiled)) or callable(first):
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
