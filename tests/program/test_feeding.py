"""What the host asks of a large discrete GPU: counts and order, which decide whether a fast one has to wait."""
import numpy as np

from support import ProgramTest

LONG_COPY = 1 << 16
DEEP = ("mandelbrot", "--center", "0,1", "--zoom", "1e30")


class FeedingTest(ProgramTest):
    def assert_long_copies_are_pinned(self, trace):
        copies = [line for line in trace.all("up") + trace.all("down") if line[1] > LONG_COPY]
        self.assertTrue(copies)
        self.assertEqual([line for line in copies if line[-1] != "pinned"], [])

    def assert_next_is_queued_before_each_wait(self, trace, kernel):
        """From the kernel's first real launch to its last, the host never waits for the newest of its commands."""
        places = [i for i, line in enumerate(trace.lines) if line[:2] == ["launch", kernel]][1:]
        self.assertGreater(len(places), 2)
        second, last = places[1], places[-1]
        self.assertNotIn(["wait", 0], trace.lines[second:last])

    def test_a_map_sends_and_fetches_pieces_while_another_computes(self):
        x = np.arange(17_000_003, dtype=np.float32)
        np.save(self.folder / "x.npy", x)
        trace = self.trace("map", "x + 1", "x=x.npy", "-o", "y.npy")
        np.testing.assert_array_equal(np.load(self.folder / "y.npy"), x + 1)
        self.assert_long_copies_are_pinned(trace)
        self.assert_next_is_queued_before_each_wait(trace, "map")
        self.assertLess(max(trace.bytes_up, trace.bytes_down), x.nbytes * 1.001)
        self.assertLessEqual(trace.buffers, 12)

    def test_pieces_that_fill_the_device_go_one_at_a_time(self):
        x = np.arange(6_000_000, dtype=np.float32).reshape(6, 1000, 1000) % 1024
        np.save(self.folder / "x.npy", x)
        job = ("stencil", "a[-1,0,0] + a[1,0,0] + b[0,0,0] + c[0,0,0]", "a=x.npy", "b=x.npy", "c=x.npy")
        trace = self.trace(*job, "--border", "wrap", "-o", "y.npy", device="gpu small-memory")
        np.testing.assert_array_equal(np.load(self.folder / "y.npy"), np.roll(x, 1, 0) + np.roll(x, -1, 0) + 2 * x)
        self.assertLess(sum(line[1] for line in trace.all("buffer")), 64 << 20)

    def test_even_a_short_result_comes_back_through_pinned_memory(self):
        self.assertEqual({line[-1] for line in self.trace("pi", "--samples", 99_999).all("down")}, {"pinned"})

    def test_the_next_band_computes_while_one_comes_back(self):
        job = "mandelbrot --size 4000x3300 --iterations 9 -o a.npy"
        trace = self.trace(*job.split())
        self.assert_long_copies_are_pinned(trace)
        self.assert_next_is_queued_before_each_wait(trace, "escape")
        self.assertLess(trace.bytes_up, 100_000)
        counts = np.load(self.folder / "a.npy")
        self.assertEqual(trace.result["total_iterations"], counts.sum())
        self.assertEqual(trace.result["inside"], np.count_nonzero(counts == 9))

    def test_only_what_a_picture_needs_comes_back(self):
        job = "mandelbrot --size 500x400 --iterations 9 -o".split()
        self.assertLess(self.trace(*job, "a.png").bytes_down, 500 * 400 * 4.2)
        self.assertLess(self.trace(*job, "a.kfr").bytes_down, 500 * 400 * 0.2)

    def test_deep_samples_are_placed_on_the_device_and_finished_ones_leave_the_launches(self):
        for turn in (0, 30):
            trace = self.trace(*DEEP, "--size", "300x200", "--iterations", 9999, "--rotate", turn, "-o", "a.npy")
            self.assertLess(trace.bytes_up, 300 * 200 * 4)
        place = ("--center", "-0.75,0.01", "--zoom", 20, "--precision", "deep", "--iterations", 300_000)
        trace = self.trace("mandelbrot", *place, "--size", "40x30", "-o", "a.npy")
        items = [line[2] for line in trace.all("launch", "perturb")]
        self.assertLess(items[-1], items[0])
        self.assert_next_is_queued_before_each_wait(trace, "perturb")

    def test_surveys_reuse_their_buffers_and_their_tables(self):
        job = ("mandelbrot", "--center", "-1.7548776662466927,0", "--zoom", 3000, "--precision", "deep", "-o", "a.npy")
        once, surveyed = self.trace(*job, "--size", "32x24", "--iterations", 999), self.trace(*job, "--size", "32x24")
        self.assertGreater(len(surveyed.all("launch", "tally")), len(once.all("launch", "tally")) + 4)
        self.assertLess(surveyed.bytes_up, 1.5 * once.bytes_up)
        self.assertLessEqual(surveyed.buffers, once.buffers + 8)

    def test_an_integral_is_folded_and_sorted_on_the_device(self):
        for method in ("plain", "sobol"):
            job = ("mc", "x*x", "x=0..1", "--method", method, "--samples", 2**24)
            trace = self.trace(*job)
            self.assertLess(trace.bytes_down, 60_000)
            self.assertLess(trace.bytes_up, 100_000)
            self.assertGreaterEqual(min(line[3] for line in trace.all("launch", "integrate")), 128)
            expected = self.json(*job)
            for key in ("estimate", "interval", "sd", "quantiles"):
                self.assertEqual(trace.result[key], expected[key])

    def test_the_early_stages_of_an_integral_are_one_launch(self):
        trace = self.trace("mc", "x*x", "x=0..1", "--method", "plain", "--rel-tol", 3e-3, "--samples", 2**20)
        self.assertGreater(trace.result["samples"], 4 * 4 * 4096)
        self.assertEqual(len(trace.all("launch", "integrate")), 1 + 1)  # after the empty one that ends its build
