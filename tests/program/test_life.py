"""lockstep life: its files, pictures, films and checkpoints."""
import csv
import gzip
import itertools
import signal
import subprocess
import time

import numpy as np
from PIL import Image, ImageSequence

from support import DATA, SHAPES, ProgramTest, faulty

GLIDER = DATA / "life/glider-escapes.rle"


def stepped(cells):
    neighbours = sum(np.roll(cells, (dy, dx), (0, 1)) for dy in (-1, 0, 1) for dx in (-1, 0, 1)) - cells
    return ((neighbours == 3) | (cells == 1) & (neighbours == 2)).astype(np.uint8)


class Files(ProgramTest):
    def test_the_samples_give_their_known_results(self):
        lines = [line for line in (DATA / "life/expected.tsv").read_text().splitlines() if not line.startswith("#")]
        for case, shape in zip(csv.DictReader(lines, delimiter="\t"), itertools.cycle(SHAPES)):
            job = ("life", DATA / "life" / case["file"], "--generations", case["generations"])
            with self.subTest(job):
                if case["population"] == "error":
                    self.refused(*job, saying="not a Life pattern")
                    continue
                for options in (("--device", "reference"), ("--kernel-shape", shape)):
                    if "reference" in options and int(case["generations"]) > 2000:
                        continue
                    result = self.json(*job, *options)
                    self.assertEqual(
                        (str(result["population"]), " ".join(map(str, result["bounding_box"] or "-"))),
                        (case["population"], case["bounding_box"]),
                    )

    def test_an_array_in_any_dtype_and_order_runs_on_a_torus_as_in_numpy(self):
        cells = np.random.default_rng(1).integers(0, 2, (37, 70), np.uint8)
        for dtype, order in (("u1", "C"), ("?", "F"), (">i4", "C"), ("f2", "C"), ("f8", "F")):
            np.save(self.folder / "in.npy", cells.astype(dtype, order))
            self.assertEqual(self.json("life", "in.npy", "--generations", 2, "-o", "out.npy")["rule"], "B3/S23:T70,37")
            np.testing.assert_array_equal(np.load(self.folder / "out.npy"), stepped(stepped(cells)), strict=True)
        np.save(self.folder / "in.npy", 255 * cells)
        self.refused("life", "in.npy", "--generations", 1, saying="is 255")

    def test_a_seed_gives_its_soup_for_ever(self):
        # Random123 gives 0x844515e1 0xf08d6eaa 0x0f19c053 0x83f875f0 for the counter (0, 0, 1, 0) and the key 0.
        for density, row in ((0.5, [0, 0, 1, 0]), (0.516, [0, 0, 1, 1]), (0.517, [1, 0, 1, 1])):
            self.lockstep("life", "--soup", "4x1", "--density", density, "--generations", 0, "-o", "out.npy")
            self.assertEqual(np.load(self.folder / "out.npy").tolist(), [row])

    def test_gzip_and_standard_input_are_read_and_a_gzip_bomb_is_not(self):
        self.write("no-extension", gzip.compress(GLIDER.read_bytes()))
        self.assertEqual(self.json("life", "no-extension", "--generations", 4)["bounding_box"], [1, 1, 3, 3])
        self.assertEqual(
            self.json("life", "-", "--generations", 4, stdin=GLIDER.read_text())["bounding_box"], [1, 1, 3, 3]
        )
        self.write("cut.gz", gzip.compress(GLIDER.read_bytes())[:-9])
        self.refused("life", "cut.gz", "--generations", 1, saying="cut short")
        self.write("bomb.gz", gzip.compress(b" " * (1 << 24)) * 1000)
        self.refused("life", "bomb.gz", "--generations", 1, saying="unpacks to more than")

    def test_rle_and_plaintext_are_written_and_a_run_goes_on_from_them(self):
        self.lockstep("life", GLIDER, "--generations", 4, "--rule", "B38/S23", "-o", "a.rle", "-o", "a.cells")
        self.assertEqual(
            (self.folder / "a.rle").read_text(), "#CXRLE Pos=1,1 Gen=4\nx = 3, y = 3, rule = B38/S23\nbo$2bo$3o!\n"
        )
        self.assertTrue((self.folder / "a.cells").read_text().endswith("\n.O.\n..O\nOOO\n"))
        self.assertEqual(self.json("life", "a.cells", "--generations", 0)["rule"], "B38/S23")
        for option, generation in (("--generations", 12), ("--to-generation", 8)):
            self.assertEqual(self.json("life", "a.rle", option, 8)["generation"], generation)
        self.refused("life", "a.rle", "--to-generation", 3, saying="at least 4")

    def test_a_glider_far_out_is_read_again_or_stopped_before_it_could_not_be(self):
        for edge in (2**60, 2**61 - 9):
            self.write("a.rle", f"#CXRLE Pos={edge - 4},{edge - 4}\nx = 3, y = 3\nbo$2bo$3o!")
            for _ in range(2):
                result = self.json("life", "a.rle", "--generations", 8, "-o", "a.rle", "-o", "a.png")
            self.assertEqual(result["bounding_box"], [edge, edge, edge + 2, edge + 2])
        self.refused("life", "a.rle", "--generations", 8, saying="run at most 7")
        self.write("corners.lif", f"#Life 1.06\n{-2**61} {-2**61}\n{2**61} {2**61}")
        self.lockstep("life", "corners.lif", "--generations", 0, "-o", "a.rle", "-o", "a.png")
        self.assertEqual(self.json("life", "a.rle", "--generations", 0)["bounding_box"], [-2**61] * 2 + [2**61] * 2)

    def test_an_interrupted_run_resumes_to_the_same_cells(self):
        soup = ("life", "--soup", "300x200", "--rule", "345/2/4")
        for interval in (0.05, 1e6):  # only Ctrl-C saves the second
            saved, log = self.folder / f"{interval}.rle", self.aside / f"{interval}.log"
            saving = ("--checkpoint", saved, "--checkpoint-every", interval)
            process = self.start(*soup, "--generations", "1e15", *saving, env=faulty(log=log))
            self.wait_until_computing(process, log)
            while interval < 1 and not saved.exists():
                time.sleep(0.05)
            process.send_signal(signal.SIGINT)
            process.send_signal(signal.SIGTERM)  # as from a scheduler, which does not mean "stop saving"
            self.assertEqual(process.wait(60), 130)
            self.assertIn("run the same command", process.stderr.read())
            last = self.json("life", saved, "--generations", 77, "-o", "resumed.rle")["generation"]
            self.lockstep(*soup, "--to-generation", last, "-o", "whole.rle")
            self.assertEqual((self.folder / "resumed.rle").read_text(), (self.folder / "whole.rle").read_text())
            again = self.json(*soup, "--generations", last, *saving, "-o", "resumed.rle")
            self.assertEqual(again["resumed_generations"], last - 77)
            self.assertEqual((self.folder / "resumed.rle").read_text(), (self.folder / "whole.rle").read_text())

    def test_a_finished_run_is_in_its_checkpoint_even_if_an_output_fails(self):
        self.lockstep(
            "life", GLIDER, "--generations", 8, "--checkpoint", "saved.rle", "--scale", 100000, "-o", "a.png", status=2
        )
        self.assertEqual(self.json("life", "saved.rle", "--generations", 0)["generation"], 8)


