"""The same bits on five OpenCL runtimes, in both kernel shapes. tools/vendors installs them and runs this."""
import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import PROGRAM, SHAPES, SPLIT_JOBS, THOROUGH, ProgramTest

VENDORS = Path(os.environ["LOCKSTEP_VENDORS"])
POCL = {"OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd"}

# Each job's JSON and files must equal the serial reference's.
JOBS = [
    "mandelbrot --size 333x217 --iterations 500 --precision single --supersample 2 -o a.png -o a.npy",
    "mandelbrot --size 900x600 --iterations 200 --region -2.2,0.8,-1,1 --precision double -o a.png -o a.npy",
    "mandelbrot --size 97x55 --center 0,1 --zoom 1e400 --rotate 9 --shading --precision deep -o a.png -o a.npy",
    "mandelbrot --size 97x55 --formula burning-ship --center 1,-1 --zoom 1e90 --precision deep --distance -o a.exr",
    "mandelbrot --size 97x55 --center -2,0 --zoom 1e60 --precision deep-single -o a.png -o a.npy",
    "zoom --size 32x18 --center 0,1 --from 1e9 --zoom 1e10 --seconds 0.2 --precision deep-single -o a.y4m",
    "pi --samples 2e6",
    "pi --rng xoroshiro --seed 1 --streams 1024 --samples 1e8",
    "mc x*mean(exp(cumsum(z))) x=0..2 z[5]~normal(0,0.2) --precision single --rel-tol 1e-4 -o a.svg",
    "mc exp(-x*x)*t*t x=-inf..inf t~t(9) --method vegas --precision double --samples 100001",
    "mc k*g*n+c k=2 g~gamma(0.7) n~binomial(30,0.2) c~truncnormal(0,1,1,3) --derivative k --samples 9999",
    "life --soup 701x313 --density 0.37 --seed 3 --generations 100 -o a.rle",
    "life --soup 90x70 --grid plane --generations 300 -o a.rle",
    "map exp(x/y)/sqrt(y) x=[[-3],[1],[70]] y=[1,2,3,5,7] --precision single --scan sum -o a.npy",
    "map 1/(float32(x)*0) x=[-2,3] --precision single -o a.npy",
    "map atan2(x,y)+erfc(x)*tanh(y) x=[[0.1],[1.7],[9]] y=[0.3,2.5,77] --precision double --reduce mean -o a.npy",
    # Long formulas, whose repeated terms become loops.
    "stencil "
    + "+".join(f"{y + 9 * x}*m[{y},{x}]" for y in range(-4, 5) for x in range(-4, 5))
    + " m=[[1,20,3],[40,5,250]] --border wrap -o a.npy",
    "stencil (m[-1,0]+m[0,1])/3 m=[[1,20,3],[40,5,250]] --border mirror --steps 3 --precision single -o a.png",
]


class Runtime:
    """The tests of one runtime. `selftest` holds the other known answers."""

    identity = ""
    doubles = True
    skipped = set()
    shape = "cpu"

    def test_it_is_the_runtime_that_it_is_meant_to_be(self):
        [device] = self.json("devices")["devices"]
        self.assertRegex(f"{device['platform']} {device['driver']}", self.identity)
        self.assertEqual(device["fp64"], self.doubles)

    def test_selftest_passes(self):
        # Unless thorough, the runtimes share the two shapes between them.
        with ThreadPoolExecutor() as pool:
            shapes = SHAPES if THOROUGH else [self.shape]
            for result in pool.map(lambda shape: self.json("selftest", "--kernel-shape", shape), shapes):
                skipped = {check["detail"] for check in result["checks"] if check["status"] == "skipped"}
                self.assertEqual(skipped, self.skipped)

    def test_results_and_files_equal_the_references(self):
        # Unless thorough, the jobs take the two shapes in turn.
        def outcomes(job, shape):
            return self.outcome(job, "--kernel-shape", shape), self.outcome(job, "--device", "reference")

        cases = [(job, shape) for i, job in enumerate(JOBS) for shape in (SHAPES if THOROUGH else [SHAPES[i % 2]])]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            runs = {case: pool.submit(outcomes, *case) for case in cases}
            for case, run in runs.items():
                with self.subTest(case):
                    self.assertEqual(*run.result())


