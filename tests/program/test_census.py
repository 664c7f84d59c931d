"""lockstep census, and lockstep life --analyze."""
import csv
import hashlib
import json
import signal
import time

from PIL import Image

from support import DATA, ProgramTest, faulty

SOUPS = ("census", "--seed", "test", "--soups")


class Analysis(ProgramTest):
    def test_a_picture_of_a_settled_pattern_frames_the_ash(self):
        job = ("life", DATA / "life/rpentomino.rle", "--analyze")
        result = self.json(*job, "-o", "a.png", "--scale", 1)
        self.assertEqual([result[key] for key in ("kind", "lifespan", "population")], ["settles", 1103, 116])
        self.assertEqual(result["census"][:2], [{"apgcode": "xs4_33", "count": 8}, {"apgcode": "xq4_153", "count": 6}])
        with Image.open(self.folder / "a.png") as picture:
            self.assertLess(max(picture.size), 130)
            self.assertEqual(sum(shade > 128 for shade in picture.convert("L").getdata()), 116 - 6 * 5)
        self.assertRegex(self.lockstep(*job).stdout, r"settles at generation 1,103 into 25 objects\n +8 +block +xs4_33")

    def test_an_apgcode_a_macrocell_and_a_hashed_soup_are_analysed_without_a_device(self):
        self.environment["OCL_ICD_VENDORS"] = str(self.folder)
        glider = self.json("life", "xq4_153", "--analyze")
        self.assertEqual((glider["kind"], glider["period"], glider["displacement"]), ("spaceship", 4, [1, -1]))
        self.lockstep("life", DATA / "life/gosper.rle", "--generations", 77, "-o", "gun.mc")
        gun = self.json("life", "gun.mc", "--analyze")
        self.assertEqual((gun["kind"], gun["period"], gun["emits"]), ("gun", 30, [{"apgcode": "xq4_153", "count": 1}]))
        self.assertEqual(self.json("life", "--hash-soup", "test131", "--analyze")["lifespan"], 24)

    def test_a_pattern_that_is_held_as_a_tree_is_analysed_or_refused_for_its_size(self):
        for level in 20, 40:
            nodes = "".join(f"{n} {n - 3} 0 0 {n - 3 if n > 6 else 0}\n" for n in range(4, level + 1))
            self.write(f"{level}.mc", "[M2]\n**$**$\n" + nodes)
        self.assertEqual(self.json("life", "20.mc", "--analyze")["census"], [{"apgcode": "xs4_33", "count": 2**14}])
        self.refused("life", "40.mc", "--analyze", saying="cannot start from")

    def test_a_film_of_an_oscillator_or_a_gun_has_one_period(self):
        for pattern, period in (("xp15_4r4z4r4", 15), (DATA / "life/gosper.rle", 30)):
            self.assertEqual(self.json("life", pattern, "--analyze", "-o", "a.gif")["period"], period)
            with Image.open(self.folder / "a.gif") as film:
                self.assertEqual(film.n_frames, period)


class Census(ProgramTest):
    def test_the_table_has_the_rows_of_the_json_and_a_rare_find_is_replayed(self):
        result = self.json(*SOUPS, 200, "-o", "a.csv", "--verify")
        self.assertEqual((result["soups"], result["objects"], result["unresolved"]), (200, 4347, []))
        rows = list(csv.DictReader((self.folder / "a.csv").read_text().splitlines()))
        self.assertEqual(rows, [{key: str(value) for key, value in row.items()} for row in result["census"]])
        replayed = self.json("life", "--hash-soup", "test" + rows[-1]["first_soup"], "--analyze")
        self.assertIn({"apgcode": rows[-1]["apgcode"], "count": 1}, replayed["census"])

    def test_the_log_is_apgsearchs_with_its_samples_and_notable_soups(self):
        result = self.json("census", "--seed", "k_million", "--first", 609725, "--soups", 30, "-o", "a.txt", "--verify")
        head, table, samples = (part.splitlines() for part in (self.folder / "a.txt").read_text().split("\n\n"))
        self.assertEqual(head[1:], [f"@MD5 {hashlib.md5(b'k_million').hexdigest()}", "@ROOT k_million", "@RULE b3s23",
                                    "@SYMMETRY C1", "@NUM_SOUPS 30", f"@NUM_OBJECTS {result['objects'] + 1}"])
        self.assertEqual((table[0], samples[0]), ("@CENSUS TABLE", "@SAMPLE_SOUPIDS"))
        rows = [f"{row['apgcode']} {row['count']}" for row in result["census"]]
        self.assertCountEqual(table[1:], ["megasized_30h 1", *rows])
        self.assertIn("megasized_30h 609725", samples)
        self.assertIn(" ".join(map(str, ["xs4_33", *result["samples"]["xs4_33"]])), samples)
        self.assertEqual((len(result["samples"]["xs4_33"]), len(result["longest_lived"])), (10, 5))

    def test_an_interrupted_census_goes_on_to_the_counts_of_one_run(self):
        saving = ("--checkpoint", "saved.json", "--checkpoint-every", 0.01)
        process = self.start(*SOUPS, "1e15", *saving)
        while not (self.folder / "saved.json").exists():
            self.assertIsNone(process.poll())
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        self.assertIn("run the same command", process.communicate()[1])
        self.assertEqual(process.returncode, 130)
        soups = json.loads((self.folder / "saved.json").read_text())["soups"] + 50
        self.assertEqual(self.json(*SOUPS, soups, *saving)["census"], self.json(*SOUPS, soups)["census"])
        self.refused(*SOUPS, 1, *saving, saying="already")
        self.refused(*SOUPS, soups, *saving, "--symmetry", "D8_1", saying="another census")

    def test_verifying_a_finished_checkpoint_repeats_soups_and_holds_its_counts_against_them(self):
        for soups, compared in ((20, "all 20 soups"), (450, "400 of 450 soups")):
            job = (*SOUPS, soups, "--checkpoint", f"{soups}.json")
            counts = self.json(*job)["census"]
            result = self.json(*job, "--verify")
            self.assertEqual((result["verification"]["compared"], result["census"]), (compared, counts))
            saved = json.loads((self.folder / f"{soups}.json").read_text())
            [blocks] = (row for row in saved["census"] if row["apgcode"] == "xs4_33")
            del blocks["samples"][0]
            self.write(f"{soups}.json", json.dumps(saved))
            self.assertIn("in the checkpoint, of xs4_33", self.lockstep(*job, "--verify", status=1).stderr)

    def test_two_runs_cannot_share_a_checkpoint(self):
        job = (*SOUPS, "1e15", "--checkpoint", "saved.json", "--checkpoint-every", 0.01, "--device", "reference")
        process = self.start(*job)
        while not (self.folder / "saved.json").exists():
            self.assertIsNone(process.poll())
            time.sleep(0.01)
        self.assertIn("in use by another run", self.lockstep(*job, status=2).stderr)

    def test_a_discrete_gpus_memory_and_limits_give_the_same_counts(self):
        self.assertEqual(self.json(*SOUPS, 200, env=faulty(device="gpu"))["objects"], 4347)
