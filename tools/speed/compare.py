"""Times Lockstep beside its peers, and prints the table in docs/performance.md. tools/speed/run runs this.

Usage: compare.py LOCKSTEP YARDSTICKS [GROUP ...]
"""

import json
import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numba
import numexpr
import numpy as np
from scipy.stats import qmc

LOCKSTEP, YARDSTICKS = (Path(word).resolve() for word in sys.argv[1:3])
ROOT = Path(__file__).resolve().parents[2]
SCRATCH = tempfile.TemporaryDirectory(dir="/dev/shm")
WHOLE_SET = "-2.2,0.8,-0.84375,0.84375"
SPIRAL = "-0.743646286,-0.743643286,0.13182440985,0.13182609735"


def run(*words: object) -> str:
    return subprocess.check_output(list(map(str, words)), text=True, cwd=SCRATCH.name)


def seconds(job: Callable[[], object], repeats: int = 3) -> float:
    """The least wall time of a few runs."""
    best = math.inf
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        best = min(best, time.perf_counter() - start)
    return best


def lockstep(*words: object) -> dict[str, Any]:
    """The JSON of the fastest of five runs."""
    results: list[dict[str, Any]] = [json.loads(run(LOCKSTEP, *words, "--json")) for _ in range(5)]
    return min(results, key=lambda result: float(result["compute_seconds"]))


def figure(value: float) -> str:
    return f"{float(f'{value:.3g}'):,g}"


def row(job: str, ours: float, peers: dict[str, float], work: tuple[float, str] | None = None) -> None:
    rate = f", {work[0] / ours / 1e9:.3g} G {work[1]}/s" if work else ""
    ratios = ", ".join(f"{figure(theirs / ours)}x {peer}" for peer, theirs in peers.items())
    print(f"| {job} | {figure(1e3 * ours)} ms{rate} | {ratios} |", flush=True)


def yardstick(answer: int, *words: object) -> float:
    def job() -> None:
        if int(run(YARDSTICKS, *words)) != answer:
            sys.exit(f"the yardstick {words} does not give Lockstep's {answer}")

    return seconds(job)


def bgolly(pattern: object, generations: int, algorithm: str = "QuickLife") -> float:
    """Without the time to read the pattern."""
    loading, total = (
        seconds(partial(run, "bgolly", "-q", "-q", "-a", algorithm, "-m", n, pattern), 2) for n in (1, generations + 1)
    )
    return total - loading


def mandelbrot() -> None:
    for name, region, precision, limit in [
        ("boundary", SPIRAL, "double", 1000),
        ("whole set", WHOLE_SET, "double", 2000),
        ("whole set", WHOLE_SET, "single", 2000),
    ]:
        ours = lockstep(
            "mandelbrot", "--size", "2560x1440", "--region", region, "--iterations", limit, "--precision", precision
        )
        peer = partial(yardstick, ours["total_iterations"])
        view = (precision, 2560, 1440, limit, *region.split(","))
        peers = {"threaded C++": peer("plain", *view), "hand-vectorised C++": peer("vectors", *view)}
        row(
            f"Mandelbrot, {name}, {precision}", ours["compute_seconds"], peers, (ours["total_iterations"], "iterations")
        )


