#!/usr/bin/python3
"""Checks Lockstep's census, soup by soup, against the cells that bgolly ends with.

    tools/census_sweep.py [--soups N] [--first K] [--seed TEXT] [--symmetry NAME] [options for lockstep census...]

bgolly runs each soup of Conway's rule to a late generation. `lockstep life` must end with the same cells. The objects
that `lockstep census` names must, over a whole period, show the same islands of touching cells as bgolly's do. The exit
status is 1 if any soup differs.
"""
from __future__ import annotations

import argparse
import json
import math
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from golly_sweep import runs_of

Cell = tuple[int, int]
Shape = tuple[Cell, ...]
AROUND = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]


def cells_of_rle(path: Path) -> set[Cell]:
    cells: set[Cell] = set()
    x = y = 0
    for digits, letter in re.findall(rb"(\d*)([.A$])", runs_of(path)):
        count = int(digits or 1)
        if letter == b"A":
            cells.update((x + i, y) for i in range(count))
        x, y = (0, y + count) if letter == b"$" else (x + count, y)
    return cells


def cells_of_apgcode(apgcode: str) -> set[Cell]:
    text = re.sub("y(.)", lambda gap: "0" * (4 + int(gap[1], 36)), apgcode.partition("_")[2])
    return {
        (x, 5 * strip + bit)
        for strip, columns in enumerate(text.replace("w", "00").replace("x", "000").split("z"))
        for x, column in enumerate(columns)
        for bit in range(5)
        if int(column, 32) >> bit & 1
    }


def shape_of(island: list[Cell]) -> Shape:
    """The same from all eight sides."""
    images = []
    for side in range(8):
        image = [(-x if side & 1 else x, -y if side & 2 else y) for x, y in island]
        image = sorted((y, x) if side & 4 else (x, y) for x, y in image)
        images.append(tuple((x - image[0][0], y - image[0][1]) for x, y in image))
    return min(images)


def islands(cells: set[Cell], generations: int) -> Counter[Shape]:
    """Of all these generations together."""
    shapes: Counter[Shape] = Counter()
    for _ in range(generations):
        left = set(cells)
        while left:
            island = [left.pop()]
            for x, y in island:
                touching = left.intersection((x + dx, y + dy) for dx, dy in AROUND)
                left -= touching
                island += touching
            shapes[shape_of(island)] += 1
        neighbours = Counter((x + dx, y + dy) for x, y in cells for dx, dy in AROUND)
        cells = {cell for cell, count in neighbours.items() if count == 3 or (count == 2 and cell in cells)}
    return shapes


def verdict_on(number: int, options: argparse.Namespace, extra: list[str], folder: Path) -> str:
    def run(*words: object) -> str:
        return subprocess.check_output(list(map(str, words)), cwd=folder, text=True, stderr=subprocess.DEVNULL)

    lockstep, symmetry = options.lockstep.resolve(), f"--symmetry={options.symmetry}"
    found = json.loads(
        run(lockstep, "census", "--soups=1", f"--first={number}", f"--seed={options.seed}", symmetry, "--json", *extra)
    )
    life = (lockstep, "life", f"--hash-soup={options.seed}{number}", symmetry, "--generations")
    run(*life, 0, "-o", "soup.rle")
    run(*life, options.generations, "-o", "ours.rle")
    far = ("-m", options.generations, "-i", options.generations)
    run("bgolly", "-q", "-q", "-a", "HashLife", *far, "-o", "theirs.rle", "soup.rle")
    if runs_of(folder / "ours.rle") != runs_of(folder / "theirs.rle"):
        return "OTHER CELLS"
    if found["unresolved"]:
        return "unresolved"
    counts = {row["apgcode"]: row["count"] for row in found["census"]}
    if not all(code.startswith("x") for code in counts):
        return "grows"
    period = math.lcm(4, *(int(code[2:].partition("_")[0]) for code in counts if not code.startswith("xs")))
    named: Counter[Shape] = Counter()
    for code, count in counts.items():
        named.update({shape: count * times for shape, times in islands(cells_of_apgcode(code), period).items()})
    return "equal" if named == islands(cells_of_rle(folder / "theirs.rle"), period) else "OTHER OBJECTS"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--lockstep", type=Path, default=Path(__file__).parent.parent / "build/release/bin/lockstep")
    parser.add_argument("--soups", type=int, default=300)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--seed", default="test")
    parser.add_argument("--symmetry", default="C1")
    parser.add_argument("--generations", type=int, default=2**17)
    options, extra = parser.parse_known_args()

    verdicts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for number in range(options.first, options.first + options.soups):
            verdict = verdict_on(number, options, extra, Path(folder))
            verdicts[verdict] += 1
            if verdict != "equal":
                print(f"{verdict}: soup {number}", flush=True)
    print(", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))
    return int(not verdicts or any(verdict.isupper() for verdict in verdicts))


if __name__ == "__main__":
    sys.exit(main())
