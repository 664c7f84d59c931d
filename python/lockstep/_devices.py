"""Listing and choosing devices."""
from __future__ import annotations

import os
import sys
import threading
import weakref
from ctypes import byref, c_size_t, c_void_p
from typing import Any, NamedTuple, Union

from . import _library


class DeviceInfo(NamedTuple):
    """A row of `lockstep devices`."""

    index: int  # type: ignore[assignment]
    name: str
    platform: str
    vendor: str
    type: str
    driver: str
    compute_units: int
    global_memory_bytes: int
    fp64: bool


class Device:
    """An open device, which keeps the kernels that it has built. It stays open until the process ends."""

    def __init__(self, spec: str) -> None:
        self.spec = spec
        self.handle = c_void_p()
        _library.call("device_open", spec.encode(), byref(self.handle))
        self.name: str = _library.library().lockstep_device_name(self.handle).decode()
        self.largest_buffer = 0  # in bytes, of those that it has granted
        # The buffers whose operations were put off, from the oldest, and those operations that have proved sound here.
        self.pending: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
        self.pending_lock = threading.RLock()
        self.lent_buffers: weakref.WeakSet[Any] = weakref.WeakSet()  # whose memory the host may use at any time
        self.tried_operations: set[Any] = set()

    def __repr__(self) -> str:
        return f"<lockstep.Device {self.name}>"


DeviceSpec = Union[Device, DeviceInfo, str, int, None]

_open: dict[str, Device] = {}
_opening = threading.Lock()
_default = ""
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_open.clear)


class _Thread(threading.local):
    def __init__(self) -> None:
        self.spec: str | None = None  # of the device that the thread has chosen in place of the default
        self.earlier: list[str | None] = []


this_thread = _Thread()


def default_spec() -> str:
    return _default


def devices() -> list[DeviceInfo]:
    """Every OpenCL device. If one is missing, `lockstep doctor` says why."""
    count = c_size_t()
    _library.call("device_count", byref(count))
    found = []
    for index in range(count.value):
        info = _library.struct("device_info")()
        _library.call("device_describe", c_size_t(index), byref(info), is_quick=True)
        name, platform, vendor, driver = (
            text.decode() for text in (info.name, info.platform, info.vendor, info.driver)
        )
        kind = ("other", "cpu", "gpu", "accelerator")[info.type]
        found.append(
            DeviceInfo(
                index,
                name,
                platform,
                vendor,
                kind,
                driver,
                info.compute_units,
                info.global_memory_bytes,
                bool(info.fp64),
            )
        )
    return found


def spec_of(device: DeviceSpec) -> str:
    """As for --device; empty for the library's own choice."""
    if isinstance(device, Device):
        return device.spec
    if device is None:
        return _default if this_thread.spec is None else this_thread.spec
    return str(device.index if isinstance(device, DeviceInfo) else device)


def if_open(spec: str) -> c_void_p | None:
    """The handle of a device that arrays or functions have opened."""
    return _open[spec].handle if spec in _open else None


def opened(device: DeviceSpec) -> Device:
    if isinstance(device, Device):
        return device
    spec = spec_of(device)
    with _opening:
        if spec not in _open:
            _open[spec] = Device(spec)
        return _open[spec]


def use(device: DeviceSpec) -> Device:
    """Chooses the device for calls without device=: "gpu", "cpu", "reference", an index, or part of a name.

    None goes back to the default, which is LOCKSTEP_DEVICE, else the best GPU, else the CPU.
    """
    global _default
    chosen = opened("" if device is None else device)
    _default, this_thread.spec = chosen.spec, None
    return chosen


def is_available() -> bool:
    """Whether there is an OpenCL device."""
    return bool(devices())


def synchronize() -> None:
    """Returns when every array that the program still holds has its values.

    Reading an array waits by itself, so this is for timing.
    """
    for device in list(_open.values()):
        if device.pending:
            with device.pending_lock:
                # The newest go first, and take with them the temporaries that only they have kept.
                for number in sorted(device.pending.keys(), reverse=True):
                    if buffer := device.pending.get(number):
                        buffer.settle()
                        device.pending.pop(number, None)
        _library.call_at_once_if_short("device_wait", (device.handle,))
