"""What Life asks of a large discrete GPU, and what its encoders make of several cores."""
import os

import numpy as np
from explorer_support import ExplorerTest
from PIL import Image
from support import DATA, ProgramTest, Trace, faulty


class Jobs(ProgramTest):
    def test_a_torus_takes_one_command_a_round_and_its_soup_never_leaves_the_device(self):
        # After the first, a slow device would be given shorter rounds.
        trace = self.trace("life", "--soup", "4096x4096", "--generations", 16)
        rounds = trace.all("launch", "advance")[1:]  # the first launch of each kernel is an empty one
        self.assertEqual(len(rounds), 1)
        self.assertGreaterEqual(min(groups for *_, groups in rounds), 2 * 132)
        self.assertEqual({line[1] for line in trace.all("launch")}, {"soup", "paste", "advance", "count"})
        self.assertEqual(trace.all("copy"), [])
        self.assertLess(trace.bytes_up + trace.bytes_down, 50_000)

    def test_the_plane_runs_many_rounds_for_one_wait_and_reuses_its_buffers(self):
        job = ("life", DATA / "life/acorn.rle", "--algorithm", "cells", "--generations")
        short, long = self.trace(*job, 32), self.trace(*job, 4032)
        for kernel in "advance", "wake":
            self.assertEqual(len(long.all("launch", kernel)) - len(short.all("launch", kernel)), 4000 / 32)
        self.assertLessEqual(len(long.all("launch")) - len(short.all("launch")), 2 * 4000 / 32 + 4)  # to watch growth
        self.assertLessEqual(long.round_trips - short.round_trips, 4 * 2)
        self.assertLessEqual(long.buffers, 12)
        self.assertLess(long.bytes_up + long.bytes_down, 10_000)

    def test_a_population_table_is_read_back_in_batches(self):
        for grid in ("64x64", "plane"):
            job = ("life", "--soup", "64x64", "--grid", grid, "--algorithm", "cells", "-o", "a.csv", "--generations")
            short, long = self.trace(*job, 1), self.trace(*job, 1001)
            self.assertEqual(len((self.folder / "a.csv").read_text().splitlines()), 1003)
            self.assertLessEqual(long.round_trips - short.round_trips, 10, grid)
            self.assertLessEqual(long.buffers, 16, grid)


class Explorer(ExplorerTest):
    def test_a_frame_reads_back_its_window_and_makes_no_buffer(self):
        path = self.aside / "trace"
        self.serve(env=faulty(device="gpu 132-units", trace=path))
        tab = self.open_tab()
        for grid in (":T600,600", ":", ":T0,600"):
            self.call("life/soup", tab=tab, width=600, height=600, density=0.4, seed=1, rule="B3/S23" + grid)
            for shift in (0, 9):
                frame = {"left": -8, "top": -8, "columns": 16, "rows": 16, "shift": shift, "generations": 3}
                self.call("life/frame", tab=tab, action=1, **frame)
                before = len(path.read_text().splitlines())
                self.assertEqual(self.call("life/frame", tab=tab, action=1, **frame)["advanced"], 3)
                trace = Trace(None, path.read_text().splitlines()[before:])
                self.assertEqual((trace.buffers, trace.bytes_up), (0, 0), grid)
                self.assertLess(trace.bytes_down, 600 * 600 / 8 / 4, grid)


class Encoders(ProgramTest):
    def test_the_number_of_cores_changes_no_byte(self):
        cores = os.sched_getaffinity(0)
        if len(cores) == 1:
            self.skipTest("there is only one core")
        job = "life --soup 901x700 --generations 11 -o a.png -o a.gif -o a.y4m -o a.mp4"
        alone = self.outcome(job, preexec_fn=lambda: os.sched_setaffinity(0, [min(cores)]))
        self.assertEqual(self.outcome(job), alone)

    def test_a_png_of_many_strips_has_its_pixels(self):
        for shape in ((700, 901), (333, 901, 3), (2, 70_000, 4)):
            pixels = np.random.default_rng(1).integers(0, 256, shape, dtype=np.uint8)
            np.save(self.folder / "x.npy", pixels)
            self.lockstep("map", "x", "x=x.npy", "-o", "a.png")
            with Image.open(self.folder / "a.png") as picture:
                np.testing.assert_array_equal(np.asarray(picture), pixels)
