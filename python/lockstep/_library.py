"""The C interface (lockstep.h), through ctypes."""
from __future__ import annotations

import atexit
import ctypes
import functools
import itertools
import operator
import os
import queue
import re
import sys
import threading
from ctypes import POINTER, c_char_p, c_double, c_int32, c_size_t, c_void_p
from typing import Any

import numpy as np

from ._errors import Diagnostic, exception_for, warn

FOLDER = os.path.dirname(__file__)
PROGRAM = os.path.join(FOLDER, "bin", "lockstep.exe" if sys.platform == "win32" else "lockstep")
LIBRARY = os.path.join(FOLDER, "lib", "lockstep.dll" if sys.platform == "win32" else "liblockstep.so.2")
# In the order of LOCKSTEP_TYPE_..., from 1.
TYPES = [np.dtype(code) for code in "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8".split()]
TYPE_CODES = {dtype: code for code, dtype in enumerate(TYPES, 1)}
Progress = ctypes.CFUNCTYPE(c_int32, c_double, c_void_p)


class Struct(ctypes.Structure):
    def __init__(self, *values: Any, **fields: Any) -> None:
        super().__init__(ctypes.sizeof(self), *values, **fields)


@functools.lru_cache(maxsize=None)
def _header() -> str:
    with open(os.path.join(FOLDER, "lib", "lockstep.h"), encoding="utf-8") as file:
        return re.sub(r"(?s)/\*.*?\*/", "", file.read())


@functools.lru_cache(maxsize=None)
def enumeration(prefix: str) -> list[str]:
    """The names of LOCKSTEP_PREFIX_..., in lower case and in the order of their values."""
    return [name.lower() for name in re.findall(rf"\bLOCKSTEP_{prefix}_(\w+)", _header())]


def _type(name: str, stars: int) -> Any:
    if stars > 1:
        return POINTER(_type(name, stars - 1))
    if name == "char":
        return c_char_p
    if name == "lockstep_progress":
        return Progress
    if name in ("void", "lockstep_buffer"):
        return c_void_p
    number = getattr(ctypes, f"c_{name}", None) or getattr(ctypes, f"c_{name.removesuffix('_t')}", None)
    kind = number or struct(name.removeprefix("lockstep_"))
    return POINTER(kind) if stars else kind


@functools.lru_cache(maxsize=None)
def struct(name: str) -> Any:
    """The struct lockstep_NAME, as the header declares it."""
    (body,) = re.findall(rf"struct lockstep_{name} {{([^}}]*)}}", _header())
    fields = []
    for kind, declarators in re.findall(r"(\w+)([^;]*);", re.sub(r"\bconst\b", "", body)):
        for stars, field, length in re.findall(r"([*\s]*)(\w+)(?:\[(\w+)\])?", declarators):
            element = _type(kind, stars.count("*"))
            if length and not length.isdigit():
                (length,) = re.findall(rf"{length} = (\d+)", _header())
            fields.append((field, element * int(length) if length else element))
    return type(name, (Struct if fields[0][0] == "struct_size" else ctypes.Structure,), {"_fields_": fields})


@functools.lru_cache(maxsize=None)
def library() -> ctypes.CDLL:
    loaded = ctypes.CDLL(LIBRARY)
    for name in ("version", "last_error", "last_warning", "last_source", "device_name", "jobs", "outcome_json"):
        getattr(loaded, f"lockstep_{name}").restype = c_char_p
    loaded.lockstep_outcome_output.restype = c_void_p
    loaded.lockstep_last_diagnostic.restype = POINTER(struct("diagnostic"))
    return loaded


