"""Compiles every GPU-shaped kernel for AMD, NVIDIA and Intel, and reads NVIDIA's machine code. Nothing is run on a GPU.

The sources are the very ones that `selftest` and `launch` hand to a driver, so a new kernel joins by itself.
"""
import functools
import os
import re
import subprocess
import tempfile
import unittest
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import PROGRAM, faulty
from test_runtimes import POCL, VENDORS

LIBRARIES = next((VENDORS / "gpu-compilers/usr/lib").glob("*-linux-gnu"))
CUDA = VENDORS / "cuda/bin"
CLANG = ["clang-15", "-x", "cl", "-cl-std=CL1.2", "-O3", "-S", "-w"]
SCRATCH = tempfile.TemporaryDirectory()
unittest.addModuleCleanup(SCRATCH.cleanup)
# A kernel that needs more registers than any GPU has.
HOG = """kernel void hog(global float* a, int passes) {
    float v[600];
    _Pragma("unroll") for (int i = 0; i < 600; ++i) v[i] = a[get_global_id(0) + i];
    while (passes--) _Pragma("unroll") for (int i = 0; i < 600; ++i) v[i] *= v[(i + 7) % 600];
    _Pragma("unroll") for (int i = 0; i < 600; ++i) a[get_global_id(0) + i] = v[i];
}"""


