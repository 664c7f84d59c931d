"""Reductions and scans that go from left to right, with one thread for each line."""
from __future__ import annotations

import time
from typing import Any, Callable

import numpy as np

from . import _library
from ._arrays import DeviceArray, empty
from ._devices import DeviceSpec
from ._guvectorize import GUFunc
from ._types import DType, Parameter, Signature

_FIRST_STEPS = 4096  # along the lines, in a launch whose time nothing foretells
_LAUNCH_SECONDS = 0.1  # as for the library's own launches


class Fold:
    """Joins the last axis. The library can cut a kernel's launch only between threads, so this cuts along the lines."""

    def __init__(self, join: Callable[[Any, Any], Any], dtype: DType, is_scan: bool, **options: Any) -> None:
        cast = dtype.type

        def fold(row: Any, before: Any, continues: Any, result: Any) -> None:
            total = before
            for i in range(len(row)):
                total = cast(join(total, row[i])) if continues or i else row[i]
                result[i if is_scan else 0] = total

        parameters = Parameter(dtype, 1), Parameter(dtype, 0), Parameter(np.dtype(bool), 0), Parameter(dtype, 1)
        self._part = GUFunc(fold, Signature(None, parameters), f"(n),(),()->({'n' if is_scan else ''})", **options)
        self._dtype, self._is_scan = dtype, is_scan

    def __call__(self, array: Any, start: Any, device: DeviceSpec) -> Any:
        """Each line starts from `start`, or from its first element if that is None."""
        length = array.shape[-1]
        total, continues = self._dtype.type(0) if start is None else start, start is not None
        if length <= _FIRST_STEPS:
            return self._part(array, total, continues, device=device)
        scan = empty(array.shape, self._dtype, [array], device) if self._is_scan else None
        first, steps = 0, _FIRST_STEPS
        while first < length:
            began, part = time.perf_counter(), (..., slice(first, first + steps))
            if scan is None:
                total = self._part(array[part], total, continues, device=device)
            else:
                total = self._part(array[part], total, continues, scan[part], device=device)[..., -1:].copy()[..., 0]
            if isinstance(total, DeviceArray):
                _library.call_at_once_if_short("device_wait", (total.device.handle,))
            growth = min(_LAUNCH_SECONDS / (time.perf_counter() - began), 64)
            first, steps, continues = first + steps, max(int(steps * growth), _FIRST_STEPS), True
        return total if scan is None else scan