class Pocl3(Runtime, ProgramTest):
    driver = POCL
    identity = r"Portable Computing Language 3\."
    shape = "gpu"  # the report's test has the other


class Pocl7(Runtime, ProgramTest):
    driver = {
        "OCL_ICD_VENDORS": str(VENDORS / "pocl7/etc/OpenCL/vendors"),
        "POCL_CACHE_DIR": str(VENDORS / "pocl7/cache"),
    }
    identity = r"Portable Computing Language 7\."


class Intel(Runtime, ProgramTest):
    # Its libraries need a newer libstdc++ than Debian 12 has.
    driver = {
        "OCL_ICD_VENDORS": str(VENDORS / "intel/etc/OpenCL/vendors"),
        "LD_PRELOAD": str(VENDORS / "intel/lib/libstdc++.so.6"),
    }
    identity = r"Intel\(R\) OpenCL"

    def test_it_shares_jobs_with_pocl(self):
        both = shutil.copytree(self.environment["OCL_ICD_VENDORS"], self.aside / "vendors")
        shutil.copy(POCL["OCL_ICD_VENDORS"], both)
        self.environment.update(POCL, OCL_ICD_VENDORS=str(both))
        self.assertEqual(len({device["platform"] for device in self.json("devices")["devices"]}), 2)
        for job in SPLIT_JOBS:
            with self.subTest(job):
                self.assertEqual(self.outcome(job, "--device", "all"), self.outcome(job, "--device", 0))


class Rusticl(Runtime, ProgramTest):
    driver = {"OCL_ICD_VENDORS": str(VENDORS / "rusticl/vendors"), "RUSTICL_ENABLE": "llvmpipe"}
    identity = "rusticl"
    doubles = False
    skipped = {"the device cuts long loops short, so mc refuses them"}
    shape = "gpu"

    def test_emulated_operations_give_the_hosts_bits(self):
        words = [Path(PROGRAM).with_name("lockstep_tests"), "--test-case=emulated*"]
        self.assertIn("2 passed", subprocess.check_output(words, env=self.environment, text=True))


class Oclgrind(ProgramTest):
    def simulate(self, shape):
        log = self.aside / f"{shape}.log"
        done = subprocess.run(
            [
                "oclgrind",
                "--data-races",
                "--uninitialized",
                "--check-api",
                "--build-options",
                "-cl-opt-disable",
                "--log",
                log,
                PROGRAM,
                "selftest",
                "--tiny",
                "--kernel-shape",
                shape,
                "--json",
            ],
            env=self.environment,
            capture_output=True,
            text=True,
            check=False,
        )
        return done, log.read_text()

    def test_selftest_passes_with_no_race_no_access_out_of_bounds_and_no_uninitialised_read(self):
        with ThreadPoolExecutor() as pool:
            for done, log in pool.map(self.simulate, SHAPES):
                self.assertFalse(log, log[:2000])
                self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
                self.assertIn("Oclgrind", json.loads(done.stdout)["devices"][0]["name"])

    def test_the_log_does_show_an_access_out_of_bounds(self):
        self.write("overrun.cl", "kernel void k(global int* a) { a[get_global_id(0) + 1] = 0; }")
        self.write("overrun.sim", "overrun.cl\nk\n4 1 1\n1 1 1\n<size=16 fill=0>\n")
        subprocess.run(["oclgrind-kernel", "--log", "log", "overrun.sim"], cwd=self.folder, check=True)
        self.assertIn("Invalid write", (self.folder / "log").read_text())
