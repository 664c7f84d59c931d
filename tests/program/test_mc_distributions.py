"""lockstep mc's distributions against SciPy's, alone and correlated, and models of many dimensions."""

import numpy as np
from scipy import special, stats

from support import SHAPES, ProgramTest

ON_HOST = ("--device", "reference")
FAMILIES = {
    "truncnormal(1,2,0,7)": stats.truncnorm(-0.5, 3, 1, 2),
    "truncnormal(0,1,-inf,-5)": stats.truncnorm(-np.inf, -5),
    "beta(0.5,3)": stats.beta(0.5, 3),
    "beta(4,2,-1,5)": stats.beta(4, 2, -1, 6),
    "weibull(0.7,3)": stats.weibull_min(0.7, scale=3),
    "gamma(0.4,2)": stats.gamma(0.4, scale=2),
    "gamma(2500)": stats.gamma(2500),
    "poisson(3.7)": stats.poisson(3.7),
    "poisson(5000)": stats.poisson(5000),
    "binomial(40,0.85)": stats.binom(40, 0.85),
}
ONLY_CORRELATED = {  # alone, these take several uniform numbers
    "t(2.5,1,3)": stats.t(2.5, 1, 3),
    "t(1)": stats.cauchy(),
    "gamma(3)": stats.gamma(3),
    "trapezoid(1,5,0.5)": stats.trapezoid(0.25, 0.75, 1, 4),
}


class Distributions(ProgramTest):
    def samples(self, inputs, *options, count=16384):
        """A column for each input."""
        text = "[inputs]\n" + "".join(f'x{i} = "{each}"\n' for i, each in enumerate(inputs))
        self.write("m.toml", text + "[outputs]\n" + "".join(f'y{i} = "x{i}"\n' for i in range(len(inputs))))
        self.lockstep("mc", "--model", "m.toml", "--samples", count, "-o", "x.npy", *ON_HOST, *options)
        return np.load(self.folder / "x.npy").T

    def test_each_sample_is_scipys_quantile_of_its_uniform_number(self):
        u = self.samples(["uniform(0,1)"])
        for text, family in FAMILIES.items():
            with self.subTest(text):
                expected = family.isf(u) if text.startswith("weibull") else family.ppf(u)
                np.testing.assert_allclose(self.samples([text]), expected, rtol=1e-8, atol=1e-11)

    def test_each_correlated_variable_is_scipys_quantile_of_its_normal_number(self):
        for text, family in {**FAMILIES, **ONLY_CORRELATED}.items():
            with self.subTest(text):
                z, x = self.samples(["normal(0,1)", text], "--correlate", "x0,x1=-1", count=4096)
                np.testing.assert_allclose(x, family.ppf(special.ndtr(-z)), rtol=1e-7, atol=1e-7)

    def test_a_correlated_ctrap_keeps_its_distribution(self):
        z, x = self.samples(["normal(0,1)", "ctrap(-1,1,0.2)"], "--correlate", "x0,x1=0.8")
        self.assertAlmostEqual(x.var(), 1 / 3 + 0.04 / 9, delta=0.002)
        self.assertAlmostEqual(np.corrcoef(z, x)[0, 1], 0.78, delta=0.01)

    def test_the_first_order_budget_takes_scipys_mean_and_sd(self):
        families = {
            **FAMILIES,
            "trapezoid(1,5,0.5)": ONLY_CORRELATED["trapezoid(1,5,0.5)"],
            "triangular(0,1,4)": stats.triang(0.25, 0, 4),
            "lognormal(1,0.5)": stats.lognorm(0.5, scale=np.e),
            "exponential(3)": stats.expon(scale=3),
            "bernoulli(0.2)": stats.bernoulli(0.2),
            "arcsine(1,3)": stats.arcsine(1, 2),
            "rectangular(1,3)": stats.uniform(1, 2),
            "resample([1,2,3])": stats.randint(1, 4),
        }
        variables = [f"x{i}~{text}" for i, text in enumerate(families)]
        inputs = self.json("mc", "x0", *variables, "--gum", "--samples", 512, *ON_HOST)["gum"]["inputs"]
        found = [(each["value"], each["standard_uncertainty"]) for each in inputs]
        np.testing.assert_allclose(found, [(each.mean(), each.std()) for each in families.values()], rtol=1e-9)

    def test_devices_have_the_references_bits_in_vectors_and_sweeps(self):
        job = ["mc", "sum(g) + b + t + sum(p) + n + w + c", "g[3]~gamma(k)", "b~beta(2,k)", "t~t(5)", "p[2]~poisson(k)"]
        job += ["n~binomial(9,0.3)", "w~weibull(2,k)", "c~truncnormal(0,1,k,9)", "--correlate", "b,t=k/9"]
        job += ["--sweep", "k=0.5,8", "--samples", 5000]
        for precision, shape in zip(("double", "single"), SHAPES):
            result = self.json(*job, "--precision", precision, "--kernel-shape", shape, "--verify")
            self.assertEqual(result["verification"]["share"], 1)

    def test_a_row_equals_the_single_run_whatever_the_other_rows_tables(self):
        job = ("mc", "p * g * z", "p~poisson(k)", "g~beta(k,0.5)", "z~normal(1,1)", "--correlate", "g,z=k/1000")
        job += ("--samples", 3000, *ON_HOST)
        rows = self.json(*job, "--sweep", "k=0.01,900")["rows"]
        for row in rows:
            self.assertEqual(row["estimate"], self.json(*job[:2], f"k={row['k']}", *job[2:])["estimate"])

    def test_a_swept_correlation_gives_the_variance_of_a_sum(self):
        job = ("mc", "a + b", "a~normal(0,1)", "b~normal(0,1)", "--correlate", "a,b=rho", "--sweep", "rho=-0.9,0,1")
        result = self.json(*job, "--samples", 65536, *ON_HOST)
        np.testing.assert_allclose([row["sd"] ** 2 for row in result["rows"]], [0.2, 2, 4], rtol=1e-3)
        self.assertEqual(result["warnings"], [])

    def test_counts_that_cannot_vary_are_their_one_value(self):
        job = ("mc", "a + b + c + d", "a~poisson(0)", "b~binomial(7,1)", "c~binomial(7,0)", "d~binomial(0,0.5)")
        self.assertEqual(self.json(*job, "--samples", 999, *ON_HOST)["estimate"], 7)

    def test_a_parameter_out_of_range_gets_one_message(self):
        for text in ("beta(0,1)", "beta(1,1,2,2)", "weibull(-1,1)", "poisson(-1)", "poisson(1e10)", "binomial(2.5,0.5)",
                     "binomial(3,1.1)", "gamma(0)", "truncnormal(0,1,2,1)", "truncnormal(0,0,0,1)",
                     "truncnormal(0,1,50,60)", "truncnormal(0,1,nan,1)"):
            self.refused("mc", "x", f"x~{text}", saying=f"in {text.partition('(')[0]}(")
        self.refused("mc", "x", "x~truncnormal(0,1e18,0,1)", saying="write uniform")
        self.refused("mc", "x", "x~truncnormal(0,1e6,0,1)", "--precision", "single", saying="write uniform")
        self.refused("mc", "x", "x~cauchy(0,1)", saying="uniform (or rectangular), normal, truncnormal")
        pair = ("mc", "a*b", "a~normal(0,1)", "b~t(4)", "--correlate")
        self.refused(*pair, "a,b=r", "--sweep", "r=0,2", saying="at r = 2: in the correlation 'a,b=r': a coefficient")
        self.refused(*pair, "a,b=r", saying="unknown name 'r'")

    def test_the_normal_quantile_is_scipys(self):
        p = np.concatenate([np.logspace(-300, -1, 900), np.linspace(0, 1, 1001), 1 - np.logspace(-16, -1, 99), [-1, 2]])
        for kind in (np.float64, np.float32):
            np.save(self.folder / "p.npy", p.astype(kind))
            self.lockstep("map", "ndtri(p)", "p=p.npy", "-o", "z.npy", "--verify")
            expected = special.ndtri(p.astype(kind).astype(float))
            np.testing.assert_allclose(np.load(self.folder / "z.npy"), expected, rtol=6 * np.finfo(kind).eps)
        self.lockstep("map", "ndtr(ndtri(p))", "p=[0.001,0.5,0.9]", "-o", "z.npy", *ON_HOST)
        np.testing.assert_allclose(np.load(self.folder / "z.npy"), [0.001, 0.5, 0.9], rtol=1e-14)


