"""Kalles Fraktaler's formulas and colour methods, against their definitions in NumPy."""
import random

import numpy as np
from PIL import Image
from support import SHAPES, ProgramTest

PLACE = "Re: -0.3\nIm: 0.1\nZoom: 1.2\nIterations: 12\nImagPointsUp: 1\n"
NOTHING = (0, 0, 0, 0, 0, 0, 0)
SUM, PRODUCT = 0, 2
KEYS = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (250, 250, 250)]
COLOURS = "Colors: " + "".join(f"{blue},{green},{red}," for red, green, blue in KEYS) + "\n"
SPIRAL = "Re: -0.7453\nIm: 0.1127\nZoom: 90\nIterations: 500\n" + COLOURS


def operand(z, abs_x, abs_y, neg_x, neg_y, power, re, im):
    x, y = abs(z.real) if abs_x else z.real, abs(z.imag) if abs_y else z.imag
    return complex(re, im) * ((-x if neg_x else x) + 1j * (-y if neg_y else y)) ** power


def hybrid_counts(stanzas):
    y, x = np.mgrid[:30, :40]
    c = (-0.3 + (x - 20) / 9) + 1j * (0.1 - (y - 15) / 9)
    z, counts = 0 * c, np.zeros(c.shape, int)
    iterations = [steps for repeats, steps in stanzas for _ in range(repeats)]
    for n in range(12):
        goes = (counts == n) & (abs(z) <= 2)
        z = np.where(goes, z, 0)
        for one, two, combination in iterations[n % len(iterations)]:
            z = operand(z, *one) * operand(z, *two) if combination == PRODUCT else operand(z, *one)
        z, counts = z + c, counts + goes
    return counts


def hybrid_file(stanzas):
    def text(step):
        return ";".join([*(",".join(map(str, numbers)) for numbers in step[:2]), str(step[2])])

    formula = "/".join(["0", *("|".join([str(repeats), *map(text, steps)]) for repeats, steps in stanzas)])
    return f"{PLACE}UseHybridFormula: 1\nHybridFormula: {formula}\n"


def random_step(rng):
    def one(power):
        return (*rng.choices((0, 1), k=4), power, *rng.choice([(1, 0), (1, 0), (-1, 0), (0.6, -0.8)]))

    if rng.random() < 0.5:
        return one(rng.randint(2, 4)), NOTHING, SUM
    return (0, 0, *one(rng.randint(1, 3))[2:]), one(rng.choice((1, 2))), PRODUCT


def palette_at(entries):
    """Its 1024 entries ease from key to key."""
    place = entries % 1024 * len(KEYS) / 1024
    key, eased = place.astype(int), ((1 - np.cos(np.pi * (place % 1))) / 2)[..., None]
    return (1 - eased) * np.take(KEYS, key, 0) + eased * np.take(KEYS, key + 1, 0, mode="wrap")


class Formulas(ProgramTest):
    def counts(self, text):
        words = "--size 40x30 --precision double --device reference -o a.npy".split()
        self.lockstep("mandelbrot", self.write("a.kfr", text), *words)
        return np.load(self.folder / "a.npy")

    def test_random_hybrids_give_the_counts_of_their_definition(self):
        rng = random.Random(1)
        for _ in range(40):
            stanzas = [(rng.randint(1, 3), [random_step(rng)]) for _ in range(rng.randint(1, 3))]
            with self.subTest(stanzas):
                self.assertLess(np.mean(self.counts(hybrid_file(stanzas)) != hybrid_counts(stanzas)), 0.005)

    def test_a_numbered_type_is_its_hybrid_and_is_written_back_by_its_number(self):
        folded, square = ((1, 1, 0, 0, 1, 1, 0), NOTHING, SUM), ((0, 0, 0, 0, 2, 1, 0), NOTHING, SUM)
        for number, steps in {
            2: [square, folded],
            7: [((0, 1, 0, 1, 2, 1, 0), NOTHING, SUM)],
            62: [((0, 0, 0, 0, 3, 1, 0), (1, 1, 0, 0, 2, 1, 0), PRODUCT)],
        }.items():
            counts = self.counts(f"{PLACE}FractalType: {number}\nPower: 2\n")
            self.assertLess(np.mean(counts != hybrid_counts([(1, steps)])), 0.005)
            self.assertEqual(self.json("mandelbrot", "a.kfr", "--size", "8x8", "-o", "b.kfr")["warnings"], [])
            self.assertIn(f"FractalType: {number}\n", (self.folder / "b.kfr").read_text())

    def test_a_file_with_only_a_formula_shows_its_whole_set(self):
        text = "Power: 2\r\nFractalType: 1\r\nUseHybridFormula: 1\r\nHybridFormula: 0/1|1,1,0,0,2,1,0;0,0,0,0,0,0,0;0"
        counts = self.counts(text)
        self.lockstep("mandelbrot", *"--formula burning-ship --flip --size 40x30 --precision double -o b.npy".split())
        np.testing.assert_array_equal(counts, np.load(self.folder / "b.npy"))

    def test_what_opcodes_cannot_express_is_refused_with_the_reason(self):
        square, cube = (0, 0, 0, 0, 2, 1, 0), (1, 1, 0, 0, 3, 1, 0)
        for text, saying in (
            (hybrid_file([(1, [(square, cube, SUM)])]), "adds or subtracts"),
            (hybrid_file([(1, [(square, cube, PRODUCT)])]), "cannot both keep"),
            (hybrid_file([(1, [((*square[:5], 2, 0), NOTHING, SUM)])]), "scales z"),
            (hybrid_file([(9, [(square, NOTHING, SUM)]), (9, [(cube, NOTHING, SUM)])]), "1 to 16 lines"),
            (hybrid_file([(1, [(square, NOTHING, SUM)])] * 2).replace(": 0/", ": 1/"), "first stanza"),
            (f"{PLACE}UseHybridFormula: 1\nHybridFormula: 0/1|2,2\n", "is not a step"),
            (f"{PLACE}FractalType: 97\n", "FractalType: 97"),
        ):
            self.refused("mandelbrot", self.write("a.kfr", text), saying=saying)


