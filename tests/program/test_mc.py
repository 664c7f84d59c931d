"""lockstep mc against known integrals and SciPy's distributions."""

import csv
import re
import shlex
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from PIL import Image
from scipy import stats

from support import DATA, ROOT, ProgramTest, faulty

ON_HOST = ("--device", "reference")


class CurvilinearTrapezoid:
    """Uniform about 0, with a half-width from 1.5 to 2.5."""

    def cdf(self, points):
        widths = np.linspace(1.5, 2.5, 1001)[:, None]
        return stats.uniform.cdf(points, -widths, 2 * widths).mean(axis=0)


class Answers(ProgramTest):
    def test_known_integrals_land_within_their_error_bars_or_warn(self):
        lines = [line for line in (DATA / "integrals.tsv").read_text().splitlines() if not line.startswith("#")]
        for number, case in enumerate(csv.DictReader(lines, delimiter="\t")):
            for method in ("sobol", ("plain", "vegas")[number % 2]):
                with self.subTest(case["name"], method=method):
                    result = self.json(
                        "mc", case["formula"], *case["variables"].split("; "), "--method", method, "--samples", "4e6"
                    )
                    self.assertEqual(result["method"], method)
                    self.assertGreater(result["standard_error"], 0)
                    if case["name"] in ("normal_tail_5sigma", "pareto_heavy_tail"):
                        self.assertTrue(result["warnings"])
                    else:
                        self.assertLess(abs(result["estimate"] - float(case["exact"])), 4.5 * result["standard_error"])

    def test_each_distribution_passes_a_goodness_of_fit_test(self):
        samples, probabilities = 20000, np.linspace(0.005, 0.995, 199)
        for text, law in {
            "uniform(-1,3)": stats.uniform(-1, 4),
            "normal(2,0.5)": stats.norm(2, 0.5),
            "lognormal(1,0.7)": stats.lognorm(0.7, scale=np.e),
            "exponential(3)": stats.expon(scale=3),
            "triangular(1,2,5)": stats.triang(0.25, 1, 4),
            "t(3,1,2)": stats.t(3, 1, 2),
            "arcsine(1,4)": stats.arcsine(1, 3),
            "trapezoid(1,5,0.5)": stats.trapezoid(0.25, 0.75, 1, 4),
            "gamma(3,2)": stats.gamma(3, scale=2),
            "ctrap(-2,2,0.5)": CurvilinearTrapezoid(),
        }.items():
            for options in (
                ("--precision", "single"),
                () if text.startswith(("t(", "trap", "gam", "ctrap")) else ("y~normal(0,1)", "--correlate", "x,y=0.5"),
            ):
                result = self.json(
                    "mc",
                    "x",
                    f"x~{text}",
                    *options,
                    "--method",
                    "plain",
                    "--samples",
                    samples,
                    *ON_HOST,
                    "--quantiles",
                    ",".join(map(str, probabilities)),
                )
                distance = np.abs(law.cdf(result["quantiles"]) - probabilities).max()
                self.assertGreater(stats.kstwo.sf(distance, samples), 0.001, (text, options))
        result = self.json("mc", "x", "x~bernoulli(0.3)", "--method", "plain", "--samples", samples, *ON_HOST)
        self.assertGreater(stats.binomtest(round(result["estimate"] * samples), samples, 0.3).pvalue, 0.001)

    def test_correlations_infinite_ends_and_constants(self):
        for words, exact in (
            ("a*b+b*c a~normal(0,2) b~normal(0,1) c~normal(0,1) --correlate a,b=0.6 --correlate c,b=-0.3", 0.9),
            ("exp(-x*x) x=-inf..inf", np.sqrt(np.pi)),
            ("exp(x) x=-inf..1", np.e),
            ("exp(-sum(v)) v[2]=0..inf", 1),
            ("-sin(x)*k k=2 x=0..k*pi/2", -4),
        ):
            result = self.json("mc", *words.split(), "--samples", 30000, *ON_HOST)
            self.assertLess(abs(result["estimate"] - exact), 4.5 * result["standard_error"], words)
            self.assertLess(result["standard_error"], 0.01)

    def test_a_thousand_dimensions(self):
        result = self.json("mc", "mean(z^2)", "z[1000]~normal(0,1)", "--samples", 32768, "--verify")
        self.assertLess(abs(result["estimate"] - 1), 4.5 * result["standard_error"])

    def test_a_seed_gives_its_samples_for_ever(self):
        # Random123 gives 0x0661d677 0xb6826759 0x262148c6 0x773c5ff0 for the counter (0, 0, 2, 0) and the key 0.
        result = self.json("mc", "x", "x=0..1", "--method", "plain", "--samples", 2, "--quantiles", "0,1", *ON_HOST)
        self.assertIn(((0x0661D677B6826759 >> 12) + 0.5) / 2**52, result["quantiles"])
        for method, estimate in {
            "plain": 0.49253791600191804,
            "vegas": 0.5054059816509043,
            "sobol": 0.5003558220720892,
        }.items():
            result = self.json(
                "mc", "x*z", "x=0..1", "z~normal(1,1)", "--method", method, "--samples", 5000, "--seed", 7, *ON_HOST
            )
            self.assertEqual(result["estimate"], estimate)

    def test_it_stops_at_a_tolerance_or_a_time(self):
        result = self.json("mc", "x*x", "x=0..1", "--method", "plain", "--abs-tol", 1e-4)
        self.assertEqual(result["stopped_by"], "tolerance")
        self.assertTrue(0.9e-4 < result["interval"][1] - result["estimate"] <= 1e-4)
        rare = "s=0; for k in range(20){s+=x/20;} s + 1e6*(u<1e-5)"
        result = self.json("mc", rare, "x~uniform(0,1)", "u~uniform(0,1)", "--rel-tol", 0.05)
        self.assertAlmostEqual(result["estimate"], 10.5, delta=1)
        result = self.json("mc", "x*x", "x=0..1", "--method", "plain", "--rel-tol", 1e-12, "--max-seconds", 0.1)
        self.assertEqual(
            (result["stopped_by"], result["warnings"]), ("time", ["the run ended before it reached the tolerance"])
        )

    def test_the_text_is_rounded_to_its_error_and_the_histogram_is_drawn(self):
        text = self.lockstep(
            "mc",
            "z<9&&z>-9?z:0",
            "z~normal(5,1)",
            "--method",
            "plain",
            "--samples",
            10000,
            *ON_HOST,
            "-o",
            "a.png",
            "-o",
            "a.svg",
        ).stdout
        self.assertRegex(text, r"^\d\.\d{3,4} \+- 0\.0\d{2,3} \(sampling error; 95% interval")
        self.assertIn("standard uncertainty", text.splitlines()[1])
        self.assertIn("#" * 50, text)
        self.assertEqual(ElementTree.parse(self.folder / "a.svg").getroot()[0].text, "z<9&&z>-9?z:0")
        with Image.open(self.folder / "a.png") as picture:
            colours = {colour for _, colour in picture.getcolors(1 << 16)}
            paper, grid, ink, bar, mean = (255, 255, 255), (226, 229, 234), (40, 44, 52), (52, 120, 200), (214, 84, 30)
            self.assertLessEqual({paper, grid, ink, bar, mean}, colours)
            self.assertLess(picture.crop((20, 20, 200, 40)).convert("L").getextrema()[0], 60, "a label is drawn")

    def test_the_manuals_examples_run(self):
        commands = re.findall(
            r"^lockstep (mc .*)", (ROOT / "docs/monte-carlo.md").read_text().replace("\\\n", ""), re.M
        )
        self.assertGreater(len(commands), 2)
        for command in commands:
            self.assertEqual(self.json(*shlex.split(command))["warnings"], [])