def pi() -> None:
    def hits(points: int) -> int:
        inside = 0
        for _ in numba.prange(points):
            inside += np.random.random() ** 2 + np.random.random() ** 2 <= 1
        return inside

    points = 10**9
    numbas = 10 * seconds(partial(numba.njit(hits, parallel=True), points // 10))
    for generator in ("philox", "xoroshiro"):
        ours = lockstep("pi", "--samples", points, "--rng", generator)
        peers = {"Random123 with OpenMP": yardstick(ours["hits"], "pi", points)} if generator == "philox" else {}
        row(f"pi, {generator}", ours["compute_seconds"], {"Numba": numbas, **peers}, (points, "points"))


def life() -> None:
    def next_cell(m: Any) -> Any:
        count = m[-1, -1] + m[-1, 0] + m[-1, 1] + m[0, -1] + m[0, 1] + m[1, -1] + m[1, 0] + m[1, 1]
        return np.uint8((count | m[0, 0]) == 3)

    stencil = numba.stencil(next_cell)
    grid = np.random.default_rng(1).integers(0, 2, (4096, 4096), np.uint8)
    numbas = seconds(partial(numba.njit(lambda m: stencil(m), parallel=True), grid))
    for rule, side, generations in [
        ("B3/S23", 4096, 4000),
        ("B3/S23", 32768, 320),
        ("B3678/S34678", 4096, 4000),
        ("B2/S34H", 4096, 4000),
        ("345/2/4", 4096, 2000),
        ("B2-a3ik/S12e4-tz", 4096, 1000),
    ]:
        soup = ("life", "--soup", f"{side}x{side}", "--density", 0.37, "--rule", rule, "--generations")
        peers = {}
        if side == 4096:
            run(LOCKSTEP, *soup, 0, "-o", "soup.rle")
            algorithm, sample = ("Generations", 2) if rule.count("/") == 2 else ("QuickLife", 60)
            peers["bgolly"] = bgolly("soup.rle", sample, algorithm) * generations / sample
        if (rule, side) == ("B3/S23", 4096):
            peers["Numba's stencil"] = numbas * generations
        row(
            f"Life, {rule}, {side}^2 torus",
            lockstep(*soup, generations)["compute_seconds"],
            peers,
            (side**2 * generations, "cells"),
        )


def plane() -> None:
    run(
        LOCKSTEP,
        "life",
        "--soup",
        "2048x2048",
        "--density",
        0.37,
        "--grid",
        "plane",
        "--generations",
        0,
        "-o",
        "soup.rle",
    )
    for name, pattern, generations in [
        ("2048^2 soup", "soup.rle", 5000),
        ("breeder", "/usr/share/golly/Patterns/Life/Breeders/breeder.lif", 8000),
        ("acorn", ROOT / "tests/data/life/acorn.rle", 300000),
    ]:
        ours = lockstep("life", pattern, "--generations", generations)["compute_seconds"]
        row(f"Life on the plane, {name}, {generations} generations", ours, {"bgolly": bgolly(pattern, generations)})


def arrays() -> None:
    random = np.random.default_rng(1)
    for dtype in ("float32", "float64"):
        x = random.normal(size=10**7).astype(dtype)
        np.save(Path(SCRATCH.name) / "x.npy", x)
        ufunc = numba.vectorize([f"{dtype}({dtype})"], target="parallel")(lambda v: 1 / (1 + math.exp(-v)))
        peers = {
            "NumPy": seconds(lambda: 1 / (1 + np.exp(-x))),
            "Numba": seconds(partial(ufunc, x)),
            "numexpr": seconds(partial(numexpr.evaluate, "1/(1+exp(-x))", {"x": x})),
        }
        row(
            f"sigmoid, 1e7 {dtype}",
            lockstep("map", "1/(1+exp(-x))", "x=x.npy", "-o", "out.npy")["compute_seconds"],
            peers,
        )
    image = random.random((4096, 4096), np.float32)
    np.save(Path(SCRATCH.name) / "m.npy", image)
    stencil = numba.stencil(lambda m: (m[-1, 0] + m[1, 0] + m[0, -1] + m[0, 1] + m[0, 0]) / np.float32(5))
    ours = lockstep("stencil", "(m[-1,0]+m[1,0]+m[0,-1]+m[0,1]+m[0,0])/5", "m=m.npy", "-o", "out.npy")
    row(
        "5-point blur, 4096^2 float32",
        ours["compute_seconds"],
        {"Numba's stencil": seconds(partial(numba.njit(lambda m: stencil(m), parallel=True), image))},
    )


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
    numbas = 8 * seconds(partial(numba.njit(payoffs, parallel=True), samples // 8))
    for method in ("plain", "sobol"):
        ours = lockstep(
            "mc", "exp(-0.05)*max(100*exp(0.03+0.2*z)-100,0)", "z~normal(0,1)", "--method", method, "--samples", samples
        )
        row(f"Black-Scholes, {method}, double", ours["compute_seconds"], {"Numba": numbas}, (samples, "samples"))
    smooth: dict[str, Callable[[Any], Any]] = {
        "cos(1+x[0]+2*x[1]+3*x[2]+4*x[3])": lambda x: np.cos(1 + x @ [1.0, 2, 3, 4]),
        "exp(-4*sum((x-0.4)^2))": lambda x: np.exp(-4 * ((x - 0.4) ** 2).sum(axis=1)),
    }
    for formula, function in smooth.items():
        seeds = range(6)  # on both sides the samples needed vary twofold with the seed
        times = [lockstep("mc", formula, "x[4]=0..1", "--abs-tol", 3e-8, "--seed", n)["compute_seconds"] for n in seeds]
        theirs = [seconds(partial(scipys_sobol, function, 3e-8, n), 1) for n in seeds]
        row(f"`{formula}` to 3e-8", sum(times) / len(seeds), {"SciPy's Sobol": sum(theirs) / len(seeds)})
    peak = ("mc", "1013.2*exp(-100*(sum((x-0.5)^2)+(y-0.5)^2))", "x[3]=0..1", "y=-1..1", "--rel-tol", 5e-3, "--method")
    vegas, plain = lockstep(*peak, "vegas"), lockstep(*peak, "plain")
    row(
        f"a narrow peak to 0.5% by vegas, in 1/{plain['samples'] // vegas['samples']} of plain's samples",
        vegas["compute_seconds"],
        {"plain": plain["compute_seconds"]},
    )


def zoom() -> None:
    """Beside the sum of its frames, from every 30th of them."""
    place, size = ROOT / "examples/locations/rosette.kfr", ("--size", "640x360")
    first, doublings, fps = 9.446e23 / 2**24, 24, 30
    video = json.loads(run(LOCKSTEP, "zoom", place, *size, "--from", first, "-o", "a.y4m", "--json"))
    frames = [
        json.loads(run(LOCKSTEP, "mandelbrot", place, *size, "--zoom", first * 2 ** (i + 0.5), "-o", "a.png", "--json"))
        for i in range(doublings)
    ]
    one_by_one = fps * sum(frame["compute_seconds"] for frame in frames)
    row(f"a zoom of {video['frames']} frames to 1e24", video["compute_seconds"], {"its frames one by one": one_by_one})


def ranks() -> None:
    """Each rank has a core and one of PoCL's threads."""

    def on(count: int, job: str) -> float:
        launcher = ("mpirun", "--allow-run-as-root", "-x", "POCL_MAX_PTHREAD_COUNT=1", "-n", count)
        results = [json.loads(run(*launcher, LOCKSTEP, *job.split(), "--json")) for _ in range(3)]
        return min(float(result["compute_seconds"]) for result in results)

    for name, job in {
        "Mandelbrot": f"mandelbrot --size 7680x4320 --region {SPIRAL} --iterations 1000",
        "pi": "pi --samples 3e9",
        "Black-Scholes": "mc exp(-0.05)*max(100*exp(0.03+0.2*z)-100,0) z~normal(0,1) --samples 5e8",
        "Life, 32768^2 torus": "life --soup 32768x32768 --generations 640",
    }.items():
        row(f"two ranks, {name}", on(2, job), {"one rank": on(1, job)})


def start() -> None:
    listing = seconds(partial(run, "clinfo", "-l"), 9)
    for name, job in [
        ("a tiny job", ["pi", "--samples", "1000"]),
        ("a 1080p PNG", ["mandelbrot", "--region", WHOLE_SET]),
    ]:
        row(f"the whole process, {name}", seconds(partial(run, LOCKSTEP, *job), 9), {"`clinfo -l`": listing})


if __name__ == "__main__":
    groups = {group.__name__: group for group in (mandelbrot, pi, life, plane, arrays, mc, zoom, ranks, start)}
    print("| job | Lockstep | speed over the peers |\n| --- | --- | --- |")
    for chosen in sys.argv[3:] or groups:
        groups[chosen]()
