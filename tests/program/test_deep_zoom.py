"""Deep views, location files and zoom videos, from the command line."""
import math
import shutil
import signal
import struct
import subprocess
import time
from fractions import Fraction

import numpy as np
from PIL import Image, PngImagePlugin
from support import DATA, SHAPES, ProgramTest

MINIBROT = DATA / "locations" / "minibrot-small.kfr"


def direct_count(re, im, limit, bits=400):
    """In integers, with nothing taken from the program."""
    cr, ci = (round(part * 2**bits) for part in (re, im))
    zr = zi = k = 0
    while k < limit and zr * zr + zi * zi <= 4 << 2 * bits:
        zr, zi, k = (zr * zr - zi * zi >> bits) + cr, (2 * zr * zi >> bits) + ci, k + 1
    return k


def julia_count(formula, power, z, c, limit, bits=700):
    """The same for a Julia set of any formula."""
    zr, zi, cr, ci = (round(Fraction(part) * 2**bits) for part in (*z, *c))
    k = 0
    while k < limit and zr * zr + zi * zi <= 4 << 2 * bits:
        zr, zi = {"burning-ship": (abs(zr), abs(zi)), "tricorn": (zr, -zi)}.get(formula, (zr, zi))
        ar, ai = zr, zi
        for _ in range(power - 1):
            ar, ai = ar * zr - ai * zi >> bits, ar * zi + ai * zr >> bits
        zr, zi, k = (abs(ar) if formula == "celtic" else ar) + cr, ai + ci, k + 1
    return k


class Pictures(ProgramTest):
    def pixels(self, name):
        with Image.open(self.folder / name) as picture:
            return np.asarray(picture.convert("RGB")).astype(int)

    def counts(self, *words):
        self.lockstep("mandelbrot", *words, "-o", "counts.npy")
        return np.load(self.folder / "counts.npy")


