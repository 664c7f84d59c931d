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
    return {**os.environ, "OPENCL_LAYERS": os.environ["LOCKSTEP_TEST_DRIVERS"] + "/fault_layer.so", **layer}


def python(program):
    return [sys.executable, "-c", "import math, numpy as np, lockstep as ls\n" + program]


def run(program, **settings):
    """What the program prints."""
    return subprocess.check_output(python(program), env=faulty(**settings), text=True)
