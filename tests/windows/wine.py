"""What the tests under Wine share. tools/windows sets their environment."""
import os
import subprocess
from pathlib import Path

from support import ProgramTest

BUILD = Path(os.environ["LOCKSTEP_WINDOWS_BUILD"])
BIN = BUILD / "bin"


def on_drive(path):
    """Wine shows Linux's files as drive Z."""
    return "Z:" + str(path).replace("/", "\\")


class WineTest(ProgramTest):
    def wine(self, *words, status=0, env=None):
        done = subprocess.run(
            ["wine", *map(str, words)], cwd=self.folder, env={**self.environment, **(env or {})},
            stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=1500,
        )
        self.assertEqual(done.returncode, status, done.stdout[-9000:] + done.stderr[-3000:])
        return done

    def register(self, key, name, kind, value):
        """Sets a value in the registry, and deletes its key after the test."""
        self.wine("reg", "add", key, "/v", name, "/t", kind, "/d", value, "/f")
        self.addCleanup(subprocess.run, ["wine", "reg", "delete", key, "/f"], capture_output=True)
