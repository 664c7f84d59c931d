"""The DLL from .NET, and the Python package, on those runtimes' own builds for Windows."""
import json
import os
import shutil
import subprocess
from pathlib import Path

from support import ROOT
from wine import BIN, BUILD, WineTest, on_drive

PYTHON = Path(os.environ["LOCKSTEP_WINDOWS_PYTHON"])
MANDELBROT = "67427 pixels inside, 69074568 iterations\n"


class Languages(WineTest):
    def python(self, *words):
        # Made on Linux, the environment has its pure packages where Linux would.
        folders = [BUILD / "python", PYTHON / "lib/python3.11/site-packages"]
        paths = {"PYTHONPATH": folders, "WINEPATH": [BIN, PYTHON / "Library/bin"]}
        env = {name: ";".join(map(on_drive, value)) for name, value in paths.items()}
        env["WINEDLLOVERRIDES"] = "ucrtbase=n,b;winedbg.exe="  # Wine's own lacks functions that NumPy calls
        return self.wine(PYTHON / "python.exe", *words, env=env).stdout

    def test_the_csharp_example_runs(self):
        subprocess.run(["mcs", ROOT / "examples/library/Mandelbrot.cs", "-out:a.exe"], cwd=self.folder, check=True)
        shutil.copy(BIN / "lockstep.dll", self.folder)
        framework = {"name": "Microsoft.NETCore.App", "version": "6.0.0"}
        self.write("a.runtimeconfig.json", json.dumps({"runtimeOptions": {"framework": framework}}))
        [dotnet] = Path(os.environ["LOCKSTEP_WINDOWS_DOTNET"]).rglob("dotnet.exe")
        self.assertEqual(self.wine(dotnet, "a.exe", env={"WINEDLLOVERRIDES": ""}).stdout, MANDELBROT)

    def test_the_ctypes_example_runs(self):
        self.assertEqual(self.python(ROOT / "examples/library/mandelbrot.py"), MANDELBROT)

    def test_the_packages_own_tests_pass(self):
        """But Windows has no fork or SIGINT, and its NumPy's complex functions overflow too soon to compare with."""
        names = "array_functions arrays chains cuda decorators integrate jobs kernels language values verify".split()
        del self.environment["LOCKSTEP_TEST_DRIVERS"]  # a Windows process cannot give Linux's loader a layer
        tests = [on_drive(ROOT / f"python/tests/test_{name}.py") for name in names]
        with_scipy_or_pandas = "correlations_come_as_text or has_derivatives_a_budget"
        wanted = f"not (fork or ctrl_c or cs_values_at or {with_scipy_or_pandas})"
        self.assertIn(" passed", self.python("-m", "pytest", "-q", "-p", "no:cacheprovider", "-k", wanted, *tests))
