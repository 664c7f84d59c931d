"""The contract of the command line: results, files, JSON keys, errors and exit statuses."""
import math
import os
import pty
import re
import resource
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from PIL import Image

from support import DATA, ENDLESS, SANITIZED, ProgramTest

TINY = ("pi", "--samples", 1000)


class Results(ProgramTest):
    def test_help_and_version_need_no_device(self):
        nothing = {"OCL_ICD_VENDORS": str(self.folder)}
        self.assertRegex(self.lockstep("--version", env=nothing).stdout, r"^lockstep \d+\.\d+\.\d+\n")
        for command in re.findall(r"^  (\w+)  ", self.lockstep("--help", env=nothing).stdout, re.M):
            self.assertRegex(self.lockstep(command, "--help", env=nothing).stdout, r"--json .*\n +--quiet ")

    def test_devices_has_its_keys_and_marks_the_default(self):
        devices = self.json("devices")["devices"]
        self.assertLessEqual(
            {"index", "name", "platform", "vendor", "type", "driver", "compute_units", "global_memory_bytes", "fp64"},
            set(devices[0]),
        )
        [default] = [device for device in devices if device["default"]]
        self.assertIn(f"* {default['index']}  {default['name']}", self.lockstep("devices", "--verbose").stdout)

    def test_the_environment_chooses_a_device_unless_the_option_does(self):
        reference = {"LOCKSTEP_DEVICE": "reference"}
        self.assertEqual(self.json(*TINY, env=reference)["devices"], [{"name": "reference", "share": 1}])
        self.assertNotEqual(self.json(*TINY, "--device", 0, env=reference)["devices"][0]["name"], "reference")

    def test_mandelbrot_counts_equal_numpys_and_the_inside_is_black(self):
        width, height, limit = 91, 57, 150
        x, y = np.meshgrid(np.arange(width), np.arange(height))
        step = 4 / (3 * height)
        views = {
            ("--region", "-2.2,0.8,-1,1.3"): (-2.2 + (0.8 + 2.2) * x / width, 1.3 - (1.3 + 1) * y / height),
            ("--center", "-.75,0.1", "--zoom", 3): (-0.75 + (x - width / 2) * step, 0.1 - (y - height / 2) * step),
        }
        for view, coordinates in views.items():
            for precision, dtype in (("single", np.float32), ("double", np.float64)):
                re_, im = (part.astype(dtype) for part in coordinates)
                zr, zi, counts, running = np.zeros_like(re_), np.zeros_like(re_), np.zeros(x.shape, np.uint32), True
                with np.errstate(all="ignore"):
                    for _ in range(limit):
                        running = running & (zr * zr + zi * zi <= 4)
                        zr, zi, counts = (zr * zr - zi * zi) + re_, 2 * zr * zi + im, counts + running
                result = self.json(
                    "mandelbrot",
                    *view,
                    "--size",
                    f"{width}x{height}",
                    "--iterations",
                    limit,
                    "--precision",
                    precision,
                    "-o",
                    "a.npy",
                    "-o",
                    "a.PNG",
                )
                np.testing.assert_array_equal(np.load(self.folder / "a.npy"), counts, strict=True)
                self.assertEqual(
                    (result["precision"], result["total_iterations"], result["inside"]),
                    (precision, counts.sum(), (counts == limit).sum()),
                )
                with Image.open(self.folder / "a.PNG") as picture:
                    np.testing.assert_array_equal(np.array(picture).sum(axis=2) == 0, counts == limit)

    def test_pi_reports_its_error_and_interval(self):
        result = self.json("pi", "--samples", "2_000_000", "--verify")
        self.assertEqual((result["samples"], result["hits"], result["estimate"]), (2000000, 1570568, 3.141136))
        self.assertAlmostEqual(result["standard_error"], math.sqrt(3.141136 * (4 - 3.141136) / 2e6))
        self.assertAlmostEqual(result["interval"][1] - result["interval"][0], 2 * 1.96 * result["standard_error"], 6)
        self.assertEqual(result["verification"]["share"], 1)

    def test_a_big_job_is_verified_on_a_sample_and_says_so(self):
        for job in (
            ("pi", "--samples", "3e8"),
            ("pi", "--samples", "3e8", "--rng", "xoroshiro", "--streams", 999),
            ("mandelbrot", "--size", "800x600", "--iterations", "1e5"),
            ("life", "--soup", "999x999", "--generations", 999),
        ):
            verified = self.json(*job, "--verify")
            verification = verified.pop("verification")
            self.assertTrue(verification["passed"] and 0 < verification["share"] < 1, verification)
            self.assertEqual({**verified, "compute_seconds": 0}, {**self.json(*job), "compute_seconds": 0})

    def test_demo_verifies_three_workloads_and_draws_two(self):
        result = self.json("demo", "--out", "new/folder")
        self.assertEqual(
            [(part["name"], part["verification"]["passed"]) for part in result["workloads"]],
            [("mandelbrot", True), ("pi", True), ("life", True)],
        )
        for name in ("mandelbrot.png", "life.png"):
            with Image.open(self.folder / "new/folder" / name) as picture:
                self.assertGreater(len(picture.getcolors(1 << 24)), 1)


