"""Reductions and scans that go from left to right, with one thread for each line."""
from __future__ import annotations

import time
from typing import Any, Callable

from . import _library
from ._arrays import DeviceArray, empty
from ._devices import DeviceSpec
from ._guvectorize import GUFunc
from ._types import DType, Parameter, Signature

_FIRST_STEPS = 16384  # along the lines, in a launch whose time nothing foretells
_LAUNCH_SECONDS = 0.1  # as for the library's own launches


class Fold:
    """Joins the last axis. The library can cut a kernel's launch only between threads, so this cuts along the lines."""

    def __init__(self, join: Callable[..., Any], dtype: DType, start: Any, is_scan: bool, **options: Any) -> None:
        """Each line starts from `start`, or from its first element if that is None."""
        cast = dtype.type

        def fold(row: Any, result: Any) -> None:
            total = start if start is not None else cast(0)
            for i in range(len(row)):
                total = cast(join(total, row[i])) if start is not None or i else row[i]
                result[i if is_scan else 0] = total

        def fold_on(row: Any, total: Any, result: Any) -> None:
            for i in range(len(row)):
                total = cast(join(total, row[i]))
                result[i if is_scan else 0] = total

        def made(function: Callable[..., Any], inputs: str, ranks: tuple[int, ...]) -> GUFunc:
            signature = Signature(None, tuple(Parameter(dtype, rank) for rank in ranks))
            return GUFunc(function, signature, inputs + ("->(n)" if is_scan else "->()"), **options)

        self._first_part = made(fold, "(n)", (1, 1))
        self._later_part = made(fold_on, "(n),()", (1, 0, 1))
        self._dtype, self._is_scan = dtype, is_scan

    def __call__(self, array: Any, device: DeviceSpec) -> Any:
        if array.shape[-1] <= _FIRST_STEPS:
            return self._first_part(array, device=device)
        scan = empty(array.shape, self._dtype, [array], device) if self._is_scan else None
        first, steps, total = 0, _FIRST_STEPS, None
        while first < array.shape[-1]:
            began, part = time.perf_counter(), (..., slice(first, first + steps))
            out = None if scan is None else scan[part]
            if total is None:
                total = self._first_part(array[part], out=out, device=device)
            else:
                total = self._later_part(array[part], total, out=out, device=device)
            if scan is not None:
                total = total[..., -1:].copy()[..., 0]
            if isinstance(total, DeviceArray):
                _library.call_at_once_if_short("device_wait", (total.device.handle,))
            growth = min(_LAUNCH_SECONDS / (time.perf_counter() - began), 64)
            first, steps = first + steps, max(int(steps * growth), _FIRST_STEPS)
        return total if scan is None else scan
