"""The program's commands. Every option is a keyword, and every JSON key an attribute."""
from __future__ import annotations

import functools
import io
import os
from typing import Any, Mapping, Union

import numpy as np

from ._arrays import as_array
from ._devices import DeviceSpec, spec_of
from ._errors import Diagnostic, exception_for, warn
from ._jobs import as_text, jobs, read_json, run_job
from ._library import PROGRAM
from ._types import Array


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
        options = {"pattern": "-", "generations": 0, "device": "reference", "rules": self._rule_folders(), **more}
        return run_job("life", options, [name], self.macrocell.encode())[1][0]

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


def _run_program(command: str, words: list[str], options: Mapping[str, Any]) -> dict[str, Any]:
    """For the commands that try drivers or run a user's OpenCL C, either of which may crash, and for flags."""
    import subprocess

    for name, value in {**options, "device": spec_of(options.get("device")) or None, "json": True}.items():
        for each in value if isinstance(value, list) else [] if value is None or value is False else [value]:
            words.append(f"--{name.replace('_', '-')}" + ("" if each is True else f"={as_text(each)}"))
    done = subprocess.run([PROGRAM, command, *words], stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode != 0:
        printed = done.stderr.decode(errors="replace").strip().removeprefix("error: ")
        message = printed or f"{command} ended with status {done.returncode}"
        kind = {1: "verification", 2: "input", 130: "cancelled"}.get(done.returncode, "system")
        raise exception_for(message, Diagnostic(kind, cause=message))
    fields: dict[str, Any] = read_json(done.stdout)
    for warning in fields.get("warnings", ()):
        warn(warning)
    return fields


def run(command: str, *arguments: Any, **options: Any) -> Result:
    """Runs any command of the program: run("selftest", tiny=True) is `lockstep selftest --tiny --json`."""
    words = [as_text(argument) for argument in arguments]
    if command not in jobs() or any(word == "-o" or word.startswith("--") for word in words):
        return Result(_run_program(command, words, options))
    for name, row in jobs()[command].items():
        if row["positional"] and words:
            options[name], words = (words, []) if row["repeatable"] else (words[0], words[1:])
    if words:
        raise ValueError(f"{command} has no use for '{words[0]}'; give its options as keywords")
    return Result(run_job(command, options)[0])


Location = Union[str, "os.PathLike[str]", Picture, Minibrot, None]


def _location(location: Location) -> tuple[str | None, bytes | None]:
    """Its file's name, and for "-" its contents."""
    if isinstance(location, (Picture, Minibrot)):
        return "-", location.png if isinstance(location, Picture) else location.kfr.encode()
    return None if location is None else os.path.abspath(location), None


def mandelbrot(location: Location = None, *, device: DeviceSpec = None, **options: Any) -> Picture:
    """`lockstep mandelbrot`, with its options as keywords: mandelbrot(size=(800, 600), center=-0.75 + 0.1j, zoom=50).

    `location` is a file's name, or a result of this or of locate. Give a deep zoom's numbers as text, so that they lose
    no digit. output="samples.exr" keeps the samples, from which a later call colours with no iteration.
    """
    name, given = _location(location)
    files = ["counts.npy", "picture.png"]
    fields, (counts, png) = run_job("mandelbrot", {**options, "location": name, "device": device}, files, given)
    return Picture(fields, np.load(io.BytesIO(counts)), png)


def locate(location: Location = None, **options: Any) -> Minibrot:
    """`lockstep locate`, with its options as keywords: locate(center=-1.75 + 0j, zoom=50).period is 3."""
    name, given = _location(location)
    fields, (kfr,) = run_job("locate", {**options, "location": name}, ["minibrot.kfr"], given)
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
    options["pattern"], given = "-", io.BytesIO()
    if isinstance(pattern, str) and ("\n" in pattern or pattern.rstrip().endswith("!")):
        given.write(pattern.encode())
    elif pattern is None or isinstance(pattern, (str, os.PathLike)):
        options["pattern"] = pattern
    else:
        np.save(given, np.asarray(as_array(pattern)))
    fields, (end,) = run_job("life", {**options, "device": device}, ["end.mc"], given.getvalue())
    return Pattern(fields, end.decode(errors="replace"))


def census(soups: int | float, *, device: DeviceSpec = None, **options: Any) -> Result:
    """`lockstep census`, with its options as keywords: census(10_000, seed="k_mine").census.

    life(hash_soup=f"{seed}{first_soup}") replays a soup of the result.
    """
    return run("census", soups=soups, device=device, **options)


def pi(samples: int | float | None = None, *, device: DeviceSpec = None, **options: Any) -> Result:
    """`lockstep pi`, with its options as keywords: pi(10**9, seed=1).estimate."""
    return run("pi", samples=samples, device=device, **options)
