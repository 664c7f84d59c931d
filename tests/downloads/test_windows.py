"""The Windows downloads, unpacked elsewhere, under a Wine that has none of our libraries."""
import json
import os
import subprocess
import tempfile
import unittest
import zipfile
from pathlib import Path

from files import ROOT, VERSION, download

PYTHON = Path(os.environ["LOCKSTEP_WINDOWS_PYTHON"])


class Downloads(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="Zoë's downloads ")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def wine(self, *words, **env):
        env = {**os.environ, "LOCKSTEP_CACHE_DIR": "cache", "LOCKSTEP_CONFIG_DIR": "config", **env}
        done = subprocess.run(["wine", *words], cwd=self.folder, env=env, capture_output=True, stdin=subprocess.DEVNULL)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout.decode(errors="replace").strip()

    def check_demo(self, *program, **env):
        workloads = json.loads(self.wine(*program, "demo", "--json", **env))["workloads"]
        self.assertEqual([workload["verification"]["passed"] for workload in workloads], [True] * 3)

    def test_the_zip_runs_the_demo_and_its_library_serves_a_program(self):
        zipfile.ZipFile(download("-windows-x86_64.zip")).extractall(self.folder)
        top = self.folder / "lockstep"
        self.check_demo(top / "lockstep.exe")
        without_opencl = self.wine(top / "lockstep.exe", "--version", WINEDLLOVERRIDES="opencl=")
        self.assertEqual(without_opencl, f"lockstep {VERSION}")
        self.assertTrue(list(top.glob("notices/gmp_*")))
        for line in (
            ["-S", top / "manual/examples/library", "-B", "built", f"-DCMAKE_PREFIX_PATH={top}", "-G", "Ninja",
             "--toolchain", ROOT / "cmake/toolchains/windows.cmake"],
            ["--build", "built", "--target", "mandelbrot_c"],
        ):
            subprocess.run(["cmake", *line], cwd=self.folder, check=True, stdout=subprocess.DEVNULL)
        printed = self.wine("built/mandelbrot_c.exe", WINEPATH=f"Z:{top}")
        self.assertEqual(printed, "67427 pixels inside, 69074568 iterations")

    def test_the_wheel_runs_the_demo_and_python(self):
        env = {"PYTHONPATH": f"site;Z:{PYTHON}/lib/python3.11/site-packages", "WINEPATH": f"Z:{PYTHON}/Library/bin"}
        env["WINEDLLOVERRIDES"] = "ucrtbase=n,b;winedbg.exe="  # Wine's own lacks functions that NumPy calls
        python, wheel = PYTHON / "python.exe", download("-py3-none-win_amd64.whl")
        self.wine(python, "-m", "pip", "install", "--no-index", "--no-deps", "--target", "site", f"Z:{wheel}", **env)
        self.check_demo("site/bin/lockstep.exe", **env)
        self.assertIn("24938 hits", self.wine(python, ROOT / "examples/python/pi.py", **env))
