#!/usr/bin/python3
"""Runs every pattern file of Golly's in Lockstep and in bgolly, and compares the cells.

    tools/golly_sweep.py [--generations N] [--only GLOB] [options for lockstep life...]

Patterns in zip archives are run too, with the rule files beside them. The exit status is 1 if any differs or fails.
"""
from __future__ import annotations

import argparse
import collections
import json
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Iterator

ALGORITHMS = ["QuickLife", "Generations", "JvN", "Larger than Life", "Super", "RuleLoader"]
SUFFIXES = {"", ".rle", ".lif", ".mc", ".mcl", ".gz"}
MOST_EXPANDED_CELLS = 50_000_000


def runs_of(path: Path) -> bytes:
    """An RLE's cells, however they were cut into lines."""
    body = path.read_bytes().split(b"rule =")[1].partition(b"\n")[2]
    return body.translate(bytes.maketrans(b"bo", b".A"), b"\n")


def patterns(root: Path, only: str, scratch: Path) -> Iterator[tuple[str, Path]]:
    for path in sorted(root.glob(only)):
        name = str(path.relative_to(root))
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                archive.extractall(scratch / name)
            yield from ((f"{name}/{inner}", file) for inner, file in patterns(scratch / name, "**/*", scratch / name))
        elif path.is_file() and path.suffix in SUFFIXES and not path.name.startswith("."):
            yield name, path


class Sweep:
    def __init__(self, options: argparse.Namespace, extra: list[str], scratch: Path) -> None:
        self.options, self.extra, self.scratch = options, extra, scratch

    def run(self, *words: object) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            list(map(str, words)),
            capture_output=True,
            errors="replace",
            timeout=self.options.timeout,
            check=False,
        )

    def bgolly(self, path: Path, folders: list[Path], generation: int, output: Path) -> bool:
        """Tries each algorithm, as Golly does."""
        for algorithm in ["HashLife", *ALGORITHMS[1:]] if ".mc" in path.suffixes else ALGORITHMS:
            for folder in folders if algorithm == "RuleLoader" else folders[:1]:
                output.unlink(missing_ok=True)
                words = ["-q", "-q", "-a", algorithm, "-s", f"{folder}/", "-m", generation, "-o", output, path]
                if self.run(self.options.bgolly, *words).returncode == 0 and output.exists():
                    return True
        return False

    def compare(self, path: Path) -> tuple[str, str]:
        """The verdict, and any detail."""
        folders = [folder for folder in path.parents if folder.is_relative_to(self.scratch)]
        rules = [f"--rules={folder}" for folder in folders]
        folders.append(self.options.rules)
        life = [self.options.lockstep, "life", path, "--json", f"--rules={self.options.rules}", *rules]
        ours, theirs = self.scratch / "ours.rle", self.scratch / "theirs.rle"
        start = self.run(*life, "--generations=0", "--device=reference")
        if start.returncode != 0:
            runs = self.bgolly(path, folders, 1, self.scratch / "theirs.rle")
            return ("FAILED" if runs else "run by neither"), start.stderr.strip()
        first = json.loads(start.stdout)
        is_large = int(first["population"]) > MOST_EXPANDED_CELLS
        if is_large:
            ours, theirs = ours.with_suffix(".mc"), theirs.with_suffix(".mc")
        if not self.bgolly(path, folders, int(first["generation"]) + self.options.generations, theirs):
            return "not run by bgolly", ""
        done = self.run(*life, f"--generations={self.options.generations}", "-o", ours, *self.extra)
        if done.returncode != 0:
            return "FAILED", done.stderr.strip()
        if is_large:  # Lockstep writes equal cells as equal macrocells
            self.run(self.options.lockstep, "life", theirs, "--generations=0", "-o", theirs)
        if ours.read_bytes() == theirs.read_bytes() or (not is_large and runs_of(ours) == runs_of(theirs)):
            return "equal", ""
        return "DIFFERENT", re.sub(r"(.{60}).+", r"\1...", first["rule"])


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("--lockstep", type=Path, default=Path(__file__).parent.parent / "build/release/bin/lockstep")
    parser.add_argument("--bgolly", default="bgolly")
    parser.add_argument("--patterns", type=Path, default=Path("/usr/share/golly/Patterns"))
    parser.add_argument("--rules", type=Path, default=Path("/usr/share/golly/Rules"))
    parser.add_argument("--only", default="**/*", metavar="GLOB")
    parser.add_argument("--generations", type=int, default=101)
    parser.add_argument("--timeout", type=float, default=120, help="seconds for one run")
    options, extra = parser.parse_known_args()

    verdicts: collections.Counter[str] = collections.Counter()
    with tempfile.TemporaryDirectory() as folder:
        sweep = Sweep(options, extra, Path(folder))
        for name, path in patterns(options.patterns, options.only, Path(folder)):
            try:
                verdict, detail = sweep.compare(path)
            except subprocess.TimeoutExpired as late:
                verdict, detail = "TIMED OUT", Path(late.cmd[0]).name
            verdicts[verdict] += 1
            if verdict != "equal":
                print(f"{verdict}: {name} {detail}", flush=True)
    print(", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))
    return int(not verdicts or any(verdict.isupper() for verdict in verdicts))


if __name__ == "__main__":
    sys.exit(main())
