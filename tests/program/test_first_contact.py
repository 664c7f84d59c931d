"""What Lockstep does about a device's own ways: inexact drivers, missing or slow doubles, a context that dies."""
import subprocess
import sys
from pathlib import Path

import numpy as np
from support import PROGRAM, SANITIZED, ProgramTest, faulty

SIGMOID = ("map", "1/(1+exp(-x))+x/5+sqrt(abs(x))", "x=x.npy", "--verify", "-o", "y.npy")
MIXED = ("map", "float32(x*x+x)*float32(x)+float32(1)+float64(x)/0.3", "x=x.npy", "--verify", "-o", "y.npy")
INTEGRAL = ("mc", "exp(-x^2)", "x=-inf..inf", "--samples", 4096)
BESIDE_A_CPU = {**faulty(device="gpu no-doubles first-only"), "POCL_DEVICES": "pthread basic", "LOCKSTEP_DEVICE": ""}


def rewriting(right, wrong, **more):
    return faulty(**{"replace": right, "with": wrong}, **more)


class InexactDrivers(ProgramTest):
    def setUp(self):
        super().setUp()
        np.save(self.folder / "x.npy", np.linspace(-9, 9, 9001, dtype=np.float32))

    def test_an_approximate_divide_or_sqrt_is_noticed_and_avoided(self):
        exact = "VECTOR(float) b) {\n    return a / b;"
        for right, wrong in [
            (exact, exact.replace("a / b", "a * (1.0f / b)")),
            ("VECTOR(float) x) {\n    return sqrt(x);", "VECTOR(float) x) {\n    return 1.0f / rsqrt(x);"),
        ]:
            driver = rewriting(right, wrong)
            self.assertEqual(self.json(*SIGMOID, env=driver)["warnings"], [])
            [check] = self.json("selftest", "--only", "float: divide", env=driver)["checks"]
            self.assertIn("integer route", check["detail"])

    def test_a_type_that_the_driver_gets_wrong_is_emulated(self):
        exact = "VECTOR(double) b) {\n    return a / b;"
        for driver, saying in [
            (rewriting("FP_CONTRACT OFF", "FP_CONTRACT ON"), "fuses or reorders float multiplies and adds"),
            (rewriting(exact, exact.replace("a / b", "a * (1.0 / b)")), "rounds double division or sqrt wrongly"),
            (rewriting("(fma(a, b, c),", "(a * b + c,"), "rounds a float fma wrongly"),
        ]:
            [warning] = self.json(*MIXED, env=driver)["warnings"]
            self.assertIn("gets doubles wrong" if "double" in saying else saying, warning)
            self.assertIn(saying, self.lockstep("doctor", env=driver).stdout)
        [check] = self.json("selftest", "--only", "double: fma", "--tiny", env=driver)["checks"]
        self.assertIn("emulated because the driver's own are wrong", check["detail"])

    def test_a_driver_that_flushes_denormals_against_its_word_gives_them_all_the_same(self):
        job = ("map", "float32(x) * float32(x)", "x=[1e-20]", "--precision", "single", "--verify")
        flushed = "raw = LOAD(operands + i), a = fabs(raw) < (DOUBLE ? 0 : FLT_MIN) ? raw * K(0.0) : raw,"
        flushing = rewriting("a = LOAD(operands + i),", flushed, sources=self.aside)
        result = self.json(*job, env=flushing)
        self.assertEqual((result["warnings"], np.float32(result["result"][0])), ([], np.float32(1e-40)))
        self.assertRegex("".join(map(Path.read_text, self.aside.glob("*.cl"))), r"soft_multiply_f32\w*\(v")
        self.assertGreater(result["compute_seconds"], 0)

    def test_the_verdict_is_kept(self):
        self.environment["LOCKSTEP_CACHE_DIR"] = str(self.aside / "cache")
        first = self.lockstep(*SIGMOID, env=rewriting("FP_CONTRACT OFF", "FP_CONTRACT ON"))
        second = self.lockstep(*SIGMOID, env=faulty(log=self.aside / "calls"))
        self.assertIn("fuses", second.stderr)
        self.assertEqual(second.stderr, first.stderr)
        self.assertNotIn("clCreateProgramWithSource", (self.aside / "calls").read_text())

    def test_a_drivers_own_options_change_no_bits_and_leave_nothing_behind(self):
        self.environment["LOCKSTEP_CACHE_DIR"] = str(self.aside / "cache")
        for option in ("-cl-fast-relaxed-math", "-cl-single-precision-constant"):
            relaxed = {"POCL_EXTRA_BUILD_FLAGS": option}
            self.assertRegex(self.json(*MIXED, env=relaxed)["warnings"][0], "emulated.*(unset POCL_EXTRA|if floats)")
        self.assertIn("fix: unset POCL_EXTRA_BUILD_FLAGS", self.lockstep("doctor", env=relaxed).stdout)
        self.assertEqual(self.json(*MIXED)["warnings"], [])


