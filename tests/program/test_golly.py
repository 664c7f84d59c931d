"""Cell for cell against bgolly, on the patterns of Debian's golly package and on random soups.

A sample is run on the reference, which the tests in tests/life compare with the kernels, since each further rule would
cost a build for each shape. LOCKSTEP_ALL_PATTERNS=1 runs every file, and ten times the soups, in both shapes too.
"""
import os
import random
import re
import subprocess
import sys
from pathlib import Path

from support import PROGRAM, ROOT, SHAPES, ProgramTest

PATTERNS = Path("/usr/share/golly/Patterns")
RULES = PATTERNS.parent / "Rules"
EVERYTHING = bool(os.environ.get("LOCKSTEP_ALL_PATTERNS"))
SAMPLE = [
    "Life/Methuselahs/iwona.rle",
    "Life/Breeders/breeder.lif",
    "Life/Bounded-Grids/*",
    "Life-Like/persian-rugs.lif",
    "Generations/Sawfish.rle",
    "Generations/Caterpillars.mcl",
    "HashLife/gotts-dots.mc",
    "Life-Like/white-whale.rle",
    "Non-Totalistic/horiship-guns.rle",
    "WireWorld/circuit.mcl",
    "Loops/Byl-Loop.rle",
    "Larger-than-Life/Bosco.mcl",
]
LETTERS = ["", "ce", "ceaikn", "ceaiknjqry", "ceaiknjqrytwz", "ceaiknjqry", "ceaikn", "ce", ""]


def runs_of(path):
    """An RLE's cells, however they were cut into lines."""
    body = path.read_bytes().split(b"rule =")[1].partition(b"\n")[2]
    return body.translate(bytes.maketrans(b"bo", b".A"), b"\n")


def algorithm_for(pattern, rule):
    name = rule.partition(":")[0]
    if (RULES / f"{name}.rule").exists():
        return "RuleLoader"
    if name in ("JvN29", "Nobili32", "Hutton32"):
        return "JvN"
    if name.startswith("R"):
        return "Larger than Life"
    return "Generations" if name.count("/") == 2 else "HashLife" if ".mc" in pattern.suffixes else "QuickLife"


def random_rule(chance, family):
    neighbours = {"V": 4, "H": 6}.get(family, 8)

    def conditions(least):
        counts = [count for count in range(least, neighbours + 1) if chance.random() < 0.45]
        return "".join(
            str(count) + "".join(letter for letter in LETTERS[count] if family == "Hensel" and chance.random() < 0.5)
            for count in counts
        )

    birth, survival = conditions(1), conditions(0)
    if family == "Generations":
        return f"{survival}/{birth}/{chance.choice([3, 4, 5, 10, 33, 256])}"
    return f"B{birth}/S{survival}{family if family in ('V', 'H') else ''}"


