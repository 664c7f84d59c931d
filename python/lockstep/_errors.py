"""The exceptions that Python has no name for."""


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
