"""The advice in the errors of formulas, map, stencil, rows and mc leads to the answer."""
import re
import shlex

import numpy as np
from numpy.testing import assert_allclose

from support import ROOT, faulty
from test_arrays import REFERENCE, ArrayTest

X = np.array([1.0, 2, 4, 9])


class Advice(ArrayTest):
    def follow(self, command, cases, *common, key="result", rtol=1e-14):
        """Each case: the words that fail, what the message says, the words that do as it says, and their answer."""
        for wrong, saying, mended, answer in cases:
            with self.subTest(wrong):
                self.refused(command, *shlex.split(wrong), *common, saying=saying)
                assert_allclose(np.array(self.json(command, *shlex.split(mended), *common)[key], float), answer, rtol)

    def test_formulas(self):
        self.follow("map", [
            ("k*x", "give it a value, as in k=", "k*x k=2", 2 * X),
            ("sqr(x)", "did you mean 'sqrt'", "sqrt(x)", np.sqrt(X)),
            ("sqrt", "write sqrt(...)", "sqrt(x)", np.sqrt(X)),
            ("2x", "product with *", "2*x", 2 * X),
            ("x(x+1)", "x * (...)", "'x * (x+1)'", X * (X + 1)),
            ("x*1e999", "write 0 or inf", "x*inf", X * np.inf),
            ("x+0b11", "in decimal", "x+3", X + 3),
            ("x*2j", "parts separately", "x*2", 2 * X),
            ("x.clip(0,3)", "clip(x, 0, 1)", "clip(x,0,3)", X.clip(0, 3)),
            ("np.clip(x,3,None)", "max(x, low)", "max(x,3)", X.clip(3, None)),
            ("x.sum()", "--reduce sum", "x --reduce sum", 16),
            ("x@x", "x * y with --reduce sum", "x*x --reduce sum", X @ X),
            ("np.dot(x,x)", "x * y with --reduce sum", "x*x --reduce sum", X @ X),
            ("np.sum(x,axis=0)", "--reduce OP --axis K", "x --reduce sum --axis 0", 16),
            ("max(x)", "--reduce max", "x --reduce max", 9),
            ("mean(x)", "--reduce mean", "x --reduce mean", 4),
            ("cumsum(x)", "--scan sum", "x --scan sum", X.cumsum()),
            ("round(x/7,2)", "round(x * 10^n) / 10^n", "'round(x/7 * 10^2) / 10^2'", (X / 7).round(2)),
            ("log(x,2)", "log(x) / log(b)", "log(x)/log(2)", np.log2(X)),
            ("atan(x,2)", "atan2(y, x)", "atan2(x,2)", np.arctan2(X, 2)),
            ("hypot(x,x,x)", "hypot(hypot(", "hypot(hypot(x,x),x)", X * 3**0.5),
            ("sinc(x/7)", "x == 0 ? 1 : sin(pi*x) / (pi*x)",
             "'x = x/11; x == 0 ? 1 : sin(pi*x) / (pi*x)'", np.sinc(X / 11)),
            ("logaddexp(x,2)", "max(a, b) + log1p(exp(-abs(a - b)))",
             "max(x,2)+log1p(exp(-abs(x-2)))", np.logaddexp(X, 2)),
            ("heaviside(x-2,0.5)", "x == 0 ? h : x > 0", "'x-2 == 0 ? 0.5 : x-2 > 0'", np.heaviside(X - 2, 0.5)),
            ("(" * 120 + "x" + ")" * 120, "name the inner", f"n={'(' * 60}x{')' * 60};{'(' * 60}n{')' * 60}", X),
            ("x&1", "or a cast", "int(x)&1", [1, 0, 0, 1]),
            ("x<<1", "use a cast", "int(x)<<1", 2 * X),
            ("x>1&x<9", "(x > 0) & (x < 1)", "(x>1)&(x<9)", [0, 1, 1, 0]),
            ("x==2==x", "add parentheses or &&", "x==2&&2==x", [0, 1, 0, 0]),
            ("x+1=2", "expected ==", "x+1==2", [1, 0, 0, 0]),
            ("x --reduce sum --axis 1", "give -1 to 0", "x --reduce sum --axis -1", 16),
        ], "x=[1.,2,4,9]", *REFERENCE)

    def test_operators(self):
        self.follow("map", [
            ("x --reduce stdev", "write std", "x --reduce std", X.std()),
            ("x --reduce np.sum", "write sum", "x --reduce sum", 16),
            ("x --scan cumprod", "write prod", "x --scan prod", X.cumprod()),
            ("x --reduce Maximum", "write max", "x --reduce max", 9),
            ("x --reduce avg", "write mean", "x --reduce mean", 4),
            ("x>8 --reduce or", "write any", "x>8 --reduce any", 1),
            ("x>8 --reduce and", "write all", "x>8 --reduce all", 0),
            ("int(x) --reduce xor", "'xor(a, b)'", "int(x) --reduce 'xor(a, b)'", 14),
            ("int(x) --reduce a^b", "xor(a, b)", "int(x) --reduce 'xor(a, b)'", 14),
            ("sqrt(x-2) --reduce fmin", "write nanmin", "sqrt(x-2) --reduce nanmin", 0),
            ("x --reduce 'histogram(2,0)'", "(BINS, LOW, HIGH)", "x --reduce 'histogram(2,0,9)'", [3, 1]),
            ("x --scan argmax", "as a reduction", "x --reduce argmax", 3),
            ("x-2 --reduce count", "'x != 0'", "'x-2 != 0' --reduce sum", 3),
            ("x --reduce norm", "'hypot(a, b)'", "x --reduce 'hypot(a, b)'", np.linalg.norm(X)),
            ("x k=5 --scan min(a+b,k)", "write a constant as a number", "x --scan min(a+b,5)", [1, 3, 5, 5]),
        ], "x=[1.,2,4,9]", *REFERENCE)

    def test_a_recurrence_runs_as_a_scan_and_as_rows(self):
        x = "x=[1.,2,3,4,5,6,7,8]"
        assert_allclose(self.json("map", "x", x, "--scan", "0.9*a+0.1*b", "--verify")["result"][-1], 3.3046721)
        job = ("rows", ROOT / "examples/exponential_average.cl", "--signature", "(n),()->(n)", x, "keep=0.9")
        assert_allclose(self.json(*job)["result"][-1], 3.3046721)

    def test_stencils(self):
        self.refused("map", "x[1]", "x=[1,2]", saying="`lockstep stencil`")
        self.refused("map", "np.diff(x)", "x=[1,2]", saying="x[1] - x[0]")
        self.lockstep("map", "x", "x=[1,2]", "--dtype", "float32", "-o", "x.npy", *REFERENCE)
        self.follow("stencil", [
            ("x[1]-x[0] x=1", "must be an array", "x[1]-x[0] x=[1,4]", [3, 0]),
            ("x[1] x=[1,2] --value 0.5", "floats with --dtype", "x[1] x=[1,2] --value 0.5 --dtype float32", [2, 0.5]),
            ("x[1] x=[1,2] --border constant --value 0.5", "an input: by `lockstep map`",
             "x[1] x=x.npy --border constant --value 0.5", [2, 0.5]),
        ], *REFERENCE)

    def test_rows(self):
        self.write("f.cl", "void row(IN0 a, global OUT0* b, const long m) { b[m - 1] = a; }")
        self.inputs(h=np.array(2, "float16"))
        self.lockstep("map", "h", "h=h.npy", "--dtype", "float32", "-o", "f.npy", *REFERENCE)
        self.follow("rows", [
            ("f.cl a=f.npy", "--dim m=N", "f.cl a=f.npy --dim m=2", [0, 2]),
            ("f.cl --dim m=2", "one NAME=INPUT for each", "f.cl a=f.npy --dim m=2", [0, 2]),
            ("f.cl a=h.npy --dim m=2", "map --dtype float32", "f.cl a=f.npy --dim m=2", [0, 2]),
        ], "--signature", "()->(m)")

    def test_mc(self):
        self.follow("mc", [
            ("k*x x=0..1", "give it a value", "k*x x=0..1 k=2", 1),
            ("z z=normal(1,1)", "written with ~", "z z~normal(1,1)", 1),
            ("y x=0..1 y~normal(x,2)", "goes into the formula", "'y = x + 2*z; y' x=0..1 z~normal(0,1)", 0.5),
            ("x x=0..k k=2", "constants before it", "x k=2 x=0..k", 2),
            ("z z[2]=0..1", "sum, prod, mean", "sum(z) z[2]=0..1", 1),
            ("z[2] z[2]=0..1", "from -1 for the last", "z[-1] z[2]=0..1", 0.5),
            ("x x=0...5", "0..0.5 or 0..5", "x x=0..5", 12.5),
            ("k*x x=0..1 k[2]=2", "or a list such as [1, 2]", "k[1]*x x=0..1 k=[1,2]", 1),
            ("z z~normal(1)", "normal(mean, sd)", "z z~normal(1,1)", 1),
            ("+".join("x" * 50_002) + " x=0..1", "use a vector", "sum(z) z[9]=0..1", 4.5),
            ("x x", "write it as x=0..1", "x x=0..1", 0.5),
            ("sqrt(x) x=-1..1", "guard it with ?:", "'x > 0 ? sqrt(x) : 0' x=-1..1", 2 / 3),
            ("x x=0..1 --rel-tol 1e-20", "loosen it", "x x=0..1 --rel-tol 1e-3", 0.5),
        ], "--samples", 16384, *REFERENCE, key="estimate", rtol=0.01)