class _Call:
    def __init__(self, name: str, arguments: tuple[Any, ...], keeps: Any) -> None:
        self.function = getattr(library(), f"lockstep_{name}")
        self.arguments, self.keeps = arguments, keeps
        self.cancelled = False
        self.shown: tuple[str, list[tuple[str, str]]] | None = None  # a formula, and the list for its programs
        self.error: BaseException | None = None
        self.warnings: list[str] = []
        self.done = threading.Lock()
        self.done.acquire()

    def run(self) -> None:
        """The library's messages belong to the thread that called."""
        _running.call = self
        self.take_messages(self.function(*self.arguments))
        if self.shown:
            sources = (library().lockstep_last_source(c_size_t(index)) for index in itertools.count())
            self.shown[1].extend((source.decode(), self.shown[0]) for source in itertools.takewhile(bool, sources))
        _running.call = self.keeps = None
        self.done.release()

    def take_messages(self, status: int) -> None:
        if status != 0:
            parts = library().lockstep_last_diagnostic().contents
            texts = library().lockstep_last_error(), parts.setting, parts.place, parts.cause, parts.remedy
            message, setting, place, cause, remedy = (text.decode(errors="replace") for text in texts)
            kind, keyword = enumeration("ERROR")[parts.kind], setting.lower().replace("-", "_")
            self.error = exception_for(message, Diagnostic(kind, keyword, place, cause, remedy, parts.formula_line))
        while warning := library().lockstep_last_warning(c_size_t(len(self.warnings))):
            self.warnings.append(warning.decode(errors="replace"))

    def report(self) -> None:
        for warning in self.warnings:
            warn(warning)
        if self.error is not None:
            raise self.error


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
            while not call.done.acquire(timeout=0.1):  # on Windows, Ctrl-C does not end a wait
                pass
        except BaseException:
            call.cancelled = True
            cls.current = None
            worker.calls.put(None)
            atexit.register(worker.join, 5)  # a driver does not survive being unloaded while it compiles
            worker.join(0.3)
            raise


_running = threading.local()
_goes_on = Progress(lambda done, context: not _running.call.cancelled)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=lambda: setattr(_Worker, "current", None))


class _Showing(threading.local):
    """While `programs` is a list, this thread's jobs add their OpenCL C to it, each with its formula."""

    programs: list[tuple[str, str]] | None = None


showing = _Showing()


def options(verify: bool = False) -> Any:
    return ctypes.byref(struct("options")(_goes_on, None, int(verify) | 2 * (showing.programs is not None)))


def call(name: str, *arguments: Any, keeps: Any = None, is_quick: bool = False, formula: str | None = None) -> None:
    """Calls lockstep_NAME without the GIL. `keeps` owns the memory that it uses, and lives until it returns."""
    made = _Call(name, arguments, keeps)
    if formula is not None and not is_quick and showing.programs is not None:
        made.shown = formula, showing.programs
    if is_quick or threading.current_thread() is not threading.main_thread():
        made.run()
    else:
        _Worker.wait_for(made)
    made.report()


@functools.lru_cache(maxsize=None)
def _for_short_call(name: str) -> tuple[Any, Any, Any]:
    """The function, options whose callback stops it, and the function that gives the first warning."""
    # This gives 0, as the fraction is never the context. A Ctrl-C in a function written in Python would be lost.
    stops = Progress(operator.is_)
    return (
        getattr(library(), f"lockstep_{name}"),
        ctypes.byref(struct("options")(stops)),
        functools.partial(library().lockstep_last_warning, c_size_t(0)),
    )


def call_at_once_if_short(name: str, before: tuple[Any, ...], after: tuple[Any, ...] = (), keeps: Any = None) -> None:
    """For a job that reports progress before anything slow, and only then. A change of thread would double the time of
    a short one, so it is first tried here, with a callback that stops it. Its options come between the two lists.
    """
    function, stopping, first_warning = _for_short_call(name)
    status = function(*before, stopping, *after)
    if status == 0 and not first_warning():
        return
    made = _Call(name, (), None)
    made.take_messages(status)
    if isinstance(made.error, KeyboardInterrupt):
        return call(name, *before, options(), *after, keeps=keeps)
    made.report()