class ManyDimensions(ProgramTest):
    def test_a_path_of_ten_thousand_steps_has_the_variance_of_its_end(self):
        for text, method in (("normal", "sobol"), ("bridge", "plain")):
            job = ("mc", "sum(z)^2", f"z[10000]~{text}(0,0.01)", "--samples", 2048, "--method", method)
            result = self.json(*job, "--verify")
            self.assertLess(abs(result["estimate"] - 1), 4 * result["standard_error"])
            self.assertLess(result["standard_error"], 0.06)

    def test_a_budget_lists_each_element_if_asked(self):
        for text in ("bridge(0,1)", "t(30)"):
            job = ("mc", "sum(w * z) + 0 * x", "w=[1,2,3]", "x~normal(0,1)", f"z[3]~{text}", "--budget", "--gum")
            result = self.json(*job, "--per-element", "--samples", 16384, *ON_HOST)
            self.assertEqual([index["name"] for index in result["budget"]], ["x", "z[0]", "z[1]", "z[2]"])
            np.testing.assert_allclose([index["total"] for index in result["budget"]], np.arange(4)**2 / 14, atol=0.02)
            self.assertEqual([each["sensitivity"] for each in result["gum"]["inputs"]], [0, 1, 2, 3])
        whole = self.json(*job, "--samples", 512, *ON_HOST)["gum"]
        self.assertEqual((whole["inputs"][1]["name"], whole["inputs"][1]["sensitivity"]), ("z", 14**0.5))
        self.assertAlmostEqual(whole["degrees_of_freedom"], 30 * 14**2 / (1 + 16 + 81))
        self.refused("mc", "sum(z)", "z[2]~normal(0,1)", "--per-element", saying="add --budget or --gum")
