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
        build = ROOT / "build/release"
        ninja = ["-G", "Ninja"] if shutil.which("ninja") and not build.exists() else []
        tests = [] if build.exists() else ["-DLOCKSTEP_BUILD_TESTS=OFF"]
        subprocess.run(["cmake", "-S", str(ROOT), "-B", str(build), *ninja, *tests], check=True)
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(os.cpu_count()))
        subprocess.run(["cmake", "--build", str(build), "-j", jobs, "-t", "lockstep", "lockstep_library"], check=True)
        package = ROOT / "python/lockstep" if self.inplace else Path(self.build_lib, "lockstep")
        for folder in ("bin", "lib"):
            shutil.copytree(build / "python/lockstep" / folder, package / folder, dirs_exist_ok=True)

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
