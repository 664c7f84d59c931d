"""Drivers that fail, compute wrongly or have little room."""
import json
import shutil
from collections import Counter

from support import DRIVERS, SHAPES, ProgramTest, faulty

JOBS = [
    "mandelbrot --size 40x30 --iterations 70000 --precision single -o a.png -o a.npy",
    "pi --samples 1001",
    "pi --samples 1001 --rng xoroshiro --streams 3",
    "life --soup 1100x600 --generations 3 -o a.rle",  # large enough to be mapped
    "life --soup 40x40 --grid plane --algorithm cells --generations 3 -o a.rle",
]


class Faults(ProgramTest):
    def calls_of(self, job):
        log = self.aside / "calls"
        self.lockstep(*job.split(), env=faulty(log=log))
        calls = Counter(log.read_text().split())
        for path in [log, *self.folder.iterdir()]:
            path.unlink()
        return calls

    def test_each_failing_call_gives_one_error_status_3_and_no_file(self):
        self.environment["LOCKSTEP_CACHE_DIR"] = str(self.aside / "cache")
        tried = set()
        for job in JOBS:
            self.lockstep(*job.split())
            # A busy machine makes launches shorter, and so more.
            calls = self.calls_of(job) & self.calls_of(job) & self.calls_of(job)
            calls["clCreateProgramWithSource"] = 1
            for call, count in calls.items():
                for number in sorted({1, (count + 1) // 2, count}):
                    # A cached binary that fails to build is rightly replaced from source.
                    cache = {"LOCKSTEP_CACHE_DIR": ""} if "Program" in call else {}
                    # Memory that is refused once is asked for again.
                    number = f"{number}+" if call == "clCreateBuffer" else number
                    with self.subTest(job=job, call=call, number=number):
                        self.refused(
                            *job.split(),
                            saying=f"{call} failed with CL_",
                            status=3,
                            env={**faulty(call=call, number=number), **cache},
                        )
            tried |= set(calls)
        self.assertLessEqual(
            {
                "clCreateBuffer",
                "clBuildProgram",
                "clEnqueueNDRangeKernel",
                "command",
                "clEnqueueReadBuffer",
                "clEnqueueMapBuffer",
            },
            tried,
        )

    def test_verify_notices_a_wrong_result_and_writes_no_file(self):
        for job, right, wrong, saying in [
            (JOBS[0], "(norm(now[w].z) <= 4)", "(norm(now[w].z) <= 5)", "pixel ("),
            (JOBS[1], "round < 10", "round < 9", "hits, and the reference gives"),
            (
                "life --soup 40x40 --generations 3 -o a.rle",
                "cell[0] = alive;",
                "cell[0] = alive | was_alive;",
                "cell (",
            ),
        ]:
            done = self.lockstep(
                *job.split(), "--verify", "--json", status=1, env=faulty(**{"replace": right, "with": wrong})
            )
            self.assertFalse(json.loads(done.stdout)["verification"]["passed"])
            self.assertIn(saying, done.stderr)
            self.assertEqual(self.files(), [])

    def test_selftest_notices_a_compiler_that_contracts(self):
        contracting = faulty(**{"replace": "(a * b + c,", "with": "(fma(a, b, c),"})
        [check] = self.json("selftest", "--only", "float: no contraction", env=contracting)["checks"]
        self.assertIn("emulated because the driver's own are wrong", check["detail"])

    def test_selftest_notices_wrong_emulated_arithmetic(self):
        wrong = faulty(device="gpu no-doubles", **{"replace": "> 0x80000000U", "with": ">= 0x80000000U"})
        [check] = self.json("selftest", "--only", "double: no contraction", status=1, env=wrong)["checks"]
        self.assertEqual(check["status"], "failed")

    def test_tune_rejects_a_candidate_that_is_wrong(self):
        wrong_with_two_ways = faulty(**{"replace": "round < 10", "with": "round < 10 - (WAYS == 2)"})
        result = self.json("tune", "--only", "philox.ways", "--kernel-shape", "cpu", env=wrong_with_two_ways)
        self.assertRegex("".join(result["warnings"]), r"rejected philox.ways = 2: .* the reference gives")
        self.assertNotEqual(result["parameters"][0]["chosen"], 2)

    def test_tune_stores_nothing_if_the_defaults_are_wrong(self):
        wrong = {**faulty(**{"replace": "round < 10", "with": "round < 9"}), "LOCKSTEP_CONFIG_DIR": str(self.folder)}
        (self.folder / "tuning").mkdir()
        self.refused("tune", "--only", "philox.ways", saying="wrong with the defaults", status=1, env=wrong)
        self.assertEqual(list((self.folder / "tuning").iterdir()), [])

    def test_a_platform_that_answers_with_an_error_does_not_hide_the_others(self):
        self.write("a.icd", shutil.copy(DRIVERS / "fake_driver.so", self.aside / "failing.so").as_posix())
        shutil.copy("/etc/OpenCL/vendors/pocl.icd", self.folder)
        result = self.json("devices", env={"OCL_ICD_VENDORS": str(self.folder)})
        self.assertEqual([device["platform"] for device in result["devices"]], ["Portable Computing Language"])


class SmallDevices(ProgramTest):
    def ending(self, *words, **options):
        result = self.json(*words, **options)
        return {key: result[key] for key in ("population", "bounding_box")}

    def test_a_device_with_its_own_memory_and_groups_of_64_gives_the_same(self):
        for job in JOBS:
            self.lockstep(*job.split(), "--verify", env={**faulty(device="gpu"), "POCL_MAX_WORK_GROUP_SIZE": "64"})

    def test_a_grid_in_many_buffers_equals_the_reference(self):
        for shape in SHAPES:
            for edges in ("wrap", "dead"):
                result = self.json(
                    "life",
                    "--soup",
                    "5003x1201",
                    "--edges",
                    edges,
                    "--generations",
                    35,
                    "--kernel-shape",
                    shape,
                    "--verify",
                    env=faulty(device="small-buffers"),
                )
                self.assertEqual(result["verification"]["share"], 1)

    def test_the_plane_goes_on_in_a_full_pool_until_its_occupied_tiles_do_not_fit(self):
        small = faulty(device="small-buffers")  # 511 tiles
        gliders = ["bo$2bo$3o100$"] * 110
        self.write("gliders.rle", "x = 3, y = 12000\n" + "".join(gliders) + "!")
        job = ("life", "gliders.rle", "--algorithm", "cells", "--generations", 2000, "--every", 50)
        self.lockstep(*job, "-o", "small.csv", "-o", "small.rle", env=small)
        self.lockstep(*job, "-o", "a.csv", "-o", "a.rle", "--device", "reference")
        for kind in ("csv", "rle"):
            self.assertEqual(*((self.folder / f"{name}.{kind}").read_text() for name in ("small", "a")))
        growing = ("life", "gliders.rle", "--algorithm", "cells", "--rule", "B1/S1", "--generations", 2000)
        self.refused(*growing, saying="in one buffer", status=3, env=small)

    def test_a_grid_larger_than_pocls_smallest_buffer_runs(self):
        small = {"POCL_MEMORY_LIMIT": "1"}
        self.assertLess(self.json("devices", env=small)["devices"][0]["max_buffer_bytes"], 47000**2 / 8)
        self.write("glider.rle", "#CXRLE Pos=23497,23497\nx = 3, y = 3, rule = B3/S23:T47000,47000\nbo$2bo$3o!")
        self.assertEqual(
            self.ending("life", "glider.rle", "--generations", 16, env=small),
            {"population": 5, "bounding_box": [-23499, -23499, -23497, -23497]},
        )
        self.refused(
            "life", "glider.rle", "--grid", "200000x200000", "--generations", 1, saying="MiB", status=3, env=small
        )