class Doubts(ProgramTest):
    def test_bad_input_is_refused(self):
        for words, saying in {
            "x+y x=0..1": "unknown name 'y'",
            "x x=0..1 x=0..2": "defined twice",
            "x x~normal(0,-1)": "cannot be negative",
            "x x~cauchy(0,1)": "the distributions are",
            "x x=1..0": "lower end",
            "sum(z) z[10001]~normal(0,1)": "10,000 dimensions",
            "sum(y)+sum(z) y[6000]=0..1 z[6000]=0..1": "the limit is 10,000",
            "sum(y*z) y[2]=0..1 z[3]=0..1": "do not go together",
            "a+b+c a~normal(0,1) b~normal(0,1) c~normal(0,1) "
            "--correlate a,b=.9 --correlate b,c=.9 --correlate a,c=-.9": "not positive semidefinite",
            "1 x=0..inf": "diverges",
            "exp(-x) x=0..inf -o a.png": "no histogram",
            "1e-25*x x=0..1 --precision single --samples 999": "scale the formula",
            "x*1e100 x=0..1e10 y=0..1e250 --samples 999": "outside the range",
            "x x=0..1 --rel-tol 0": "positive",
            "log(x) x=-1..1 -o a.png": "the formula is NaN at x = -0.",
            "1/floor(x) x=0..1": "the formula is inf at x = 0.",
        }.items():
            with self.subTest(words):
                self.refused("mc", *words.split(), *ON_HOST, saying=saying)

    def test_an_unused_variable_and_coarse_floats_warn(self):
        self.assertEqual(
            self.json("mc", "x", "x=0..1", "y=0..2", "--samples", 9999, *ON_HOST)["warnings"],
            ["the formula does not use y"],
        )
        single = ("--precision", "single", "--samples", 9999, *ON_HOST)
        result = self.json("mc", "100000 + d - 100000", "d~normal(0,0.05)", *single)
        self.assertIn("use --precision double", result["warnings"][0])
        self.refused("mc", "m-100000", "m~normal(100000,0.05)", *single, saying="use --precision double")

    def test_a_time_limit_stops_a_loop_that_never_ends_and_no_other(self):
        endless = ("mc", "y = x; while y > 0.999 { y = sqrt(y); } y", "x=0..1", "--max-seconds", 0.1)
        for where in (ON_HOST, ("--kernel-shape", "cpu"), ("--kernel-shape", "gpu")):
            self.refused(*endless, *where, saying="may never end")
        long = ("mc", "y = x; for i in range(70000) { y = 1 - y / 2; } x + y", "x=0..1", "--samples", 2048)
        self.assertEqual(self.json(*long, "--max-seconds", 999)["estimate"], self.json(*long)["estimate"])

    def test_an_interval_keeps_its_digits_beside_a_huge_sd(self):
        ratio = ("a / b", "a~normal(1,0.1)", "b~normal(1,0.3)", "--coverage", 0.95, "--samples", "4194304.0")
        text = self.lockstep("mc", *ratio).stdout
        self.assertIn("coverage interval 0.60 to 2.45", text)
        self.assertIn("2.5%: 0.60, 50%: 1.00, 97.5%: 2.45", text)

    def test_no_output_replaces_the_readings(self):
        self.write("raw.csv", "v\n1\n2\nMean,1.5\n")
        self.write("m.toml", '[inputs]\nv = "resample(raw.csv)"\n[outputs]\ny = "v"\n')
        self.refused("mc", "--model", "m.toml", "--lines", "2..3", "-o", "raw.csv", saying="is an input of this job")

    def test_verify_notices_a_wrong_sample(self):
        self.lockstep(
            "mc",
            "x",
            "x=0..1",
            "--samples",
            9999,
            "--verify",
            status=1,
            env=faulty(**{"replace": "bits >> 12", "with": "bits >> 13"}),
        )


