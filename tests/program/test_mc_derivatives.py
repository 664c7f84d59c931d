"""What lockstep mc differentiates: the GUM's first-order budget, and estimates by their constants."""

import csv

import numpy as np
from scipy import stats

from support import ROOT, ProgramTest

MODELS = ROOT / "examples" / "models"
ON_HOST = ("--device", "reference")
FEW = ("--samples", 4096, *ON_HOST)


class FirstOrder(ProgramTest):
    def test_h_1_the_end_gauge(self):
        gum = self.json("mc", "--model", MODELS / "end_gauge.toml", "--gum", "--coverage", 0.99, *FEW)["gum"]
        self.assertEqual([round(gum[key]) for key in ("value", "standard_uncertainty")], [50_000_838, 32])
        self.assertAlmostEqual(gum["degrees_of_freedom"], 16.7, delta=0.1)
        self.assertEqual((round(gum["coverage_factor"], 2), round(gum["expanded_uncertainty"])), (2.92, 93))
        contributions = {each["name"]: round(each["contribution"], 1) for each in gum["inputs"]}
        self.assertEqual(contributions, dict(l_s=25, d=9.7, alpha_s=0, theta=0, d_alpha=2.9, d_theta=16.6))

    def test_h_2_resistance_and_reactance(self):
        # The GUM's table H.2, whose means have more digits than it prints.
        readings = [[5.007, 4.994, 5.005, 4.990, 4.999], np.array([19.663, 19.639, 19.640, 19.685, 19.678]) / 1000,
                    [1.0456, 1.0438, 1.0468, 1.0428, 1.0433]]
        names, matrix = ("V", "I", "phi"), np.corrcoef(readings)
        job = [f"{name}~t(4,{np.mean(row)},{stats.sem(row)})" for name, row in zip(names, readings)]
        job += [f"--correlate={names[i]},{names[j]}={matrix[i, j]}" for j in range(3) for i in range(j)]
        outputs = self.json("mc", "--model", MODELS / "impedance.toml", *job, "--gum", *FEW)["outputs"]
        r, x, z = (outputs[name]["gum"] for name in "RXZ")
        found = [(each["value"], each["standard_uncertainty"], each["degrees_of_freedom"]) for each in (r, x, z)]
        np.testing.assert_allclose(found, [(127.732, 0.071, 4), (219.847, 0.295, 4), (254.260, 0.236, 4)], atol=6e-4)
        np.testing.assert_allclose([*r["correlation"], x["correlation"][2]], [1, -0.588, -0.485, 0.993], atol=6e-4)
        self.assertAlmostEqual(r["coverage_factor"], 2.776, places=3)

    def test_the_verdicts_of_jcgm_101_section_9_2(self):
        job = ("mc", "a * sum(z) + b * (sum(u) + c * w)", "z[4]~normal(0,1)", "u[3]~uniform(-3^0.5,3^0.5)")
        job += ("w~uniform(-3^0.5,3^0.5)", "b=1-a", "--gum", "--sweep", "a=1,0", "--sweep", "c=1,10")
        normal, _, uniform, lopsided = (row["gum"] for row in self.json(*job)["rows"])
        self.assertEqual([each["validated"] for each in (normal, uniform, lopsided)], [True, True, False])
        np.testing.assert_allclose(normal["distances"] + uniform["distances"], [0, 0, 0.04, 0.04], atol=0.005)
        self.assertAlmostEqual(lopsided["expanded_uncertainty"], 19.9, delta=0.05)
        np.testing.assert_allclose(lopsided["distances"], 2.9, atol=0.1)

    def test_the_verdicts_of_jcgm_101_sections_9_3_to_9_5(self):
        mass = self.json("mc", "--model", MODELS / "mass.toml", "--gum", "--digits", 1)["gum"]
        np.testing.assert_allclose([mass["value"], mass["standard_uncertainty"]], [1.2340, 0.0539], atol=5e-5)
        self.assertFalse(mass["validated"])
        job = ("mc", "a^2 + b^2", "a~normal(x,0.005)", "b~normal(0,0.005)", "--gum", "--sweep", "x=0,0.010,0.050")
        rows = [row["gum"] for row in self.json(*job, "--samples", 1e6)["rows"]]
        found = [(each["value"], each["standard_uncertainty"]) for each in rows]
        np.testing.assert_allclose(found, np.array([(0, 0), (100, 100), (2500, 500)]) * 1e-6)
        self.assertFalse(any(each["validated"] for each in rows))
        gauge = self.json("mc", "--model", MODELS / "gauge_block.toml", "--gum", "--coverage", 0.99, *FEW)["gum"]
        found = [round(gauge[key]) for key in ("value", "standard_uncertainty", "expanded_uncertainty")]
        self.assertEqual(found, [838, 32, 93])

    def test_a_model_without_a_slope_at_the_estimates_keeps_its_monte_carlo_result(self):
        result = self.json("mc", "cbrt(x)", "x~normal(0,1)", "--gum", *FEW)
        self.assertEqual((result["gum"]["standard_uncertainty"], result["gum"]["validated"]), ("inf", False))
        self.assertTrue(any("no first-order budget" in warning for warning in result["warnings"]))

    def test_a_small_correlated_input_does_not_set_the_degrees_of_freedom(self):
        job = ("mc", "a + b", "a~t(3)", "b~t(50,0,100)", "--correlate", "a,b=r", "--sweep", "r=0,0.01,1", "--gum")
        found = [row["gum"]["degrees_of_freedom"] for row in self.json(*job, *FEW)["rows"]]
        np.testing.assert_allclose(found, [50.01, 50.02, 101**2 / (100**2 / 50 + 1 / 3)], atol=0.001)

    def test_heavy_tails_do_not_widen_the_tolerance_of_a_verdict(self):
        gum = self.json("mc", "a + b", "a~t(1,0,2)", "b~t(1,0,2)", "--gum", *FEW)["gum"]
        self.assertEqual((gum["numerical_tolerance"], gum["validated"]), (0.05, False))

    def test_a_weibull_input_keeps_its_sd_however_narrow(self):
        rows = self.json("mc", "x", "x~weibull(a)", "--sweep", "a=2,9999,10001,1e9", "--gum", *FEW)["rows"]
        found = [row["gum"]["standard_uncertainty"] * row["a"] for row in rows]
        np.testing.assert_allclose(found, [np.sqrt(4 - np.pi), 1.282382, 1.282382, np.pi / np.sqrt(6)], rtol=1e-6)

    def test_the_table_has_a_line_for_each_input(self):
        job = ("mc", "k * a + b", "k=3", "a~normal(1,2)", "b~t(9)", "--gum", "--budget", "--derivative", "k")
        text = self.lockstep(*job, "--unit", "m", "--unit", "a=kg", "-o", "t.csv", *FEW).stdout
        self.assertRegex(text, r"a +1.00 kg +2 kg +infinite +3 +6 m +97.3%")
        self.assertRegex(text, r"\(3 \+- 12\) m, where the expanded uncertainty")
        with open(self.folder / "t.csv", newline="") as file:
            a, b = csv.DictReader(file)
        self.assertEqual((a["input"], a["input contribution"], b["input degrees_of_freedom"]), ("a", "6", "9"))
        self.assertAlmostEqual(float(a["total"]) + float(a["derivative k"]), 1.97, delta=0.02)


