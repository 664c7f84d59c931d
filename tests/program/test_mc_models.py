"""lockstep mc for measurements and paths: JCGM 101's examples, budgets, model files, sweeps and exports."""

import csv
import io
import json
import shutil
import unittest
from xml.etree import ElementTree

import numpy as np
from PIL import Image
from scipy import stats

from support import ROOT, SANITIZED, ProgramTest, faulty

MODELS = ROOT / "examples" / "models"
ON_HOST = ("--device", "reference")
NORMAL = "~normal(0,1)"


def black_scholes(price, strike, rate, sd):
    """`rate` and `sd` are for the whole time."""
    above = (np.log(price / strike) + rate) / sd + sd / 2
    return price * stats.norm.cdf(above) - strike * np.exp(-rate) * stats.norm.cdf(above - sd)


class ModelTest(ProgramTest):
    def model(self, name, *options, **more):
        return self.json("mc", "--model", MODELS / f"{name}.toml", *options, **more)

    def assert_near(self, found, expected, tolerance):
        np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance)

    def assert_within_error(self, result, expected, bias=0):
        self.assertLess(abs(result["estimate"] - expected), 4.5 * result["standard_error"] + bias)


@unittest.skipIf(SANITIZED, "each takes a million samples, on paths that the other tests take too")
class Jcgm101(ModelTest):
    """The examples of its section 9. Its own figures come from a million trials, and are no more exact than these."""

    def check(self, result, value, uncertainty, key, interval, tolerance):
        self.assertEqual((result["stopped_by"], result["warnings"]), ("digits", []))
        self.assert_near([result["estimate"], result["sd"], *result[key]], [value, uncertainty, *interval], tolerance)

    def test_9_2_the_additive_model(self):
        # One kernel serves all three, with normal and uniform parts of the sizes a and b.
        job = ("mc", "a * sum(z) + b * (sum(u) + c * w)", "z[4]" + NORMAL, "u[3]~uniform(-3^0.5,3^0.5)")
        job += ("w~uniform(-3^0.5,3^0.5)", "b=1-a", "--coverage", 0.95, "--sweep", "a=1,0", "--sweep", "c=1,10")
        normal, _, uniform, lopsided = self.json(*job, "--digits", 2)["rows"]
        self.check(normal, 0, 2, "coverage_interval", (-3.92, 3.92), 0.005)
        self.check(uniform, 0, 2, "coverage_interval", (-3.88, 3.88), 0.005)
        self.check(lopsided, 0, 10.15, "coverage_interval", (-17.0, 17.0), 0.05)

    def test_9_3_mass_calibration(self):
        result = self.model("mass", "--coverage", 0.95)
        self.check(result, 1.2341, 0.0754, "shortest_interval", (1.0834, 1.3825), 0.002)
        self.assertEqual(result["numerical_tolerance"], 0.0005)

    def test_9_4_comparison_loss(self):
        table = {  # in millionths: the value, its uncertainty and the shortest interval
            0: [(50, 50, 0, 150), (150, 112, 0, 367), (2551, 502, 1590, 3543)],
            0.9: [(50, 67, 0, 185), (150, 121, 13, 398), (2551, 504, 1628, 3555)],
        }
        for correlation, expected in table.items():
            job = ("mc", "a^2 + b^2", "a~normal(x,0.005)", "b~normal(0,0.005)", "--correlate", f"a,b={correlation}")
            rows = self.json(*job, "--coverage", 0.95, "--sweep", "x=0,0.010,0.050")["rows"]
            for row, figures, tolerance in zip(rows, np.array(expected) * 1e-6, (1e-6, 2e-6, 1e-5), strict=True):
                self.check(row, *figures[:2], "shortest_interval", figures[2:], tolerance)
            if correlation == 0:
                self.assert_near(rows[0]["shortest_interval"], (0, -2 * 0.005**2 * np.log(0.05)), 1e-7)

    def test_9_5_gauge_block_calibration(self):
        self.check(self.model("gauge_block", "--coverage", 0.99), 838, 36, "shortest_interval", (745, 932), 1.5)


