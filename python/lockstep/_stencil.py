"""Stencils: a function of a cell's neighbours, applied to each cell."""
from __future__ import annotations

import operator
from typing import Any, Callable, Sequence, overload

import numpy as np

from ._arrays import DeviceArray, as_array, check_output, compute, delivered, reduce, to_device
from ._devices import Device, DeviceSpec
from ._frontend.translator import Translator
from ._frontend.values import Complex, Neighbours, Scalar, Unsupported
from ._frontend.writer import Check
from ._function import Compiled, decorator, raise_failed
from ._labels import check_aligned
from ._listing import opencl_source_of
from ._memory import device_for
from ._types import DType, type_of

BORDERS = ("fill", "constant", "wrap", "nearest", "reflect", "mirror")
_MOST_TRANSLATIONS = 256  # each value of a number has its own, though they share a kernel


def _border_code(border: str) -> int:
    if border not in BORDERS:
        raise ValueError(f"there is no border {border!r}; choose from {', '.join(BORDERS)}")
    return BORDERS.index(border)


class Stencil(Compiled):
    """Call it with the arrays, and any numbers. out=, steps= and border= may be given then too."""

    def __init__(
        self,
        function: Callable[..., Any],
        mode: str | None = None,
        *,
        border: str = "fill",
        cval: float | None = None,
        steps: int = 1,
        neighborhood: Sequence[tuple[int, int]] | None = None,
        standard_indexing: Sequence[str] = (),
        **options: Any,
    ) -> None:
        super().__init__(function, **options)
        if mode not in (None, "constant"):
            raise ValueError(f"Numba's only mode is 'constant'; write border={mode!r}")
        if isinstance(cval, (int, np.integer)) and float(cval) != int(cval):
            raise ValueError(f"cval must be a number that a float64 holds exactly, and {cval} is none")
        _border_code(border)
        self._border, self._cval, self._steps = border, cval, steps
        self.neighborhood = neighborhood
        self._tables = {standard_indexing} if isinstance(standard_indexing, str) else set(standard_indexing)
        for name in self._tables - self._parameters.keys():
            raise ValueError(f"standard_indexing names {name}, which is no parameter of {self.__name__}")
        self._freeze_own_closure()  # as Numba does

    def _inlined(self, t: Translator, /, *arguments: Any, **keywords: Any) -> Any:
        raise Unsupported("a stencil runs on whole arrays; call it from Python")

    def _formula(self, arguments: Sequence[Any]) -> tuple[str, DType, list[Check], str]:
        """The text, its type, its checks and their text."""
        key = tuple(x if isinstance(x, Neighbours) else (x.dtype, x.shape, x.tobytes()) for x in arguments)
        found: tuple[str, DType, list[Check], str] | None = self._translations.get(key)
        if found is None:
            if len(self._translations) >= _MOST_TRANSLATIONS:
                self._translations.clear()
            t = self._translator()
            try:
                symbols = [x if isinstance(x, Neighbours) else t.lift(x[()]) for x in arguments]
            except Unsupported as problem:
                raise ValueError(f"standard_indexing: {str(problem).partition(';')[0]}") from None
            result = self._value(t, symbols, None)
            if isinstance(result, Complex):
                raise t.error("a stencil's result cannot be complex; compute each part with a stencil of its own")
            text = result.text
            if self.neighborhood is not None:
                if len(self.neighborhood) != arguments[0].ndim:
                    raise ValueError(
                        f"neighborhood has {len(self.neighborhood)} axes, and the array {arguments[0].ndim}"
                    )
                for corner in zip(
                    *self.neighborhood
                ):  # a cell that is read widens the border, even if it is not chosen
                    text = f"0 ? {result.dtype.name}(x0[{', '.join(map(str, corner))}]) : {text}"
            w = t.writer
            found = w.text(text), result.dtype, w.checks, w.checks_text(Scalar(result.dtype, text))
            self._translations[key] = found
        return found

    def _interior(self, text: str, inputs: dict[str, Any], device: Device, numbers_vary: bool) -> tuple[Any, ...]:
        """The index of the cells that have all their neighbours."""
        key = text, inputs["x0"].shape
        found: tuple[Any, ...] | None = self._translations.get(key)
        if found is None:
            statements, _, result = text.rpartition("\n")
            ones = f"{statements}\n0 ? ({result}) != 0 : 1"
            fields: dict[str, Any] = {"steps": 1, "device": device, "numbers_vary": numbers_vary}
            inside = np.asarray(compute("stencil", ones, inputs, dtype=np.dtype(bool), **fields))
            axes = range(inside.ndim)
            places = (np.flatnonzero(inside.any(tuple(other for other in axes if other != axis))) for axis in axes)
            found = self._translations[key] = ..., *(slice(p[0], p[-1] + 1) if p.size else slice(0) for p in places)
        return found

    def opencl_source(self, *arguments: Any, **keywords: Any) -> str:
        """The OpenCL C for a call with these arguments. This makes the call, and drops its result."""
        return opencl_source_of(lambda: self(*arguments, **keywords))

    def __call__(
        self,
        *arguments: Any,
        out: Any = None,
        steps: int | None = None,
        border: str | None = None,
        device: DeviceSpec = None,
        verify: bool = False,
    ) -> Any:
        steps = operator.index(self._steps if steps is None else steps)
        if not 1 <= steps < 2**32:
            raise ValueError(f"steps must be from 1 to 2^32 - 1, and not {steps}")
        arrays = [as_array(argument) for argument in arguments]
        names = [*self._parameters, *[""] * len(arrays)]
        inputs = {f"x{i}": a for i, a in enumerate(arrays) if a.ndim and names[i] not in self._tables}
        if "x0" not in inputs:
            raise TypeError("a stencil's first argument must be an array with relative indices")
        symbols = [
            Neighbours(f"x{i}", type_of(a), a.ndim) if f"x{i}" in inputs else np.asarray(a, type_of(a))
            for i, a in enumerate(arrays)
        ]
        check_aligned(argument for i, argument in enumerate(arguments) if f"x{i}" in inputs)
        text, dtype, checks, checks_text = self._formula(symbols)
        chosen = device_for([*inputs.values(), out], self._device if device is None else device)
        fields: dict[str, Any] = {
            "border": _border_code(border or self._border),
            "value": self._cval or 0,
            "device": chosen,
            "verify": verify,
            "numbers_vary": len(inputs) < len(arrays),
        }
        is_filled = fields["border"] == _border_code("fill")
        if checks and arrays[0].size:
            given = {**inputs, "x0": to_device(arrays[0], device=chosen)}
            padding = {**fields, "value": 0} if is_filled else fields
            failed = compute("stencil", checks_text, given, dtype=np.dtype("int32"), steps=1, **padding)
            raise_failed(checks, reduce(failed, "max", None))
        if out is not None and steps == 1 and self._cval is None and is_filled:
            result = compute("stencil", text, inputs, dtype=dtype, steps=1, **fields)
            check_output(out, result.shape, dtype)
            inside = self._interior(text, inputs, chosen, fields["numbers_vary"])
            out[inside] = result[inside] if isinstance(out, DeviceArray) else np.asarray(result)[inside]
            return out
        if steps == 1 or (dtype == type_of(arrays[0]) and not checks):
            return compute("stencil", text, inputs, dtype=dtype, out=out, steps=steps, **fields)
        # Each step has its checks, or the next reads another type and so is another translation.
        stays = any(isinstance(a, DeviceArray) for a in (*arrays, out))
        common: dict[str, Any] = {"border": border, "device": chosen, "verify": verify}
        result, single = to_device(arrays[0], device=chosen), steps if checks else 1
        for _ in range(single):
            result = self(result, *arrays[1:], steps=1, **common)
        if steps > single:
            result = self(result, *arrays[1:], steps=steps - single, **common)
        if out is not None:
            return delivered(result, out)
        return result if stays else result.copy_to_host()


@overload
def stencil(func_or_mode: Callable[..., Any], **options: Any) -> Stencil:
    ...


@overload
def stencil(func_or_mode: str | None = None, **options: Any) -> Callable[[Callable[..., Any]], Stencil]:
    ...


def stencil(func_or_mode: Any = None, **options: Any) -> Any:
    """Makes a stencil of a function with relative indices, as numba.stencil does.

    Beside Numba's cval=, neighborhood= and standard_indexing= it takes steps=, each of which replaces the first array
    by the result, and border=: "fill" (Numba's), "constant", "wrap", "nearest", "reflect" or "mirror" (SciPy's).
    """
    return decorator(Stencil, func_or_mode, **options)
