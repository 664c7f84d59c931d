"""Times Lockstep beside its peers, and prints the table in docs/performance.md. tools/speed/run runs this.

Usage: compare.py BUILD_FOLDER [GROUP ...]

Both sides are timed from outside, on the same work. A program's time is that of its whole process, less that of the
same program on a tiny job. A function's time is that of a call, after one that compiles it.
"""

import importlib
import itertools
import json
import math
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numba
import numexpr
import numpy as np
from scipy import stats
from scipy.stats import qmc
from timing import Library, seconds

BUILD = Path(sys.argv[1]).resolve()
LOCKSTEP, YARDSTICKS = BUILD / "bin/lockstep", BUILD / "bin/yardsticks"
ROOT = Path(__file__).resolve().parents[2]
SCRATCH = tempfile.TemporaryDirectory(dir="/dev/shm")
WHOLE_SET = "-2.2,0.8,-0.84375,0.84375"
SPIRAL = "-0.743646286,-0.743643286,0.13182440985,0.13182609735"


def run(*words: object) -> str:
    return subprocess.check_output(list(map(str, words)), text=True, cwd=SCRATCH.name)


def net(job: Sequence[object], tiny: Sequence[object], repeats: int = 9) -> tuple[float, str]:
    """The time of a program's job beyond that of a tiny one, and what the job prints."""
    printed: list[str] = []
    # In turns, so that a busy spell of the machine cannot fall on the tiny job alone.
    turns = [(seconds(partial(run, *tiny), 2), seconds(lambda: printed.append(run(*job)), 1)) for _ in range(repeats)]
    return min(time for _, time in turns) - min(start_up for start_up, _ in turns), printed[0]


def with_memory(*words: object, repeats: int = 3) -> tuple[float, int, str]:
    """A whole process's time, its peak memory in MB, and what it prints."""
    printed: list[str] = []
    time = seconds(lambda: printed.append(run("/usr/bin/time", "-f", "%M", "-o", "memory", *words)), repeats)
    return time, int(Path(SCRATCH.name, "memory").read_text()) // 1000, printed[0]


def lockstep(words: Sequence[object], size: object, tiny: object, repeats: int = 9) -> tuple[float, dict[str, Any]]:
    """`words` end in the option that takes the size."""
    time, printed = net([LOCKSTEP, *words, size, "--json"], [LOCKSTEP, *words, tiny, "--json"], repeats)
    return time, json.loads(printed)


def call(function: Callable[..., object], *arguments: object, repeats: int = 3) -> float:
    function(*arguments)
    return seconds(partial(function, *arguments), repeats)


def figure(value: float) -> str:
    return f"{float(f'{value:.3g}'):,g}"


def row(job: str, ours: float, peers: dict[str, float], work: tuple[float, str] | None = None) -> None:
    rate = f", {work[0] / ours / 1e9:.3g} G {work[1]}/s" if work else ""
    ratios = ", ".join(f"{figure(theirs / ours)}x {peer}" for peer, theirs in peers.items())
    print(f"| {job} | {figure(1e3 * ours)} ms{rate} | {ratios} |", flush=True)


def same(ours: int, theirs: int, peer: str) -> None:
    if ours != theirs:
        sys.exit(f"{peer} gives {theirs}, and Lockstep {ours}")


def yardstick(answer: int, words: Sequence[object], size: Sequence[object], tiny: Sequence[object]) -> float:
    time, printed = net([YARDSTICKS, *words, *size], [YARDSTICKS, *words, *tiny], 3)
    same(answer, int(printed), f"the yardstick {words}")
    return time


def bgolly(population: int, pattern: object, generations: int) -> float:
    """QuickLife in one step, which is its quickest way."""
    words = ("bgolly", "-a", "QuickLife")
    time, printed = net([*words, "-m", generations, "-i", generations, pattern], [*words, "-m", 1, pattern], 1)
    same(population, int(printed.split()[-1].replace(",", "")), f"bgolly on {pattern}")
    return time


