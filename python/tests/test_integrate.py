"""integrate's models, data, sweeps and paths. The program's own tests check their statistics."""
import html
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


WEIGHTS = np.array([0.5, 0.25, 2.0, 1.0])


@pytest.mark.parametrize("f", [
    lambda z: np.mean(100 * np.exp(np.cumsum(0.1 * z - 0.02))),
    lambda z: (z * WEIGHTS).sum() + WEIGHTS @ z + np.dot(z, z) + z.size,
    lambda z: np.max(np.abs(z) ** 3) + min(-z) + np.prod(z / 2) + np.sum(z**0),
    lambda z: np.where(z > 0, z, 0.5).sum() + (z > 1).any() + np.all(z < 1) + np.sum(z > 0) + np.clip(z, -1, 1)[2],
    lambda z: np.sum((z[1:] - z[:-1]) ** 2) + np.cumprod(1 + z)[-1] + (z.cumsum() * 2)[1:].mean(),
    lambda z: (2 * z if z[0] > 0 else z - 1).sum() + sum(7 // (1 + (z > 0))),
    lambda z: ((z > 0) + (z > 1)).sum() + ((z > 0) * (z < 1) + (z < -1)).sum() + (1 * (z > 0) - (z > 1)).sum(),
])
def test_vector_arithmetic_is_numpys(f):
    z = ls.integrate(lambda z: z, z=ls.normal(size=4), keep_values=True, **QUICK).values
    found = ls.integrate(f, z=ls.normal(size=4), keep_values=True, **QUICK).values
    np.testing.assert_allclose(found[:300], [f(row) for row in z[:300]], rtol=1e-12, atol=1e-12)


def test_a_vector_may_change_in_a_loop_and_a_long_one_stays_one_operation():
    def f(z):
        x, squares = z, z * z
        for i in range(3):
            x = x * 0.5 + squares[i]
        return x.sum()

    assert ls.integrate(f, z=ls.normal(size=3), **QUICK).estimate == pytest.approx(3 * 1.75, rel=0.01)
    long = ls.integrate(lambda z: np.cumsum(z * 0.01)[-1] ** 2, z=ls.bridge(size=10_000), samples=4096)
    assert long.estimate == pytest.approx(1, rel=0.05)


def test_a_vector_that_may_have_other_names_is_not_changed_in_place():
    def f(z):
        before = z
        z *= 2
        return before.sum()

    with pytest.raises(ls.TypingError, match=r"write a = a \* b"):
        ls.integrate(f, z=ls.normal(size=3), **QUICK)


def test_the_report_has_the_functions_source_and_repeats_without_it(tmp_path):
    def areas(r):
        '''In µm², if r < 1.'''
        return {"disc": math.pi * r**2, "square": 4 * r**2}

    report = ls.integrate(areas, r=ls.normal(1, 0.1), **QUICK).report
    assert "# def areas(r):" in report and "In µm², if r < 1." in html.unescape(report)
    (tmp_path / "r.html").write_text(report, encoding="utf-8")
    assert ls.integrate(model=tmp_path / "r.html", device="reference").reproduced


@pytest.mark.parametrize("f, saying", [
    (lambda z: ((z > 0) - (z > 1)).sum(), "subtract booleans"),
    (lambda z: 1 if z > 0 else 0, "neither true nor false"),
    (lambda z: (z + z[1:]).sum(), "do not go together"),
    (lambda z: math.exp(z), "a vector of 3"),
    (lambda z: (z, 1), "one number, or up to 32"),
    (lambda z: {"a b": z[0]}, "outputs' names"),
])
def test_what_numpy_refuses_of_a_vector_is_refused(f, saying):
    with pytest.raises(ls.TypingError, match=saying):
        ls.integrate(f, z=ls.normal(size=3), **QUICK)


def test_a_function_may_return_several_outputs():
    def named(a, b):
        total, gap = a + b, a - b
        return total, gap

    given = {"a": ls.gamma(2.5), "b": ls.poisson(3), **QUICK}
    for f, names in ((named, ["total", "gap"]), (lambda a, b: (a + b, a - b), ["y0", "y1"]),
                     (lambda a, b: {"s": a + b, "d": a - b}, ["s", "d"])):
        result = ls.integrate(f, **given)
        assert list(result.outputs) == names
        assert [each["estimate"] for each in result.outputs.values()] == pytest.approx([5.5, -0.5], abs=0.01)
        assert result.correlation[0][1] == pytest.approx(-0.5 / 5.5, abs=0.01)


def test_correlations_come_as_text_a_dictionary_or_a_matrix():
    import pandas

    given = {"a": ls.beta(2, 3), "k": 2, "b": ls.weibull(2), "c": ls.truncnormal(0, 1, 0, math.inf), **QUICK}
    matrix = np.array([[1, 0.5, 0], [0.5, 1, -0.3], [0, -0.3, 1]])
    frame = pandas.DataFrame(matrix[::-1, ::-1], list("cba"), list("cba"))
    forms = ["a,b=0.5", "b,c=-0.3"], {("a", "b"): "k / 4", "c,b": -0.3}, matrix, matrix.tolist(), frame
    assert len({ls.integrate("a * b * c * k", correlate=form, **given).estimate for form in forms}) == 1
    for wrong, saying in ((matrix[:2], "each of a, b, c"), (2 * matrix, "covariance"), (np.triu(matrix), "symmetric")):
        with pytest.raises(ValueError, match=saying):
            ls.integrate("a * b * c * k", correlate=wrong, **given)


def test_a_function_has_derivatives_a_budget_a_report_and_a_record(tmp_path):
    from scipy.special import ndtri

    given = {"k": 3, "n": ls.binomial(10, 0.5), "u": ls.uniform(), "unit": {"n": "<b>"}, "output": tmp_path / "r.json"}
    with pytest.warns():
        result = ls.integrate(lambda k, n, u: k * k * n + ndtri(u), derivative="k", gum=True, **given, **QUICK)
    assert result.derivatives["k"]["estimate"] == pytest.approx(30, rel=0.01)
    assert [each["sensitivity"] for each in result.gum["inputs"]] == pytest.approx([9, math.sqrt(2 * math.pi)])
    shown = result._repr_html_()
    assert "First-order budget" in shown and "<b>" not in shown and "<script" not in shown
    with pytest.warns():
        assert ls.integrate(model=tmp_path / "r.json", device="reference").reproduced is True
