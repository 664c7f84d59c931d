"""Runs Python under the fault layer, which tests/drivers/fault_layer.cpp describes."""
import os
import subprocess
import sys

import pytest

needs_layer = pytest.mark.skipif(
    "LOCKSTEP_TEST_DRIVERS" not in os.environ, reason="it needs the layer that tools/test builds"
)


def faulty(**settings):
    """The whole environment: faulty(device="amd", memory=2**20)."""
    layer = {f"FAULT_{name.upper()}": str(value) for name, value in settings.items()}
    layer["OPENCL_LAYERS"] = os.environ["LOCKSTEP_TEST_DRIVERS"] + "/fault_layer.so"
    return {**os.environ, **layer, "LOCKSTEP_CACHE_DIR": ""}  # the layer must see every build


def python(program):
    return [sys.executable, "-c", "import math, numpy as np, lockstep as ls\n" + program]


def run(program, *arguments, **settings):
    """What the program prints."""
    return subprocess.check_output([*python(program), *arguments], env=faulty(**settings), text=True)


def traced(folder, program, *arguments, **settings):
    """On a simulated large GPU: what the program prints, and the words of each line of tests/drivers/trace.cpp."""
    printed = run(program, *arguments, device="gpu 132-units", trace=folder / "trace", **settings)
    return printed, [line.split() for line in (folder / "trace").read_text().splitlines()]