def run(*words, **environment):
    done = subprocess.run(
        list(map(str, words)),
        env={**os.environ, **environment},
        cwd=SCRATCH.name,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        raise AssertionError(f"{' '.join(map(str, words))}\n{done.stdout[-3000:]}")
    return done.stdout


@functools.cache
def sources(device):
    folder = Path(SCRATCH.name) / device.replace(" ", "-")
    folder.mkdir()
    for command in (["selftest", "--tiny"], ["launch", "1"]):
        run(
            PROGRAM,
            *command,
            **POCL,
            **faulty(device=device, sources=folder),
            LOCKSTEP_CACHE_DIR="",
            LOCKSTEP_CONFIG_DIR="",
        )
    return sorted(folder.iterdir())


def title(source):
    """The kernel file and its defines."""
    head, path = re.match(r'(.*?)#line 1 "(.*?)"', source.read_text(), re.S).groups()
    return " ".join([path, *(f"{name}={value[:12]}" for name, value in re.findall(r"#define (\w+) (.*)", head))])


@functools.cache
def ptx(source):
    run(
        *CLANG,
        "--target=nvptx64-unknown-nvidiacl",
        "-march=sm_75",
        "-Xclang",
        "-mlink-builtin-bitcode",
        "-Xclang",
        "/usr/lib/clc/nvptx64--nvidiacl.bc",
        source,
        "-o",
        source.with_suffix(".ptx"),
    )
    return source.with_suffix(".ptx")


class Spills(unittest.TestCase):
    def check(self, figures_of, device="gpu"):
        """`figures_of` compiles a source and gives the compiler's figures of spilling, which must all be 0."""
        self.assertGreater(len(sources(device)), 10)
        hog = Path(SCRATCH.name) / "hog.cl"
        hog.write_text(HOG)
        self.assertNotEqual({int(figure) for figure in figures_of(hog)}, {0}, "a spill would go unnoticed")
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for source, figures in zip(sources(device), pool.map(figures_of, sources(device))):
                with self.subTest(title(source)):
                    self.assertEqual({int(figure) for figure in figures}, {0})

    def amd(self, chip):
        self.check(
            lambda source: re.findall(
                r"(?:ScratchSize \[bytes/lane\]|VGPRs Spill): (\d+)",
                run(
                    *CLANG,
                    "--target=amdgcn-amd-amdhsa",
                    f"-mcpu={chip}",
                    f"--rocm-device-lib-path={LIBRARIES}/amdgcn/bitcode",
                    "-Rpass-analysis=kernel-resource-usage",
                    source,
                    "-o",
                    os.devnull,
                ),
            )
        )

    def nvidia(self, chip):
        self.check(
            lambda source: re.findall(
                r"(\d+) bytes (?:stack frame|spill)",
                run(CUDA / "ptxas", "-v", f"-arch={chip}", ptx(source), "-o", os.devnull),
            )
        )

    def intel(self, chip, device):
        def spilled(source):
            log = run(
                VENDORS / "gpu-compilers/usr/bin/ocloc",
                "compile",
                "-file",
                source,
                "-device",
                chip,
                "-options",
                "-cl-std=CL1.2",
                LD_LIBRARY_PATH=f"{LIBRARIES}:{LIBRARIES}/intel-opencl",
            )
            self.assertIn("Build succeeded", log)
            return [len(re.findall("spill", log, re.I))]  # it speaks of spills only where there are some

        self.check(spilled, device)

    def test_gfx1030(self):
        self.amd("gfx1030")

    def test_gfx90a(self):
        self.amd("gfx90a")

    def test_sm_75(self):
        self.nvidia("sm_75")

    def test_sm_90(self):
        self.nvidia("sm_90")

    def test_dg2_which_has_no_doubles(self):
        self.intel("dg2", "gpu no-doubles")

    def test_pvc(self):
        self.intel("pvc", "gpu")


class InnerLoops(unittest.TestCase):
    def loop(self, kernel, *wanted):
        """The opcodes in the longest loop of a kernel's sm_90 code that holds no other loop."""
        [source] = [source for source in sources("gpu") if set(wanted) <= set(title(source).split())]
        run(CUDA / "ptxas", "-arch=sm_90", ptx(source), "-o", "k.cubin")
        listing = run(CUDA / "cuobjdump", "--dump-sass", "--function", kernel, "k.cubin", PATH=str(CUDA))
        code = [
            (int(address, 16), opcode, operands)
            for address, opcode, operands in re.findall(
                r"/\*([0-9a-f]{4,})\*/\s+(?:@!?U?P\d\s+)?([A-Z0-9]+)(.*?);", listing
            )
        ]
        jumps = [(int(operands.split("0x")[-1], 16), address) for address, opcode, operands in code if opcode == "BRA"]
        loops = [(start, end) for start, end in jumps if start < end]
        inner = [(start, end) for start, end in loops if not any(start <= a and b < end for a, b in loops)]
        start, end = max(inner, key=lambda loop: loop[1] - loop[0])
        self.everything = Counter(opcode for _, opcode, _ in code)
        return Counter(opcode for address, opcode, _ in code if start <= address <= end)

    def report(self, name, opcodes, units):
        figure = sum(opcodes.values()) / units
        print(f"\n{name}: {figure:.2f} instructions; the loop has {dict(opcodes.most_common(8))}")
        return figure

    def test_life_takes_at_most_16_instructions_for_32_cells(self):
        for path, *more in (["life/grid_gpu.cl", "DEAD_EDGES=0"], ["life/plane_gpu.cl"]):
            opcodes = self.loop("advance", path, "BIRTH=8", "SURVIVAL=12", "ROWS=8", *more)
            self.assertEqual(opcodes["BAR"], 2)  # so the loop is one generation
            self.assertLessEqual(self.report(f"{path}, 32 cells", opcodes, 2 * 8), 16)

    def test_mandelbrot_takes_at_most_8_instructions_an_iteration(self):
        for double, fma in enumerate(("FFMA", "DFMA")):
            opcodes = self.loop("escape", "mandelbrot/escape.cl", f"DOUBLE={double}", "FUSED=1", "STEPS=16")
            self.assertEqual(opcodes[fma], 16)
            self.assertLessEqual(self.report(f"mandelbrot with {fma}, an iteration", opcodes, 16), 8)

    def test_pi_has_no_division_and_no_memory_access_in_its_loops(self):
        for kernel, path in (("whole_blocks", "montecarlo/pi_philox.cl"), ("draw", "montecarlo/pi_xoroshiro.cl")):
            opcodes = self.loop(kernel, path)
            self.assertGreater(opcodes["IMAD"], 0)
            self.assertEqual([opcode for opcode in opcodes if re.match("LD[GSL]?$|ST|ATOM|RED", opcode)], [])
            self.assertEqual(self.everything["CALL"] + self.everything["MUFU"], 0)  # a division needs one of these
            self.report(f"{path}, a pass", opcodes, 1)
