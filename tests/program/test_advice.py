"""Errors and warnings of mandelbrot, zoom and life: each names a way out, and taking it works."""
import os
import re
import resource
import shlex
import signal
import time

from support import DATA, ENDLESS, SANITIZED, ProgramTest, faulty

PICTURE = "mandelbrot --size 16x9"
FILM = "zoom --size 16x9 --center 0,1"
GLIDER = "life glider.rle --generations 4"
GRADIENTS = "A {\ngradient:\nindex=0 color=255 }\nB {\ngradient:\nindex=0 color=65280 index=9 color=0 }"


class Advice(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("glider.rle", (DATA / "life/glider-escapes.rle").read_bytes())
        self.environment["LOCKSTEP_DEVICE"] = "reference"

    def follow(self, cases, status=2, **options):
        """Each case is a command, its advice, and the command that takes it, with {} for what the advice suggests."""
        for command, advice, mended in cases:
            with self.subTest(command):
                message = self.lockstep(*shlex.split(command), status=status, **options).stderr
                self.assertRegex(message, advice)
                mended = mended.format(*re.search(advice, message).groups())
                self.assertEqual(self.lockstep(*shlex.split(mended), **options).stderr, "")

    def test_mandelbrot(self):
        self.write("two.ugr", GRADIENTS)
        self.follow(
            (f"{PICTURE} {wrong}", advice, f"{PICTURE} {mended}")
            for wrong, advice, mended in (
                ("--palette lava", r"choose from \w+, (\w+)", "--palette {}"),
                ("--palette two.ugr:C", r"choose from A, (\w+)", "--palette two.ugr:{}"),
                ("--cycle 0.001", r"give (\S+) to", "--cycle {}"),
                ("--palette classic --cycle 9", "any but classic", "--palette grey --cycle 9"),
                ("--iterations 0", "it is 1 to", "--iterations 9"),
                ("--supersample 9", r"1 to (\d+)", "--supersample {}"),
                ("--region 1,0,0,1", "XMIN < XMAX", "--region 0,1,0,1"),
                ("--zoom 0", r"(\d) shows the whole set", "--zoom {}"),
                ("--stretch 99,0", r"from -\d+ to (\d+)", "--stretch {},0"),
                ("--smooth-counts a.txt", r"ends in (\S+)", "--smooth-counts a{}"),
                ("-o a.jpg", r"or (\S+)\n", "-o a{}"),
                ("--kernel-shape fpga --device cpu", r"one of (\w+)", "--kernel-shape {} --device cpu"),
            )
        )
        spiral = "--center -0.7436438,0.1318259 --zoom"
        warnings = (
            ("--palette two.ugr", "as in FILE:NAME", "--palette two.ugr:B"),
            (f"{spiral} 1e7 --precision single", r"use (\S+) precision", spiral + " 1e7 --precision {}"),
            (f"{spiral} 1e4 --iterations 9", "higher iteration limit", f"{spiral} 1e4 --iterations 999"),
        )
        self.follow(((f"{PICTURE} {a}", advice, f"{PICTURE} {b}") for a, advice, b in warnings), status=0)

    def test_a_device_without_doubles_names_a_quicker_precision(self):
        job = PICTURE + " --device cpu --center 0,1 --zoom 1e7 --precision "
        self.follow([(job + "double", r"use --precision (\S+)", job + "{}")], status=0, env=faulty(device="no-doubles"))

    def test_zoom(self):
        self.follow(
            (f"{FILM} {wrong}", advice, f"{FILM} {mended}")
            for wrong, advice, mended in (
                ("-o a.y4m", "a smaller --from", "--from 0.5 -o a.y4m"),
                ("--zoom 2 -o frames", "in (/) for a folder", "--zoom 2 -o frames{}"),
                ("--zoom 2 --seconds 0.5 -o frames/", "name another folder", "--zoom 2 --seconds 0.5 -o other/"),
                ("--zoom 2 --seconds 0.01 -o a.y4m", "change --seconds", "--zoom 2 --seconds 0.2 -o a.y4m"),
            )
        )
        slow = FILM + " --zoom 2.1 --fps 0.3 -o a.y4m"
        self.follow([(slow, r"(--seconds \d+) or more", slow + " {}")], status=0)

    def test_life(self):
        (self.folder / "rules").mkdir()
        self.write("rules/Mine.rule", "@RULE Mine\n@TABLE\nn_states:2\nneighborhood:Moore\nsymmetries:none\n")
        self.write("far.rle", "#CXRLE Pos=40,-7\nx = 2, y = 2\n2o$2o!")
        self.write("old.rle", f"#CXRLE Gen={2**64 - 4}\nx = 2, y = 2\n2o$2o!")
        far, soup = "life far.rle --generations 1", "life --soup 9x7 --generations 1"
        self.follow(
            [
                ("life glider.rle", "(--until-stable)", "life glider.rle {}"),
                (far + " --grid 9x9", r"at least (\d+x\d+)", far + " --grid {}"),
                (far + " --grid 9x9", "(--grid plane)", far + " {}"),
                (soup + " --grid 5x5", r"at least (\d+x\d+)", soup + " --grid {}"),
                ("life --soup 9999999x1 --generations 1", "use a smaller one\n", soup),
                (GLIDER + " --grid 9999999x9", "or the unbounded plane", GLIDER + " --grid plane"),
                (GLIDER + " --edges dead", "give --grid WxH", GLIDER + " --edges dead --grid 9x9"),
                (GLIDER + " --rule 2/0/3", "choose a --grid", GLIDER + " --rule 2/0/3 --grid 9x9"),
                (GLIDER + " --rule rules/Mine.rule", "name it without .rule", GLIDER + " --rule Mine --rules rules"),
                (GLIDER + " --rule Mine", r"with (\S+) DIR", GLIDER + " --rule Mine {} rules"),
                (GLIDER + " --rule Life:X", r"write it as (\S+)", GLIDER + " --rule Life{}"),
                (GLIDER + " --rule /2/3 -o a.cells", r"write (\S+) instead", GLIDER + " --rule /2/3 -o a{}"),
                (GLIDER + " --fps 9", r"-o FILE(\.\w+)", GLIDER + " --fps 9 -o a{}"),
                (
                    GLIDER + " --view 0,0,999999,9 --scale 1 -o a.png",
                    r"such as (1/\d+)",
                    GLIDER + " --view 0,0,999999,9 --scale {} -o a.png",
                ),
                ("life old.rle --generations 9", r"at most (\d+)", "life old.rle --generations {}"),
            ]
        )

    def interrupt(self, words, is_ready):
        process = self.start(*words)
        while not is_ready():
            self.assertIsNone(process.poll())
            time.sleep(0.001)
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(), 130)
        return process.stderr.read()

    def test_an_interrupted_video_says_that_it_resumes(self):
        words = f"{FILM} --zoom 1e90 --seconds 40 -o a.y4m".split()
        message = self.interrupt(words, (self.folder / "a.y4m.parts/ring-00001.png").exists)
        self.assertIn("run the same command again to go on from the finished rings in a.y4m.parts", message)
        self.assertGreater(self.json(*words)["resumed_rings"], 1)

    def test_an_interrupted_life_run_says_that_it_resumes(self):
        soup = ["life", "--soup", "64x64", "--generations", 9000]
        words = [*soup, "--checkpoint", "it's saved", "--checkpoint-every", 0.05, "-o", "resumed.rle"]
        message = self.interrupt(words, (self.folder / "it's saved").exists)
        self.assertIn("run the same command to go on", message)
        self.assertGreater(self.json(*words)["resumed_generations"], 0)
        self.lockstep(*soup, "-o", "whole.rle", "--device", "cpu")
        self.assertEqual((self.folder / "resumed.rle").read_text(), (self.folder / "whole.rle").read_text())


