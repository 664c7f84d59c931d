"""What the tests of the lockstep program share. CTest sets LOCKSTEP to the program's path."""
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

PROGRAM = os.environ["LOCKSTEP"]
ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
DRIVERS = Path(os.environ["LOCKSTEP_TEST_DRIVERS"])
SHAPES = ("cpu", "gpu")
SANITIZED = "LOCKSTEP_SANITIZED" in os.environ


class ProgramTest(unittest.TestCase):
    """Runs the program in an empty folder of its own, away from the user's cache and tuning."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.aside = Path(scratch.name)
        self.folder = self.aside / "work"
        self.folder.mkdir()
        self.environment = {**os.environ, "LOCKSTEP_CACHE_DIR": "", "LOCKSTEP_CONFIG_DIR": str(self.aside / "config")}

    def start(self, *words, env=None, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
        process = subprocess.Popen(
            [PROGRAM, *map(str, words)], cwd=self.folder, env={**self.environment, **(env or {})}, **options
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def lockstep(self, *words, status=0, stdin=None, **options):
        """Runs it to the end, checks the exit status (unless that is None), and returns the finished process."""
        process = self.start(*words, stdin=subprocess.PIPE, **options)
        out, err = process.communicate(stdin, timeout=900)
        if status is not None:
            self.assertEqual(process.returncode, status, f"lockstep {' '.join(map(str, words))}\n{out}{err}")
        return subprocess.CompletedProcess(words, process.returncode, out, err)

    def json(self, *words, **options):
        return json.loads(self.lockstep(*words, "--json", **options).stdout)

    def refused(self, *words, saying, status=2, **options):
        """Checks for one error message that contains `saying`, and for no new file."""
        before = self.files()
        message = self.lockstep(*words, status=status, **options).stderr
        self.assertRegex(message, r"\Aerror: [^\n]+\n\Z")
        self.assertIn(saying, message)
        self.assertEqual(self.files(), before)

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def write(self, name, contents):
        path = self.folder / name
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def need(self, program):
        """Skips the test without another program, except in CI, which installs them all."""
        if shutil.which(program) is None:
            (self.fail if os.environ.get("CI") else self.skipTest)(f"{program} is not installed")

    def as_ordinary_user(self):
        """Options that run the program without root's right to everything."""
        if os.geteuid() != 0:
            return {}
        self.aside.chmod(0o755)
        self.folder.chmod(0o777)
        return {"user": 65534, "group": 65534, "extra_groups": [], "executable": shutil.copy(PROGRAM, self.aside)}


def faulty(**settings):
    """The environment that puts the fault layer over the driver: faulty(call="clCreateBuffer", number=2)."""
    return {
        "OPENCL_LAYERS": str(DRIVERS / "fault_layer.so"),
        **{f"FAULT_{name.upper()}": str(value) for name, value in settings.items()},
    }
