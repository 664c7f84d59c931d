"""Seeded random functions f(i, u, x, y) of an int64, a uint8, a float32 and a real y, with no source file.

They keep to operations that Numba defines for every value, and that are exactly rounded.
"""
import math
import random

import numpy as np

WHOLE, REAL = ["i", "u", "j", "k"], ["x", "y", "v", "w"]


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.loops = 0

    def pick(self, depth, leaves, forms):
        if depth == 0 or self.random.random() < 0.15:
            return str(self.random.choice(leaves))
        parts = {"W": self.whole, "R": self.real, "C": self.condition}
        return "(" + "".join(parts[c](depth - 1) if c in parts else c for c in self.random.choice(forms)) + ")"

    def whole(self, depth):
        forms = ["W + W", "W - W", "W * W", "W // (W & 7 | 1)", "W % (W & 15 | 1)", "W // -3", "W % -5", "W & W",
                 "W | W", "W ^ W", "W << (W & 7)", "W >> (W & 31)", "-W", "~W", "abs(W)", "min(W, W)", "max(W, W)",
                 "W if C else W", "W ** 2", "np.int8(W) + 0", "np.uint16(W) - 1", "np.int32(W) * 3", "int(bounded(R))",
                 "C + 1", "math.floor(bounded(R))", "round(bounded(R))", "(W, W, 4)[W % 3]", "helper(W, W)[1]"]
        return self.pick(depth, ["i", "(u + 0)", "j", "k", 0, 1, 2, 7, 100], forms)

    def real(self, depth):
        forms = ["R + R", "R - R", "R * R", "R + W", "R * u", "R / (abs(R) + 1)", "W / 3", "-R", "abs(R)", "R ** 2",
                 "R ** 3", "math.sqrt(abs(R))", "np.float32(R)", "R if C else R", "np.floor(R)", "np.minimum(R, R)",
                 "R % 2.5", "max(bounded(R), bounded(R))", "(complex(R, R) * complex(R, 2)).imag"]
        return self.pick(depth, [*REAL, 0.5, 3.0, "np.float32(0.1)"], forms)

    def condition(self, depth):
        forms = ["W < W", "W == W", "R <= R", "R > W", "C and C", "C or C", "not C", "0 < W <= W", "W % 2 != 0",
                 "C ^ C"]
        return self.pick(depth, ["(i > 3)", "(x < y)", "(j != k)"], forms)

    def block(self, depth, in_loop):
        return [line for _ in range(self.random.randint(1, 3)) for line in self.statement(depth, in_loop)]

    def statement(self, depth, in_loop):
        def inner(looping=in_loop):
            return ["    " + line for line in self.block(depth - 1, looping)]

        kind = self.random.choice(["whole", "real", "swap", "leave"] + ["if", "if", "for", "while"] * (depth > 0))
        if kind == "whole":
            return [f"{self.random.choice('jk')} {self.random.choice(['=', '+=', '^='])} {self.whole(2)}"]
        if kind == "real":
            return [f"{self.random.choice('vw')} {self.random.choice(['=', '-='])} {self.real(2)}"]
        if kind == "swap":
            return [self.random.choice(["j, k = k, j + 1", "v, w = w, v", "j, k = helper(k, j)"])]
        if kind == "leave":
            ways = ["return j, v + 0.0"] + ["break", "continue"] * 2 * in_loop
            return [f"if {self.condition(2)}:", "    " + self.random.choice(ways)]
        otherwise = ["else:", *inner()] if self.random.random() < 0.4 else []
        if kind == "if":
            return [f"if {self.condition(2)}:", *inner(), *otherwise]
        self.loops += 1
        n = f"n{self.loops}"
        if kind == "for":
            span = self.random.choice(["3", f"{self.whole(1)} % 5", "4, i % 3, -1", "-2, u % 7, 2"])
            return [f"for {n} in range({span}):", f"    k += {n}", *inner(True), *otherwise]
        return [f"{n} = 0", f"while {n} < 5 and {self.condition(1)}:", f"    {n} += 1", *inner(True), *otherwise]

    def source(self):
        body = self.block(3, False) + self.block(2, False)
        lines = ["j, k, v, w = 1, i, x, y", *body, "return j + 3 * k, v + w + 0.0"]
        return "def f(i, u, x, y):\n" + "".join(f"    {line}\n" for line in lines)


def bounded(x):
    return x if abs(x) < 1000 else x.real * 0 if abs(x) < 1e30 else np.float32(1)


def helper(a, b):
    if a > b:
        return b, a
    return a + 1, b


def make(seed, decorate=lambda function: function):
    """The function gives a whole number and a real one."""
    names = {"np": np, "math": math, "bounded": decorate(bounded), "helper": decorate(helper)}
    exec(Generator(seed).source(), names)
    return decorate(names["f"])


def inputs(count=41, real=np.float64):
    rng = np.random.default_rng(0)
    x, y = rng.normal(0, 5, (2, count))
    i, u = rng.integers(-9, 30, count), rng.integers(0, 256, count)
    return i, u.astype(np.uint8), x.astype(np.float32), y.astype(real)


def joined(seeds):
    """One function of a seed's place, a part's and the inputs, so that a device compiles once for them all."""
    names = {f"f{place}": make(seed) for place, seed in enumerate(seeds)}
    cases = "".join(f"    if which == {place}: j, v = f{place}(i, u, x, y)\n" for place in range(len(seeds)))
    exec(f"def f(which, part, i, u, x, y):\n{cases}    return (v, j % 65521, j >> 44)[part]", names)
    return names["f"], np.arange(len(seeds))[:, None, None], np.arange(3)[:, None]
