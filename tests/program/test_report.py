"""report on a sound device, and on drivers that fail, crash and hang."""
import getpass
import json
import signal
import socket

from support import SANITIZED, ProgramTest, faulty


class Report(ProgramTest):
    def report(self, *words, status=1, **options):
        self.lockstep("report", *words, status=status, **options)
        return self.written()

    def written(self):
        data, text = ((self.folder / f"lockstep-report.{end}").read_text() for end in ("json", "md"))
        return json.loads(data), text

    def test_a_sound_device_passes_and_what_is_timed_is_verified(self):
        if SANITIZED:
            self.skipTest("the references take minutes under the sanitizers")
        report, text = self.report("--max-seconds", 800, status=0)
        selftest, bench = report["selftest"], report["bench"]
        self.assertEqual((report["format"], report["version"]), ("lockstep-report", 1))
        self.assertIn(report["device"]["name"], text)
        self.assertEqual((selftest["passed"], selftest["skipped"]), (len(selftest["checks"]), 0))
        self.assertLessEqual(
            {"float", "double", "mandelbrot", "pi", "life"}, {row["name"].split(":")[0] for row in selftest["checks"]}
        )
        self.assertEqual(
            [peak["name"] for peak in bench["peaks"]],
            ["float", "double", "integer", "bandwidth", "host to device", "device to host", "launch"],
        )
        for row in bench["peaks"] + bench["workloads"]:
            self.assertTrue(row["verified"] and row["rate"] > 0, row)
            self.assertIn(f"\n| {row['name']} | ", text)
        released = {"name", "rate", "unit", "limit", "share_of_peak", "speedup", "verified", "verification"}
        self.assertLessEqual(released, bench["workloads"][0].keys())
        self.assertGreater(bench["launch_latency_seconds"], 0)
        for row in bench["workloads"]:
            self.assertTrue(row["kernel_seconds"] > 0 and row["host_seconds"] >= 0, row)

    def test_a_crash_keeps_the_checks_before_it_and_the_next_step_runs(self):
        report, text = self.report(env=faulty(call="crash", number=12))
        self.assertRegex(report["selftest"]["problem"], "it crashed at (float|double): ")
        self.assertGreater(report["selftest"]["passed"], 0)
        self.assertIn("it crashed at peaks", report["bench"]["problem"])
        self.assertEqual(text.count("**Incomplete:**"), 2)

    def test_each_step_gets_the_device_that_was_chosen(self):
        report, _ = self.report("--device", "abacus")
        for step in ("selftest", "bench"):
            self.assertIn("no device matches 'abacus'", report[step]["problem"])

    def test_a_step_cannot_be_started_by_hand(self):
        self.assertIn("only Lockstep itself", self.lockstep("--report-child", "bench", status=2).stderr)

    def test_a_hang_ends_with_the_time_limit(self):
        report, _ = self.report("--max-seconds", 2, env=faulty(call="hang", number=1))
        for step in ("doctor", "selftest", "bench"):
            self.assertIn("it hung at the start", report[step]["problem"])

    def test_ctrl_c_writes_what_there_is(self):
        log = self.aside / "calls"
        process = self.start("report", env=faulty(log=log))
        self.wait_until_computing(process, log)
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(), 130)
        self.assertIn("interrupted", self.written()[0]["bench"]["problem"])

    def test_without_a_driver_it_has_the_doctors_findings_and_no_private_name(self):
        home, host = self.aside / "alice", socket.gethostname()
        place = {"HOME": str(home), "USER": "alice", "OCL_ICD_VENDORS": f"{home}/{host}/alice/gone.icd"}
        report, text = self.report(env=place)
        self.assertIn("no usable OpenCL device", report["selftest"]["problem"])
        self.assertIn("~/(name)/(name)/gone.icd", text)
        for name in {"alice", f"/{host}", getpass.getuser()} - {"root"}:
            self.assertNotIn(name, text + json.dumps(report))