class EarlyRefusals(ProgramTest):
    """Each job would take far longer than a test may."""

    def test_one_file_under_two_names(self):
        (self.folder / "sub").mkdir()
        (self.folder / "here").symlink_to(".")
        (self.folder / "link.npy").symlink_to("n.npy")
        os.link(self.write("old.npy", "old"), self.folder / "hard.npy")
        picture, life = ENDLESS["mandelbrot"].split(), ENDLESS["life"].split()
        for other in ("./n.npy", self.folder / "n.npy", "sub/../n.npy", "here/n.npy", "link.npy", "../work//n.npy"):
            for job, option in ((picture, "--smooth-counts"), (picture, "-o"), (life, "--checkpoint")):
                self.refused(*job, "-o", "n.npy", option, other, saying="are one file")
        self.refused(*picture, "-o", "old.npy", "--smooth-counts", "hard.npy", saying="are one file")
        self.refused(*life, "-o", "n.npy", "--checkpoint", "n.npy", saying="twice")
        self.refused("map", "x", "x=[1]", "-o", "n.npy", "-o", "link.npy", saying="are one file")
        for first, second in (("a/b/", "./a/b/"), ("a.y4m", "a.y4m/"), ("sub", "here/sub/")):
            self.refused(*FILM.split(), "--zoom", "1e900", "-o", first, "-o", second, saying="are one file")

    def test_names_that_lose_nothing_may_meet(self):
        for name in ("a.png", "a.npy"):
            (self.folder / name).symlink_to(os.devnull)
        soup = "life --soup 9x9 --generations 1 --device reference -o a.png -o a.npy"
        self.lockstep(*soup.split(), "-o", "a.rle", "--checkpoint", "a.rle")

    def assert_needs_more(self, command, saying, **options):
        message = self.lockstep(*command.split(), status=3, **options).stderr
        self.assertIn(saying, message)
        needed, available = (int(size.replace(",", "")) for size in re.findall(r"([\d,]+) [KM]iB", message))
        self.assertGreater(needed, available)
        self.assertEqual(self.files(), [])

    def test_a_soup_that_the_device_cannot_hold(self):
        small = faulty(device="small-buffers", sources=self.aside)
        for grid in ("", "--grid plane", "--rule Life:K262144*,262144", "--rule Life:T0,262144"):
            self.assert_needs_more(f"life --soup 262144x262144 --generations 1 {grid}", "this job needs", env=small)
        built = "".join(source.read_text() for source in self.aside.glob("*.cl"))
        self.assertEqual(("void advance(" in built, "void soup(" in built), (True, False))

    def test_a_job_that_the_host_cannot_hold(self):
        if SANITIZED:
            self.skipTest("the sanitizers need more addresses than the limit allows")
        limited = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))}
        for job in (
            "life --soup 40000x40000 --generations 1",
            "life --soup 9000x9000 --grid plane --generations 1",
            "zoom --center 0,1 --zoom 1e900 --size 8192x8192 -o a.y4m",
        ):
            self.assert_needs_more(job + " --device reference", "of this machine's memory", **limited)

    def test_an_output_that_cannot_be_written_in_the_end(self):
        self.refused(*"life --soup 70000x70000 --generations 1e9 -o a.npy".split(), saying="write .rle instead")
        self.assert_needs_more("zoom --center 0,1 --zoom 2 --size 4000x4000 --seconds 3e5 -o a.y4m", "its disk has")