class Colours(ProgramTest):
    def pixels(self, *words):
        result = self.json("mandelbrot", *words, "--size", "96x64", "-o", "a.png")
        with Image.open(self.folder / "a.png") as image:
            return np.asarray(image.convert("RGB")), result["warnings"]

    def test_every_method_gives_the_colours_of_its_definition_on_every_device(self):
        self.pixels(self.write("a.kfr", SPIRAL), "--smooth-counts", "smooth.npy", "-o", "counts.npy")
        n, counts = np.load(self.folder / "smooth.npy").astype(float), np.load(self.folder / "counts.npy")
        below = np.roll(n, -1, 0)
        one, other = np.roll(below, -1, 1) - n, np.roll(n, -1, 1) - below
        slope = 2 * np.hypot(one, other) * 96 / 640
        traditional = (1.414 * (abs(np.roll(n, -1, 1) - n) + abs(below - n)) + abs(one) + abs(other)) * 96 / 640
        outside = counts < 500
        least, most = counts.min(), counts[outside].max()
        compared = (outside & np.roll(outside, -1, 0))[:-1]
        compared = compared[:, :-1] & compared[:, 1:]
        for method, divisor, differences, value in (
            (1, 0.02, 3, n**0.5),
            (2, 0.005, 3, np.cbrt(n)),
            (3, 0.002, 3, np.log(n)),
            (4, 0.5, 3, 1024 * (n - least) / (most - least)),
            (5, 0.05, 3, slope),
            (5, 0.05, 0, traditional),
            (6, 1.5, 3, np.where(slope**0.5 > 1.5, n, slope**0.5)),
            (7, 0.01, 3, np.log(1 + slope)),
            (8, 0.01, 3, slope**0.5),
            (9, 0.0005, 3, np.log(1 + np.log(1 + n))),
            (10, 0.0001, 3, np.arctan(n)),
            (11, 0.002, 3, n**0.25),
        ):
            with self.subTest(method):
                settings = f"ColorMethod: {method}\nIterDiv: {divisor}\nColorOffset: 100\nDifferences: {differences}\n"
                pixels, warnings = self.pixels(self.write("a.kfr", SPIRAL + settings))
                self.assertEqual(warnings, [])
                errors = abs(pixels - palette_at(value / divisor + 100))[:-1, :-1][compared]
                self.assertLess(np.quantile(errors, 0.999), 4)
                for words in (("--device", "reference"), *(("--kernel-shape", shape) for shape in SHAPES)):
                    np.testing.assert_array_equal(self.pixels("a.kfr", *words)[0], pixels)
                (self.folder / "a.png").rename(self.folder / "saved.png")
                np.testing.assert_array_equal(self.pixels("saved.png")[0], pixels)

    def test_a_palette_brings_the_method_that_it_was_made_for(self):
        settings = "ColorMethod: 7\nIterDiv: 0.01\nDifferences: 7\nInteriorColor: 255,0,128,\n"
        expected, _ = self.pixels(self.write("a.kfp", SPIRAL + settings), "--verify")
        self.assertIn([128, 0, 255], expected.reshape(-1, 3).tolist())
        place = self.write("place.kfr", SPIRAL.replace(COLOURS, ""))
        np.testing.assert_array_equal(self.pixels(place, "--palette", "a.kfp")[0], expected)

    def test_colouring_that_is_left_out_is_named(self):
        for key, word in (("MultiColor", "waves"), ("TextureEnabled", "texture"), ("UseOpenGL", "shader")):
            path = self.write("a.kfr", f"{SPIRAL}{key}: 1\n")
            for words in ((path,), ("--palette", path)):
                self.assertIn(word, " ".join(self.pixels(*words)[1]))
        shaded = self.write("a.f3.toml", 'location.zoom = "2"\ncolour.shader = "vec3 colour() {}"\n')
        self.assertIn("shader", " ".join(self.pixels(shaded)[1]))

    def test_a_location_holds_the_colours_of_a_built_in_palette(self):
        expected, _ = self.pixels("--palette", "ember", "--cycle", 40, "-o", "a.kfr")
        np.testing.assert_array_equal(self.pixels("a.kfr")[0], expected)
        lines = (self.folder / "a.kfr").read_text().splitlines()
        theirs = self.write("theirs.kfr", "\n".join(line for line in lines if not line.startswith("Lockstep")))
        self.assertLess(abs(self.pixels(theirs, "--supersample", 1)[0] - expected.astype(int)).max(), 6)
