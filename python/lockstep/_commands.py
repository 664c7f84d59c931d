"""The program's commands. Each runs the program, so every option is a keyword and every JSON key an attribute."""
from __future__ import annotations

import functools
import io
import os
import re
from pathlib import Path
from typing import Any, Mapping, Sequence, Union

import numpy as np

from ._arrays import as_array
from ._devices import DeviceSpec, spec_of
from ._errors import exception_for, warn
from ._library import PROGRAM
from ._types import Array

_SIZES = ("size", "soup", "grid")


class Result:
    """What a command has printed with --json, as attributes."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self._fields = dict(fields)

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("_fields", ()):
            raise AttributeError(f"this result has no {name}")
        return self._fields[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]

    def __repr__(self) -> str:
        shown = (f"{name}={value!r}" for name, value in self._fields.items() if len(repr(value)) <= 80)
        return f"{type(self).__name__}({', '.join(shown)})"


class Picture(Result):
    """The result of mandelbrot: `counts` has the escape counts, and `png` the picture's bytes."""

    def __init__(self, fields: Mapping[str, Any], counts: Array, png: bytes) -> None:
        super().__init__(fields)
        self.counts, self.png = counts, png

    def _repr_png_(self) -> bytes:
        return self.png


class Minibrot(Result):
    """The result of locate, which mandelbrot draws. `kfr` is its location's text."""

    def __init__(self, fields: Mapping[str, Any], kfr: str) -> None:
        super().__init__(fields)
        self.kfr = kfr


class Pattern(Result):
    """The result of life, which can start another run.

    `macrocell` is its text in the format that holds any size; `rle`, `cells` and `png` are made on demand.
    """

    def __init__(self, fields: Mapping[str, Any], macrocell: str) -> None:
        super().__init__({**fields, "population": int(fields["population"])})
        self.macrocell = macrocell

    def _rule_folders(self) -> list[str]:
        return [os.path.dirname(self.rule_file)] if "rule_file" in self._fields else []

    def _as(self, name: str, **more: Any) -> bytes:
        options = {"generations": 0, "device": "reference", "rules": self._rule_folders(), **more}
        return _run("life", ["-"], options, [name], self.macrocell.encode())[1][0]

    @functools.cached_property
    def rle(self) -> str:
        return self._as("cells.rle").decode()

    @functools.cached_property
    def cells(self) -> Array:
        """The states: of the whole of a bounded grid, else of the bounding box."""
        return np.asarray(np.load(io.BytesIO(self._as("cells.npy"))))

    @functools.cached_property
    def png(self) -> bytes:
        """After an analysis it shows the ash, and not the ships that have escaped."""
        ash = self._fields.get("ash_box")
        return self._as("cells.png", view=ash and (ash[0] - 2, ash[1] - 2, ash[2] + 2, ash[3] + 2))

    def _repr_png_(self) -> bytes:
        return self.png


def as_text(value: Any, separator: str = ",") -> str:
    if isinstance(value, float) and value.is_integer() and 0 < value < 2**64:  # 1e6 may be a count
        value = int(value)
    if isinstance(value, complex):
        value = value.real, value.imag
    if isinstance(value, (tuple, list, np.ndarray)):
        return separator.join(map(as_text, value))
    return str(os.fspath(value) if isinstance(value, os.PathLike) else value)


def _flags(name: str, value: Any) -> list[str]:
    flag = "--" + name.replace("_", "-")
    if value is None or value is False:
        return []
    if value is True:
        return [flag]
    if isinstance(value, list) and all(isinstance(each, (str, os.PathLike)) for each in value):  # a repeated option
        return [f"{flag}={as_text(each)}" for each in value]
    return [f"{flag}={as_text(value, 'x' if name in _SIZES else ',')}"]


def _with_numbers(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_with_numbers, value))
    if isinstance(value, dict):
        return {name: each if name == "seed" else _with_numbers(each) for name, each in value.items()}
    return float(value) if value in ("nan", "inf", "-inf") else value


