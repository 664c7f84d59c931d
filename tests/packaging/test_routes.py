"""Each way to install Lockstep and to build against it, by the manual's own commands, in a scratch home folder."""
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from manual import ROOT, packaging_blocks

BLOCKS = packaging_blocks()
PASSED_ON = re.compile("OCL_|POCL_|CMAKE_BUILD_PARALLEL_LEVEL|LANG|LC_")  # ccache hashes the locale
SIMULATING_SUDO = 'sudo() { [ "$1" = apt-get ] && "$@" --simulate; }\n'


def output_of(*words):
    return subprocess.run(words, cwd=ROOT, check=True, capture_output=True, text=True).stdout.strip()


class Route(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.home = Path(scratch.name)
        cls.environment = {
            "HOME": scratch.name,
            "PATH": "/usr/bin:/bin",
            "LOCKSTEP_URL": ROOT.as_uri(),
            "LOCKSTEP_COMMIT": output_of("git", "rev-parse", "HEAD"),
            "CCACHE_DIR": output_of("ccache", "--get-config", "cache_dir"),
            "CCACHE_BASEDIR": scratch.name,
            "CMAKE_CXX_COMPILER_LAUNCHER": "ccache",
            "CMAKE_GENERATOR": "Ninja",
            **{name: value for name, value in os.environ.items() if PASSED_ON.match(name)},
        }
        (cls.home / ".gitconfig").write_text("[safe]\ndirectory = *\n")  # CI may run as another than the tree's owner

    @classmethod
    def shell(cls, script, folder=".", **env):
        done = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", SIMULATING_SUDO + script], cwd=cls.home / folder, text=True,
            env={**cls.environment, **env}, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        if done.returncode != 0:
            raise AssertionError(f"{script}\nended with status {done.returncode}:\n{done.stdout[-6000:]}")
        return done.stdout

    def check_mandelbrot(self, printed, times=1):
        """Every example prints the sums that `lockstep mandelbrot --size 512x512 --iterations 1000` has."""
        sums = re.findall(r"^(\d+) pixels inside, (\d+) iterations$", printed, re.M)
        self.assertEqual(sums, [("67427", "69074568")] * times, printed)


class Installed(Route):
    """The clone is built, installed and packed, and then deleted."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.shell('git clone --quiet "$LOCKSTEP_URL" clone && git -C clone checkout --quiet "$LOCKSTEP_COMMIT"')
        # With CI's options and relative paths, every object is already in the compiler's cache.
        build = "cmake --preset release -DLOCKSTEP_WERROR=ON\n" + BLOCKS["install"] + BLOCKS["deb"] + BLOCKS["wheel"]
        cls.shell(build + "mv build/*.deb ~/lockstep.deb", "clone", CCACHE_BASEDIR=str(cls.home / "clone"))
        shutil.rmtree(cls.home / "clone")
        cls.shell("dpkg --extract lockstep.deb unpacked")

    def in_examples(self, script):
        folder = self.home / self.id()
        shutil.copytree(self.home / ".local/share/doc/lockstep/examples/library", folder)
        return self.shell(BLOCKS["paths"] + script, folder)

    def test_the_installed_program_and_the_unpacked_package_run_the_demo(self):
        for prefix in (".local", "unpacked/usr"):
            with self.subTest(prefix):
                self.shell(f"{prefix}/bin/lockstep demo --out {prefix}-demo")
                self.assertEqual(len(list((self.home / f"{prefix}-demo").iterdir())), 2)

    def test_the_package_brings_pocl_only_where_there_is_no_other_driver(self):
        def brought(*others):
            on_a_bare_system = "apt-get --simulate --no-install-recommends -o Dir::State::status=/dev/null"
            plan = self.shell(f"{on_a_bare_system} install ./lockstep.deb {' '.join(others)}")
            return set(re.findall(r"^Inst (\S+)", plan, re.M))

        self.assertLessEqual({"lockstep", "pocl-opencl-icd", "libpng16-16", "libmpfr6"}, brought())
        self.assertNotIn("pocl-opencl-icd", brought("mesa-opencl-icd"))

    def test_find_package_builds_the_examples(self):
        printed = self.in_examples(BLOCKS["find_package"])
        self.check_mandelbrot(printed, times=2)
        jobs = r"acorn: 633 cells\npi: 3\.14\d+\nintegral: 9\ndot product: 32\nsmoothed: 2.5 2 1.5\ncancelled\n"
        self.assertRegex(printed, jobs)

    def test_a_project_in_c_alone_finds_the_unpacked_package(self):
        (self.home / "c").mkdir()
        (self.home / "c/CMakeLists.txt").write_text("""
            cmake_minimum_required(VERSION 3.25)
            project(c C)
            find_package(lockstep REQUIRED)
            add_executable(c ../unpacked/usr/share/doc/lockstep/examples/library/mandelbrot.c)
            target_link_libraries(c lockstep::lockstep)""")
        self.check_mandelbrot(self.shell("cmake . -DCMAKE_PREFIX_PATH=$HOME/unpacked/usr; ninja; ./c", "c"))

    def test_pkg_config_builds_the_c_and_cpp_examples(self):
        self.check_mandelbrot(self.in_examples(BLOCKS["pkg-config"]), times=2)

    def test_the_python_and_csharp_examples_run(self):
        self.check_mandelbrot(self.in_examples(BLOCKS["other_languages"]), times=2)

    def test_the_wheel_works_in_its_virtual_environment_and_brings_the_command(self):
        self.assertIn("24938 hits", self.shell("venv/bin/python .local/share/doc/lockstep/examples/python/pi.py"))
        self.assertIn("verified", self.shell("venv/bin/lockstep pi --samples 1e5 --verify"))
        self.shell("ls venv/lib/*/site-packages/lockstep/py.typed")

    def test_the_library_has_a_soname_and_exports_the_headers_functions_alone(self):
        self.assertRegex(self.shell("objdump -p .local/lib/liblockstep.so"), r"SONAME +liblockstep\.so\.2\n")
        header = (self.home / ".local/include/lockstep/lockstep.h").read_text()
        declared = re.findall(r"^(?!typedef)\w.* (lockstep_\w+)\(", header, re.M)
        exported = self.shell("nm --dynamic --defined-only --just-symbols .local/lib/liblockstep.so").split()
        self.assertCountEqual(exported, declared)

    def test_the_library_cannot_print_exit_or_handle_a_signal(self):
        imported = re.findall(r"^\w+", self.shell("nm -Duj .local/lib/liblockstep.so"), re.M)
        self.assertIn("clFinish", imported)
        banned = {"signal", "sigaction", "exit", "stdout", "stderr", "printf", "puts", "_ZSt4cout", "_ZSt4cerr"}
        self.assertEqual(banned.intersection(imported), set())

    def test_the_man_page_and_the_completion_have_every_command_and_option(self):
        def completions(*words):
            return self.shell(f"""
                source unpacked/usr/share/bash-completion/completions/lockstep
                COMP_WORDS=(lockstep {' '.join(map(repr, words))}) COMP_CWORD={len(words)}
                _lockstep lockstep "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
                echo "${{COMPREPLY[@]}}" """).split()

        page = self.shell("man --warnings -M unpacked/usr/share/man lockstep", MANWIDTH="200")
        self.assertNotIn("troff:", page)
        sections = dict(re.findall(r"^   lockstep (\w+)(.*?)(?=^ {0,3}\S)", page, re.M | re.S))
        commands = re.findall(r"^  (\w+)  ", self.shell(".local/bin/lockstep --help"), re.M)
        self.assertIn("life", commands)
        self.assertEqual(completions(""), [*commands, "--help", "--version"])
        for command in commands:
            options = re.findall(r"^  (?:-\w,)?(--[\w-]+)", self.shell(f".local/bin/lockstep {command} --help"), re.M)
            self.assertCountEqual(completions(command, "--"), options)
            self.assertEqual([option for option in options if option not in sections[command]], ["--help"])
        self.assertEqual(completions("pi", "--rng", "x"), ["xoroshiro"])


class FetchContent(Route):
    """One unoptimised build serves to prove both this route and clang."""

    def test_it_builds_the_library_alone_and_clang_builds_the_program_too(self):
        shutil.copytree(ROOT / "examples", self.home / "examples")
        folder = self.home / "examples/fetch_content"
        unoptimised = "cmake -B build -DLOCKSTEP_URL=$LOCKSTEP_URL -DLOCKSTEP_COMMIT=$LOCKSTEP_COMMIT " \
                      "-DCMAKE_CXX_COMPILER=clang++ -DCMAKE_CXX_FLAGS_RELEASE=-O0 -DLOCKSTEP_WERROR=ON\n"
        self.check_mandelbrot(self.shell(unoptimised + BLOCKS["fetch_content"], folder))
        built = folder / "build/_deps/lockstep-build"
        self.assertEqual({path.relative_to(built).parts[0] for path in built.rglob("*.o")}, {"host"})

        self.shell("cmake -B build -DLOCKSTEP_BUILD_PROGRAM=ON; cmake --build build", folder)
        self.assertIn("clang version", self.shell("readelf --string-dump=.comment bin/lockstep", built))
        self.shell("bin/lockstep mandelbrot --size 64x48 --precision double --verify", built)
        self.shell("bin/lockstep map 'x * x + sin(x)' x=[0.1,0.7,9] --verify", built)


class PipFromGit(Route):
    def test_it_builds_and_runs_the_demo(self):
        # pip clones into a folder of its own choice, from which relative paths let the compiler's cache serve.
        launcher = self.home / "launcher"
        launcher.write_text('#!/bin/sh\nCCACHE_BASEDIR=${PWD%/build/release} exec ccache "$@"\n')
        launcher.chmod(0o755)
        (self.home / "options.cmake").write_text('set(LOCKSTEP_WERROR ON CACHE BOOL "")\n')
        self.shell(
            """python3 -m venv --system-site-packages venv
            venv/bin/pip install --no-index --no-build-isolation "git+$LOCKSTEP_URL@$LOCKSTEP_COMMIT" """,
            CMAKE_CXX_COMPILER_LAUNCHER=str(launcher), CMAKE_TOOLCHAIN_FILE=str(self.home / "options.cmake"),
        )
        self.shell("venv/bin/lockstep demo")
        self.assertEqual(len(list((self.home / "lockstep-demo").iterdir())), 2)


class WithoutApt(Route):
    def test_the_launcher_names_exactly_what_is_missing(self):
        (self.home / "bin").mkdir()
        for name in "bash dirname find c++ cmake pkg-config".split():
            (self.home / "bin" / name).symlink_to(shutil.which(name, path="/usr/bin"))
        script = f"mount -t tmpfs none /usr/include/CLI; PATH=$PWD/bin '{ROOT}/tools/run' || echo status $?"
        printed = self.shell('unshare --map-root-user --mount sh -ec "$SCRIPT"', SCRIPT=script)
        self.assertEqual(re.findall(r"^  (.*) was not found", printed, re.M), ["Ninja: ninja", "CLI11: CLI/CLI.hpp"])
        self.assertIn("status 2", printed)


class Manual(unittest.TestCase):
    def test_actionlint_accepts_the_workflow(self):
        self.assertEqual(output_of(os.environ["LOCKSTEP_ACTIONLINT"], "examples/ci/lockstep.yml"), "")

    def test_no_packaging_block_is_left_out(self):
        self.assertCountEqual(BLOCKS, set(re.findall(r'BLOCKS\["(.+?)"\]', Path(__file__).read_text())))


class HalfInstalledMpi(Route):
    def test_it_is_switched_off_with_a_note_and_on_again_once_it_has_its_headers(self):
        if shutil.which("mpicxx") is None:
            self.skipTest("Open MPI is not installed")
        (self.home / "empty").mkdir()
        configure = f"cmake -S '{ROOT}' -B build --log-level=WARNING"
        headers = output_of("mpicxx", "--showme:incdirs").split()[0]
        printed = self.shell(f"""unshare --map-root-user --mount sh -ec "mount --bind empty {headers}; {configure}" """)
        self.assertIn("MPI support is off", printed)
        self.assertNotIn("lockstep_mpi", (self.home / "build/build.ninja").read_text())
        self.assertNotIn("MPI support is off", self.shell(configure))
        self.assertIn("lockstep_mpi", (self.home / "build/build.ninja").read_text())
