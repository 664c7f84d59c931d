"""The C interface (lockstep.h), through ctypes."""
from __future__ import annotations

import atexit
import ctypes
import functools
import os
import queue
import threading
from ctypes import POINTER, c_char_p, c_double, c_int32, c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any

import numpy as np

from ._errors import exception_for, warn

FOLDER = os.path.dirname(__file__)
PROGRAM = os.path.join(FOLDER, "bin", "lockstep")
# In the order of LOCKSTEP_TYPE_..., from 1.
TYPES = [np.dtype(code) for code in "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8".split()]
TYPE_CODES = {dtype: code for code, dtype in enumerate(TYPES, 1)}
Progress = ctypes.CFUNCTYPE(c_int32, c_double, c_void_p)


class Struct(ctypes.Structure):
    def __init__(self, *values: Any, **fields: Any) -> None:
        super().__init__(ctypes.sizeof(self), *values, **fields)


def _struct(*groups: tuple[str, Any]) -> Any:
    fields = [(name, kind) for names, kind in (("struct_size", c_size_t), *groups) for name in names.split()]
    return type("Struct", (Struct,), {"_fields_": fields})


DeviceInfo = _struct(
    ("name vendor platform driver", c_char_p),
    ("global_memory_bytes", c_uint64),
    ("type compute_units fp64 usable", c_uint32),
)
Options = _struct(("progress", Progress), ("context", c_void_p), ("flags", c_uint64))
Input = _struct(
    ("name", c_char_p),
    ("data", c_void_p),
    ("bytes", c_size_t),
    ("shape", POINTER(c_size_t)),
    ("rank type", c_uint32),
    ("buffer", c_void_p),
    ("offset", c_size_t),
)
Layout = _struct(("bytes", c_size_t), ("shape", c_size_t * 32), ("rank type", c_uint32))
_TEXT = (("text", c_char_p), ("inputs", POINTER(Input)), ("input_count", c_size_t))
_OUTPUT = (("output_buffer", c_void_p), ("output_offset", c_size_t))
MapRequest = _struct(
    *_TEXT,
    ("type precision", c_uint32),
    ("reduce scan", c_char_p),
    ("has_axis", c_uint32),
    ("axis", c_int32),
    *_OUTPUT,
    ("associative", c_uint64),
)
StencilRequest = _struct(
    *_TEXT, ("type precision", c_uint32), ("value", c_double), ("border steps", c_uint32), *_OUTPUT
)
LaunchRequest = _struct(*_TEXT, ("groups group", c_uint32 * 3), ("unchecked", c_uint64))
LaunchResult = _struct(
    ("compute_seconds verified_share", c_double), ("failed_check", c_uint64), ("values", c_int64 * 2)
)


@functools.lru_cache(maxsize=None)
def library() -> ctypes.CDLL:
    loaded = ctypes.CDLL(os.path.join(FOLDER, "lib", "liblockstep.so.1"))
    for name in ("version", "last_error", "last_warning", "device_name"):
        getattr(loaded, f"lockstep_{name}").restype = c_char_p
    return loaded


class _Call:
    def __init__(self, name: str, arguments: tuple[Any, ...], keeps: Any) -> None:
        self.function = getattr(library(), f"lockstep_{name}")
        self.arguments, self.keeps = arguments, keeps
        self.cancelled = False
        self.status, self.error = 0, ""
        self.warnings: list[str] = []
        self.done = threading.Lock()
        self.done.acquire()

    def run(self) -> None:
        """The library's messages belong to the thread that called."""
        _running.call = self
        self.status = self.function(*self.arguments)
        if self.status != 0:
            self.error = library().lockstep_last_error().decode(errors="replace")
        while warning := library().lockstep_last_warning(c_size_t(len(self.warnings))):
            self.warnings.append(warning.decode(errors="replace"))
        _running.call = self.keeps = None
        self.done.release()


class _Worker(threading.Thread):
    """Makes the main thread's calls, which leaves that free for Ctrl-C even while a driver compiles."""

    current: _Worker | None = None

    def __init__(self) -> None:
        super().__init__(name="lockstep", daemon=True)
        self.calls: queue.SimpleQueue[_Call | None] = queue.SimpleQueue()
        self.start()

    def run(self) -> None:
        while call := self.calls.get():
            call.run()

    @classmethod
    def wait_for(cls, call: _Call) -> None:
        worker = cls.current = cls.current or _Worker()
        try:
            worker.calls.put(call)
            call.done.acquire()
        except BaseException:
            call.cancelled = True
            cls.current = None
            worker.calls.put(None)
            atexit.register(worker.join, 5)  # a driver does not survive being unloaded while it compiles
            worker.join(0.3)
            raise


_running = threading.local()
_goes_on = Progress(lambda done, context: not _running.call.cancelled)
os.register_at_fork(after_in_child=lambda: setattr(_Worker, "current", None))


def options(verify: bool = False) -> Any:
    return ctypes.byref(Options(_goes_on, None, int(verify)))


def call(name: str, *arguments: Any, keeps: Any = None, is_quick: bool = False) -> None:
    """Calls lockstep_NAME without the GIL. `keeps` owns the memory that it uses, and lives until it returns."""
    made = _Call(name, arguments, keeps)
    if is_quick or threading.current_thread() is not threading.main_thread():
        made.run()
    else:
        _Worker.wait_for(made)
    for warning in made.warnings:
        warn(warning)
    if made.status != 0:
        raise exception_for(made.status, made.error)