class Views(Pictures):
    def test_deep_pixels_sample_the_documented_points(self):
        width, height, tiny = 21, 12, Fraction(1, 10**60)
        step, sine = 4 * tiny / height, Fraction(math.sqrt(3) / 2)

        def centred(turn):
            def point(x, y):
                right, up = turn((x - Fraction(width, 2)) * step, (Fraction(height, 2) - y) * step)
                return right, 1 + up

            return point

        place = ("--center", "0,1", "--zoom", "1e60")
        views = {
            place: centred(lambda right, up: (right, up)),
            (*place, "--flip"): centred(lambda right, up: (right, -up)),
            (*place, "--rotate", 60): centred(lambda right, up: (right / 2 - sine * up, sine * right + up / 2)),
            (*place, "--stretch", "1,90"): centred(lambda right, up: (right / 2, up * 2)),
            ("--region", f"-1e-60,4e-60,0.{'9' * 60},1.{'0' * 59}2"): lambda x, y: (
                -tiny + 5 * tiny * x / width,
                1 + 2 * tiny - 3 * tiny * y / height,
            ),
        }
        for view, point in views.items():
            with self.subTest(view):
                counts = self.counts(*view, "--size", f"{width}x{height}", "--iterations", 300)
                expected = [[direct_count(*point(x, y), 300) for x in range(width)] for y in range(height)]
                self.assertGreater(len(np.unique(expected)), 5)
                self.assertGreaterEqual((counts == expected).mean(), 0.99)

    def test_auto_precision_keeps_what_a_julia_set_loses_near_zero(self):
        # Each constant is on the edge of its Mandelbrot set: the orbit of 0 ends on a cycle that repels.
        i, real = ("0", "1"), ("-1.54368901269207636157085597180174798652520329765", "0")
        fifth = ("0.887826199632931252074933435849640258600100571", "0.544060594866340874808016663435373936434552876")
        sixteenth = (
            "0.932674784780510878209489655383311589106707376",
            "0.110389335307047968597309040714770457616100493",
        )
        origin, root = ("0", "0"), "0.70710678118654752440084436"
        for formula, power, c, centre, zoom in (
            ("mandelbrot", 2, i, origin, "1e4"),
            ("mandelbrot", 2, i, (root, "-" + root), "1e9"),  # z is 0 after one iteration
            ("mandelbrot", 2, i, ("1e-30", "2e-30"), "1e30"),  # the centre's own orbit needs twice the digits
            ("mandelbrot", 5, fifth, origin, "1e4"),
            ("mandelbrot", 16, sixteenth, origin, "4"),
            ("mandelbrot", 16, sixteenth, ("0.05", "0.03"), "40"),
            ("burning-ship", 2, ("1", "-1"), origin, "1e9"),
            ("tricorn", 2, real, origin, "1e9"),
            ("celtic", 2, real, origin, "1e4"),
        ):
            with self.subTest(formula=formula, power=power, centre=centre):
                counts = self.counts(
                    *("--formula", formula, "--power", power, "--julia", ",".join(c), "--center", ",".join(centre)),
                    *("--zoom", zoom, "--size", "17x13", "--iterations", 300, "--device", "reference"),
                )
                step = 4 / (Fraction(zoom) * 13)
                columns = [Fraction(centre[0]) + (x - Fraction(17, 2)) * step for x in range(17)]
                rows = [Fraction(centre[1]) - (y - Fraction(13, 2)) * step for y in range(13)]
                expected = [[julia_count(formula, power, (re, im), c, 300) for re in columns] for im in rows]
                self.assertGreater(len(np.unique(expected)), 3)
                self.assertGreaterEqual((counts == expected).mean(), 0.97)  # the rest is chaos

    def test_one_pixel_at_the_middle_of_the_dendrite_is_inside(self):
        dendrite = ("mandelbrot", DATA / "field/julia-origin.par", "--size", "64x48")
        result = self.json(*dendrite, "--verify")
        self.assertEqual((result["inside"], result["accuracy"]["share"]), (1, 1))
        self.assertIn("as blocks; use deep", self.json(*dendrite, "--precision", "double")["warnings"][0])

    def test_auto_precision_keeps_a_constant_that_floats_would_round(self):
        view = ("--julia", "0.2500001,0", "--center", "0,0", "--zoom", 9, "--size", "2x2")
        expected = julia_count("mandelbrot", 2, (0, 0), ("0.2500001", 0), 20000, 100)
        self.assertEqual(self.counts(*view, "--iterations", 20000)[1, 1], expected)
        self.assertEqual(self.counts(*view)[1, 1], expected)

    def test_verify_reports_the_accuracy(self):
        result = self.json("mandelbrot", MINIBROT, "--size", "16x9", "--verify")
        self.assertEqual((result["precision"], result["verification"]["passed"]), ("deep", True))
        self.assertGreaterEqual(result["accuracy"]["share"], 0.99)

    def test_a_view_inside_the_set_gets_a_low_limit_and_a_warning(self):
        result = self.json("mandelbrot", "--center", "-0.65,0", "--zoom", "1e20", "--size", "32x32")
        self.assertEqual((result["iterations"], result["inside"]), (1000, 32 * 32))
        self.assertIn("higher iteration limit", result["warnings"][0])

    def test_smooth_counts_have_no_steps(self):
        view = ("--region", "0.4,1.5,0,0.001", "--size", "2000x1", "--iterations", 99)
        counts = self.counts(*view, "--smooth-counts", "smooth.npy")[0]
        smooth = np.load(self.folder / "smooth.npy")[0]
        self.assertGreater(len(np.unique(counts)), 4)
        self.assertLess(np.abs(np.diff(smooth)).max(), 0.05)


