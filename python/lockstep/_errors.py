"""The exceptions that Python has no name for, and how the library's failures and warnings reach the caller."""
import os
import sys
import warnings


class TypingError(TypeError):
    """A function does something that cannot be compiled. The message has its line, and what to write."""

    def __init__(self, message: str, filename: str = "", lineno: int = 0) -> None:
        super().__init__(message)
        self.filename, self.lineno = filename, lineno


class VerificationError(RuntimeError):
    """With verify=True, the device's result differed from the serial reference's."""


def exception_for(status: int, message: str) -> BaseException:
    """For a status of the library or the program."""
    if status == 3 and message.startswith(("out of memory", "this job needs")):
        return MemoryError(message)
    kinds = {1: VerificationError, 2: ValueError, 130: KeyboardInterrupt}
    return kinds.get(status, RuntimeError)(message)


def warn(message: str) -> None:
    """At the caller's line."""
    level = 1
    while sys._getframe(level).f_code.co_filename.startswith(os.path.dirname(__file__) + os.sep):
        level += 1
    warnings.warn(message, RuntimeWarning, stacklevel=level + 1)
