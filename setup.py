"""Builds the library and the program with CMake, and puts them into the package. pyproject.toml has the rest."""
import os
import shutil
import subprocess
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from wheel.bdist_wheel import bdist_wheel

ROOT = Path(__file__).resolve().parent


class BuildWithCMake(build_ext):
    def run(self) -> None:
        build = Path(os.environ.get("LOCKSTEP_BUILD", ROOT / "build/release"))  # tools/wheel names a configured one
        if "LOCKSTEP_BUILD" not in os.environ:
            ninja = ["-G", "Ninja"] if shutil.which("ninja") and not build.exists() else []
            tests = [] if build.exists() else ["-DLOCKSTEP_BUILD_TESTS=OFF"]
            subprocess.run(["cmake", "-S", ROOT, "-B", build, *ninja, *tests], check=True)
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(os.cpu_count()))
        targets = ["-t", "lockstep", "lockstep_library"]
        subprocess.run(["cmake", "--build", build, "--config", "Release", "-j", jobs, *targets], check=True)
        package = ROOT / "python/lockstep" if self.inplace else Path(self.build_lib, "lockstep").resolve()
        subprocess.run(["cmake", "--install", build, "--component", "python", "--prefix", package], check=True)

    def get_outputs(self) -> list[str]:
        return []


class WheelForAnyPython(bdist_wheel):
    """The package reaches the library through ctypes."""

    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


setup(
    ext_modules=[Extension("lockstep.native", [])],
    cmdclass={"build_ext": BuildWithCMake, "bdist_wheel": WheelForAnyPython},
)
