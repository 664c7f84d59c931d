"""The distributions of integrate's random variables."""
from __future__ import annotations

import os
from typing import Any, NamedTuple

import numpy as np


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


def gamma(shape: float, scale: float = 1, size: int | None = None) -> Distribution:
    """By its scale, and not its rate."""
    return Distribution("gamma", (shape, scale), size)


def beta(a: float, b: float, low: float = 0, high: float = 1, size: int | None = None) -> Distribution:
    """With the shapes `a` and `b`, between `low` and `high`."""
    return Distribution("beta", (a, b, low, high), size)


def weibull(shape: float, scale: float = 1, size: int | None = None) -> Distribution:
    """SciPy's weibull_min."""
    return Distribution("weibull", (shape, scale), size)


def truncnormal(mean: float, sd: float, low: float, high: float, size: int | None = None) -> Distribution:
    """A normal distribution cut off at `low` and `high`. Unlike SciPy's, those are values, and not numbers of sds."""
    return Distribution("truncnormal", (mean, sd, low, high), size)


def poisson(mean: float, size: int | None = None) -> Distribution:
    """The count of rare events."""
    return Distribution("poisson", (mean,), size)


def binomial(n: int, p: float, size: int | None = None) -> Distribution:
    """The successes in `n` trials."""
    return Distribution("binomial", (n, p), size)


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
