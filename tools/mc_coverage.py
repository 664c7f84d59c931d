#!/usr/bin/python3
"""Counts over many seeds how often mc's error bars hold the truth, and how often its digits are right.

Usage: tools/mc_coverage.py PROGRAM [SEEDS]

It fails if a share is further below 95% than chance explains. It takes about a minute for each 20 seeds.
"""

import json
import math
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scipy import optimize, stats

PROGRAM, SEEDS = sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 200
ISHIGAMI = Path(__file__).resolve().parents[1] / "examples/models/ishigami.toml"
FACTOR = 2.04  # Student's, for 32 batches
LAWS = {
    "normal": ("a+b a~normal(0,3) b~normal(0,4)", stats.norm(0, 5)),
    "lognormal": ("a*b a~lognormal(0,0.3) b~lognormal(0,0.4)", stats.lognorm(0.5)),
    "gamma": ("a a~gamma(3)", stats.gamma(3)),
}

Trials = Iterator[tuple[str, bool]]


def run(seed: int, *words: object) -> Any:
    command = [PROGRAM, "mc", *map(str, words), "--seed", str(seed), "--json"]
    return json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))


def intervals_of(law: Any) -> dict[str, Any]:
    tail = optimize.minimize_scalar(
        lambda low: law.ppf(low + 0.95) - law.ppf(low), bounds=(0, 0.05), method="bounded", options={"xatol": 1e-10}
    ).x
    return {"coverage_interval": law.interval(0.95), "shortest_interval": law.ppf([tail, tail + 0.95])}


def coverage(seed: int) -> Trials:
    for name, (job, law) in LAWS.items():
        for method in ("plain", "sobol"):
            result = run(seed, *job.split(), "--method", method, "--coverage", 0.95)
            errors, place = result["standard_errors"], f"{name}, {method}"
            yield f"{place}: sd", abs(result["sd"] - law.std()) <= FACTOR * errors["sd"]
            for key, truths in intervals_of(law).items():
                for end, error, truth in zip(result[key], errors[key], truths):
                    yield f"{place}: {key}", abs(end - truth) <= FACTOR * error
                    yield f"{place}: {key} to two digits", abs(end - truth) <= result["numerical_tolerance"]


def budget(seed: int) -> Trials:
    first, second, both = (1 + 0.1 * math.pi**4 / 5) ** 2 / 2, 49 / 8, 0.01 * math.pi**8 * (1 / 18 - 1 / 50)
    truths = {"first_order": (first, second, 0), "total": (first + both, second, both)}
    for name, options in {"by count": (), "by tolerance": ("--budget-tol", 0.001)}.items():
        result = run(seed, "--model", ISHIGAMI, "--samples", 2**14, "--budget", *options)
        for key, variances in truths.items():
            for index, variance in zip(result["budget"], variances):
                distance = abs(index[key] - variance / (first + second + both))
                yield f"Ishigami, {name}: {key}", distance <= FACTOR * index[f"{key}_error"]


if __name__ == "__main__":
    hits: dict[str, list[bool]] = defaultdict(list)
    for number in range(SEEDS):
        for trial, held in (*coverage(number), *budget(number)):
            hits[trial].append(held)
    shares = {trial: sum(held) / len(held) for trial, held in hits.items()}
    for trial, share in shares.items():
        print(f"{share:6.1%}  {trial}")
    sys.exit(int(min(shares.values()) < 0.95 - 3.5 * math.sqrt(0.95 * 0.05 / SEEDS)))