class BadInput(ProgramTest):
    def test_each_mistake_gets_one_message_and_status_2(self):
        self.write("glider.rle", (DATA / "life/glider-escapes.rle").read_bytes())
        for line, saying in {
            "frobnicate": "not a command",
            "pi --frobnicate": "--frobnicate",
            "pi --samples 0": "cannot be 0",
            "pi --samples -5": "whole number",
            "pi --samples 1e19": "1 to 1e18",
            "pi --rng dice": "philox, xoroshiro",
            "pi --streams 4": "--rng xoroshiro",
            "pi --device abacus": "no device matches 'abacus'",
            "mandelbrot --size 0x5": "each side is 1 to",
            "mandelbrot --size 9999999x9999999": "each side is 1 to",
            "mandelbrot --size 800": "WIDTHxHEIGHT",
            "mandelbrot --center nan,0": "decimal number",
            "mandelbrot --region 1,1,0,1": "region is empty",
            "mandelbrot --region 0,1,0,1 --zoom 2": "do not go together",
            "mandelbrot --zoom 0": "positive",
            "mandelbrot --zoom 1e100001": "deeper than the limit",
            "mandelbrot --iterations 0": "cannot be 0",
            "mandelbrot --palette plaid": "or name a .map file",
            "mandelbrot --supersample 9": "1 to 8",
            "mandelbrot -o a.png -o a.jpg": ".png or .npy",
            "life --generations 1": "needs a pattern",
            "life missing.rle --generations 1": "No such file",
            "life . --generations 1": "Is a directory",
            "life glider.rle": "--generations",
            "life glider.rle --generations 1 --rule B9": "cannot run the rule 'B9'",
            "life glider.rle --generations 1 --grid 2x2": "does not fit",
            "life glider.rle --generations 1 --edges dead": "no edges",
            "life --soup 9x9 --density 1.5 --generations 1": "from 0 to 1",
            "life --soup 4000000x4000000 --generations 1": "past the limits",
            "launch 0": "at least one",
            "launch 10 --group 1e6": "cannot run this kernel in groups",
            "selftest --device reference": "needs an OpenCL device",
        }.items():
            with self.subTest(line):
                self.refused(*line.split(), saying=saying)

    def test_an_unwritable_output_is_found_before_computing(self):
        picture = ENDLESS["mandelbrot"].split()
        self.refused(*picture, "-o", "no/folder/a.png", saying="no/folder/a.png")
        self.write("kept.png", "old").chmod(0o444)
        self.refused(*picture, "-o", "kept.png", saying="Permission denied", **self.as_ordinary_user())

    def test_a_full_disk_gives_status_3_and_leaves_the_old_files(self):
        (self.folder / "full.npy").symlink_to("/dev/full")
        old = self.write("old.png", "old")
        self.refused("mandelbrot", "--size", "9x9", "-o", "old.png", "-o", "full.npy", saying="No space left", status=3)
        self.refused(
            "mandelbrot",
            "--size",
            "300x300",
            "--device",
            "reference",
            "-o",
            "old.png",
            saying="too large",
            status=3,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        )
        self.assertEqual(old.read_text(), "old")
        with open("/dev/full", "w", encoding="ascii") as full:
            self.refused(*TINY, saying="standard output", status=3, stdout=full)

    def test_an_exr_whose_last_bytes_do_not_fit_is_not_kept(self):
        job = ("mandelbrot", "--size", "200x100", "--iterations", 50, "--device", "reference", "-o")
        self.lockstep(*job, "whole.exr")
        limits = 2 * [(self.folder / "whole.exr").stat().st_size - 10]
        self.refused(
            *job, "cut.exr", saying="too large", status=3,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limits),
        )
        self.assertFalse((self.folder / "cut.exr").exists())

    def test_without_opencl_only_the_reference_runs(self):
        nothing = {"OCL_ICD_VENDORS": str(self.folder)}
        self.refused(
            "mandelbrot", saying="`lockstep doctor` to learn why, or use --device reference", status=3, env=nothing
        )
        self.assertEqual(self.json("devices", status=3, env=nothing)["devices"], [])
        self.assertEqual(self.json(*TINY, "--device", "reference", env=nothing)["samples"], 1000)