def mandelbrot() -> None:
    for name, region, precision, limit in [
        ("boundary", SPIRAL, "double", 1000),
        ("whole set", WHOLE_SET, "double", 2000),
        ("whole set", WHOLE_SET, "single", 2000),
    ]:
        job = ["mandelbrot", "--region", region, "--iterations", limit, "--precision", precision, "--size"]
        ours, result = lockstep(job, "2560x1440", "64x36")
        total, view = result["total_iterations"], [precision, limit, *region.split(",")]
        plain, *vectors = (yardstick(total, [kind, *view], [2560, 1440], [64, 36]) for kind in ("plain", 256, 512))
        peers = {"threaded C++": plain, "hand-vectorised C++": min(vectors)}
        row(f"Mandelbrot, {name}, {precision}", ours, peers, (total, "iterations"))


def deep() -> None:
    """Whole processes. FRAKTALER3, if it is set, is the command that starts Fraktaler 3 with its fastest settings.
    LOCATIONS names more files, such as its examples."""
    peer = shlex.split(os.environ.get("FRAKTALER3", ""))
    ours = [ROOT / f"examples/locations/{name}.kfr" for name in ("rosette", "compass", "ship", "cubic")]
    for location in (*ours, *(Path(each).resolve() for each in shlex.split(os.environ.get("LOCATIONS", "")))):
        job = [LOCKSTEP, "mandelbrot", location, "--size", "640x360", "--supersample", 1]
        run(*job, "-o", "place.f3.toml")
        Path(SCRATCH.name, "render.f3.toml").write_text(
            'render = { filename = "theirs", save_png = false, save_jpg = false, save_exr = true, '
            'exr_channels = ["N0", "NF"] }\nopencl = { tile_width = 160, tile_height = 90 }\n'
            + Path(SCRATCH.name, "place.f3.toml").read_text()
        )
        # Each side gets a second run, with its kernels built.
        peers = {"Fraktaler 3": whole(*peer, "-b", "-q", "-P", "render.f3.toml", repeats=2)} if peer else {}
        distances = figure(1e3 * whole(*job, "-o", "ours.exr", repeats=2))
        counts = whole(*job, "-o", "ours.npy", "--smooth-counts", "smooth.npy", repeats=2)
        row(f"deep zoom, {location.name.partition('.')[0]} ({distances} ms with distances)", counts, peers)
    place = [LOCKSTEP, "mandelbrot", ROOT / "examples/locations/minibrot.kfr", "--size", "1920x1080"]
    run(*place, "-o", "a.exr")
    again = whole(LOCKSTEP, "mandelbrot", "a.exr", "--palette", "ember", repeats=3)
    row("recolouring 1080p from an EXR", again, {"its deep render": whole(*place)})


def pi() -> None:
    def hits(points: int) -> int:
        inside = 0
        for _ in numba.prange(points):
            inside += np.random.random() ** 2 + np.random.random() ** 2 <= 1
        return inside

    points = 10**9
    numbas = call(numba.njit(hits, parallel=True, fastmath=True), points, repeats=1)
    for generator in ("philox", "xoroshiro"):
        ours, result = lockstep(["pi", "--rng", generator, "--samples"], points, 1000)
        peers = {"Numba": numbas}
        if generator == "philox":
            peers["Random123 with OpenMP"] = yardstick(result["hits"], ["pi"], [points], [1000])
        row(f"pi, {generator}", ours, peers, (points, "points"))