class Golly(ProgramTest):
    def setUp(self):
        super().setUp()
        self.need("bgolly")

    def bgolly(self, pattern, rule, *words, script=None):
        return subprocess.run(
            ["bgolly", "-q", "-q", "-a", algorithm_for(pattern, rule), "-s", f"{RULES}/", *map(str, words), pattern],
            input=script,
            cwd=self.folder,
            capture_output=True,
            text=True,
            check=True,
        ).stdout

    def compare(self, pattern, generations, rule, on_device=EVERYTHING):
        ways = {"reference": "--device", **{shape: "--kernel-shape" for shape in SHAPES if on_device}}
        for way, option in ways.items():
            result = self.json("life", pattern, "--generations", generations, option, way, "-o", f"{way}.rle")
        self.bgolly(pattern, rule, "-m", result["generation"], "-o", "golly.rle")
        expected = runs_of(self.folder / "golly.rle")
        for way in ways:
            self.assertTrue(runs_of(self.folder / f"{way}.rle") == expected, f"{way} differs")
        if ":" not in rule and result["population"]:  # bgolly's scripts ignore a bounded grid
            edges = self.bgolly(pattern, rule, "--exec", "-", script=f"step {generations}\nedges\n")
            self.assertEqual(
                [int(edge.replace(",", "")) for edge in re.findall(r"-?\d[\d,]*", edges.split("Bounding box")[1])],
                result["bounding_box"],
            )

    def test_the_packages_patterns_end_as_in_bgolly_or_are_refused_with_the_reason(self):
        files = sorted(
            path for part in (["**/*"] if EVERYTHING else SAMPLE) for path in PATTERNS.glob(part) if path.is_file()
        )
        self.assertGreater(len(files), len(SAMPLE))
        compared = 0
        for path in files:
            with self.subTest(str(path.relative_to(PATTERNS))):
                done = self.lockstep("life", path, "--generations", 0, "--device", "reference", status=None)
                if done.returncode != 0:
                    self.assertRegex(done.stderr, "zip archive|not a Life pattern")
                    continue
                rule = re.search(r" of (\S+): ", done.stdout)[1]
                self.compare(path, 2000 if path.name == "iwona.rle" else 101, rule, EVERYTHING or rule == "B3/S23")
                compared += 1
        print(f"{compared} of {len(files)} files compared")

    def test_von_neumanns_rules_end_as_in_bgolly_from_random_states(self):
        chance = random.Random(2)
        letters = ["."] + [prefix + chr(ord("A") + i) for prefix in ("", "p") for i in range(24)]
        for rule, states in ("JvN29", 29), ("Nobili32", 32), ("Hutton32", 32):
            with self.subTest(rule):
                rows = "$\n".join("".join(chance.choices(letters[:states], k=300)) for _ in range(300))
                soup = self.write("soup.rle", f"x = 300, y = 300, rule = {rule}\n{rows}!")
                self.lockstep("life", soup, "--generations", 2, "--device", "reference", "-o", "ours.rle")
                self.bgolly(soup, rule, "-m", 2, "-o", "golly.rle")
                self.assertTrue(runs_of(self.folder / "ours.rle") == runs_of(self.folder / "golly.rle"))

    def test_a_census_names_the_objects_that_bgolly_ends_with(self):
        sweep = [sys.executable, ROOT / "tools/census_sweep.py", "--lockstep", PROGRAM, "--first=8", "--soups=3"]
        self.assertEqual(subprocess.check_output(sweep, env=self.environment, text=True), "3 equal\n")

    def test_the_rarer_spellings_end_as_in_bgolly(self):
        for text in (
            "x = 3, y = 3\nb2x$y01o$bp!",
            "x = 3, y = 3, h = 1, rule = B36/S23 (HighLife)\nb2o$2o$bo!",
            '! "r"\n2k3h@!\n12.2O\n11.2O\n12.O\n',
            " XX$XXX\nXX\n X\n",
            ",##\n##\n,#\n",
            "#MCell\n#GAME Rules table\n#GOLLY B3/S23\n#BOARD 9x7\n#WRAP 0\n#L .2AB$2A$.C$A\n",
        ):
            with self.subTest(text):
                self.compare(self.write("pattern", text), 20, "B3/S23:" if "BOARD" in text else "B3/S23")

    def test_a_remark_after_a_transition_is_passed_over_as_in_bgolly(self):
        table = (ROOT / "tests/data/life/Plus.table").read_text().replace("0,1,0,0,0,1", "{}")
        pattern = self.write("a.rle", "x = 1, y = 1, rule = Plus\no!")
        bgolly = ["bgolly", "-a", "RuleLoader", "-s", f"{self.folder}/", "-m", "5", "-o", "golly.rle", pattern]
        for line in ("0,1,0,0,0,1 birth: one, or so", "0,1,0,0,0,1,0", "0,1,0,0,0,1;a", "010001 birth", "010001a"):
            with self.subTest(line):
                self.write("Plus.table", table.format(line))
                subprocess.run(bgolly, cwd=self.folder, capture_output=True, check=True)
                self.assertGreater(self.json("life", pattern, "--generations", 5, "-o", "b.rle")["population"], 5)
                self.assertEqual(runs_of(self.folder / "b.rle"), runs_of(self.folder / "golly.rle"))

    def test_random_soups_under_random_rules_on_every_grid(self):
        chance = random.Random(1)
        families = ["Life-like", "Hensel", "Generations", "V", "H"]
        grids = [
            "",
            ":T70,41",
            ":P70,41",
            ":T70+9,41",
            ":T70,41-3",
            ":K70*,41",
            ":K70,41*",
            ":K70*+1,41",
            ":K41,70*+1",
            ":C70,41",
            ":S41",
            ":T0,41",
            ":P70,0",
        ]
        for family in families * (10 if EVERYTHING else 1):
            rule = random_rule(chance, family)
            for grid in grids if EVERYTHING else chance.sample(grids, 3):
                with self.subTest(rule + grid):
                    self.lockstep(
                        "life",
                        "--soup",
                        "41x41",
                        "--seed",
                        chance.getrandbits(32),
                        "--rule",
                        rule + (grid or ":T0"),
                        "--generations",
                        0,
                        "--device",
                        "reference",
                        "-o",
                        "soup.rle",
                    )
                    self.compare(self.folder / "soup.rle", 45, rule + grid)
