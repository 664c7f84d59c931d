"""Several devices, and several ranks, give the bits of one device."""
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

from support import DATA, ENDLESS, PROGRAM, SANITIZED, SPLIT_JOBS, ProgramTest, faulty

TWO = {"POCL_DEVICES": "pthread pthread"}


class SeveralDevices(ProgramTest):
    def setUp(self):
        super().setUp()
        self.environment.update(TWO)

    def test_results_and_files_equal_one_devices(self):
        for job in SPLIT_JOBS:
            expected = self.outcome(job, "--device", 0)
            for options in (("--device", "all"), ("--device", "1,0,1", "--kernel-shape", "gpu")):
                with self.subTest(job=job, options=options):
                    self.assertEqual(self.outcome(job, *options), expected)

    def test_verification_films_cycles_and_checkpoints_work(self):
        glider = self.write("glider.rle", "x = 3, y = 3, rule = B3/S23:T20,70\nbo$2bo$3o!")
        for job in (
            f"life {glider} --until-stable --verify -o a.csv",
            "life --soup 50x60 --grid 80x150 --edges dead --generations 40 -o a.gif --checkpoint a.rle",
            "pi --samples 9999999 --verify",
        ):
            self.assertEqual(self.outcome(job, "--device", "all"), self.outcome(job, "--device", 0))

    def test_each_devices_share_is_reported(self):
        devices = self.json("life", "--soup", "99x100", "--generations", 9, "--device", "all")["devices"]
        self.assertEqual([device["share"] for device in devices], [0.5, 0.5])
        devices = self.json("pi", "--samples", "1e8", "--device", "all")["devices"]
        self.assertAlmostEqual(sum(device["share"] for device in devices), 1)

    def test_the_other_device_redoes_the_range_of_one_that_fails(self):
        for job in (
            "mandelbrot --size 1999x1001 --iterations 300 -o a.png",
            "pi --samples 3e8",
            "mc x*x x=0..1 --method plain --samples 3e7",
        ):
            with self.subTest(job):
                fault = faulty(call="clEnqueueNDRangeKernel", number=12)
                self.assertEqual(self.outcome(job, "--device", "all", env=fault), self.outcome(job, "--device", 0))
                [warning] = self.json(*job.split(), "--device", "all", env=fault)["warnings"]
                self.assertIn("the other devices took over", warning)

    def test_a_device_that_cannot_be_opened_is_left_out(self):
        result = self.json("pi", "--samples", 99, "--device", "all", env=faulty(call="clCreateContext", number=1))
        self.assertEqual(len(result["devices"]), 1)
        self.assertIn("device 0 is left out", result["warnings"][0])

    def test_a_device_that_fails_ends_life(self):
        fault = faulty(call="clEnqueueNDRangeKernel", number=200)
        self.refused(*ENDLESS["life"].split(), "--device", "all", saying="CL_OUT_OF_RESOURCES", status=3, env=fault)

    def test_what_cannot_be_split_says_so(self):
        for job, saying in {
            "map x x=1": "map cannot be split",
            "selftest": "selftest cannot be split",
            f"life {DATA}/life/acorn.rle --generations 1": "on the unbounded plane cannot be split",
            "life --soup 9x9 --rule B3/S23:K99*,99 --generations 1": "on the grid :K99*,99 cannot be split",
        }.items():
            self.refused(*job.split(), "--device", "all", saying=saying)


class WithoutMpi(ProgramTest):
    def test_a_launcher_does_not_get_separate_copies(self):
        alone = {"executable": shutil.copy(PROGRAM, self.aside)}  # away from its MPI module
        first, second = ({"SLURM_STEP_NUM_TASKS": "2", "SLURM_PROCID": rank} for rank in "01")
        self.refused("pi", saying="has no MPI support", status=3, env=first, **alone)
        self.assertEqual(self.lockstep("pi", env=second, **alone).stdout, "")
        self.assertEqual(self.json("pi", "--samples", 9, env={**second, "LOCKSTEP_MPI": "0"}, **alone)["samples"], 9)

    def test_a_crash_of_mpis_start_is_not_blamed_on_the_driver(self):
        for name in ("bin", "lib/lockstep"):
            (self.aside / name).mkdir(parents=True)
        source = "#include <signal.h>\nvoid lockstep_open_transport(void) { raise(SIGSEGV); }"
        module = self.aside / "lib/lockstep/mpi.so"
        subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", module], input=source, text=True, check=True)
        env, copy = {"SLURM_STEP_NUM_TASKS": "2", "SLURM_PROCID": "1"}, shutil.copy(PROGRAM, self.aside / "bin")
        self.refused("pi", saying="MPI crashed as it started", status=3, env=env, executable=copy)