class Measurements(ModelTest):
    def test_the_gums_example_h2_leads_with_rounded_values_and_gives_their_correlations(self):
        job = ("--model", MODELS / "impedance.toml", "--coverage", 0.95, "--samples", 2**15, *ON_HOST)
        text = self.lockstep("mc", *job, "-o", "a.json", "-o", "a.npy", "-o", "a.png").stdout
        self.assertRegex(text, r"^R = 127.732 Ω with standard uncertainty 0.070 Ω, and 95% coverage interval 127.59")
        self.assertIn("\nX = 219.85 Ω with standard uncertainty 0.30 Ω, ", text)
        result, samples = json.loads((self.folder / "a.json").read_text()), np.load(self.folder / "a.npy")
        self.assertEqual((list(result["outputs"]), samples.shape), (["R", "X", "Z"], (2**15, 3)))
        self.assert_near(np.array(result["correlation"])[np.triu_indices(3, 1)], (-0.591, -0.491, 0.993), 0.002)
        self.assert_near(result["correlation"], np.corrcoef(samples.T), 1e-9)
        self.assert_near(np.hypot(samples[:, 0], samples[:, 1]), samples[:, 2], 1e-12)
        for column, output in zip(samples.T, result["outputs"].values()):
            self.assert_near(output["estimate"], column.mean(), 1e-11)
            self.assert_near(output["coverage_interval"], np.quantile(column, (0.025, 0.975)), 0.005 * output["sd"])
        with Image.open(self.folder / "a.png") as picture:
            self.assertEqual(picture.size, (960, 3 * 540))

    def test_rounding_follows_the_rounded_uncertainty(self):
        for variable, start in {
            "normal(1.23456,0.0999)": "1.23 with standard uncertainty 0.10,",
            "normal(567891,1234)": "567900 with standard uncertainty 1200,",
            "normal(1.2e-6,3.6e-9)": "1.2000e-06 with standard uncertainty 0.0036e-06,",
            "normal(-1e-5,3)": "0.0 with standard uncertainty 3.0,",
        }.items():
            text = self.lockstep("mc", "x", f"x~{variable}", "--coverage", 0.95, "--samples", 2**14, *ON_HOST).stdout
            self.assertTrue(text.startswith(start), text)

    def test_a_model_gives_what_the_same_options_give_and_a_variable_replaces_its_own(self):
        self.write("m.toml", '[outputs]\ny = "k * q"\n[intermediates]\nq = "a / b"\n[constants]\nk = 2\n'
                   '[inputs]\na = "normal(5, 1)"\nb = "1..k"\nc = "normal(0, 1)"\n[correlations]\na.c = 0.1\n')
        options = f"--samples 9999 --correlate c,a=0.5 {' '.join(ON_HOST)}"
        result, files = self.outcome(f"mc k*(a/b) k=3 a~normal(5,1) b=1..k c{NORMAL} {options}")
        self.assertEqual(self.outcome(f"mc --model m.toml k=3 {options}"), ({"name": "y", **result}, files))

    def test_outputs_that_stop_by_a_tolerance_share_their_samples(self):
        self.write("m.toml", '[inputs]\na = "0..1"\n[outputs]\nsmall = "a / 10"\nlarge = "a"\n')
        outputs = self.json("mc", "--model", "m.toml", "--abs-tol", 2e-3, "--method", "plain", *ON_HOST)["outputs"]
        self.assertEqual(outputs["small"]["samples"], outputs["large"]["samples"])
        self.assertAlmostEqual(10 * outputs["small"]["estimate"], outputs["large"]["estimate"], 12)

    def test_a_correlation_of_one(self):
        job = ("mc", "a + 2*b + c", "a" + NORMAL, "b" + NORMAL, "c" + NORMAL, "--samples", 2**14, *ON_HOST)
        for pairs, variance in (("a,b=1", 10), ("a,b=-1", 2), ("a,b=1 a,c=0.5 b,c=0.5", 13), ("a,b=1 a,c=1 b,c=1", 16)):
            result = self.json(*job, *(f"--correlate={pair}" for pair in pairs.split()))
            self.assert_near(result["sd"], np.sqrt(variance), 0.01)
        self.refused(*job, "--correlate", "a,b=1", "--correlate", "a,c=0.5", saying="not positive semidefinite")

    def test_resampling_reads_a_column_beside_the_model(self):
        (self.folder / "lab").mkdir()
        self.write("lab/d.csv", "\ufeffrun;volts\r\n1;2,5\r\n2;\r\n3;1,5\r\n4;8,0\r\n")
        self.write("lab/m.toml", '[inputs]\nv = "resample(d.csv:volts)"\n[outputs]\ny = "v"\n')
        result = self.json("mc", "--model", "lab/m.toml", "--samples", 3 * 1024, "-o", "a.npy", *ON_HOST)
        values, counts = np.unique(np.load(self.folder / "a.npy"), return_counts=True)
        self.assertEqual(list(values), [1.5, 2.5, 8])
        self.assert_near(counts, 1024, 24)
        self.assertIn("leaves out 1 missing value", result["warnings"][0])
        bootstrap = self.json("mc", "mean(v)", "v[4]~resample(lab/d.csv:2)", "--samples", 2**14, *ON_HOST)
        self.assert_near(bootstrap["sd"], values.std() / 2, 0.01)
        self.refused("mc", "v", "v~resample(lab/d.csv)", *ON_HOST, saying="has 2 columns; choose one")