class Locations(Pictures):
    def test_a_png_and_a_kfr_render_again_to_the_same_bytes_and_at_any_size(self):
        self.write("two.map", "255 0 0\r\n0 0 255\r\n")
        for options in (
            (MINIBROT, "--iterations", "auto", "--rotate", 10, "--stretch", "0.5,20", "--shading"),
            ("--region", "-2,1,-1,1.5", "--palette", "two.map", "--cycle", 30, "--supersample", 2),
            ("--center", "-0.1,0.9", "--zoom", 20, "--palette", "classic", "--precision", "double"),
        ):
            with self.subTest(options):
                self.lockstep("mandelbrot", *options, "--size", "48x30", "-o", "a.png", "-o", "a.kfr")
                for source in ("a.png", "a.kfr"):
                    self.lockstep("mandelbrot", source, "-o", "b.png")
                    self.assertEqual((self.folder / "b.png").read_bytes(), (self.folder / "a.png").read_bytes())
                self.lockstep("mandelbrot", *options, "--size", "96x60", "-o", "big.png")
                self.lockstep("mandelbrot", "a.png", "--size", "96x60", "-o", "b.png")
                np.testing.assert_array_equal(self.pixels("b.png"), self.pixels("big.png"))

    def test_a_saved_automatic_limit_follows_the_view_unless_it_is_edited(self):
        self.lockstep("mandelbrot", "--size", "32x18", "-o", "a.kfr")
        deeper = ("mandelbrot", "a.kfr", "--center", "0,1", "--zoom", "1e900")
        self.assertGreater(self.json(*deeper)["iterations"], 2000)
        self.write("a.kfr", (self.folder / "a.kfr").read_text().replace("Iterations: 1000", "Iterations: 77"))
        self.assertEqual(self.json(*deeper)["iterations"], 77)

    def test_an_output_replaces_only_a_location_that_it_holds_whole(self):
        theirs = "Re: -1.75\nIm: 0\nZoom: 50\nIterations: 300\nMultiColor: 1\nColors: 1,2,3,90,80,70,\n"
        self.write("theirs.kfr", theirs)
        small = ("--size", "8x8")
        for job in (("mandelbrot", "theirs.kfr"), ("mandelbrot", "--palette", "theirs.kfr"), ("locate", "theirs.kfr")):
            self.refused(*job, *small, "-o", "./theirs.kfr", saying="is an input of this job")
        self.assertEqual((self.folder / "theirs.kfr").read_text(), theirs)
        self.lockstep("mandelbrot", "theirs.kfr", *small, "-o", "ours.kfr", "-o", "ours.exr")
        self.refused("mandelbrot", "ours.exr", "-o", "ours.exr", saying="is an input of this job")
        self.refused("locate", "ours.kfr", "-o", "ours.kfr", saying="is an input of this job")
        self.lockstep("mandelbrot", "ours.kfr", "--iterations", 77, "-o", "ours.kfr")
        self.assertIn("Iterations: 77", (self.folder / "ours.kfr").read_text())

    def test_another_programs_png_opens_and_flags_override_it(self):
        toml = 'location.real = "0"\nlocation.imag = "1"\nlocation.zoom = "1e20"\nbailout.iterations = 77\n'
        for compressed in (False, True):
            chunks = PngImagePlugin.PngInfo()
            chunks.add_text("Comment", toml, zip=compressed)
            Image.new("RGB", (2, 2)).save(self.folder / "theirs.png", pnginfo=chunks)
            np.testing.assert_array_equal(
                self.counts("theirs.png", "--size", "9x9", "--zoom", "1e22"),
                self.counts("--center", "0,1", "--zoom", "1e22", "--size", "9x9", "--iterations", 77),
            )
        Image.new("RGB", (2, 2)).save(self.folder / "bare.png")
        self.refused("mandelbrot", "bare.png", saying="carries no location")


def exr(channels, attributes):
    """Uncompressed scan lines, as "OpenEXR File Layout" has them. An attribute is a number or text."""
    def attribute(name, kind, value):
        return f"{name}\0{kind}\0".encode() + struct.pack("<i", len(value)) + value

    names = sorted(channels)
    height, width = channels[names[0]].shape
    kinds = [name.encode() + struct.pack("<xi4xii", 2 * (channels[name].dtype.kind == "f"), 1, 1) for name in names]
    head = struct.pack("<ii", 20000630, 2) + attribute("channels", "chlist", b"".join(kinds) + b"\0")
    for name in "dataWindow", "displayWindow":
        head += attribute(name, "box2i", struct.pack("<4i", 0, 0, width - 1, height - 1))
    head += attribute("compression", "compression", b"\0") + attribute("lineOrder", "lineOrder", b"\0")
    for name, value in attributes.items():
        typed = ("string", value.encode()) if isinstance(value, str) else ("int", struct.pack("<i", value))
        head += attribute(name, *typed)
    lines = [b"".join(channels[name][y].tobytes() for name in names) for y in range(height)]
    places = [len(head) + 1 + 8 * height + y * (8 + len(lines[0])) for y in range(height)]
    chunks = [struct.pack("<ii", y, len(line)) + line for y, line in enumerate(lines)]
    return head + struct.pack(f"<x{height}Q", *places) + b"".join(chunks)


