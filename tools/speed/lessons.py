"""Times each main kernel step by step, for docs/kernels.md. `tools/speed/run lessons` runs this.

Usage: lessons.py BUILD_FOLDER

A step is a kernel shape with some tunables. Its rate is the best of three `compute_seconds`.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

LOCKSTEP = Path(sys.argv[1]).resolve() / "bin/lockstep"
SCRATCH = tempfile.TemporaryDirectory()
BOUNDARY = "mandelbrot --center -0.74529,0.113075 --zoom 15000 --iterations 1500 --size 1280x720 --precision"

Step = tuple[str, dict[str, int]]


def run(job: str) -> Any:
    environment = {**os.environ, "LOCKSTEP_CONFIG_DIR": SCRATCH.name}
    return json.loads(subprocess.check_output([LOCKSTEP, *job.split(), "--json"], env=environment))


def lesson(title: str, job: str, reference_job: str, unit: str, steps: list[Step]) -> None:
    """`unit` is the key of the JSON that counts the work. The reference gets a smaller job of the same kind."""

    def rate(words: str) -> float:
        results = [run(words) for _ in range(3)]
        return max(float(result[unit] / result["compute_seconds"]) for result in results)

    reference = rate(f"{reference_job} --device reference")
    print(f"{title}\n  the reference: {reference:.3g} a second")
    for shape, tunables in steps:
        tuning = {"format": "lockstep-tuning", "version": 1, "parameters": tunables}
        TUNING_FILES[shape].write_text(json.dumps(tuning))
        print(f"  {shape} shape, {tunables}: {rate(f'{job} --kernel-shape {shape}') / reference:,.1f}x", flush=True)


TUNING_FILES = {
    shape: Path(run(f"tune --only philox --max-seconds 0.01 --kernel-shape {shape}")["files"][0])
    for shape in ("cpu", "gpu")
}
ESCAPE_STEPS: dict[str, list[Step]] = {
    "double": [
        ("gpu", {}),
        *[("cpu", {"mandelbrot.ways": w, "mandelbrot.steps": s}) for w, s in ((2, 8), (6, 32))],
    ],
    "deep": [("gpu", {}), ("cpu", {"deep.ways": 1}), ("cpu", {"deep.ways": 2})],
}
for name, steps in ESCAPE_STEPS.items():
    lesson(
        f"Mandelbrot, {name}",
        f"{BOUNDARY} {name}",
        f"{BOUNDARY} {name}".replace("1280x720", "320x180"),
        "total_iterations",
        steps,
    )
lesson("pi", "pi --samples 4e8", "pi --samples 4e7", "samples", [("gpu", {}), ("cpu", {"philox.ways": 1}), ("cpu", {})])
SOUP = "life --soup 4096x4096 --density 0.37 --generations"
lesson(
    "Life",
    f"{SOUP} 2000",
    f"{SOUP} 4",
    "generation",
    [("gpu", {}), *[("cpu", {"life.ways": w, "life.band": b}) for w, b in ((1, 128), (2, 512))]],
)
OPTION = "mc max(50*exp(0.01+0.3*z)-52,0) z~normal(0,1) --method plain --samples"
lesson("mc", f"{OPTION} 3e7", f"{OPTION} 3e5", "samples", [("gpu", {}), ("cpu", {})])
