"""The `lockstep` command, which the package brings along."""
import os
import signal
import sys

from ._library import PROGRAM


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # which Python has set to be ignored
    os.execv(PROGRAM, [PROGRAM, *sys.argv[1:]])


if __name__ == "__main__":
    main()
