"""What the tests of the lockstep program share. CTest sets LOCKSTEP to the program's path."""
import atexit
import functools
import hashlib
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

PROGRAM = os.environ["LOCKSTEP"]
ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
DRIVERS = Path(os.environ["LOCKSTEP_TEST_DRIVERS"])
SHAPES = ("cpu", "gpu")
SANITIZED = "LOCKSTEP_SANITIZED" in os.environ
THOROUGH = "LOCKSTEP_THOROUGH" in os.environ
thorough_only = unittest.skipUnless(THOROUGH, "it nearly repeats another test; set LOCKSTEP_THOROUGH=1 to run it")
# These keys say how a job ran, not what it gave.
INCIDENTAL = {"algorithm", "compute_seconds", "devices", "files", "warnings"}
# Jobs for a test to stop, which take a CPU days. Orbits near -0.75 are too slow to escape or to be caught in a cycle.
ENDLESS = {
    "mandelbrot": "mandelbrot --center -0.75,0 --zoom 1e10 --size 1024x1024 --iterations 2e9 --cycle 99 -o a.png",
    "pi": "pi --samples 1e18",
    "life": "life --soup 999x999 --generations 1e15 -o a.rle",
}
# What can be split, on sizes that do not divide evenly.
SPLIT_JOBS = [
    "mandelbrot --size 1033x917 --iterations 300 --shading -o a.png -o a.npy",
    "mandelbrot --size 397x155 --center 0,1 --zoom 1e400 --rotate 9 -o a.png",
    "zoom --size 64x36 --center 0,1 --from 1e11 --zoom 1e13 --seconds 0.2 -o a.y4m",
    "pi --samples 100000007",
    "pi --rng xoroshiro --streams 1021 --samples 50000017",
    "mc exp(-x*x)*t*t x=-9..9 t~t(9) --method vegas --samples 1000003",
    "mc x*mean(exp(cumsum(z))) x=0..2 z[5]~normal(0,0.2) --rel-tol 1e-6",
    f"mc --model {ROOT}/examples/models/impedance.toml --coverage 0.95 --budget --samples 300000 -o a.npy -o a.csv",
    "mc k*g+(n>k) k=2.5 g~beta(2,3) n~poisson(k) --correlate g,n=0.3 --gum --derivative k --samples 300000 -o a.json",
    "life --soup 701x313 --density 0.37 --generations 101 -o a.rle -o a.png -o a.npy",
    "life --soup 95x1031 --rule 345/2/4 --edges dead --generations 77 -o a.rle",
    "census --soups 701 --seed test --first 9 -o a.csv",
]


class Trace:
    """A job's JSON, and the lines that tests/drivers/trace.cpp describes."""

    def __init__(self, result, lines):
        self.result = result
        self.lines = [[int(word) if word.isdigit() else word for word in line.split()] for line in lines]
        self.bytes_up, self.bytes_down = (sum(line[1] for line in self.all(way)) for way in ("up", "down"))
        self.buffers = len(self.all("buffer") + self.all("pin"))
        commands = [line[0] for line in self.lines if line[0] in ("launch", "up", "down", "fill", "copy", "wait")]
        self.round_trips = sum(now == "wait" != before for before, now in zip(commands, commands[1:]))

    def all(self, *start):
        return [line for line in self.lines if tuple(line[: len(start)]) == start]


@functools.cache
def probed_cache(**driver):
    """A read-only cache with the verdict on a driver's arithmetic. Probing takes most of a small job's time."""
    folder = tempfile.TemporaryDirectory()
    environment = {**os.environ, **driver, "LOCKSTEP_CACHE_DIR": folder.name, "LOCKSTEP_CONFIG_DIR": ""}
    for shape in SHAPES:
        subprocess.run([PROGRAM, "pi", "--samples=1", "--kernel-shape", shape], env=environment, capture_output=True)
    os.chmod(folder.name, 0o555)
    atexit.register(folder.cleanup)
    return folder.name


class ProgramTest(unittest.TestCase):
    """Runs the program in an empty folder of its own, away from the user's cache and tuning."""

    driver = {}  # the environment that chooses another runtime

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.aside = Path(scratch.name)
        self.folder = self.aside / "work"
        self.folder.mkdir()
        self.shared_cache = probed_cache(**self.driver)
        own = {"LOCKSTEP_CACHE_DIR": self.shared_cache, "LOCKSTEP_CONFIG_DIR": str(self.aside / "config")}
        self.environment = {**os.environ, **self.driver, **own}

    def changes_for(self, env):
        """The fault layer changes a driver's arithmetic and not its name, so the shared verdict does not hold there."""
        whole = {**self.environment, **env}
        is_stale = "OPENCL_LAYERS" in whole and whole.get("LOCKSTEP_CACHE_DIR") == self.shared_cache
        return {**env, "LOCKSTEP_CACHE_DIR": ""} if is_stale else env

    def command(self, words):
        return [PROGRAM, *map(str, words)]

    def start(self, *words, env=None, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
        process = subprocess.Popen(
            self.command(words), cwd=self.folder, env={**self.environment, **self.changes_for(env or {})}, **options
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def wait_until_computing(self, process, *logs):
        """Returns once each of these logs of the fault layer shows many launches."""
        while not all(log.exists() and log.read_text().count("NDRange") > 15 for log in logs):
            self.assertIsNone(process.poll())
            time.sleep(0.02)

    def lockstep(self, *words, status=0, stdin=None, **options):
        """Runs it to the end, checks the exit status (unless that is None), and returns the finished process."""
        process = self.start(*words, stdin=subprocess.PIPE, **options)
        out, err = process.communicate(stdin, timeout=900)
        if isinstance(err, str):
            err = re.sub(r"wine client error.*\n?", "", err)  # from a thread that was still starting at the end
        if status is not None:
            self.assertEqual(process.returncode, status, f"lockstep {' '.join(map(str, words))}\n{out}{err}")
        return subprocess.CompletedProcess(words, process.returncode, out, err)

    def json(self, *words, **options):
        return json.loads(self.lockstep(*words, "--json", **options).stdout)

    def outcome(self, job, *options, **more):
        """A job's JSON, and the hashes of its files, whose names start with "a."."""
        folder = Path(tempfile.mkdtemp(dir=self.aside))
        words = [folder / word if word.startswith("a.") else word for word in job.split()]
        result = {key: value for key, value in self.json(*words, *options, **more).items() if key not in INCIDENTAL}
        return result, {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in folder.iterdir()}

    def trace(self, *words, device="gpu 132-units", **options):
        """What a job asks of a large discrete GPU."""
        path = self.aside / "trace"
        env = {**faulty(device=device, trace=path), "LOCKSTEP_CACHE_DIR": str(self.aside / "cache")}
        if not path.exists():  # the first job on a device also probes its arithmetic
            self.lockstep("pi", "--samples", 1, env=env)
        result = self.json(*words, env=env, **options)
        return Trace(result, path.read_text().splitlines())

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
