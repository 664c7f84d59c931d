"""The ARM64 build under qemu gives the release's bits."""
import re

import release
import test_release


class Release(test_release.Comparison):
    def setUp(self):
        super().setUp()
        self.environment["LOCKSTEP_CACHE_DIR"] = ""

    def test_every_job_on_the_reference(self):
        def has_a_reference(job):
            return job not in release.REPORTS and not job.startswith(("rows", "launch"))

        self.environment["LOCKSTEP_DEVICE"] = "reference"
        self.ignored_keys = {"algorithm", "verification"}  # the reference has one algorithm, and nothing to verify
        self.assertGreater(self.check_recorded_jobs(has_a_reference), 100)

    def test_a_job_of_each_kind_on_pocl(self):
        self.environment["LOCKSTEP_CACHE_DIR"] = self.shared_cache
        kinds = re.compile(r"pi .* --verify|mandelbrot .* --zoom 3e4|life --soup 201x113|map atan2|mc exp.* sobol")
        self.assertGreaterEqual(self.check_recorded_jobs(kinds.match), 5)