def life() -> None:
    def next_cell(m: Any) -> Any:
        count = m[-1, -1] + m[-1, 0] + m[-1, 1] + m[0, -1] + m[0, 1] + m[1, -1] + m[1, 0] + m[1, 1]
        return np.uint8((count | m[0, 0]) == 3)

    stencil = numba.stencil(next_cell)
    grid = np.random.default_rng(1).integers(0, 2, (4096, 4096), np.uint8)
    numbas = call(numba.njit(lambda m: stencil(m), parallel=True), grid)
    for rule, side, generations in [
        ("B3/S23", 4096, 2000),
        ("B3/S23", 32768, 320),
        ("B3678/S34678", 4096, 2000),
        ("345/2/4", 4096, 2000),
        ("B2-a3ik/S12e4-tz", 4096, 1000),
    ]:
        soup = ["life", "--soup", f"{side}x{side}", "--density", 0.37, "--rule", rule, "--generations"]
        ours, result = lockstep(soup, generations, 1)
        peers = {}
        if side == 4096 and rule.startswith("B"):  # its Generations algorithm would take hours
            run(LOCKSTEP, *soup, 0, "-o", "soup.rle")
            early = json.loads(run(LOCKSTEP, *soup, 100, "--json"))  # on a torus QuickLife slows down from there on
            time = bgolly(early["population"], "soup.rle", 100)
            peers["QuickLife (scaled from its first 100 generations)"] = time * generations / 100
        if (rule, side) == ("B3/S23", 4096):
            peers["Numba's stencil (scaled from one generation)"] = numbas * generations
        row(f"Life, {rule}, {side}^2 torus, {generations} generations", ours, peers, (side**2 * generations, "cells"))


def plane() -> None:
    run(LOCKSTEP, *"life --soup 2048x2048 --density 0.37 --grid plane --generations 0 -o soup.rle".split())
    both = ("QuickLife", "HashLife")
    for name, pattern, generations, algorithms in [
        ("2048^2 soup", "soup.rle", 5000, both[:1]),  # HashLife finds nothing to reuse
        ("breeder", "/usr/share/golly/Patterns/Life/Breeders/breeder.lif", 8000, both),
        ("acorn", ROOT / "tests/data/life/acorn.rle", 300000, both),
        ("Gosper's gun", ROOT / "tests/data/life/gosper.rle", 40000, both),
    ]:
        job = f"Life on the plane, {name}, {generations} generations"
        ours, result = lockstep(["life", pattern, "--algorithm", "cells", "--generations"], generations, 1, 3)
        row(f"{job}, on the device", ours, {"QuickLife": bgolly(result["population"], pattern, generations)})
        # With hashing, the difference of two processes would be noise.
        golly = ("-M", 4000, "-m", generations, "-i", generations, pattern)
        peers = {each: whole("bgolly", "-a", each, *golly) for each in algorithms}
        row(f"{job}, whole process", whole(LOCKSTEP, "life", pattern, "--generations", generations, repeats=3), peers)


def hashlife() -> None:
    """Whole processes, since reading a large pattern is part of the work. LIFELIB, if it is set, is a command that
    takes a macrocell file and a number of generations, runs them with lifelib, and prints the population."""
    lifelib = shlex.split(os.environ.get("LIFELIB", ""))
    for name, power in [
        ("HashLife/metapixel-galaxy.mc.gz", 20),
        ("HashLife/jagged.mc", 22),
        ("HashLife/gotts-dots.mc", 30),
        ("HashLife/catacryst.mc", 22),
        ("Life/Signal-Circuitry/Turing-Machine-3-state.rle", 20),
        ("Life/Breeders/switch-engine-ping-pong.rle", 24),
    ]:
        pattern = Path("/usr/share/golly/Patterns", name)
        ours, our_memory, printed = with_memory(LOCKSTEP, "life", pattern, "--generations", 2**power, "--json")
        golly = ("bgolly", "-a", "HashLife", "-M", 4000, "-m", 2**power, "-i", 2**power, pattern)
        theirs, their_memory, last = with_memory(*golly)
        population = int(json.loads(printed)["population"])
        same(population, int(last.split()[-1].replace(",", "")), f"bgolly on {name}")
        peers = {f"Golly's HashLife, in {their_memory} MB": theirs}
        if lifelib:
            run(LOCKSTEP, "life", pattern, "--generations", 0, "-o", "pattern.mc")
            theirs, their_memory, last = with_memory(*lifelib, "pattern.mc", 2**power)
            same(population, int(last.split()[-1]), f"lifelib on {name}")
            peers[f"lifelib, in {their_memory} MB"] = theirs
        job = f"HashLife, {pattern.name.partition('.')[0]}, 2^{power} generations, in {our_memory} MB"
        row(job, ours, peers)


