"""The exceptions that Python has no name for, and how the library's failures and warnings reach the caller."""
import os
import sys
import warnings
from typing import NamedTuple

from numpy.lib import mixins


class TypingError(TypeError):
    """A function does something that cannot be compiled. The message has its line, and what to write."""

    def __init__(self, message: str, filename: str = "", lineno: int = 0) -> None:
        super().__init__(message)
        self.filename, self.lineno = filename, lineno


class VerificationError(RuntimeError):
    """With verify=True, the device's result differed from the serial reference's, or a kernel has a race."""


class Diagnostic(NamedTuple):
    """An error of the library's in parts, as the `diagnostic` of its exception. lockstep.h describes them."""

    kind: str
    setting: str = ""
    place: str = ""
    cause: str = ""
    remedy: str = ""
    formula_line: int = 0


failures = 0  # of the system's so far; after any of them, a device may have lost its arrays


def exception_for(message: str, diagnostic: Diagnostic) -> BaseException:
    global failures
    failures += diagnostic.kind in ("system", "memory")
    classes = dict(system=RuntimeError, memory=MemoryError, verification=VerificationError, cancelled=KeyboardInterrupt)
    error: BaseException = classes.get(diagnostic.kind, ValueError)(message)
    vars(error)["diagnostic"] = diagnostic
    return error


def diagnostic_of(error: BaseException) -> Diagnostic:
    """Of the kind "none" if the library did not raise it."""
    found: Diagnostic = vars(error).get("diagnostic", Diagnostic("none"))
    return found


def warn(message: str) -> None:
    """At the caller's line. A device array's operators come through NumPy's mixin."""
    level = 1
    while sys._getframe(level).f_code.co_filename.startswith((os.path.dirname(__file__) + os.sep, mixins.__file__)):
        level += 1
    warnings.warn(message, RuntimeWarning, stacklevel=level + 1)