class Doubles(ProgramTest):
    def test_emulated_ones_give_the_same_bits_and_say_so_once(self):
        for job in [
            "mandelbrot --center 0,1 --zoom 1e6 --size 33x9 --rotate 9 -o a.png -o a.npy",
            "mandelbrot --center 0,1 --zoom 1e400 --size 9x9 -o a.npy",
            "mc exp(-x^2) x=-inf..inf --samples 4096",
            "map x/3 x=[[1,2],[4,5e-324]] --reduce std",
        ]:
            with self.subTest(job):
                emulated = faulty(device="gpu no-doubles")
                self.assertEqual(self.outcome(job, env=emulated), self.outcome(job, "--device", "reference"))
                [warning] = self.json(*job.split(), env=emulated)["warnings"]
                self.assertRegex(warning, "doubles are emulated.* use .*--precision")

    def test_a_job_that_needs_them_goes_to_a_device_that_has_them(self):
        self.write("copy.cl", "void row(const IN0 a, global OUT0* b) { *b = a; }")
        for job in [
            INTEGRAL,
            ("map", "x/3", "x=[1,2]"),
            ("stencil", "m[1]/3", "m=[1,2]"),
            ("rows", "copy.cl", "--signature", "()->()", "a=[1.5]"),
            ("mandelbrot", "--size", "8x8", "--precision", "double"),
        ]:
            result = self.json(*job, env=BESIDE_A_CPU)
            [warning] = result["warnings"]
            self.assertIn(f'no double precision, so this job runs on "{result["devices"][0]["name"]}"', warning)

    def test_the_flag_that_the_warning_names_keeps_the_job_on_the_gpu(self):
        [gpu] = [each for each in self.json("devices", env=BESIDE_A_CPU)["devices"] if each["default"]]
        flag = self.json(*INTEGRAL, env=BESIDE_A_CPU)["warnings"][0].split(" use ")[1]
        result = self.json(*INTEGRAL, *flag.split(), env=BESIDE_A_CPU)
        self.assertEqual((result["devices"][0]["name"], result["warnings"]), (gpu["name"], []))

    def test_a_device_that_the_user_named_is_not_replaced(self):
        self.assertIn("emulated", self.json(*INTEGRAL, "--device", 0, env=BESIDE_A_CPU)["warnings"][0])

    def test_a_large_gpu_keeps_the_job_unless_it_is_the_users_own_opencl(self):
        large = {**BESIDE_A_CPU, **faulty(device="gpu 132-units no-doubles first-only")}
        self.assertIn("emulated", self.json(*INTEGRAL, env=large)["warnings"][0])
        self.write("copy.cl", "void row(const IN0 a, global OUT0* b) { *b = a; }")
        job = ("rows", "copy.cl", "--signature", "()->()", "a=[1.5]")
        self.assertIn("so this job runs on", self.json(*job, env=large)["warnings"][0])
        self.refused(*job, "--device", 0, saying="no double precision", env=large)

    def test_slow_ones_are_mentioned_with_the_flag(self):
        slow = rewriting(
            "pass < passes; ++pass) {\n        UNROLLED for (int i = 0; i < 8",
            "pass < passes * (DOUBLE ? 100 : 1); ++pass) {\n        UNROLLED for (int i = 0; i < 8",
            device="gpu",
        )
        self.environment.update(slow, LOCKSTEP_CACHE_DIR=str(self.aside / "cache"))
        self.assertRegex(
            self.json(*INTEGRAL)["warnings"][0], r"doubles about \d+ times slower.* use --precision single"
        )
        self.assertEqual(self.json(*INTEGRAL, "--precision", "single")["warnings"], [])
        deep = ("mandelbrot", "--size", "8x8", "--center", "0,1", "--zoom", "1e9")
        self.assertIn("use --precision deep-single", self.json(*deep)["warnings"][0])


