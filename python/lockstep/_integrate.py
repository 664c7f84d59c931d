"""Integrals and expectations, of formula text or of a function."""
from __future__ import annotations

import io
import os
from typing import Any, Callable, Mapping, NamedTuple

import numpy as np

from ._arrays import as_array
from ._commands import Result
from ._errors import diagnostic_of
from ._frontend.translator import Translator
from ._frontend.values import Scalar
from ._frontend.writer import Writer
from ._function import Compiled
from ._jobs import as_text, jobs, run_job


class Distribution(NamedTuple):
    """Of a random variable of integrate. With a `size` it is a vector of independent ones."""

    name: str
    parameters: tuple[Any, ...]
    size: int | None


def uniform(low: float = 0, high: float = 1, size: int | None = None) -> Distribution:
    """Unlike an interval's, its length does not count."""
    return Distribution("uniform", (low, high), size)


def normal(mean: float = 0, sd: float = 1, size: int | None = None) -> Distribution:
    """Gauss's distribution."""
    return Distribution("normal", (mean, sd), size)


def lognormal(mean: float = 0, sd: float = 1, size: int | None = None) -> Distribution:
    """`mean` and `sd` are those of the logarithm."""
    return Distribution("lognormal", (mean, sd), size)


def triangular(low: float, mode: float, high: float, size: int | None = None) -> Distribution:
    """A density that rises in a line to `mode`, and falls again."""
    return Distribution("triangular", (low, mode, high), size)


def exponential(mean: float = 1, size: int | None = None) -> Distribution:
    """By its mean, and not its rate."""
    return Distribution("exponential", (mean,), size)


def bernoulli(p: float, size: int | None = None) -> Distribution:
    """1 with the probability `p`, else 0."""
    return Distribution("bernoulli", (p,), size)


def student_t(df: float, location: float = 0, scale: float = 1, size: int | None = None) -> Distribution:
    """Student's t with `df` degrees of freedom."""
    return Distribution("t", (df, location, scale), size)


def arcsine(low: float, high: float, size: int | None = None) -> Distribution:
    """That of a sine wave between the two at a random time."""
    return Distribution("arcsine", (low, high), size)


def trapezoid(low: float, high: float, top: float, size: int | None = None) -> Distribution:
    """Symmetric, with a top that is the share `top` of the base."""
    return Distribution("trapezoid", (low, high, top), size)


def ctrap(low: float, high: float, d: float, size: int | None = None) -> Distribution:
    """JCGM 101's curvilinear trapezoid: uniform between limits that are known only to within `d`."""
    return Distribution("ctrap", (low, high, d), size)


def gamma(shape: int, scale: float = 1) -> Distribution:
    """With a whole number as its shape."""
    return Distribution("gamma", (shape, scale), None)


def bridge(mean: float = 0, sd: float = 1, *, size: int) -> Distribution:
    """Independent normal steps, drawn by a Brownian bridge, with which Sobol's points pay on a long path."""
    return Distribution("bridge", (mean, sd), size)


def resample(data: Any, size: int | None = None) -> Distribution:
    """Draws with replacement from some numbers, or from a CSV file's column, as in "readings.csv:volts".

    The masked elements of an array are left out.
    """
    if not isinstance(data, (str, os.PathLike)):
        if np.iscomplexobj(data):
            raise TypeError("resample draws real numbers; pass .real, .imag or abs()")
        is_masked = isinstance(data, np.ma.MaskedArray)
        data = np.asarray(data.compressed() if is_masked else data, float).ravel()
    return Distribution("resample", (data,), size)


def _declaration(name: str, value: Any) -> str:
    if isinstance(value, Distribution):
        parameters = value.parameters
        if value.name == "resample" and isinstance(parameters[0], np.ndarray):
            parameters = (repr(parameters[0].tolist()),)
        return f"{name}{'' if value.size is None else f'[{value.size}]'}~{value.name}({as_text(parameters)})"
    if isinstance(value, np.ndarray) and value.ndim == 1:
        return f"{name}=[{as_text(as_array(value))}]"
    if isinstance(value, (tuple, list)) and len(value) == 2:
        return f"{name}=({value[0]})..({value[1]})"
    if not isinstance(value, (int, float, np.integer, np.floating, str)):
        raise TypeError(
            f"{name} must be an interval such as (0, 1), a distribution such as normal(0, 1), or a number, "
            "or NumPy's vector of constants"
        )
    return f"{name}={value}"