class Watching(ProgramTest):
    def pixels(self, name):
        with Image.open(self.folder / name) as picture:
            return np.array([np.array(frame.convert("L")) for frame in ImageSequence.Iterator(picture)])

    def test_a_picture_enlarges_cells_or_shows_their_density(self):
        job = (
            "life",
            "--soup",
            "150x90",
            "--density",
            0.3,
            "--generations",
            9,
            "-o",
            "a.npy",
            "-o",
            "a.png",
            "--scale",
        )
        self.lockstep(*job, 3)
        cells = np.load(self.folder / "a.npy")
        np.testing.assert_array_equal(self.pixels("a.png")[0] > 128, np.kron(cells, np.ones((3, 3))))
        self.lockstep(*job, "1/5")
        counts, shades = cells.reshape(18, 5, 30, 5).sum(axis=(1, 3)).ravel(), self.pixels("a.png").ravel().astype(int)
        np.testing.assert_array_equal(
            np.sign(np.subtract.outer(counts.astype(int), counts.astype(int))),
            np.sign(np.subtract.outer(shades, shades)),
        )

    def test_a_film_keeps_a_glider_in_view_and_a_table_counts_it(self):
        self.lockstep(
            "life", GLIDER, "--generations", 42, "--every", 8, "--scale", 1, "-o", "a.gif", "-o", "a.csv", "-o", "a.y4m"
        )
        frames = self.pixels("a.gif") > 128
        self.assertEqual(frames.sum(axis=(1, 2)).tolist(), [5] * 7)
        np.testing.assert_array_equal(np.roll(frames[0], (2, 2), (0, 1)), frames[1])
        self.assertEqual(
            (self.folder / "a.csv").read_text().split(),
            ["generation,population", *(f"{g},5" for g in (0, 8, 16, 24, 32, 40, 42))],
        )
        planes = (self.folder / "a.y4m").read_bytes().split(b"FRAME\n")[1:]
        np.testing.assert_array_equal(
            [np.frombuffer(plane, np.uint8).reshape(3, *frames[0].shape)[0] > 128 for plane in planes], frames
        )

    def test_a_video_goes_through_ffmpeg(self):
        job = ("life", GLIDER, "--generations", 20, "--device", "reference", "--scale", 3, "-o", "a b; c.mp4")
        self.refused(*job, saying="needs ffmpeg", status=3, env={"PATH": str(self.folder)})
        self.need("ffprobe")
        self.lockstep(*job)
        frames = subprocess.check_output(
            ["ffprobe", "-v", "error", "-show_entries", "stream=nb_frames", "-of", "csv=p=0", self.folder / job[-1]]
        )
        self.assertEqual(int(frames), 21)

    def test_until_stable_reports_the_period_and_the_displacement(self):
        result = self.json("life", GLIDER, "--until-stable")
        self.assertEqual(
            [result[key] for key in ("stable", "generation", "period", "displacement")], [True, 4, 4, [1, 1]]
        )