class Library(ProgramTest):
    PRELUDE = """
import ctypes, struct, sys
library, device = ctypes.CDLL(sys.argv[1]), ctypes.c_void_p()
library.lockstep_last_error.restype = library.lockstep_last_warning.restype = ctypes.c_char_p
assert library.lockstep_device_open(None, ctypes.byref(device)) == 0
"""

    def python(self, script, env):
        if SANITIZED:
            self.skipTest("Python cannot load a sanitized library")
        library = Path(PROGRAM).parents[1] / "lib/liblockstep.so"
        words = [sys.executable, "-c", self.PRELUDE + script, library]
        environment = {**self.environment, **self.changes_for(env)}
        return subprocess.check_output(words, env=environment, text=True).splitlines()

    def test_it_opens_the_device_again_after_its_context_has_died(self):
        script = """
for _ in range(40):
    status = library.lockstep_pi(device, struct.pack("NQ16x", 32, 1001), None, None)
    print(status, library.lockstep_last_error().decode())
"""
        [failure] = [line for line in self.python(script, faulty(call="command", number=30)) if line != "0 "]
        self.assertIn("the driver says: the card fell off the bus", failure)

    def test_its_default_device_leaves_a_job_in_doubles_to_one_that_has_them(self):
        script = """
formula, variable = ctypes.c_char_p(b"x"), ctypes.c_char_p(b"x=0..1")
request = struct.pack("NPPN", 112, ctypes.cast(formula, ctypes.c_void_p).value, ctypes.addressof(variable), 1)
print(library.lockstep_integrate(device, request.ljust(112, b"\\0"), None, None, ctypes.c_size_t(0), None))
print(library.lockstep_last_warning(ctypes.c_size_t(0)))
"""
        status, warning = self.python(script, BESIDE_A_CPU)
        self.assertEqual(status, "0")
        self.assertIn("so this job runs on", warning)


class LargeDevices(ProgramTest):
    def launches(self, *job):
        log = self.aside / "calls"
        log.write_text("")
        self.lockstep(*job, env=faulty(device="gpu 132-units", log=log))
        return log.read_text().split().count("command")

    def setUp(self):
        super().setUp()
        self.environment["LOCKSTEP_CACHE_DIR"] = str(self.aside / "cache")
        self.launches("pi", "--samples", 1)  # the first contact

    def test_rows_that_do_not_fill_the_device_go_in_one_launch(self):
        self.write("copy.cl", "void row(const IN0 a, global OUT0* b) { *b = a; }")
        np.save(self.folder / "a.npy", np.arange(16000))
        job = ("rows", "copy.cl", "--signature", "()->()", "-o", "b.npy")
        self.assertEqual(self.launches(*job, "a=a.npy"), self.launches(*job, "a=[1]"))

    def test_the_first_launch_of_a_few_deep_samples_is_short(self):
        job = ("mandelbrot", "--size", "2x2", "--center", "-0.75,1e-6", "--zoom", "1e7", "--precision", "deep-single")
        job += ("-o", "a.npy", "--iterations")
        self.assertGreater(self.launches(*job, 300_000), self.launches(*job, 300))


class HonestChecks(ProgramTest):
    def test_verifying_the_reference_says_that_nothing_was_compared(self):
        for job in [
            "mandelbrot --size 8x8 -o a.npy",
            "zoom --size 8x8 --center 0,1 --zoom 2 -o a.y4m",
            "pi --samples 9",
            "mc x x=0..1 --samples 99",
            "life --soup 9x9 --generations 2",
            "map x x=[1]",
            "stencil m[0] m=[1]",
        ]:
            words = (*job.split(), "--verify", "--device", "reference")
            done = self.lockstep(*words)
            self.assertIn("nothing was compared", done.stderr)
            self.assertNotIn("verified", done.stdout)
            verification = self.json(*words)["verification"]
            self.assertEqual((verification["share"], verification["compared"]), (0, "nothing"))

    def test_the_check_against_mpfr_is_inconclusive_when_it_could_not_fail(self):
        job = ("mandelbrot", "--center", "0,1", "--zoom", "1e20", "--verify", "-o", "a.npy", "--size")
        self.assertIn("accuracy: inconclusive", self.lockstep(*job, "2x1").stdout)
        self.assertTrue(self.json(*job, "9x9")["accuracy"]["conclusive"])