def census() -> None:
    """Whole processes. APGLUXE, if it is set, is the command that starts apgsearch 5 for B3/S23 and C1. That program
    uploads by default, so give one without its network code."""
    peer, soups = shlex.split(os.environ.get("APGLUXE", "")), 100_000
    haul = ("-n", soups, "-s", "k_speed", "-p", len(os.sched_getaffinity(0)), "-t", 1, "-v", 0)
    peers = {"apgsearch": whole(*peer, *haul, repeats=3)} if peer else {}
    ours = whole(LOCKSTEP, "census", "--seed", "k_speed", "--soups", soups, repeats=3)
    row(f"a census of {soups:,} soups, {figure(soups / ours)} a second", ours, peers)


def arrays() -> None:
    library, random = Library(BUILD / "lib/liblockstep.so"), np.random.default_rng(1)
    for dtype in (np.float32, np.float64):
        x = random.normal(size=10**7).astype(dtype)
        one = x.dtype.type(1)
        vectorize = numba.vectorize([f"{x.dtype}({x.dtype})"], target="parallel", fastmath=True)
        peers = {
            "NumPy": call(lambda: 1 / (1 + np.exp(-x)), repeats=7),
            "Numba": call(vectorize(lambda v: one / (one + math.exp(-v))), x, repeats=7),
            "numexpr": call(numexpr.evaluate, "1/(1+exp(-x))", {"x": x}, repeats=7),
        }
        row(f"sigmoid, 1e7 {x.dtype}", call(library.formula, "map", "1/(1+exp(-x))", x, repeats=7), peers)
    image = random.random((4096, 4096), np.float32)
    stencil = numba.stencil(lambda m: (m[-1, 0] + m[1, 0] + m[0, -1] + m[0, 1] + m[0, 0]) / np.float32(5))
    row(
        "5-point blur, 4096^2 float32",
        call(library.formula, "stencil", "(x[-1,0]+x[1,0]+x[0,-1]+x[0,1]+x[0,0])/5", image, repeats=7),
        {"Numba's stencil": call(numba.njit(lambda m: stencil(m), parallel=True, fastmath=True), image, repeats=7)},
    )


def python() -> None:
    """The same function under both packages' `vectorize`, from NumPy's arrays to a new one."""

    def logistic(x: float) -> float:
        return 1 / (1 + math.exp(-x))

    def escape(re: float, im: float) -> int:
        zr, zi, k = 0.0, 0.0, 0
        while k < 1000 and zr * zr + zi * zi <= 4.0:
            zr, zi, k = zr * zr - zi * zi + re, 2 * zr * zi + im, k + 1
        return k

    sys.path.insert(0, str(BUILD / "python"))
    package = importlib.import_module("lockstep")
    left, right, low, high = map(float, SPIRAL.split(","))
    pixels = [np.linspace(left, right, 1280), np.linspace(low, high, 720)[:, None]]
    for name, function, signature, inputs in [
        ("a sigmoid of 1e7 float64", logistic, "f8(f8)", [np.random.default_rng(1).normal(size=10**7)]),
        ("a sigmoid of 1e5 float64", logistic, "f8(f8)", [np.random.default_rng(1).normal(size=10**5)]),
        ("an escape-time loop on 1280x720", escape, "i8(f8, f8)", pixels),
    ]:
        ufuncs = [module.vectorize([signature], target="parallel")(function) for module in (package, numba)]
        ours, theirs = (call(ufunc, *inputs, repeats=7) for ufunc in ufuncs)
        row(f"`vectorize`, {name}", ours, {"Numba": theirs})


def kernels() -> None:
    """Kernels under `cuda.jit`, on arrays that are in place."""
    sys.path.insert(0, str(BUILD / "python"))
    cases = importlib.import_module("kernels")
    for make, name in cases.KERNELS.items():
        (launch, fetch), loop, arguments = make()
        launch()
        loop(*arguments)
        same(np.allclose(fetch(), arguments[0], rtol=1e-4), True, f"Numba's {make.__name__}")
        row(name, call(launch, repeats=9), {"Numba": call(loop, *arguments, repeats=9)})
    for name, (ours, theirs) in cases.float_sums().items():
        row(name, call(ours, repeats=5), {"a compare-and-swap loop": call(theirs, repeats=5)})
    ours, theirs = (call(lambda: [launch() for _ in range(1000)], repeats=9) / 1000 for launch in cases.tiny_launches())
    row("a launch of 64 threads, and the wait for it", ours, {"PyOpenCL": theirs})