def _translate(f: Callable[..., Any], variables: dict[str, Any], options: dict[str, Any], w: Writer) -> str:
    """Returns the name of the result."""
    function, t = Compiled(f), Translator(w, {})

    def symbol(name: str) -> Any:
        if name in options and name not in variables and options[name] != []:
            raise TypeError(f"{name} is an option of integrate; give the parameter of {function.__name__} another name")
        value = variables[name] if name in variables else function._parameters[name].default
        if name not in variables and value is function._parameters[name].empty:
            raise TypeError(
                f"{function.__name__} has the parameter {name}; give it an interval, a distribution or a value"
            )
        if name not in variables:
            return t.lift(value)
        if isinstance(value, (int, np.integer)):
            if float(value) != int(value):
                raise ValueError(f"a constant is a float64, which cannot hold {name}={value}; write it in the function")
            return w.let(np.dtype("int64"), f"int64({name})")
        if isinstance(value, (Distribution, np.ndarray)) and value.size is not None:
            return tuple(Scalar(w.real, f"{w.real.name}({name}[{place}])") for place in range(value.size))
        return w.let(w.real, f"{w.real.name}({name})")

    result: Any = function._value(t, [symbol(name) for name in function._parameters], w.real, f)
    return str(result.text)


def _run_function(w: Writer, result: str, run: Callable[[str], Result]) -> Result:
    """A check that fails makes the sample NaN, which ends the run. It is that check, if it can also make it inf."""

    def run_with(infinite: int) -> Result:
        return run(w.text(result, lambda number: f"{w.real.name}({'inf' if number == infinite else 'nan'})"))

    try:
        return run_with(0)
    except ValueError as error:
        for number, check in enumerate(w.checks if diagnostic_of(error).kind == "nan" else [], 1):
            try:
                run_with(number)
            except ValueError as other:
                if diagnostic_of(other).kind == "infinite":
                    raise check.error() from None
        raise


def _sweeps(sweep: Any) -> list[str]:
    if isinstance(sweep, Mapping):
        return [f"{name}={as_text(np.atleast_1d(values))}" for name, values in sweep.items()]
    return [sweep] if isinstance(sweep, str) else list(sweep or ())


def integrate(f: str | Callable[..., Any] | None = None, /, **keywords: Any) -> Result:
    """`lockstep mc`: integrate(f, x=(0, 1), z=normal(0, 1), k=2.5, rel_tol=1e-4).estimate.

    `f` is formula text, or a function whose parameters are the variables; model="file.toml" takes its place. A pair is
    an interval to integrate over, a distribution is averaged over, and a number or NumPy's vector is a constant. The
    command's options are keywords too, with sweep={"k": [1, 2]}. With keep_values=True, `values` has the samples.
    """
    names = {name for name, row in jobs()["mc"].items() if not row["positional"]} | {"keep_values"}
    options = {name: value for name, value in keywords.items() if name in names}
    variables = {name: value for name, value in keywords.items() if name not in names}
    options["sweep"] = _sweeps(options.get("sweep"))
    files = ["values.npy"] if options.pop("keep_values", False) else []
    if (f is None) == (options.get("model") is None):
        raise TypeError("integrate takes either a formula or a function, or model=")

    def run(text: str | None) -> Result:
        declarations = [_declaration(name, value) for name, value in variables.items()]
        fields, contents = run_job("mc", {**options, "formula": text, "variable": declarations}, files)
        return Result({**fields, **{"values": np.load(io.BytesIO(each)) for each in contents}})

    if not callable(f):
        return run(f)
    swept = {each.partition("=")[0].strip(): 0.0 for each in options["sweep"]}
    w = Writer(options.get("precision", "double"))
    return _run_function(w, _translate(f, {**variables, **swept}, options, w), run)
