"""No launch is long enough for a display's watchdog, which tests/drivers/watchdog.cpp imitates by counting work."""
import os
import re
import subprocess
from pathlib import Path

import pytest
from layer import faulty, needs_layer, python

pytestmark = needs_layer

ROOT = Path(__file__).resolve().parents[2]
THOROUGH = "LOCKSTEP_THOROUGH" in os.environ
WELL_PACED = 71

ARRAY = """
x = ls.to_device(np.full(2**20, 250, np.int32))
LOOP = "s = x; n = 0; while n < x { s = s * 5 + 1; n += 1; } s"
"""
KERNEL = """
@ls.jit
def kernel(x):
    s = 1
    for _ in range(x[ls.grid(1)]):
        s = s * 5 + 1
    x[ls.grid(1)] = s
kernel[2**12, 256](x)
"""
FOLD = """
hypot = ls.vectorize(lambda a, b: math.hypot(a, b))
x = ls.device_array(2**25, np.float32)
x[...] = 1
"""
SOUP = "life --soup 512x512 --generations 1e15 --algorithm cells"
# The kernels whose work a job can make as long as it likes, each with such jobs: Python, or the program's words.
PACED = {
    "array/map.cl map": [ARRAY + "ls.evaluate(LOOP, x=x)"],
    "array/histogram.cl histogram": [ARRAY + "ls.evaluate(LOOP, x=x, reduce='histogram(4, 0, 9)')"],
    "array/reduce.cl up_sweep": [ARRAY + "ls.evaluate(LOOP, x=x, reduce='sum')"],
    "array/reduce.cl down_sweep": [ARRAY + "ls.evaluate(LOOP, x=x.reshape(-1, 8), scan='sum', axis=1)"],
    "array/in_order.cl in_order": [
        ARRAY + "ls.evaluate(LOOP, x=x.reshape(-1, 64), reduce='3*a + b', axis=1)",
        ARRAY + "ls.evaluate('x', x=x[:999] * 999, reduce='s = a; n = 0; while n < b { s = s * 5 + 1; n += 1; } s')",
    ],
    "array/stencil.cl stencil": [
        ARRAY + "def f(a):\n s = 1\n for _ in range(a[1]): s = s * 5 + 1\n return s\nls.stencil(f)(x)"
    ],
    "array/launch_threads.cl launch": [ARRAY + KERNEL, FOLD + "hypot.reduce(x)", FOLD + "hypot.accumulate(x)"],
    "array/rows.cl lockstep_rows": [
        "import os; np.save('a.npy', np.ones((2**17, 40), np.float32))\n"
        f"os.execl(os.environ['LOCKSTEP'], 'lockstep', 'rows', '{ROOT}/examples/moving_average.cl', 'a=a.npy',"
        " 'window=40', '--signature=(n),()->(n)', '--output=b.npy')"
    ],
    "mandelbrot/escape.cl escape": ["mandelbrot --center -0.75,0 --zoom 1e10 --size 64x64 --iterations 2e9 -o a.png"],
    "mandelbrot/perturb.cl perturb": [
        "mandelbrot --center -0.75,0 --zoom 1e10 --size 64x64 --iterations 2e6 --precision deep -o a.png"
    ],
    "montecarlo/pi_philox.cl whole_blocks": ["pi --samples 1e18"],
    "montecarlo/pi_xoroshiro.cl draw": ["pi --rng xoroshiro --streams 64 --samples 1e15"],
    "montecarlo/integrate.cl integrate": ["mc x*x x=0..1 --samples 1e13 --method plain"],
    "life/grid_gpu.cl advance": [SOUP],
    "life/grid_tree.cl advance": [SOUP + " --rule WireWorld"],
    "life/range.cl advance": [SOUP + " --rule R5,C0,M1,S34..58,B34..45,NM"],
    "life/plane_gpu.cl advance": [SOUP + " --grid plane"],
    "life/plane_tree.cl advance": [SOUP + " --grid plane --rule WireWorld"],
    "census/search.cl search": ["census --soups 1e9 --seed test"],
}
# The usual allowance is far below any GPU's. These kernels start with more, because it just fills the device.
PASSES = {"montecarlo/pi_philox.cl whole_blocks": 2**27, "census/search.cl search": 2**29}
SLOW_TO_BUILD = "census/", "life/plane", "life/range", "life/grid_tree", "mandelbrot/perturb"
# The others, with what keeps each launch short.
BOUNDED = {
    "the CPU shape of a kernel above, launched by the same code": [
        "array/launch_groups.cl launch", "life/grid_cpu.cl advance", "life/plane_cpu.cl advance"
    ],
    "a piece sized by the cost of a formula without loops": [
        "array/reduce_rows.cl up_sweep", "array/reduce_rows.cl down_sweep"
    ],
    "a fixed amount of work for each element of one buffer": [
        "array/round_sums.cl round_sums",
        *(f"life/chunks.cl {name}" for name in ("wake", "collect", "count", "window")),
        *(f"life/slab.cl {name}" for name in ("paste", "gather_ghosts", "store_ghosts")),
        "life/count.cl count", "life/soup.cl soup", "life/window.cl window",
        *(f"mandelbrot/paint.cl {name}" for name in ("smooth_counts", "shade", "paint")),
        "mandelbrot/place.cl place", "mandelbrot/tally.cl tally",
        *(f"montecarlo/fold.cl {name}" for name in ("sum_values", "leaf_moments", "merge_moments", "gather_moments")),
        *(f"montecarlo/order.cl {name}" for name in ("make_keys", "merge_runs", "pick_ranks", "count_before_bins")),
        "montecarlo/pi_philox.cl single_points", "montecarlo/sobol.cl sobol_table", "montecarlo/total.cl total",
    ],
    "a probe or a measurement, whose size no job sets": [
        "common/arithmetic_probe.cl operations", "common/arithmetic_probe.cl multiply_adds",
        *(f"diagnostics/memory.cl {name}" for name in ("sum", "copy", "count_launch")),
        "diagnostics/lesson.cl add", "diagnostics/peaks.cl arithmetic", "diagnostics/probes.cl long_loop",
    ],
}


def test_every_kernel_has_a_long_job_here_or_a_reason_why_it_needs_none():
    kernels = {
        f"{path.relative_to(ROOT / 'kernels')} {name}"
        for path in (ROOT / "kernels").rglob("*.cl")
        for name in re.findall(r"\bkernel\s+(?:NARROW\s+)?void\s+(\w+)", path.read_text())
    }
    assert kernels == {*PACED, *(kernel for group in BOUNDED.values() for kernel in group)}


@pytest.mark.parametrize(
    "kernel, job",
    [pytest.param(kernel, job, id=f"{kernel} {i}") for kernel, jobs in PACED.items() for i, job in enumerate(jobs)],
)
def test_a_long_job_is_cut_into_short_launches(kernel, job, tmp_path):
    if kernel.startswith(SLOW_TO_BUILD) and not THOROUGH:
        pytest.skip("its kernel takes long to build; set LOCKSTEP_THOROUGH=1 to run it")
    words = python(job) if "\n" in job else [os.environ["LOCKSTEP"], *job.split()]
    environment = faulty(device="integrated", watchdog=kernel.split()[1], passes=PASSES.get(kernel, 2**24))
    environment["POCL_MAX_PTHREAD_COUNT"] = "1"  # two would lose each other's counts
    assert subprocess.run(words, env=environment, cwd=tmp_path).returncode == WELL_PACED