def _run(
    command: str, words: Sequence[str], options: Mapping[str, Any], files: Sequence[str] = (), given: bytes = b""
) -> tuple[dict[str, Any], list[bytes]]:
    """Also returns the contents of the outputs that are named in `files`."""
    import json  # these three would make up a third of the package's import time
    import subprocess
    import tempfile

    options = {**options, "device": spec_of(options.get("device")) or None, "json": True}
    flags = [flag for name, value in options.items() for flag in _flags(name, value)]
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in files]
        done = subprocess.run(
            [PROGRAM, command, *words, *flags, *(f"--output={path}" for path in paths)],
            input=given,
            capture_output=True,
            check=False,
        )
        messages = done.stderr.decode(errors="replace")
        if done.returncode != 0:
            message = (
                messages.split("error: ", 1)[-1].strip() or f"lockstep {command} ended with status {done.returncode}"
            )
            raise exception_for(done.returncode, message)
        for warning in re.findall(r"^warning: (.*)", messages, re.MULTILINE):
            if not warning.startswith(folder):  # what our own files cannot keep, the result has
                warn(warning)
        fields = _with_numbers(json.loads(done.stdout))
        if paths:
            fields["files"] = [name for name in fields["files"] if Path(name) not in paths]
        return fields, [path.read_bytes() for path in paths]


def run(command: str, *arguments: Any, **options: Any) -> Result:
    """Runs any command of the program: run("selftest", tiny=True) is `lockstep selftest --tiny --json`."""
    return Result(_run(command, [as_text(argument) for argument in arguments], options)[0])


Location = Union[str, "os.PathLike[str]", Picture, Minibrot, None]


def _location(location: Location) -> tuple[list[str], bytes]:
    """The words that name it, and the program's standard input."""
    if isinstance(location, (Picture, Minibrot)):
        return ["-"], location.png if isinstance(location, Picture) else location.kfr.encode()
    return [] if location is None else [os.path.abspath(location)], b""


def mandelbrot(location: Location = None, *, device: DeviceSpec = None, **options: Any) -> Picture:
    """`lockstep mandelbrot`, with its options as keywords: mandelbrot(size=(800, 600), center=-0.75 + 0.1j, zoom=50).

    `location` is a file's name, or a result of this or of locate. Give a deep zoom's numbers as text, so that they lose
    no digit. output="samples.exr" keeps the samples, from which a later call colours with no iteration.
    """
    words, given = _location(location)
    files = ["counts.npy", "picture.png"]
    fields, (counts, png) = _run("mandelbrot", words, {**options, "device": device}, files, given)
    return Picture(fields, np.load(io.BytesIO(counts)), png)


def locate(location: Location = None, **options: Any) -> Minibrot:
    """`lockstep locate`, with its options as keywords: locate(center=-1.75 + 0j, zoom=50).period is 3."""
    words, given = _location(location)
    fields, (kfr,) = _run("locate", words, options, ["minibrot.kfr"], given)
    return Minibrot(fields, kfr.decode())


def life(pattern: Any = None, *, device: DeviceSpec = None, **options: Any) -> Pattern:
    """`lockstep life`, with its options as keywords: life(soup=(256, 256), generations=100).

    `pattern` is a file's name, a pattern's text, an apgcode, an array of states with two axes, or an earlier result.
    `rules` is a folder of .rule files, or a list of them. life(pattern, analyze=True) tells what becomes of it.
    """
    rules = options.get("rules") or []
    options["rules"] = [rules] if isinstance(rules, (str, os.PathLike)) else list(rules)
    if isinstance(pattern, Pattern):
        options["rules"] += pattern._rule_folders()
        pattern = pattern.macrocell
    words, given = ["-"], io.BytesIO()
    if isinstance(pattern, str) and ("\n" in pattern or pattern.rstrip().endswith("!")):
        given.write(pattern.encode())
    elif pattern is None or isinstance(pattern, (str, os.PathLike)):
        words = [] if pattern is None else [as_text(pattern)]
    else:
        np.save(given, np.asarray(as_array(pattern)))
    fields, (end,) = _run("life", words, {**options, "device": device}, ["end.mc"], given.getvalue())
    return Pattern(fields, end.decode(errors="replace"))


def census(soups: int | float, *, device: DeviceSpec = None, **options: Any) -> Result:
    """`lockstep census`, with its options as keywords: census(10_000, seed="k_mine").census.

    life(hash_soup=f"{seed}{first_soup}") replays a soup of the result.
    """
    return run("census", soups=soups, device=device, **options)


def pi(samples: int | float | None = None, *, device: DeviceSpec = None, **options: Any) -> Result:
    """`lockstep pi`, with its options as keywords: pi(10**9, seed=1).estimate."""
    return run("pi", samples=samples, device=device, **options)