def device_arrays() -> None:
    """The same statement on arrays that are already on the device, and on NumPy's. Results stay where they are."""
    sys.path.insert(0, str(BUILD / "python"))
    package, random = importlib.import_module("lockstep"), np.random.default_rng(1)
    reals = """r = x.sum(); r = x.sum(axis=0); r = x.sum(axis=1); r = x.max(); r = x.argmax(); r = x.std()
        r = x.cumsum(); x += 1; r = x * x + 2 * x + 1; r = x.T + x; r = x + y; x += 0.5 * y; r = (x * y).sum()
        r = np.exp(-x); r = x - x.mean(axis=0); r = (x > 0.5).sum(); r = x.argmin(axis=1); r = x.cumsum(axis=0)
        r = x.copy(); r = x.T.copy(); r = x[::2, ::2] * 2; r = x.reshape(-1, 3).sum(axis=1); x[...] = 0
        r = x.reshape(100, 300, 300).max(axis=1); x[1:-1, 1:-1] = y[2:, 1:-1] + y[:-2, 1:-1]"""
    integers = "r = x.sum(); r = x.max(); r = x + y; r = x // 7; r = x.astype('float32'); r = (x == y).any()"
    for side, dtypes, statements in [
        (3000, ("float32", "float64"), reals),
        (3000, ("uint8", "int32"), integers),
        (30, ("float64",), "r = x.sum(); x += 1; r = x * x + 2 * x + 1"),
    ]:
        for statement, dtype in itertools.product(map(str.strip, re.split("[;\n]", statements)), dtypes):
            scale = 1 if np.dtype(dtype).kind == "f" else 100
            host: dict[str, Any] = {name: (scale * random.random((side, side))).astype(dtype) for name in "xy"}
            device = {name: package.to_device(array) for name, array in host.items()}
            work = partial(exec, compile(statement, statement, "exec"), {"np": np})
            exact = {name: array.astype(float if scale == 1 else dtype) for name, array in host.items()}
            work(exact), work(device)
            if not np.allclose(device.get("r", device["x"]), exact.get("r", exact["x"]), rtol=1e-4, atol=1e-6):
                sys.exit(f"NumPy and Lockstep differ on {statement}")
            ours = call(lambda: (work(device), package.synchronize()), repeats=9)
            name = f"`{statement.removeprefix('r = ')}`, {side}x{side} {dtype}"
            row(name, ours, {"NumPy": call(work, host, repeats=9)})


def scipys_sobol(function: Callable[[Any], Any], tolerance: float, run_number: int) -> None:
    """Doubles 32 scrambled replicates in four dimensions, as Lockstep does, until the interval is as narrow."""
    engines = [qmc.Sobol(4, seed=32 * run_number + seed) for seed in range(32)]
    sums, count = np.zeros(32), 0
    while count == 0 or 2.04 * np.std(sums / count, ddof=1) / math.sqrt(32) > tolerance:
        sums += [function(engine.random(max(count, 1024))).sum() for engine in engines]
        count += max(count, 1024)


def mc() -> None:
    def payoffs(samples: int) -> float:
        total = 0.0
        for _ in numba.prange(samples):
            total += math.exp(-0.05) * max(100 * math.exp(0.03 + 0.2 * np.random.standard_normal()) - 100, 0.0)
        return total

    samples = 2**27
    numbas = call(numba.njit(payoffs, parallel=True, fastmath=True), samples, repeats=2)
    for method in ("plain", "sobol"):
        job = ["mc", "exp(-0.05)*max(100*exp(0.03+0.2*z)-100,0)", "z~normal(0,1)", "--method", method, "--samples"]
        row(
            f"Black-Scholes, {method}, double", lockstep(job, samples, 4096)[0], {"Numba": numbas}, (samples, "samples")
        )
    smooth: dict[str, Callable[[Any], Any]] = {
        "cos(1+x[0]+2*x[1]+3*x[2]+4*x[3])": lambda x: np.cos(1 + x @ [1.0, 2, 3, 4]),
        "exp(-4*sum((x-0.4)^2))": lambda x: np.exp(-4 * ((x - 0.4) ** 2).sum(axis=1)),
    }
    for formula, function in smooth.items():
        seeds = range(6)  # on both sides the samples needed vary twofold with the seed
        job = ["mc", formula, "x[4]=0..1", "--abs-tol", "3e-8", "--seed"]
        times = [lockstep([*job, n, "--samples"], 2**40, 4096)[0] for n in seeds]
        theirs = [seconds(partial(scipys_sobol, function, 3e-8, n), 1) for n in seeds]
        row(f"`{formula}` to 3e-8", sum(times) / len(seeds), {"SciPy's Sobol": sum(theirs) / len(seeds)})


