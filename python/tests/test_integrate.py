"""integrate's models, data, sweeps and paths. The program's own tests check their statistics."""
import math
from pathlib import Path

import numpy as np
import pytest

import lockstep as ls

QUICK = {"samples": 4096, "device": "reference"}


def test_a_function_with_a_loop_over_a_path_gives_its_texts_result_in_each_row():
    def f(z, w, k):
        s = 0.0
        for t in range(4):
            s = s * k + w[t] * z[t]
        return s * s

    given = {"z": ls.bridge(size=4), "w": np.array([1, 2, 3, 4]), "k": 1, "sweep": {"k": [0, 0.5]}, **QUICK}
    rows = ls.integrate(f, **given).rows
    assert rows == ls.integrate("s = 0; for t in range(4) { s = s * k + w[t] * z[t]; } s * s", **given).rows
    assert [row["estimate"] for row in rows] == pytest.approx([16, 16 + 9 / 4 + 4 / 16 + 1 / 64], rel=0.02)


def test_a_model_gives_its_outputs_with_their_budgets_and_its_values():
    model = Path(__file__).parents[2] / "examples/models/impedance.toml"
    with pytest.warns(match="one group"):
        result = ls.integrate(model=model, V=ls.normal(10, 0.0032), budget=True, keep_values=True, **QUICK)
    assert result.values.shape == (4096, 3)
    assert result.outputs["Z"]["estimate"] == pytest.approx(10 / 19.661e-3)
    assert result.outputs["Z"]["budget"][0]["inputs"] == ["V", "I", "phi"]
    with pytest.raises(TypeError, match="either"):
        ls.integrate("x", model=model)


def test_data_and_each_distribution_have_their_spread():
    data = np.random.default_rng(0).normal(size=50_000)  # too many for a command line
    for distribution, sd in [
        (ls.resample(data), data.std()),
        (ls.arcsine(-1, 1), math.sqrt(1 / 2)),
        (ls.trapezoid(0, 2, 0.5), math.sqrt(1.25 / 6)),
        (ls.ctrap(-1, 1, 0.5), math.sqrt(1 / 3 + 0.25 / 9)),
        (ls.gamma(4, 0.5), 1),
    ]:
        assert ls.integrate("x", x=distribution, **QUICK).sd == pytest.approx(sd, rel=0.02)


def test_a_coverage_interval():
    result = ls.integrate("x", x=ls.exponential(1), coverage=0.9, samples=2**17, device="reference")
    assert result.shortest_interval == pytest.approx([0, math.log(10)], abs=0.002)


def test_a_parameter_with_the_name_of_an_option_is_refused():
    with pytest.raises(TypeError, match="digits is an option"):
        ls.integrate(lambda x, digits=1: x * digits, x=(0, 1), digits=2, **QUICK)
