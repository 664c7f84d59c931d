"""Runs a program on a simulated large GPU, whose commands tests/drivers/trace.cpp lists."""
import os
import subprocess
import sys

import pytest

needs_layer = pytest.mark.skipif(
    "LOCKSTEP_TEST_DRIVERS" not in os.environ, reason="it needs the layer that tools/test builds"
)


def traced(folder, program, *arguments, **variables):
    """What the program prints, and what it asks of the device as the words of each line."""
    layer = {"OPENCL_LAYERS": os.environ["LOCKSTEP_TEST_DRIVERS"] + "/fault_layer.so", "FAULT_DEVICE": "gpu 132-units"}
    environment = {**os.environ, **layer, "FAULT_TRACE": str(folder / "trace"), **variables}
    printed = subprocess.check_output([sys.executable, "-c", program, *arguments], env=environment, text=True)
    return printed, [line.split() for line in (folder / "trace").read_text().splitlines()]