class Derivatives(ProgramTest):
    def check(self, job, expected, by_differences, within, options=("--samples", 65536, *ON_HOST)):
        names = [f"--derivative={name}" for name in expected]
        result = self.json("mc", *job.split(), *names, *options)
        for name, slope in expected.items():
            with self.subTest(job=job, by=name):
                found = result["derivatives"][name]
                self.assertLessEqual(abs(found["estimate"] - slope), 4 * found["standard_error"] + 1e-12)
                self.assertLess(found["standard_error"], within * abs(slope))
                self.assertEqual(found["step"] > 0, by_differences)
        return result

    def test_black_and_scholes_delta_and_vega(self):
        job = "exp(-0.05)*max(S*exp(0.05-v^2/2+v*z)-100,0) S=100 v=0.2 z~normal(0,1)"
        greeks = {"S": stats.norm.cdf(0.35), "v": 100 * stats.norm.pdf(0.35)}
        result = self.check(job, greeks, False, 1e-4, ("--samples", 1e6, "--verify"))
        self.assertEqual(result["estimate"], self.json("mc", *job.split(), "--samples", 1e6)["estimate"])
        self.check(job, greeks, False, 0.02, ("--samples", 65536, "--method", "plain", "--precision", "single"))

    def test_a_step_gives_its_true_derivative(self):
        digital = "exp(-0.05)*(S*exp(0.05-v^2/2+v*z)>100) S=100 v=0.2 z~normal(0,1)"
        density = np.exp(-0.05) * stats.norm.pdf(0.15)
        greeks = {"S": density / 20, "v": -density * 0.35 / 0.2}
        self.check(digital, greeks, True, 0.003, ("--samples", 1e6, "--verify"))
        self.check("x>k k=1000001 x~normal(1e6,1)", {"k": -stats.norm.pdf(1)}, True, 0.01)
        self.check("1000*k+(z>k) k=0 z~normal(0,1)", {"k": 1000 - stats.norm.pdf(0)}, True, 1e-4)
        self.check("z>k k=3 z~normal(0,1)", {"k": -stats.norm.pdf(3)}, True, 0.2)
        self.check("floor(k*x) k=2.5 x=0..1", {"k": 3 / 2.5**2}, True, 0.01)
        self.check("b p=0.3 b~bernoulli(p)", {"p": 1}, True, 0.01)

    def test_a_step_behind_a_pole_is_found(self):
        for sign in ("d/abs(d)", "d/sqrt(d*d)", "d/abs(2*d)*2", "2*max(d,0)/d", "d*(d*d)^-0.5", "d*exp(-log(abs(d)))"):
            self.check(f"d=z-k;{sign} k=0.5 z~normal(0,1)", {"k": -2 * stats.norm.pdf(0.5)}, True, 0.01)
        self.check("atan(1/(x-k)) k=0.5 x=0..1", {"k": -2 * np.arctan(2)}, True, 0.01)
        self.check("tanh(1/(x-k)) k=0.5 x=0..1", {"k": -2 * np.tanh(2)}, True, 0.01)
        self.check("atan(tan(x+k)) k=0.5 x=0..2", {"k": 2 - np.pi}, True, 0.03)

    def test_a_step_behind_a_pole_is_found_in_a_tail_and_in_floats(self):
        self.check("d=x-k;d/abs(d)+k k=12 x~exponential(1)", {"k": 1 - 2 * np.exp(-12)}, True, 0.01)
        self.check("d=x-k;abs(d)*(1/d) k=0.3 x=0..1 --precision single", {"k": -2}, True, 0.01)

    def test_a_pole_that_hides_no_step_leaves_the_derivative_pathwise(self):
        self.check("max(x/k-0.25,0) k=2 x=0..1", {"k": -3 / 32}, False, 1e-4)
        self.check("1/sqrt(x+k) k=0.001 x=0..1", {"k": 1.001**-0.5 - 0.001**-0.5}, False, 0.01)
        self.check("exp(-x)/x k=0.01 x=k..1", {"k": -100 * np.exp(-0.01)}, False, 0.01)
        self.check("1/(1+exp(k-x)) k=0 x=0..1", {"k": 0.5 - 1 / (1 + np.exp(-1))}, False, 1e-4)
        self.check("tanh(x/k) k=1 x=0..1", {"k": np.log(np.cosh(1)) - np.tanh(1)}, False, 1e-4)
        self.check("sin(x-k)/(x-k) k=0.3 x=0..1", {"k": np.sin(0.3) / 0.3 - np.sin(0.7) / 0.7}, False, 1e-3)

    def test_a_constant_near_zero_gets_as_wide_a_step_as_the_formula_allows(self):
        self.check("z>k k=1e-9 z~normal(0,1)", {"k": -stats.norm.pdf(0)}, True, 0.01)
        self.check("exp(-r)*(r+0.2*z>0) r=0.001 z~normal(0,1)", {"r": 1.4912}, True, 0.01)
        self.check("sum(w*x) k=1e-12 w=[k,1] x[2]=0..1", {"k": 0.5}, True, 1e-3)
        spread = "max(a+b-2,0) r=0.01 a~normal(0,1) b~normal(0,1) --correlate a,b=r"
        self.check(spread, {"r": stats.norm.pdf(2, 0, np.sqrt(2.02))}, True, 0.01)
        self.check("z>abs(k) k=0.02 z~normal(0,1)", {"k": -stats.norm.pdf(0.02)}, True, 0.1)
        self.check("z>log(k)+7 k=0.001 z~normal(0,1)", {"k": -1000 * stats.norm.pdf(np.log(0.001) + 7)}, True, 0.01)

    def test_a_rare_value_that_many_samples_share_is_not_stepped_over(self):
        self.check("max(z,-2.8)>k k=-2.79 z~normal(0,1)", {"k": -stats.norm.pdf(2.79)}, True, 1)
        for job in ("n>k k=7 n~poisson(2)", "max(z,-3)>k k=-3 z~normal(0,1)"):
            self.refused("mc", *job.split(), "--derivative", "k", "--samples", 65536, *ON_HOST, saying="a step at this")

    def test_a_step_that_no_sample_meets_is_no_confident_zero(self):
        found = self.json("mc", "z > k", "k=9", "z~normal(0,1)", "--derivative", "k", *FEW)["derivatives"]["k"]
        self.assertEqual(found["estimate"], 0)
        self.assertGreater(found["standard_error"], 1e-4)
        self.refused("mc", "(k > 1) + z", "k=1", "z~normal(0,1)", "--derivative", "k", *FEW, saying="a step at this")

    def test_a_constant_may_act_through_others_and_through_distributions_and_intervals(self):
        self.check("x*x s=1.5 w=2*s x~normal(s,w)", {"s": 15}, False, 1e-3)
        self.check("x*x a=1 b=3 x=a..b", {"a": -1, "b": 9}, False, 1e-3)
        self.check("sum(x) b=3 x[2]=0..b", {"b": 27}, False, 1e-3)
        self.check("exp(-k*x) k=2 a=0.5 x=a..inf", {"k": -np.exp(-1) / 2, "a": -np.exp(-1)}, False, 1e-3)
        self.check("x s=2 x~gamma(2.5,s)", {"s": 2.5}, False, 1e-3)
        self.check("x a=3 x~gamma(a,2)", {"a": 2}, True, 0.02)
        self.check("n*n m=400 n~poisson(m)", {"m": 801}, True, 0.01)
        self.check("a*b r=0.5 a~normal(0,1) b~normal(0,1) --correlate a,b=r", {"r": 1}, True, 0.002)
        self.check("sum(w*x) k=2 w=[k,k*k] x[2]=0..1", {"k": 2.5}, True, 1e-3)
        self.check("x m=0 x~truncnormal(m,1,0,inf)", {"m": 1 - 2 / np.pi}, True, 0.01)

    def test_a_path_in_a_loop_and_each_row_and_output_of_a_sweep(self):
        self.write("m.toml", """[constants]\nr = 0.5\n[inputs]\n"z[3]" = "bridge(0, s)"\n[outputs]\nflat = "z[0]"
                   square = "x = 0.0; for t in range(3) { x = r * x + z[t]; } x * x" """)
        job = ("mc", "--model", "m.toml", "--sweep", "s=1,2", "--derivative", "r", "--derivative", "s")
        for s, row in zip((1, 2), self.json(*job, "--samples", 16384, "--verify")["rows"]):
            found = [each["estimate"] for each in row["outputs"]["square"]["derivatives"].values()]
            np.testing.assert_allclose(found, [1.5 * s * s, 2 * s * (1 + 0.25 + 0.0625)], rtol=0.01)
            self.assertEqual(set(row["outputs"]["flat"]["derivatives"]["r"].values()), {0})

    def test_what_has_no_derivative_gets_one_message(self):
        job = ("mc", "sum(z) + b", "n=3", "p=0", "z[n]~normal(0,1)", "b~bernoulli(p)", *FEW, "--derivative")
        for name, saying in (("z", "only a constant"), ("q", "only a constant"), ("n", "length"), ("p", "both sides")):
            self.refused(*job, name, saying=saying)
        self.refused(*job, "p", "--derivative", "p", saying="twice")
        self.refused(*job, "p", "--method", "vegas", saying="vegas")
