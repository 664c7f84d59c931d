"""Devices as numba.cuda lists and chooses them."""
from __future__ import annotations

import contextlib
import sys
from typing import Any, Iterator, NamedTuple, Sequence

from . import _devices
from ._devices import DeviceInfo, devices, opened, synchronize, this_thread


class MemoryInfo(NamedTuple):
    free: int
    total: int


class Gpu:
    """One of `gpus`. Within `with`, it is the thread's device."""

    # What Lockstep takes on any device, and the least shared memory that OpenCL allows one.
    WARP_SIZE = 32
    MAX_THREADS_PER_BLOCK = MAX_BLOCK_DIM_X = MAX_BLOCK_DIM_Y = MAX_BLOCK_DIM_Z = 1024
    MAX_GRID_DIM_X = MAX_GRID_DIM_Y = MAX_GRID_DIM_Z = 2**31 - 1
    MAX_SHARED_MEMORY_PER_BLOCK = 32 << 10
    compute_capability = 5, 2  # as Numba's simulator says

    def __init__(self, id: int, spec: str, info: DeviceInfo | None) -> None:
        """The reference has no `info`."""
        self.id, self._spec, self._info = id, spec, info
        self.name = opened(spec).name.encode() if info is None else info.name.encode()
        self.MULTIPROCESSOR_COUNT = info.compute_units if info else 1

    def __repr__(self) -> str:
        return f"<lockstep.Gpu {self.id} {self.name.decode()}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Gpu) and self._spec == other._spec

    def __hash__(self) -> int:
        return hash(self._spec)

    def __enter__(self) -> Gpu:
        this_thread.earlier.append(this_thread.spec)
        this_thread.spec = self._spec
        return self

    def __exit__(self, *error: Any) -> None:
        this_thread.spec = this_thread.earlier.pop()

    @property
    def device(self) -> Gpu:
        """It is its own context."""
        return self

    def get_memory_info(self) -> MemoryInfo:
        """OpenCL does not tell how much is free, so both numbers are the device's whole memory."""
        total = self._info.global_memory_bytes if self._info else sys.maxsize  # the reference has no limit of its own
        return MemoryInfo(total, total)

    def synchronize(self) -> None:
        synchronize()

    def reset(self) -> None:
        """Waits for the device. Memory is freed with the last array that uses it."""
        synchronize()


class _Gpus(Sequence[Gpu]):
    """The default device, and then the others of its kind and platform."""

    def _all(self) -> list[Gpu]:
        first = _devices.default_spec()
        listed, name = devices(), opened(first).name
        own = next((info for info in listed if str(info.index) == first), None)
        own = own or next((info for info in listed if info.name == name), None)
        others = [
            info for info in listed if own and info != own and (info.type, info.platform) == (own.type, own.platform)
        ]
        return [Gpu(0, first, own), *(Gpu(id, str(info.index), info) for id, info in enumerate(others, 1))]

    def __len__(self) -> int:
        return len(self._all())

    def __getitem__(self, index: Any) -> Any:
        return self._all()[index]

    def __repr__(self) -> str:
        return repr(self._all())

    lst = property(_all)

    @property
    def current(self) -> Gpu:
        listed = self._all()
        return next((gpu for gpu in listed if gpu._spec == this_thread.spec), listed[0])


gpus = _Gpus()


def list_devices() -> Sequence[Gpu]:
    return gpus


def get_current_device() -> Gpu:
    return gpus.current


def current_context(devnum: int | None = None) -> Gpu:
    return gpus.current if devnum is None else select_device(devnum)


def select_device(device_id: int) -> Gpu:
    """Makes one of `gpus` this thread's device."""
    if not 0 <= device_id < len(gpus):
        raise IndexError(f"there is no device {device_id} among the {len(gpus)} of gpus; use() chooses from devices()")
    chosen: Gpu = gpus[device_id]
    this_thread.spec = chosen._spec
    return chosen


def close() -> None:
    """Waits for the devices, and ends this thread's select_device. Arrays stay valid."""
    synchronize()
    this_thread.spec = None


@contextlib.contextmanager
def defer_cleanup() -> Iterator[None]:
    """For `with`. Freeing an array waits for nothing, so nothing needs deferring."""
    yield


@contextlib.contextmanager
def profiling() -> Iterator[None]:
    """For `with`. NVIDIA's profiler does not see OpenCL, so this only keeps the work within the block."""
    synchronize()
    yield
    synchronize()


def detect() -> bool:
    """Prints the devices of `gpus`, and returns whether there is one."""
    found = list(gpus) if _devices.is_available() else []
    print(f"Found {len(found)} OpenCL device{'s' * (len(found) != 1)}")
    for gpu in found:
        print(f"id {gpu.id}    {gpu.name.decode()}")
    return bool(found)
