"""What a function may do. Plain Python is the judge, wherever its numbers are Numba's."""
import cmath
import math

import numpy as np
import pytest
import random_functions

import lockstep as ls

pytestmark = pytest.mark.usefixtures("reference")
WEIGHTS = np.array([[1.5, 2], [3, 4]])
PAIRS = ((1, 2), (3, 4), (5, 6))


def scaled(x, factor=2, *, shift=0):
    return x * factor + shift


def nested_loops(n):
    total = 0
    for i in range(n):
        for j in range(i, -1, -2):
            if j == 5:
                break
            if (i + j) % 3 == 0:
                continue
            total += i * j
        else:
            total += 1000
            if total > 6000:
                return -total
    return total


def value_from_the_pass_before(n):
    total = 0
    for i in range(n):
        if i > 0:
            total += before  # noqa: F821
        before = i * 0.5  # noqa: F841
    return total


def fibonacci(n):
    a, b = 0, 1
    while True:
        if n <= 0:
            return a
        a, b, n = b, a + b, n - 1


def changes_type(n):
    x = n
    x = x / 4
    x = (x, x > 1)
    return x[0] if x[1] else -1


def runs_through_tuples(n):
    total = 0
    for place, ((a, b), c) in enumerate(zip(PAIRS, reversed(range(n))), 1):
        total += place * a + b * c
    for row in WEIGHTS:
        total += sum(row) + row[-1]
    return total


def loop_variable_outlives_the_loop(n):
    i = -7
    for i in range(2, n, 3):
        pass
    return i


def becomes_complex(n):
    z = 1
    for _ in range(n):
        z = z * (0.5 + 1j) / (n - 2j)
    return z


@pytest.mark.parametrize(
    "function",
    [
        nested_loops,
        value_from_the_pass_before,
        fibonacci,
        changes_type,
        runs_through_tuples,
        loop_variable_outlives_the_loop,
        becomes_complex,
        lambda n: n and 7 or 3,
        lambda n: 2 < n <= 9 != n,
        lambda n: n in (1, 5) or n not in {0, 1, 2, 3, 4, 5, 6, 7},
        lambda n: scaled(n) + scaled(n, shift=1) + scaled(factor=n, x=3),
        lambda n: WEIGHTS[n % 2, -1] + WEIGHTS.T[0][n // 7] + WEIGHTS.sum() + WEIGHTS.size + PAIRS[n % 3][1],
        lambda n: divmod(n - 5, 3)[0] + math.gcd(n, 12) + max(n, 3, 5) + min((n, 4)) + pow(2, n) + len([n, n]),
        lambda n: round(n / 7, 2) + round(n / 2) + math.ceil(n / 3) + math.log(n + 1, 2) + 1.5**n + 2.0**-n,
        lambda n: math.erf(n / 9) + math.hypot(n, 1) + np.arctan2(n, 2) + np.clip(n, 2, 5) + np.sign(n - 3) + math.e,
        lambda n: cmath.exp(n * 1j)
        + cmath.sqrt(complex(3 - n, 1))
        + cmath.cos(1j + n)
        + (n + 1j) ** 3
        + (1j + n) ** 0.5,
        lambda n: abs(n + 2j) + cmath.phase(n - 1j) + (n + 1j).conjugate().imag + (n + 0j == 3) + (float("inf") > n),
    ],
)
def test_a_function_gives_what_python_gives(function):
    np.testing.assert_allclose(ls.vectorize(function)(np.arange(13)), [function(n) for n in range(13)], rtol=1e-13)


def test_every_python_compiles_random_functions_alike():
    """The sum is of results that tools/python-sweep compares with Numba's."""
    inputs, total = random_functions.inputs(), 0
    for seed in range(30):
        f = random_functions.make(seed)
        total += sum(ls.vectorize(lambda i, u, x, y: f(i, u, x, y)[0])(*inputs).tolist()) * (seed + 1)
    assert total == 4812553


def test_a_closure_is_frozen_when_it_is_compiled():
    factor = 3
    triple = ls.vectorize(lambda x: factor * x)
    assert triple(2) == 6
    factor = 4
    assert triple(2) == 6


def test_single_precision_has_no_doubles():
    assert ls.vectorize(lambda n: math.exp(n / 3) * 0.5, precision="single")(np.arange(2)).dtype == np.float32


@pytest.mark.parametrize(
    "body, advice",
    [
        ("y = np.zeros(3)", "local.array"),
        ("print(x)", "store the value in an array"),
        ("y = [i for i in range(3)]", "write a loop"),
        ("y = {1: x}", "use a tuple"),
        ("y = np.random.rand()", "lockstep.random"),
        ("y = math.gamma(x)", "docs/python.md"),
        ("y = f(x - 1)", "cannot call itself"),
        ("y = missing", "missing is not defined"),
        ("y = x << 1", r"write int\("),
        ("y = (1, 2)[x]", "must be a whole number"),
        ("y = (1, 2)[2]", "out of bounds"),
        ("y = 1j < x", "complex numbers have no <"),
        ("y = math.sqrt(x, 2)", "takes 1 argument"),
        ("y = ls.grid(1)", "only under jit"),
        ("assert x", "only under jit"),
        ("y = (1, 2) if x else 3; y + 1", "on one way"),
        ("import os", "outside the function"),
        ("y = 'a' + x", "expected a number"),
    ],
)
def test_what_is_unsupported_is_refused_at_its_line_with_what_to_write(body, advice):
    names = {"np": np, "math": math, "ls": ls}
    exec(compile(f"def f(x):\n    z = x + 1\n    {body}\n    return z", "<cell>", "exec"), names)
    with pytest.raises(ls.TypingError, match=f'File "<cell>", line 3, in f: .*{advice}') as caught:
        ls.vectorize(names["f"])(1.0)
    assert caught.value.lineno == 3


def test_a_mistake_in_a_called_function_has_that_functions_line():
    def guarded(x):
        y = x
        try:
            return 1 / y
        except ZeroDivisionError:
            return 0

    with pytest.raises(ls.TypingError, match="in guarded: try and with"):
        ls.vectorize(lambda x: guarded(x))(1)
    with pytest.raises(ls.TypingError, match="in scaled: expected a number, and this is None\n    return x \\* factor"):
        ls.vectorize(lambda x: scaled(x, None))(1)


def test_a_way_without_a_result_is_refused():
    def partial(x):
        if x > 0:
            return x

    with pytest.raises(ls.TypingError, match="int64 on one way.*None|None on one way.*int64"):
        ls.vectorize(partial)(1)
