"""The `lockstep` command, which the package brings along."""
import os
import signal
import subprocess
import sys

from ._library import PROGRAM


def main() -> None:
    if sys.platform == "win32":  # whose execv does not wait
        signal.signal(signal.SIGINT, lambda number, frame: None)  # the program gets Ctrl-C too, and answers it
        sys.exit(subprocess.call([PROGRAM, *sys.argv[1:]]))
    else:
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # which Python has set to be ignored
        os.execv(PROGRAM, [PROGRAM, *sys.argv[1:]])


if __name__ == "__main__":
    main()
