"""Integrals and expectations, of formula text or of a function."""
from __future__ import annotations

from typing import Any, Callable, NamedTuple

import numpy as np

from ._commands import Result, as_text, run
from ._frontend.interpreter import Translator
from ._frontend.values import Scalar
from ._frontend.writer import Writer
from ._function import Compiled

# Any other keyword is a variable.
_OPTIONS = set(
    """samples rel_tol abs_tol max_seconds method seed precision quantiles correlate output verify device
    kernel_shape""".split()
)


class Distribution(NamedTuple):
    """Of a random variable of integrate. With a `size` it is a vector of independent ones."""

    name: str
    parameters: tuple[float, ...]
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


def _declaration(name: str, value: Any) -> str:
    if isinstance(value, Distribution):
        return f"{name}{'' if value.size is None else f'[{value.size}]'}~{value.name}({as_text(value.parameters)})"
    if isinstance(value, (tuple, list)) and len(value) == 2:
        return f"{name}=({value[0]})..({value[1]})"
    if not isinstance(value, (int, float, np.integer, np.floating, str)):
        raise TypeError(f"{name} must be an interval such as (0, 1), a distribution such as normal(0, 1), or a number")
    return f"{name}={value}"


def _text_of(function: Compiled, variables: dict[str, Any], w: Writer) -> str:
    t = Translator(w)

    def symbol(name: str) -> Any:
        value = variables[name] if name in variables else function._parameters[name].default
        if name not in variables and value is function._parameters[name].empty:
            raise TypeError(
                f"{function.__name__} has the parameter {name}; give it an interval, a distribution or a value"
            )
        if name not in variables:
            return t.lift(value)
        if isinstance(value, (int, np.integer)):
            return w.let(np.dtype("int64"), f"int64({name})")
        if isinstance(value, Distribution) and value.size is not None:
            return tuple(Scalar(w.real, f"{w.real.name}({name}[{place}])") for place in range(value.size))
        return w.let(w.real, f"{w.real.name}({name})")

    result: Any = function._value(t, [symbol(name) for name in function._parameters], w.real)
    return w.text(result.text)


def integrate(f: str | Callable[..., Any], /, **keywords: Any) -> Result:
    """`lockstep mc`: integrate(f, x=(0, 1), z=normal(0, 1), k=2.5, rel_tol=1e-4).estimate.

    `f` is formula text, or a function whose parameters are the variables. A pair is an interval to integrate over, a
    distribution is averaged over, and a number is a constant. The command's options are keywords too.
    """
    options = {name: value for name, value in keywords.items() if name in _OPTIONS}
    variables = {name: value for name, value in keywords.items() if name not in _OPTIONS}
    declarations = [_declaration(name, value) for name, value in variables.items()]
    text = f if isinstance(f, str) else _text_of(Compiled(f), variables, Writer(options.get("precision", "double")))
    return run("mc", text, *declarations, **options)