class LongRuns(ProgramTest):
    def test_a_terminal_gets_a_progress_bar_and_ctrl_c_leaves_no_file(self):
        old = self.write("a.png", "old")
        jobs = dict.fromkeys(ENDLESS.values(), b"left")
        jobs[ENDLESS["mandelbrot"].replace("--cycle 99", "")] = b"so far"  # fitting the colours has no known length
        for job, time in jobs.items():
            ours, theirs = pty.openpty()
            process = self.start(*job.split(), stderr=theirs)
            os.close(theirs)
            shown = b""
            while not re.search(rb"\[[#.]+\] +\d+% +\d.* " + time, shown):
                shown += os.read(ours, 1000)
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(60), 130)
            os.close(ours)
            self.assertEqual((self.files(), old.read_text()), (["a.png"], "old"))

    def test_memory_does_not_grow_with_the_job(self):
        if SANITIZED:
            self.skipTest("AddressSanitizer's own memory hides the program's")

        def peak_bytes(*job):
            process = self.start(*job)
            _, status, usage = os.wait4(process.pid, 0)
            self.assertEqual(status, 0)
            return usage.ru_maxrss * 1024

        def growth(small, large):
            self.lockstep(*small)  # builds the kernels
            return peak_bytes(*large) - peak_bytes(*small)

        self.environment["LOCKSTEP_CACHE_DIR"] = str(self.aside / "cache")
        picture = ("mandelbrot", "--iterations", 20, "--precision", "single", "-o", "a.png", "--size")
        self.assertLess(growth((*picture, "9x9"), (*picture, "30000x1000")), 40e6)
        self.assertLess(growth(TINY, ("pi", "--samples", "1e9")), 10e6)
        life = ("life", "--generations", 33, "-o", "a.png", "--soup")
        self.assertLess(growth((*life, "99x99"), (*life, "32768x32768")), 3 / 8 * 32768**2)


class KernelCache(ProgramTest):
    def test_concurrent_runs_and_damaged_entries_change_nothing(self):
        cache = self.aside / "cache"
        self.environment["LOCKSTEP_CACHE_DIR"] = str(cache)
        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(set(pool.map(lambda _: self.json("launch", 10)["idle"], range(4))), {54})
        [entry] = [path for path in cache.iterdir() if b"diagnostics/lesson.cl" in path.read_bytes()]
        whole = entry.read_bytes()
        entry.write_bytes(whole[:-100])
        self.lockstep("launch", 10)
        rebuilt = entry.stat()
        self.assertGreater(rebuilt.st_size, len(whole) - 100)
        self.lockstep("launch", 10)
        self.assertEqual(entry.stat().st_ino, rebuilt.st_ino)  # so it was used, and not built again

    def test_a_read_only_home_still_has_its_device(self):
        home = self.aside / "home"
        home.mkdir(0o555)
        for name in (
            "LOCKSTEP_CACHE_DIR",
            "LOCKSTEP_CONFIG_DIR",
            "POCL_CACHE_DIR",
            "XDG_CACHE_HOME",
            "XDG_CONFIG_HOME",
            "LSAN_OPTIONS",
        ):
            self.environment.pop(name, None)
        done = self.lockstep(
            "launch",
            10,
            env={"HOME": str(home), "TMPDIR": str(self.folder), "LSAN_OPTIONS": "detect_leaks=0"},
            **self.as_ordinary_user(),
        )
        self.assertEqual((done.stderr, list(home.iterdir())), ("", []))
