"""Everyday jobs under the answers of each vendor's GPU driver, which tests/drivers/profiles.cpp gives."""
from support import ROOT, SPLIT_JOBS, THOROUGH, ProgramTest, faulty

PROFILES = ["amd", "nvidia", "integrated", "arc"]
IN_SINGLE = [
    "mandelbrot --size 333x217 --iterations 300 --precision single --supersample 2 -o a.png -o a.npy",
    "pi --samples 2000003",
    "life --soup 701x313 --density 0.37 --generations 33 -o a.rle",
    "life --soup 90x70 --grid plane --algorithm cells --generations 99 -o a.rle",
    "map exp(x/y) x=[[-3],[1],[7]] y=[1,2,3,5,7] --precision single --scan sum -o a.npy",
    "stencil (m[-1,0]+m[0,1])/3 m=[[1,20,3],[40,5,250]] --border mirror --steps 3 --precision single -o a.npy",
]
IN_DOUBLE = [
    "mc exp(-x*x) x=0..2 --samples 100001",
    "mandelbrot --size 97x55 --center 0,1 --zoom 1e40 --precision deep -o a.npy",
]
MORE_IN_SINGLE = [job for job in SPLIT_JOBS if job.startswith(("pi", "life", "census"))] + [
    "mandelbrot --size 97x55 --center -2,0 --zoom 1e60 --precision deep-single -o a.png -o a.npy",
    "mc x*mean(exp(cumsum(z))) x=0..2 z[5]~normal(0,0.2) --precision single --rel-tol 1e-4",
    "life --soup 300x200 --rule R5,C0,M1,S34..58,B34..45,NM --generations 9 -o a.rle",
    "life --soup 300x200 --rule WireWorld --generations 9 -o a.rle",
]
MORE_IN_DOUBLE = [job for job in SPLIT_JOBS if job not in MORE_IN_SINGLE and "--rel-tol" not in job] + [
    f"mc --model {ROOT}/examples/models/heston.toml --samples 10000",
    "map x*x x=[0.1,0.5,0.7,2] --reduce histogram(4,0,1) -o a.npy",
]


class Profiles(ProgramTest):
    def setUp(self):
        super().setUp()
        self.environment["LOCKSTEP_CACHE_DIR"] = ""

    def assert_as_reference(self, job, *profiles):
        wanted = self.outcome(job, "--device", "reference")
        for profile in profiles:
            with self.subTest(job=job, profile=profile):
                self.assertEqual(self.outcome(job, "--device", 0, env=faulty(device=profile)), wanted)

    def test_each_profile_is_a_gpu_with_its_vendors_limits(self):
        keys = "type", "max_group_size", "local_memory_bytes", "fp64"
        found = {each: self.json("devices", env=faulty(device=each))["devices"][0] for each in PROFILES}
        self.assertEqual(
            {profile: [device[key] for key in keys] for profile, device in found.items()},
            {
                "amd": ["gpu", 256, 64 << 10, True],
                "nvidia": ["gpu", 1024, 48 << 10, True],
                "integrated": ["gpu", 256, 64 << 10, True],
                "arc": ["gpu", 1024, 64 << 10, False],
            },
        )

    def test_jobs_give_the_references_results(self):
        # Unless thorough, the jobs take the profiles in turn.
        for number, job in enumerate(IN_SINGLE + IN_DOUBLE + (MORE_IN_SINGLE + MORE_IN_DOUBLE) * THOROUGH):
            self.assert_as_reference(job, *(PROFILES if THOROUGH else [PROFILES[number % len(PROFILES)]]))

    def test_a_tall_picture_is_launched_in_parts(self):
        self.assert_as_reference("mandelbrot --size 16x100000 --iterations 9 --precision single -o a.npy", "nvidia")

    def test_the_lesson_gets_its_sums_right_in_a_launch_that_goes_in_parts(self):
        lesson = self.json("launch", "1x140000", "--group", "1x2", env=faulty(device="nvidia"))
        self.assertEqual(lesson["groups"], 70000)