class Samples(Pictures):
    PLACE = ("--center", "-0.7453,0.1127", "--zoom", 500, "--size", "101x57", "--supersample", 2)

    def test_an_exr_is_coloured_to_the_pixels_of_a_direct_render_with_no_iteration(self):
        self.lockstep("mandelbrot", *self.PLACE, "-o", "a.exr", "-o", "a.npy")
        for colours in (
            "--palette ember --shading --offset 0.3 --slope 60",
            "--gradient #001040,ffc060,ffffff --cycle 40 --coloring bands",
            "--distance --slope 40 --slope-angle 200",
        ):
            with self.subTest(colours):
                self.lockstep("mandelbrot", *self.PLACE, *colours.split(), "-o", "direct.png")
                trace = self.trace("mandelbrot", "a.exr", *colours.split(), "-o", "again.png", "-o", "again.npy")
                self.assertEqual({line[1] for line in trace.all("launch")}, {"tally", "shade", "paint"})
                np.testing.assert_array_equal(self.pixels("again.png"), self.pixels("direct.png"))
                np.testing.assert_array_equal(np.load(self.folder / "again.npy"), np.load(self.folder / "a.npy"))
        self.assertIn("computed again", self.lockstep("mandelbrot", "a.exr", "--zoom", 9, "--json").stderr)
        self.write("short.exr", (self.folder / "a.exr").read_bytes()[:-999])
        self.refused("mandelbrot", "short.exr", saying="short.exr: this EXR is damaged")

    def test_another_programs_exr_gives_its_counts_and_its_place(self):
        counts = np.arange(12, dtype="<u4").reshape(3, 4) * 7
        biased, fractions = counts + np.uint32(1024), np.full((3, 4), 0.25, "<f4")
        biased[1, 2], counts[1, 2] = 2**32 - 1, 500
        for channel, place in (
            ("N", {"KallesFraktaler2+": "Re: -0.75\r\nIm: 0.125\r\nZoom: 8\r\nIterations: 500\r\n", "Iterations": 500}),
            ("N0", {"Fraktaler3": 'location = { real = "-0.75", imag = "0.125", zoom = "8" }', "Iterations": "500"}),
        ):
            with self.subTest(channel):
                self.write("theirs.exr", exr({channel: biased, "NF": fractions}, {"IterationsBias": 1024, **place}))
                self.assertTrue(self.json("mandelbrot", "theirs.exr", "-o", "a.npy", "-o", "a.kfr")["recoloured"])
                np.testing.assert_array_equal(np.load(self.folder / "a.npy"), counts)
                self.assertRegex((self.folder / "a.kfr").read_text(), r"Re: -0\.75\s+Im: 0\.125\s")
        self.write("no-limit.exr", exr({"N": biased}, {"KallesFraktaler2+": "Re: 0\nIm: 0\nZoom: 8\nIterations: 500"}))
        self.assertEqual(self.counts("no-limit.exr")[1, 2], 500)
        self.write("no-place.exr", exr({"N": biased}, {"Iterations": 500}))
        self.lockstep("mandelbrot", "no-place.exr", "-o", "a.png")
        self.refused("mandelbrot", "a.png", saying="carries no location")
        for options in ("-o", "b.kfr"), ("--size", "8x6"):
            self.refused("mandelbrot", "no-place.exr", *options, saying="does not say which place")
        self.write("picture.exr", exr({"Y": fractions}, {}))
        self.refused("mandelbrot", "picture.exr", saying="only a picture")

    def test_an_interrupted_picture_goes_on_from_its_finished_bands(self):
        # The reference is slow enough for its bands to be worth keeping.
        job = "mandelbrot --center -0.2,0 --zoom 2 --size 512x640 --iterations 6000 -o a.png".split()
        process = self.start(*job, "--device", "reference")
        while not list(self.folder.glob("a.png.parts/*.band")):
            self.assertIsNone(process.poll())
            time.sleep(0.02)
        process.send_signal(signal.SIGSTOP)
        self.refused(*job, saying="a.png is in use")
        process.send_signal(signal.SIGINT)
        process.send_signal(signal.SIGCONT)
        self.assertIn("run the same command again", process.communicate()[1])
        self.lockstep("mandelbrot", "--size", "8x8", "-o", "a.png")  # another picture leaves the bands alone
        self.assertGreater(self.json(*job)["resumed_rows"], 0)
        self.assertEqual(self.files(), ["a.png"])
        resumed = self.pixels("a.png")
        self.assertNotIn("resumed_rows", self.json(*job))
        np.testing.assert_array_equal(self.pixels("a.png"), resumed)

    def test_locate_writes_a_location_that_frames_the_minibrot(self):
        found = self.json("locate", "--center", "-1.75,0", "--zoom", 50, "-o", "a.kfr", "-o", "a.f3.toml")
        self.assertEqual((found["period"], found["center_re"][:22]), (3, "-1.7548776662466927600"))
        counts = self.counts("a.kfr", "--size", "40x40")
        self.assertTrue(0.07 < np.mean(counts == found["iterations"]) < 0.12)  # the set's area is 1.5 of 16
        np.testing.assert_array_equal(self.counts("a.f3.toml", "--size", "40x40"), counts)