def distributions() -> None:
    """SciPy draws on one core, in blocks that fit the cache, from NumPy's faster generator."""
    samples, block = 2**25, 2**16
    families = {
        "truncnormal(0,1,1,4)": stats.truncnorm(1, 4),
        "beta(2,5)": stats.beta(2, 5),
        "weibull(1.5,2)": stats.weibull_min(1.5, scale=2),
        "gamma(2.5)": stats.gamma(2.5),
        "poisson(4)": stats.poisson(4),
        "poisson(1e6)": stats.poisson(1e6),
        "binomial(100,0.3)": stats.binom(100, 0.3),
    }
    for text, family in families.items():
        theirs = seconds(partial(family.rvs, block, np.random.default_rng(0)), 30) * samples / block
        ours = lockstep(["mc", "x", f"x~{text}", "--method", "plain", "--samples"], samples, 4096, 5)[0]
        row(f"`{text}`", ours, {"SciPy's `rvs`": theirs}, (samples, "samples"))


def numbas_heston(paths: int) -> float:
    """examples/models/heston.toml."""
    total, dt = 0.0, 1 / 252
    for _ in numba.prange(paths):
        x, v = 0.0, 0.010201
        for _step in range(252):
            z, w, positive = np.random.standard_normal(), np.random.standard_normal(), max(v, 0.0)
            root = math.sqrt(positive * dt)
            x += (0.0319 - positive / 2) * dt + root * (-0.7 * z + math.sqrt(1 - 0.7**2) * w)
            v += 6.21 * dt * (0.019 - positive) + 0.61 * root * z
        total += math.exp(-0.0319) * max(100 * math.exp(x) - 100, 0.0)
    return total / paths


def scipys_ishigami(tolerance: float, run_number: int) -> None:
    """Lockstep's estimators, replicates and stopping rule."""

    def ishigami(x: Any) -> Any:
        return np.sin(x[0]) * (1 + 0.1 * (x[2] ** 2) ** 2) + 7 * np.sin(x[1]) ** 2 - 3.5

    def sums_of(points: Any) -> list[float]:
        first, second = (2 * np.pi * points.T - np.pi).reshape(2, 3, -1)
        a, b = ishigami(first), ishigami(second)
        changes = [ishigami([second[j] if j == i else first[j] for j in range(3)]) - a for i in range(3)]
        return [(a @ a + b @ b) / 2, *(b @ change for change in changes), *(change @ change / 2 for change in changes)]

    engines = [qmc.Sobol(6, seed=32 * run_number + seed) for seed in range(32)]
    sums, count, widest = np.zeros((32, 7)), 0, math.inf
    while widest > tolerance:
        sums += [sums_of(engine.random(max(count, 4096))) for engine in engines]
        count += max(count, 4096)
        residuals = sums[:, 1:] - sums[:, :1] * (sums[:, 1:].sum(axis=0) / sums[:, 0].sum())
        widest = 2.04 * residuals.std(axis=0, ddof=1).max() / math.sqrt(32) / sums[:, 0].mean()


