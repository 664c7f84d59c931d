"""What a release gave and stored is what this build gives and opens. Never record a release's results again."""
import functools
import gzip
import json
import shutil
from pathlib import Path

import release
from support import PROGRAM, SHAPES, ProgramTest, faulty

FIRST = release.RELEASES / "0.1.0"
STORED = FIRST / "stored"
SECOND = release.RELEASES / "8dc0d37" / "stored"


def records(pattern):
    return [json.loads(line) for path in release.RELEASES.glob(pattern) for line in path.read_text().splitlines()]


class Comparison(ProgramTest):
    ignored_keys = set()

    def assert_holds(self, got, recorded):
        """A later release may add keys."""
        if isinstance(recorded, dict):
            self.assertLessEqual(recorded.keys(), got.keys())
            for key, value in recorded.items():
                self.assert_holds(got[key], value)
        elif isinstance(recorded, list):
            self.assertEqual(len(got), len(recorded))
            for pair in zip(got, recorded):
                self.assert_holds(*pair)
        else:
            self.assertEqual(repr(got), repr(recorded))

    def check_recorded_jobs(self, wanted=lambda job: True, *options):
        """Gives the number of jobs that it has compared."""
        release.make_inputs(self.folder)
        corrections = {record["job"]: record["json"] for record in records("corrections.jsonl")}
        outcome = functools.cache(lambda job: release.outcome(job, self.folder, self.environment, *options))
        results = [record for record in records("*/results.jsonl") if wanted(record["job"])]
        for recorded in results:
            job = recorded.pop("job")
            recorded["json"].update(corrections.get(job, {}))
            for key in self.ignored_keys:
                recorded["json"].pop(key, None)
            with self.subTest(job):
                self.assert_holds(outcome(job), recorded)
        return len(results)


class Results(Comparison):
    def test_every_recorded_job_gives_the_same_bits_and_keys(self):
        self.assertGreater(self.check_recorded_jobs(), 100)

    def test_the_released_c_example_runs_once_it_is_compiled_again(self):
        done = self.lockstep(executable=Path(PROGRAM).with_name("released_example"))
        self.assertEqual(done.stdout, "67427 pixels inside, 69074568 iterations\n")


class StoredFiles(ProgramTest):
    """The kernel cache's entry is in runtime/stored_files_test.cpp."""

    def test_a_location_in_a_kfr_or_a_png_gives_its_picture_again(self):
        for name in ("location.kfr", "location.png"):
            for shape in SHAPES:
                self.lockstep("mandelbrot", STORED / name, "--kernel-shape", shape, "-o", "again.png")
                self.assertEqual(release.digest(self.folder / "again.png"), release.digest(STORED / "location.png"))

    def test_a_checkpoint_resumes(self):
        result = self.json("life", STORED / "checkpoint.rle", "--to-generation", 90)
        self.assertEqual((result["population"], result["bounding_box"]), (77, [-20, -6, 19, 12]))

    def test_a_video_resumes_from_a_ring(self):
        (self.folder / "a.y4m.parts").mkdir()
        shutil.copy(STORED / "ring-00000.png", self.folder / "a.y4m.parts")
        job = "zoom --size 48x27 --center -0.7436438,0.1318259 --zoom 300 --seconds 0.3 -o a.y4m"
        self.assertEqual(self.json(*job.split())["resumed_rings"], 1)
        [recorded] = [line for line in (FIRST / "results.jsonl").read_text().splitlines() if job in line]
        self.assertIn(release.digest(self.folder / "a.y4m"), recorded)

    def test_a_tuning_file_is_used(self):
        shape = ("--kernel-shape", "cpu")
        [path] = self.json("tune", "--only", "life.ways", "--max-seconds", 0.01, *shape)["files"]
        shutil.copy(STORED / "tuning.json", path.replace("\\", "/"))  # as Wine writes it
        result = self.json("life", "--soup", "999x300", "--generations", 9, *shape, env=faulty(sources=self.folder))
        self.assertEqual(result["warnings"], [])
        self.assertTrue(any("#define WAYS 4\n" in source.read_text() for source in self.folder.iterdir()))


class StoredBySecondRelease(Comparison):
    def setUp(self):
        super().setUp()
        shutil.copytree(SECOND, self.folder, dirs_exist_ok=True)

    def test_a_location_and_its_samples_give_their_picture_again(self):
        for name in ("location.kfr", "location.png", "samples.exr"):
            result = self.json("mandelbrot", name, "-o", "again.png")
            self.assertEqual(release.digest(self.folder / "again.png"), release.digest(SECOND / "location.png"))
        self.assertTrue(result["recoloured"])

    def test_a_picture_resumes_from_a_band(self):
        (self.folder / "a.png.parts").mkdir()
        self.write("a.png.parts/000000.band", gzip.decompress((SECOND / "000000.band.gz").read_bytes()))
        job = "mandelbrot --center -0.2,0 --zoom 2 --size 256x640 --iterations 9000 -o a.png"
        self.assertEqual(self.json(*job.split())["resumed_rows"], 256)
        self.assertEqual(release.digest(self.folder / "a.png")[:16], "51fe403e15b8ae41")

    def test_a_model_gives_its_saved_result(self):
        self.lockstep("mc", "--model", "model.toml", "--samples", 70000, "--coverage", 0.95, "-o", "again.json")
        again, saved = (json.loads((self.folder / name).read_text()) for name in ("again.json", "mc.json"))
        self.assert_holds(again, saved)

    def test_a_census_resumes(self):
        job = ("census", "--seed", "k_mine", "--soups", 40)
        self.assertEqual(self.json(*job, "--checkpoint", "census.json")["census"], self.json(*job)["census"])
        shutil.copy(SECOND / "census.json", self.folder)
        self.refused(*job[:-1], 29, "--checkpoint", "census.json", saying="30")  # so it was read, with its 30 soups