class Budgets(ModelTest):
    def test_ishigamis_indices(self):
        files = ("-o", "a.svg", "-o", "a.csv")
        result = self.model("ishigami", "--samples", 4096, "--budget", "--budget-tol", 0.001, *files)
        for key, expected in {"first_order": (0.3139, 0.4424, 0), "total": (0.5576, 0.4424, 0.2437)}.items():
            self.assert_near([index[key] for index in result["budget"]], expected, 0.0015)
            self.assertLess(max(index[f"{key}_error"] for index in result["budget"]), 0.0005)
        labels = [element.text for element in ElementTree.parse(self.folder / "a.svg").getroot()]
        self.assertLess(labels.index("x1"), labels.index("x3"))
        lines = list(csv.DictReader(io.StringIO((self.folder / "a.csv").read_text())))
        self.assertEqual([float(line["total"]) for line in lines], [index["total"] for index in result["budget"]])

    def test_correlated_inputs_are_a_group_and_a_vector_is_one_input(self):
        job = ("mc", "a + sum(z) + b", "a" + NORMAL, "z[2]~t(10)", "b" + NORMAL, "--correlate", "b,a=0.25")
        result = self.json(*job, "--budget", "--samples", 2**15, *ON_HOST)
        self.assertEqual([index["inputs"] for index in result["budget"]], [["a", "b"], ["z"]])
        self.assert_near([[index["first_order"], index["total"]] for index in result["budget"]], 0.5, 0.01)
        self.assertEqual(result["warnings"], ["a, b are correlated, so the budget takes them as one group"])

    def test_verify_notices_a_wrong_term(self):
        wrong = faulty(**{"replace": "b * (value - a)", "with": "b * (value - b)"})
        self.lockstep("mc", "x", "x=0..1", "--samples", 999, "--budget", "--verify", status=1, env=wrong)


class Paths(ModelTest):
    def test_the_examples_have_their_known_values(self):
        self.assert_within_error(self.model("heston", "--samples", 2**16), 6.8061, bias=0.01)
        level, persistence = 1e-4, 0.98
        expected = 252 * level + (4e-4 - level) * (1 - persistence**252) / (1 - persistence)
        self.assertIn(f"{expected:.6f}", (MODELS / "garch.toml").read_text())
        self.assert_within_error(self.model("garch", "--samples", 2**11, *ON_HOST), expected)

        outputs = self.model("barrier", "--samples", 2**18)["outputs"]
        self.assert_within_error(outputs["call"], black_scholes(100, 100, 0.02, 0.3 * np.sqrt(0.2)))
        self.assert_within_error(outputs["down_and_out"], 4.907, bias=0.0005)
        steps = np.arange(1, 51)
        mean, sd = 0.055 * 0.004 * steps, 0.3 * np.sqrt(0.004 * steps)
        spitzer = ((mean * stats.norm.cdf(mean / sd) + sd * stats.norm.pdf(mean / sd)) / steps).sum()
        self.assert_within_error(outputs["peak"], spitzer)

        start, sigma, weight = np.array([[90, 100, 120], [0.2, 0.3, 0.4], [0.5, 0.3, 0.2]])
        sd = np.linalg.norm(weight * sigma)
        expected = black_scholes(np.exp(weight @ (np.log(start) - sigma**2 / 2) + sd**2 / 2), 100, 0.05, sd)
        self.assertIn(f"{expected:.4f}", (MODELS / "basket.toml").read_text())
        self.assert_within_error(self.model("basket", "--samples", 2**15, *ON_HOST), expected)

    def test_a_bridge_makes_sobols_points_pay(self):
        def error(kind):
            job = ("mc", "max(mean(exp(cumsum(z))) - 1, 0)", f"z[64]~{kind}(0,0.025)", "--samples", 8192, *ON_HOST)
            return self.json(*job)["standard_error"]

        self.assertLess(3 * error("bridge"), error("normal"))