def models() -> None:
    heston, paths = ROOT / "examples/models/heston.toml", 2**20
    numbas = call(numba.njit(numbas_heston, parallel=True, fastmath=True), paths, repeats=1)
    for name, inputs in ("with bridges", ""), ("step by step", "z[n]~normal(0,1) w[n]~normal(0,1)"):
        # With few samples the lanes are not filled, and a run takes about as long. So the tiny job has two steps.
        job = [LOCKSTEP, "mc", "--model", heston, *inputs.split(), "--samples"]
        ours = net([*job, paths], [*job, 32, "n=2"], 3)[0]
        row(f"Heston, 252 steps, {name}", ours, {"Numba": numbas}, (252 * paths, "steps"))

    seeds = range(6)
    budget = ["mc", "--model", ROOT / "examples/models/ishigami.toml", "--samples", 4096, "--budget", "--seed"]
    times = [net([LOCKSTEP, *budget, n, "--budget-tol", 0.001], [LOCKSTEP, *budget, n])[0] for n in seeds]
    theirs = [seconds(partial(scipys_ishigami, 0.001, n), 2) for n in seeds]
    row("Ishigami's indices to 0.001", sum(times) / len(seeds), {"NumPy and SciPy": sum(theirs) / len(seeds)})

    option = ["mc", "exp(-0.05)*max(100*exp(0.03+0.2*z)-K,0)", "z~normal(0,1)", "K=100"]
    sweep = [LOCKSTEP, *option, "--sweep"]
    ours = net([*sweep, "K=50..150:100", "--samples", 2**20], [*sweep, "K=100", "--samples", 4096])[0]
    alone = lockstep([*option, "--samples"], 100 * 2**20, 4096)[0]
    row("a sweep of 100 strikes, 2^20 samples each", ours, {"one run of as many samples": alone})


def whole(*words: object, repeats: int = 1) -> float:
    return seconds(partial(run, *words), repeats)


def zoom() -> None:
    """Whole processes, with their files."""
    place, size = ROOT / "examples/locations/rosette.kfr", ("--size", "640x360")
    first, doublings, fps = 9.446e23 / 2**24, 24, 30
    zooms = [first * 2 ** (i + 0.5) for i in range(doublings)]
    frames = sum(whole(LOCKSTEP, "mandelbrot", place, *size, "--zoom", each, "-o", "a.png") for each in zooms)
    video = whole(LOCKSTEP, "zoom", place, *size, "--from", first, "-o", "a.y4m")
    row(
        f"a zoom of {fps * doublings} frames to 1e24",
        video,
        {"its frames one by one (scaled from every 30th)": fps * frames},
    )


def ranks() -> None:
    """Each rank has a core and one of PoCL's threads."""

    def on(count: int, job: str, *sizes: str) -> float:
        launcher = ("mpirun", "--allow-run-as-root", "-x", "POCL_MAX_PTHREAD_COUNT=1", "-n", count, LOCKSTEP)
        return net([*launcher, *job.split(), sizes[0]], [*launcher, *job.split(), sizes[1]], 2)[0]

    for name, job in {
        "Mandelbrot": (f"mandelbrot --region {SPIRAL} --iterations 1000 --json --size", "7680x4320", "64x36"),
        "pi": ("pi --samples", "3e9", "1000"),
        "Black-Scholes": ("mc exp(-0.05)*max(100*exp(0.03+0.2*z)-100,0) z~normal(0,1) --samples", "5e8", "4096"),
        "Life, 32768^2 torus": ("life --soup 32768x32768 --generations", "640", "1"),
    }.items():
        row(f"two ranks, {name}", on(2, *job), {"one rank": on(1, *job)})


def start() -> None:
    for name, job in [
        ("a tiny job", ["pi", "--samples", "1000"]),
        ("a 1080p PNG", ["mandelbrot", "--region", WHOLE_SET]),
    ]:
        row(f"the whole process, {name}", whole(LOCKSTEP, *job, repeats=9), {})


if __name__ == "__main__":
    every = (
        mandelbrot, deep, pi, life, plane, hashlife, census, arrays, python, mc, distributions, models, zoom, ranks,
        start,
    )
    groups = {group.__name__: group for group in (*every, kernels, device_arrays)}
    print("| job | Lockstep | speed over the peers |\n| --- | --- | --- |")
    for chosen in sys.argv[2:] or groups:
        groups[chosen]()
