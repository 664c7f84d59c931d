"""The three vendors' compilers, which need no GPU, and the sources and options that Lockstep hands to a driver.

As a program it is NVIDIA's front end, apart from the tests' threads: compilers.py FILE OPTION...
"""
import ctypes
import functools
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from support import PROGRAM, faulty
from test_runtimes import POCL, VENDORS

LIBRARIES = next((VENDORS / "gpu-compilers/usr/lib").glob("*-linux-gnu"))
CUDA = VENDORS / "cuda/bin"
SCRATCH = tempfile.TemporaryDirectory()


def run(*words, cwd=SCRATCH.name, **environment):
    done = subprocess.run(
        list(map(str, words)),
        env={**os.environ, **environment},
        cwd=cwd,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        raise AssertionError(f"{' '.join(map(str, words))}\n{done.stdout[-3000:]}")
    return done.stdout


def new_folder():
    return Path(tempfile.mkdtemp(dir=SCRATCH.name))


@functools.cache
def sources(device):
    """What `selftest` and a few more jobs build on a device of the fault layer's. A new kernel joins by itself."""
    folder = new_folder()
    environment = {**POCL, **faulty(device=device, sources=folder), "LOCKSTEP_CACHE_DIR": "", "LOCKSTEP_CONFIG_DIR": ""}
    single = ["--precision", "single"]
    terms = [f"m[{y},{x}]/{y + 9 * x}.5" for y in range(-4, 5) for x in range(-4, 5)]
    variables = [f"x{i}" for i in range(60)]
    long_formulas = [
        ["stencil", "+".join(terms), "m=[[1,2],[3,4]]", "--border", "wrap", *single],
        ["mc", "+".join(variables), *(f"{name}~normal(0,1)" for name in variables), "--samples", "64", *single],
    ]
    for command in (["selftest", "--tiny"], ["launch", "1"], *long_formulas):
        run(PROGRAM, *command, **environment)
    return sorted(folder.iterdir())


def source_of_user_kernel(name, boundscheck):
    """What Lockstep hands to a GPU's driver for one of user_kernels.py."""
    folder = new_folder()
    environment = {**POCL, **faulty(device="gpu", sources=folder), "LOCKSTEP_CACHE_DIR": "", "LOCKSTEP_CONFIG_DIR": ""}
    script, package = Path(__file__).with_name("user_kernels.py"), Path(PROGRAM).parents[1] / "python"
    run(sys.executable, script, name, "checked" if boundscheck else "unchecked", PYTHONPATH=package, **environment)
    return next(source for source in folder.iterdir() if "bool body" in source.read_text())


def source_of(text, options="-cl-std=CL1.2"):
    path = new_folder() / "control.cl"
    path.write_text(f"// {options}\n{text}")
    return path


def options_of(source):
    return source.read_text().partition("\n")[0].split()[1:]


def title(source):
    """The kernel file and its defines."""
    head, path = re.match(r'(.*?)#line 1 "(.*?)"', source.read_text(), re.S).groups()
    return " ".join([path, *(f"{name}={value[:12]}" for name, value in re.findall(r"#define (\w+) (.*)", head))])


@dataclass
class Compiled:
    spills: list  # the compiler's figures, which are all 0 if nothing spills
    inexact: list  # the instructions that may give other bits than IEEE 754's
    code: str  # the text in which those were sought


@functools.cache
def ptx(source):
    path = new_folder() / "k.ptx"
    path.write_text(run(sys.executable, __file__, source, *options_of(source)))
    return path


def nvidia(source, chip):
    """PTX says of each instruction how it rounds. ptxas may fuse a `mul` that does not, and never one that does."""
    code = ptx(source).read_text()
    fused = re.findall(r"\bfma\.rn\.f(?:32|64)\b.*", code) if not asks_for_fma(source) else []
    return Compiled(
        re.findall(
            r"(\d+) bytes (?:stack frame|spill)",
            run(CUDA / "ptxas", "-v", f"-arch={chip}", ptx(source), "-o", os.devnull),
        ),
        re.findall(r"\b(?:\w+[\w.]*\.(?:approx|full|ftz)\b|mul\.f(?:32|64)|mad[\w.]*\.f(?:32|64)).*", code) + fused,
        code,
    )


def asks_for_fma(source):
    return re.search(r"\bfma\(", source.read_text()) is not None


# LLVM's leave to fuse or to approximate.
RELAXED = r".*(?:call .*@llvm\.fmuladd|= (?:tail )?\w+ (?:\w+ )*(?:fast|contract|afn|arcp|reassoc) ).*"


def uncorrected_roots(function):
    """In LLVM's code for a GPU, sqrt, 1/sqrt and 1/x are guesses. An exact function of x forms the residual x - r * r
    with fma, and corrects the guess by it. Gives the lines of the guesses that lack one, and the others' names."""
    guesses = re.finditer(
        r"(%[\w.]+) = .*@llvm\.(?:amdgcn\.(?:rcp|rsq|sqrt)\.f\d+|sqrt\.f32)\(\w+ (%[\w.]+)\).*", function
    )
    lines, corrected = [], []
    for guess in guesses:
        if re.search(rf"@llvm\.fma\.f\d+\(.*, \w+ {re.escape(guess[2])}\)", function):
            corrected.append(guess[1])
        else:
            lines.append(guess[0])
    return lines, corrected


def functions_of(code):
    return code.split("\ndefine ")[1:]


def amd(source, chip):
    folder = new_folder()
    target = ["clang-15", "-O3", "-S", "--target=amdgcn-amd-amdhsa", f"-mcpu={chip}"]
    libraries = f"--rocm-device-lib-path={LIBRARIES}/amdgcn/bitcode"
    run(*target, "-x", "cl", *options_of(source), libraries, "-emit-llvm", source, "-o", folder / "k.ll")
    log = run(
        *target,
        "-nogpulib",
        "-Xclang",
        "-disable-llvm-passes",
        "-Rpass-analysis=kernel-resource-usage",
        folder / "k.ll",
        "-o",
        os.devnull,
    )
    code = (folder / "k.ll").read_text()
    flushing = r'"denormal-fp-math(?:-f32)?"="preserve-sign.*?"'
    return Compiled(
        re.findall(r"(?:ScratchSize \[bytes/lane\]|VGPRs Spill): (\d+)", log),
        re.findall(rf"{RELAXED}|.*!fpmath.*|.*call .*@llvm.sqrt.f64.*|{flushing}", code)
        + [line for function in functions_of(code) for line in uncorrected_roots(function)[0]],
        code,
    )


@dataclass
class Listing:
    opcodes: list
    jumps: list  # the places in `opcodes` of each jump's target, and of the jump

    def loops(self, innermost=True):
        """The opcodes of each loop."""
        loops = [(start, end) for start, end in self.jumps if start < end]
        return [
            Counter(self.opcodes[start:end + 1])
            for start, end in loops
            if not innermost or not any(start <= a and b < end for a, b in loops)
        ]


def sass(source, kernel):
    """The machine code for NVIDIA's sm_90."""
    cubin = new_folder() / "k.cubin"
    run(CUDA / "ptxas", "-arch=sm_90", ptx(source), "-o", cubin)
    text = run(CUDA / "cuobjdump", "--dump-sass", "--function", kernel, cubin, PATH=str(CUDA))
    code = re.findall(r"/\*[0-9a-f]{4,}\*/\s+(?:@!?U?P\d\s+)?([A-Z0-9]+)(.*?);", text)
    jumps = [(int(rest.split("0x")[-1], 16) // 16, place) for place, (op, rest) in enumerate(code) if op == "BRA"]
    return Listing([opcode for opcode, _ in code if opcode != "NOP"], jumps)


def rdna(source, kernel):
    """The machine code for AMD's gfx1030."""
    target = ["clang-15", "-O3", "-S", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx1030", "-x", "cl"]
    text = run(*target, *options_of(source), f"--rocm-device-lib-path={LIBRARIES}/amdgcn/bitcode", source, "-o", "-")
    code, labels = [], {}
    for line in text.partition(f"\n{kernel}:")[2].partition(".Lfunc_end")[0].splitlines():
        if line.startswith(".LBB"):
            labels[line.partition(":")[0]] = len(code)
        elif re.match(r"\t[a-z]", line):
            code.append(line.split())
    jumps = [(labels[words[1]], place) for place, words in enumerate(code) if "branch" in words[0]]
    return Listing([words[0] for words in code], jumps)


def ocloc(source, chip):
    """Intel's compiler. Gives its log, and the folder that has its dump."""
    folder = new_folder()
    log = run(
        VENDORS / "gpu-compilers/usr/bin/ocloc",
        *("compile", "-file", source, "-device", chip, "-options", " ".join(options_of(source))),
        cwd=folder,
        LD_LIBRARY_PATH=f"{LIBRARIES}:{LIBRARIES}/intel-opencl",
        IGC_ShaderDumpEnable="1",
        IGC_DumpToCustomDir="dump",
    )
    assert "Build succeeded" in log, log
    return log, folder


def xe_instructions(source, chip):
    """By kernel, the instructions of Intel's machine code, without the subroutines and the branches that call them."""
    counts = {}
    for path in ocloc(source, chip)[1].glob("dump/*.asm"):
        text = path.read_text()
        code = re.sub(r"//.*|.*\bsync\..*", "", text).partition("EOT")[0]
        blocks = re.split(r"\b(?:join|if|else|endif)\b", code)
        usual = "branch".join("\n" if " call " in block else block for block in blocks)
        counts[re.search(r"\.kernel (\w+)", text)[1]] = len(re.findall(r"(?m)^(?!\w+:).*\S", usual))
    return counts


def intel(source, chip):
    """In Intel's optimised code an exact float division is a call of GenISA.IEEE, and a plain one is approximate."""
    log, folder = ocloc(source, chip)
    given, code = (next(folder.glob(f"dump/*_{name}.ll")).read_text() for name in ("beforeUnification", "optimized"))
    approximate = []
    for function in functions_of(code):
        lines, corrected = uncorrected_roots(function)
        divisions = re.finditer(r".*= fdiv (?:\w+ )*(?:<\d+ x )?float>? .*?, ([^\s,]+).*", function)
        approximate += lines + [division[0] for division in divisions if division[1] not in corrected]
    fusing = re.findall(r".*call .*__spirv_ocl_mad.*", given)
    if "= fmul" in code:  # without one the compiler has no cause to switch fusing off
        fusing += re.findall(r'"MadEnable", i1 true', code)
    return Compiled(
        [len(re.findall("spill", log, re.I))],  # it speaks of spills only where there are some
        re.findall(f"{RELAXED}|.*call .*GenISA.rsq.*", code) + approximate + fusing,
        code,
    )


def print_ptx(path, options):
    """NVIDIA does not document this entry point, so tools/vendors pins the library's version."""
    library = ctypes.CDLL(str(next((VENDORS / "nvidia").rglob("libnvidia-nvvm.so.4"))))
    text = Path(path).read_bytes()
    log, code = ctypes.c_char_p(), ctypes.c_char_p()
    failure = library.NvCliCompileProgram(
        (ctypes.c_char_p * 1)(text),
        ctypes.c_uint(1),
        (ctypes.c_size_t * 1)(len(text)),
        " ".join(["-cl-nv-arch sm_75 -cl-nv-cstd=CL1.2 -nv-m64", *options]).encode(),
        ctypes.byref(log),
        ctypes.byref(code),
    )
    if failure:
        sys.exit((log.value or b"").decode())
    print(code.value.decode())


if __name__ == "__main__":
    print_ptx(sys.argv[1], sys.argv[2:])