class LongFormulas(ProgramTest):
    def test_many_variables_give_the_references_bits_from_one_copy_of_each_function(self):
        terms = [f"x{i}" if i < 50 else f"sin(x{i})*x{i - 1}" for i in range(60)]
        job = ("mc", "+".join(terms), *(f"x{i}~normal({i % 3},1)" for i in range(60)), "--samples", 3000, "--verify")
        for options in (("--method", "sobol"), ("--method", "plain", "--precision", "single", "--kernel-shape", "gpu")):
            self.assertEqual(self.json(*job, *options, env=faulty(sources=self.folder))["verification"]["share"], 1)
        formulas = [text.partition('"formula"')[2] for text in map(Path.read_text, self.folder.glob("*.cl"))]
        counts = [len(re.findall(r"\b(?:log|sin)_f\d\d\(", text)) for text in formulas if "integrand(" in text]
        self.assertEqual(counts, [2, 2])

    def test_a_chunk_of_many_dimensions_is_cut_across_launches_with_the_same_bits(self):
        def launches(dimensions):
            log = self.aside / f"{dimensions}.log"
            job = ("mc", "sum(z)", f"z[{dimensions}]~normal(0,1)", "--method", "plain", "--samples", 1024, "--verify")
            self.assertEqual(self.json(*job, env=faulty(log=log))["verification"]["share"], 1)
            return log.read_text().count("NDRange")

        self.assertGreater(launches(1000), launches(2))