class Sweeps(ModelTest):
    CALL = ("mc", "exp(-0.05) * max(100 * exp(0.05 - v^2/2 + z) - K, 0)", "z~normal(0,v)", "--samples", 2**16)

    def test_a_sweep_builds_one_kernel_and_writes_a_table_and_a_plot(self):
        sweeps = ("--sweep", "K=90..110:3", "--sweep", "v=0.1,0.2", "-o", "a.csv", "-o", "a.png")
        rows = self.json(*self.CALL, *sweeps, "--verify", env=faulty(sources=self.aside))["rows"]
        self.assertEqual(sum("integrand(" in source.read_text() for source in self.aside.glob("*.cl")), 1)
        self.assertEqual([(row["K"], row["v"]) for row in rows], [(k, v) for k in (90, 100, 110) for v in (0.1, 0.2)])
        for row, line in zip(rows, csv.DictReader(io.StringIO((self.folder / "a.csv").read_text())), strict=True):
            self.assert_within_error(row, black_scholes(100, row["K"], 0.05, row["v"]))
            self.assertEqual([float(line[key]) for key in ("K", "estimate")], [row["K"], row["estimate"]])
        with Image.open(self.folder / "a.png") as picture:
            self.assertLessEqual({(52, 120, 200), (214, 84, 30)}, {colour for _, colour in picture.getcolors(1 << 16)})

    def test_rows_have_common_random_numbers_and_each_its_own_time(self):
        job = ("mc", "x + k", "x=0..1", "--sweep", "k=0,1", "--method", "plain", *ON_HOST)
        first, second = self.json(*job, "--samples", 1000)["rows"]
        self.assertAlmostEqual(second["estimate"] - first["estimate"], 1, 12)
        self.assertEqual([row["stopped_by"] for row in self.json(*job, "--max-seconds", 0.05)["rows"]], ["time"] * 2)


class Refusals(ModelTest):
    def test_each_gets_one_message(self):
        shutil.copy(MODELS / "impedance.toml", self.folder / "m.toml")
        self.write("bad.toml", (MODELS / "impedance.toml").read_text().replace("0.86", "-0.86"))
        for words, saying in {
            "": "give a FORMULA, or --model",
            "--model absent.toml": "absent.toml",
            "--model bad.toml": "bad.toml:12: the correlation matrix is not positive semidefinite",
            "V+1 --model m.toml": "drop the formula",
            "--model m.toml --method vegas": "cannot serve several outputs",
            "--model m.toml --sweep R=1,2": "R is a formula here",
            "k k=1 --sweep k=": "it has no values",
            "k k=1 --sweep k=1,,2": "'' is not a number",
            "k --sweep k=0..1": "K=90..110:5",
            "a*b --sweep a=0..1:999 --sweep b=0..1:999": "the limit is 10,000",
            "x x=0..1 --sweep x=1,2": "only a constant can be swept",
            "sum(z) z[n]=0..1 --sweep n=1,2": "cannot change a vector's length",
            "exp(-x) x=0..1/n --sweep n=1,0": "cannot change whether an interval is infinite",
            "x x~normal(0,s) --sweep s=1,-1": "at s = -1: in the variable",
            "x x~normal(0,sd) --sweep sd=1,2": "another name",
            "log(x-k) x=1..2 --sweep k=0,3 --samples 99": "at k = 3: the formula is NaN",
            "x*k x=0..1 --sweep k=1,2 -o a.npy": "cannot be exported",
            "x x=0..1 --coverage 95": "as in 0.95",
            "x x=0..1 --digits 2": "add --coverage",
            "exp(-x) x=0..inf --budget": "no distribution",
            "k k=1 --budget": "needs random inputs",
            "z z~bridge(0,1)": "a vector of steps",
        }.items():
            with self.subTest(words):
                self.refused("mc", *words.split(), *([] if not words else ON_HOST), saying=saying)
