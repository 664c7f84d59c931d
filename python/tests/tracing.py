"""Runs a program on a simulated large GPU, whose commands tests/drivers/trace.cpp lists."""
import subprocess

from layer import faulty, python


def traced(folder, program, *arguments, **variables):
    """What the program prints, and what it asks of the device as the words of each line."""
    environment = {**faulty(device="gpu 132-units", trace=folder / "trace"), **variables}
    printed = subprocess.check_output([*python(program), *arguments], env=environment, text=True)
    return printed, [line.split() for line in (folder / "trace").read_text().splitlines()]
