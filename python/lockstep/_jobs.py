"""Running a job by its name and settings, which the library declares."""
from __future__ import annotations

import ctypes
import functools
import os
from ctypes import byref, c_char_p, c_size_t, c_void_p
from typing import Any, Iterator, Mapping, Sequence

import numpy as np

from . import _library
from ._devices import if_open, spec_of


@functools.lru_cache(maxsize=None)
def jobs() -> dict[str, dict[str, dict[str, Any]]]:
    """The settings of each job, by their keywords."""
    table = read_json(_library.library().lockstep_jobs())
    return {job["name"]: {row["name"].replace("-", "_"): row for row in job["settings"]} for job in table}


def read_json(text: bytes) -> Any:
    import json  # which a program that runs no job need not wait for

    def with_numbers(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(with_numbers, value))
        if isinstance(value, dict):
            return {name: each if name == "seed" else with_numbers(each) for name, each in value.items()}
        return float(value) if value in ("nan", "inf", "-inf") else value

    return with_numbers(json.loads(text))


def as_text(value: Any, separator: str = ",") -> str:
    if isinstance(value, float) and value.is_integer() and 0 < value < 2**64:  # 1e6 may be a count
        value = int(value)
    if isinstance(value, complex):
        value = value.real, value.imag
    if isinstance(value, (tuple, list, np.ndarray)):
        return separator.join(as_text(each) for each in value)
    return str(os.fspath(value) if isinstance(value, os.PathLike) else value)


def _settings(job: str, keywords: Mapping[str, Any]) -> Iterator[str]:
    for name, value in keywords.items():
        row = jobs()[job].get(name, {})
        if value is None or (value is False and not row.get("switch")):
            continue
        for each in value if isinstance(value, list) and row.get("repeatable") else [value]:
            text = f"{name}={as_text(each, 'x' if row.get('form', '').startswith('WxH') else ',')}"
            if "\0" in text:
                raise ValueError(f"{name}= cannot hold a NUL character")
            yield text


def _list_of(texts: Sequence[str]) -> tuple[Any, int]:
    return (c_char_p * len(texts))(*map(os.fsencode, texts)), len(texts)


def run_job(
    job: str, keywords: Mapping[str, Any], outputs: Sequence[str] = (), given: bytes | None = None
) -> tuple[dict[str, Any], list[bytes]]:
    """Returns the job's JSON, and the contents of `outputs`. `given` is the contents of the file that is called "-"."""
    library, settings, outcome = _library.library(), dict(keywords), c_void_p()
    spec = spec_of(settings.pop("device", None))
    handle = if_open(spec)
    if handle is None and spec:  # the library opens it, unless the job needs none
        settings["device"] = spec
    request = _library.struct("job_request")(
        job.encode(),
        *_list_of(list(_settings(job, settings))),
        ctypes.cast(c_char_p(given), c_void_p),
        len(given or b""),
        *_list_of(outputs),
    )
    try:
        _library.call("run", handle, byref(request), _library.options(), byref(outcome), keeps=given)
        size, contents = c_size_t(), []
        for index in range(len(outputs)):
            address = library.lockstep_outcome_output(outcome, c_size_t(index), byref(size))
            contents.append(bytes((ctypes.c_char * size.value).from_address(address)))
        return read_json(library.lockstep_outcome_json(outcome)), contents
    finally:
        library.lockstep_outcome_free(outcome)