class Ranks(ProgramTest):
    def setUp(self):
        super().setUp()
        self.need("mpirun")
        self.ranks = None
        self.environment.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
        self.environment.update(OMPI_MCA_pml="ob1", OMPI_MCA_btl="self,vader")  # saves the search for a network
        if SANITIZED:
            self.environment["ASAN_OPTIONS"] += ":detect_leaks=0"  # Open MPI's plug-ins leak

    def command(self, words):
        """`self.ranks` has each rank's own environment."""
        if self.ranks is None:
            return super().command(words)
        line = ["mpirun", "--oversubscribe", "--quiet", "--bind-to", "none"]
        for own in self.ranks:
            line += ["-n", "1", "env", *(f"{name}={value}" for name, value in self.changes_for(own).items()), PROGRAM]
            line += [*map(str, words), ":"]
        return line[:-1]

    def start_endless(self, job, *more):
        """Gives the launcher and the ranks' process ids, once all of them have launched many kernels."""
        logs = [self.aside / f"{job}-{len(list(self.aside.iterdir()))}-{rank}.log" for rank in range(2)]
        self.ranks = [faulty(log=log) for log in logs]
        process = self.start(*ENDLESS[job].split(), *more)
        self.wait_until_computing(process, *logs)
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        return process, sorted(map(int, children))

    def test_two_and_three_ranks_equal_one_device(self):
        for job in SPLIT_JOBS:
            self.ranks = None
            expected = self.outcome(job)
            for self.ranks in ([{}] * 2, [{}, faulty(device="gpu"), {}]):
                with self.subTest(job=job, ranks=len(self.ranks)):
                    self.assertEqual(self.outcome(job, "--quiet"), expected)

    def test_ranks_take_turns_among_the_devices_and_rank_0_alone_reads_and_prints(self):
        self.ranks = [{"POCL_DEVICES": "pthread basic"}] * 3
        job = ("life", "-", "--grid", "99x99", "--generations", 4, "--device", "all", "--json")
        result = json.loads(self.lockstep(*job, stdin="x = 3, y = 3\nbo$2bo$3o!").stdout)
        self.assertEqual(result["population"], 5)
        self.assertEqual([device["rank"] for device in result["devices"]], [0, 1, 2])
        first, second, third = (device["name"] for device in result["devices"])
        self.assertTrue(first == third != second)
        self.assertEqual(self.lockstep("--version").stdout.count("lockstep"), 1)

    def test_an_error_on_any_rank_ends_the_job_with_one_message_and_no_file(self):
        self.environment["OMPI_MCA_odls_base_sigkill_timeout"] = "0"  # or mpirun sleeps for 2 s after each failure
        self.ranks = [{}] * 2
        self.refused("pi", "--samples", "many", saying="--samples")
        self.refused("doctor", saying="doctor cannot be split")
        self.ranks = [{}, {"OCL_ICD_VENDORS": self.aside}]
        self.refused("mandelbrot", saying="no usable OpenCL device", status=3)
        fault = faulty(call="clEnqueueNDRangeKernel", number=12)
        for self.ranks, saying in (([{}, fault], "rank 1 on"), ([fault, {}], "CL_OUT_OF_RESOURCES")):
            for job in ENDLESS.values():
                self.refused(*job.split(), saying=saying, status=3)

    def test_ctrl_c_or_a_killed_rank_ends_the_job_and_leaves_no_file(self):
        for job in ("mandelbrot", "life"):
            for victim, number in ((None, signal.SIGINT), (0, signal.SIGKILL), (1, signal.SIGKILL)):
                with self.subTest(job=job, victim=victim):
                    process, ranks = self.start_endless(job)
                    os.kill(process.pid if victim is None else ranks[victim], number)
                    message = process.communicate(timeout=120)[1]
                    self.assertNotEqual(process.returncode, 0)
                    self.assertLessEqual(message.count("error:"), 1)
                    self.assertEqual(self.files(), [])

    def test_a_signal_to_any_or_all_ranks_saves_a_checkpoint(self):
        for signalled in (slice(1, 2), slice(2)):
            process, ranks = self.start_endless("life", "--checkpoint", "saved.rle")
            for rank in ranks[signalled]:
                os.kill(rank, signal.SIGTERM)
            self.assertIn("saved generation", process.communicate(timeout=120)[1])
            self.assertEqual((process.returncode, self.files()), (130, ["saved.rle"]))

    def test_no_rank_holds_the_whole_grid(self):
        if SANITIZED:
            self.skipTest("AddressSanitizer's own memory hides the program's")

        def peak_bytes(side):
            process = self.start(
                "life", "--soup", f"{side}x{side}", "--generations", 2, "--scale", "1/128", "-o", "a.png"
            )
            _, status, usage = os.wait4(process.pid, 0)
            self.assertEqual(status, 0)
            return usage.ru_maxrss * 1024  # of the largest rank

        self.environment["LOCKSTEP_CACHE_DIR"] = str(self.aside / "cache")
        self.ranks = [{}] * 4
        peak_bytes(200)  # builds the kernels
        self.assertLess(peak_bytes(32768) - peak_bytes(200), 0.8 * 32768**2 / 8)
