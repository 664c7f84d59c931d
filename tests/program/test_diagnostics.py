"""bench, tune and launch on a sound device. test_report.py runs all of selftest."""
import json
from pathlib import Path

from support import SANITIZED, ProgramTest, faulty, thorough_only


class Diagnostics(ProgramTest):
    def test_selftest_passes_under_the_sanitizers(self):
        if not SANITIZED:
            self.skipTest("the report's test runs it")
        result = self.json("selftest")
        self.assertEqual((result["passed"], result["failed"], result["skipped"]), (len(result["checks"]), 0, 0))

    def test_launch_shows_the_classroom_example(self):
        result = self.json("launch", 10, "--group", 4)
        self.assertEqual(result["groups"], 3)
        self.assertEqual(
            result["items"],
            [
                {"group": i // 4, "local": i % 4, "global": i, "active": i < 10, "sum": 11 * i if i < 10 else None}
                for i in range(12)
            ],
        )

    def test_a_large_launch_is_summarised(self):
        result = self.json("launch", "900x600", "--group", "16x16")
        self.assertEqual((result["groups"], result["idle"]), (57 * 38, 912 * 608 - 900 * 600))
        self.assertEqual(
            result["items"][-1],
            {"group": [56, 37], "local": [15, 15], "global": [911, 607], "active": False, "sum": None},
        )
        self.assertLess(len(self.lockstep("launch", "900x600", "--group", "16x16").stdout.splitlines()), 30)

    @thorough_only
    def test_bench_verifies_what_it_times(self):
        if SANITIZED:
            self.skipTest("the references take minutes under the sanitizers")
        result = self.json("bench", "-o", "bench.md")
        table = (self.folder / "bench.md").read_text()
        for row in result["peaks"] + result["workloads"]:
            self.assertTrue(row["verified"] and row["rate"] > 0, row)
            self.assertIn(f"\n| {row['name']} | ", table)

    def test_a_stored_tuning_is_used_and_changes_no_result_and_a_damaged_one_is_ignored(self):
        job = ("life", "--soup", "999x300", "--generations", 40, "--kernel-shape", "cpu", "--verify")
        path = Path(self.json("tune", "--only", "life.ways", "--kernel-shape", "cpu")["files"][0])
        stored = json.loads(path.read_text())
        self.assertEqual((stored["version"], list(stored["parameters"])), (1, ["life.ways"]))

        path.write_text(json.dumps({**stored, "parameters": {"life.ways": 4}}))
        self.assertEqual(self.json(*job, env=faulty(sources=self.folder))["warnings"], [])
        self.assertTrue(any("#define WAYS 4\n" in source.read_text() for source in self.folder.iterdir()))

        path.write_text(path.read_text()[:-3])
        self.assertRegex(self.lockstep(*job).stderr, "^warning: .* is damaged, so it is ignored")
