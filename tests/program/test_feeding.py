"""What the host asks of a large discrete GPU: counts and order, which decide whether a fast one has to wait."""
import numpy as np

from support import ProgramTest

LONG_COPY = 1 << 16


class FeedingTest(ProgramTest):
    def assert_long_copies_are_pinned(self, trace):
        copies = [line for line in trace.all("up") + trace.all("down") if line[1] > LONG_COPY]
        self.assertTrue(copies)
        self.assertEqual([line for line in copies if line[-1] != "pinned"], [])

    def assert_next_is_queued_before_each_wait(self, trace, kernel):
        """From the kernel's first real launch to its last, the host never waits for the newest of its commands."""
        places = [i for i, line in enumerate(trace.lines) if line[:2] == ["launch", kernel]][1:]
        self.assertGreater(len(places), 2)
        self.assertNotIn(["wait", 0], trace.lines[places[1] : places[-1]])

    def test_a_map_sends_and_fetches_pieces_while_another_computes(self):
        x = np.arange(17_000_003, dtype=np.float32)
        np.save(self.folder / "x.npy", x)
        trace = self.trace("map", "x + 1", "x=x.npy", "-o", "y.npy")
        np.testing.assert_array_equal(np.load(self.folder / "y.npy"), x + 1)
        self.assert_long_copies_are_pinned(trace)
        self.assert_next_is_queued_before_each_wait(trace, "map")
        self.assertLess(max(trace.bytes_up, trace.bytes_down), x.nbytes * 1.001)
        self.assertLessEqual(trace.buffers, 12)