class Room(ArrayTest):
    def jobs_built(self):
        sources = [path.read_text() for path in self.aside.glob("*.cl")]
        return sum(bool(re.search(r"kernel void (stencil|lockstep_rows|integrate)\(", text)) for text in sources)

    def test_a_job_that_cannot_fit_is_refused_before_any_build(self):
        small = {"env": faulty(device="small-buffers", sources=self.aside)}
        self.inputs(wide=np.zeros((3, 40000)), tall=np.zeros((40000, 3)))
        self.write("f.cl", "void row(global const IN0* a, global OUT0* b, const long n) {}")
        for words, saying in [
            ("stencil m[1,0] m=tall.npy --steps 2 --verify -o a.npy", "take one step at a time"),
            ("stencil m[1,0] m=wide.npy --verify -o a.npy", "make the longest axis the first"),
            ("rows f.cl --signature (n)->() m=wide.npy", "in one buffer"),
            ("mc sum(z) z[99]=0..1", "in one buffer"),
        ]:
            self.refused(*words.split(), saying=saying, status=3, **small)
        self.assertEqual(self.jobs_built(), 0)
        self.lockstep("stencil", "m[1,0]", "m=tall.npy", "--verify", "-o", "a.npy", **small)
        self.assertEqual(self.jobs_built(), 1)
        job = "mc sum(z) z[9]=0..1 --samples 2e6"
        self.assertEqual(self.outcome(job, **small), self.outcome(job))