class Videos(Pictures):
    SIZE = ("--size", "64x36")
    FILM = ("zoom", MINIBROT, *SIZE, "--from", "1e12", "--seconds", 1, "--fps", 6)

    def test_each_frame_looks_like_the_picture_of_its_own_location(self):
        self.lockstep(*self.FILM, "--cycle", 400, "--rotate", 25, "--flip", "--supersample", 2, "-o", "frames/")
        frames = sorted((self.folder / "frames").iterdir())
        self.assertEqual([frame.name for frame in frames], [f"frame-{i:07}.png" for i in range(6)])
        zooms = []
        for frame in frames:
            self.lockstep("mandelbrot", frame, "--supersample", 4, "-o", "direct.png")
            with Image.open(frame) as picture:
                zooms.append(float(picture.text["Comment"].split("Zoom: ")[1].split()[0]))
            direct = self.pixels("direct.png")
            self.assertLess(np.median(np.abs(self.pixels(frame) - direct).max(axis=2)), 12, frame)
        self.assertGreater(np.abs(self.pixels(frames[-1]) - direct[::-1]).mean(), 10)  # so a wrong frame would show
        self.assertEqual(zooms[0], 1e12)
        np.testing.assert_allclose(np.diff(np.log(zooms), 2), 0, atol=1e-9)

    def test_a_point_keeps_its_colour_from_frame_to_frame(self):
        place = ("--center", "0,1", "--zoom", "8e12", "--size", "128x128")
        self.lockstep("zoom", *place, "--from", "1e12", "--seconds", 1, "--fps", 4, "-o", "frames/")
        frames = [self.pixels(frame) for frame in sorted((self.folder / "frames").iterdir())]
        for outer, inner in zip(frames, frames[1:]):  # the zoom doubles, and passes from double to deep
            self.assertGreater(inner.std(axis=(0, 1)).max(), 10)
            self.assertLess(np.median(np.abs(outer[32:96, 32:96] - inner[::2, ::2])), 3)

    def test_a_video_is_the_same_on_every_shape_and_the_reference(self):
        self.lockstep(*self.FILM, "--shading", "--device", "reference", "-o", "expected.y4m")
        expected = (self.folder / "expected.y4m").read_bytes()
        self.assertEqual(len(expected.split(b"\n", 1)[1]), 6 * (len("FRAME\n") + 3 * 64 * 36))
        for shape in SHAPES:
            result = self.json(*self.FILM, "--shading", "--kernel-shape", shape, "--verify", "-o", "got.y4m")
            self.assertTrue(result["verification"]["passed"])
            self.assertEqual((self.folder / "got.y4m").read_bytes(), expected)
        self.assertEqual(self.files(), ["expected.y4m", "got.y4m"])

    def test_odd_sizes_work(self):
        for size in ("1x1", "3x200", "201x2"):
            self.lockstep("zoom", "--center", "0,1", "--zoom", 3, "--size", size, "--fps", 9, "-o", "a.y4m")

    def test_an_interrupted_video_resumes_and_ignores_rings_that_are_damaged(self):
        film = ("zoom", "--center", "0,1", "--zoom", "1e90", "--size", "96x54", "--seconds", 1, "-o")
        parts = self.folder / "a.y4m.parts"
        process = self.start(*film, "a.y4m")
        while not (parts / "ring-00003.png").exists():
            self.assertIsNone(process.poll())
            time.sleep(0.001)
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(), 130)
        self.assertEqual(self.files(), [parts.name])

        finished = len(list(parts.iterdir()))
        damaged = parts / "ring-00001.png"
        damaged.write_bytes(damaged.read_bytes()[:-20])
        shutil.copy(parts / "ring-00000.png", parts / "ring-00002.png")
        self.assertEqual(self.json(*film, "a.y4m")["resumed_rings"], finished - 2)
        self.lockstep(*film, "b.y4m")
        self.assertEqual((self.folder / "a.y4m").read_bytes(), (self.folder / "b.y4m").read_bytes())

    def test_an_output_serves_one_run_at_a_time_and_another_film_keeps_its_rings(self):
        slow = ("zoom", "--center", "0,1", "--zoom", "1e90", "--size", "96x54", "--seconds", 0.1, "-o")
        for output, parts in ("a.y4m", self.folder / "a.y4m.parts"), ("frames/", self.folder / "frames/parts"):
            with self.subTest(output):
                process = self.start(*slow, output)
                while not (parts / "ring-00003.png").exists():
                    self.assertIsNone(process.poll())
                    time.sleep(0.001)
                process.send_signal(signal.SIGSTOP)
                self.refused(*self.FILM, "-o", output, saying=f"{output} is in use")
                process.kill()
                process.wait()
                rings = {ring: ring.read_bytes() for ring in parts.glob("ring-*")}
                self.lockstep(*self.FILM[:-1], 3, "-o", output)
                self.assertEqual({ring: ring.read_bytes() for ring in parts.glob("ring-*")}, rings)
                self.assertEqual(self.json(*slow, output)["resumed_rings"], len(rings))
                self.assertEqual(list(parts.glob("ring-*")), [])

    def test_the_users_own_files_in_a_folder_of_frames_stay(self):
        (self.folder / "shop/parts").mkdir(parents=True)
        self.lockstep(*self.FILM, "-o", "shop/")
        own = [self.write(f"shop/parts/{name}", "mine") for name in ("ring-gold.png", "ring-00000.png")]
        self.lockstep(*self.FILM, "--flip", "-o", "shop/")
        self.assertEqual({file: file.read_text() for file in own[0].parent.iterdir()}, dict.fromkeys(own, "mine"))
        self.write("shop/frame-0000002.png", "mine")
        self.refused(*self.FILM, "-o", "shop/", saying="frame-0000002.png is not a frame that Lockstep made")

    def test_an_mp4_plays(self):
        self.need("ffprobe")
        self.lockstep(*self.FILM, "-o", "my; $film.mp4")
        probe = "ffprobe -v error -show_entries stream=width,height,nb_frames -of csv=p=0".split()
        self.assertEqual(subprocess.check_output([*probe, self.folder / self.files()[0]], text=True), "64,36,6\n")

    def test_bad_input_is_refused_before_any_work(self):
        self.refused(*self.FILM, "-o", "a.mp4", saying="ffmpeg", env={"PATH": str(self.folder)}, status=3)
        for options, saying in {
            "": "say where to zoom",
            "--center 0,1": "no deeper",
            "--center 0,1 --zoom 1e9000": "the limit is 20000",
            "--center 0,1 --zoom 9 --from 0": "positive",
            "--center 0,1 --zoom 9 --seconds 0": "positive",
            "--center 0,1 --zoom 9 --seconds 1e30": "2 to 10,000,000 frames",
            "--center 0,1 --zoom 9 --fps 0": "0.01 to 1000",
            "--center 0,1 --zoom 9 --size 9000x9": "at most 8192",
            "--center 0,1 --zoom 9 -o a.avi": ".mp4 or .y4m",
        }.items():
            with self.subTest(options):
                self.refused("zoom", *options.split(), saying=saying)
