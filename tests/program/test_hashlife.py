"""lockstep life with HashLife: long runs, large macrocells, and the choice of algorithm."""
import signal
import subprocess
import time

from PIL import Image

from support import ProgramTest

GUN = "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!"
BLOCKS = "[M2]\n**..**$**..**$$$**..**$**..**$\n" + "".join(f"{n}{f' {n - 3}' * 4}\n" for n in range(4, 41))


class HashLife(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("gun.rle", GUN)

    def test_every_algorithm_writes_the_same_files(self):
        job = "life gun.rle --generations 777 --every 111 -o a.rle -o a.mc -o a.png -o a.gif -o a.csv -o a.npy"
        cells = self.outcome(job, "--algorithm", "cells")
        for algorithm in ("hashlife", "auto"):
            self.assertEqual(self.outcome(job, "--algorithm", algorithm), cells)

    def test_a_regular_pattern_is_hashed_unasked_and_a_torus_is_not(self):
        result = self.json("life", "gun.rle", "--generations", 30 * 2**55, "-o", "far.mc", "-o", "far.png")
        self.assertEqual((result["algorithm"], result["population"]), ("hashlife", 36 + 5 * 2**55))
        picture = Image.open(self.folder / "far.png")
        self.assertEqual([picture.getpixel(at) != 0 for at in ((1000, 1000), (1000, 900))], [True, False])
        later = self.json("life", "far.mc", "--generations", 30, "--verify")
        self.assertEqual((later["generation"], later["population"]), (30 * 2**55 + 30, 41 + 5 * 2**55))
        self.assertIn("the cell engine cannot follow", later["verification"]["compared"])
        self.assertEqual(self.json("life", "gun.rle", "--grid", "64x64", "--generations", "2^4")["algorithm"], "cells")

    def test_a_population_past_63_bits_is_text(self):
        self.write("blocks.mc", BLOCKS)
        self.assertEqual(self.json("life", "blocks.mc", "--generations", "2^60")["population"], str(2**78))
        self.refused("life", "blocks.mc", "--generations", 1, "-o", "a.rle", saying="write .mc")
        self.refused("life", "blocks.mc", "--generations", 1, "--algorithm", "cells", saying="too large to expand")

    def test_bad_choices_are_refused(self):
        job = ("life", "gun.rle", "--generations", 1)
        self.refused(*job, "--algorithm", "hashlife", "--grid", "64x64", saying="needs the unbounded plane")
        self.refused(*job, "--memory", "500", saying="at least 16 MiB")
        self.refused(*job, "--memory", "4 gallons", saying="such as 500M")
        self.refused("life", "gun.rle", "--generations", "2^64", saying="below 2^64")
        for size in ("16M", "0.5g", "1 GiB", "2^30"):
            self.lockstep(*job, "--memory", size)

    def test_an_interrupted_run_goes_on_from_its_checkpoint(self):
        soup = ("life", "--soup", "256x256", "--grid", "plane", "--rule", "B34/S34", "--algorithm", "hashlife")
        process = self.start(*soup, "--generations", "2^40", "--checkpoint", "run.mc", "--checkpoint-every", 0.2)
        while not (self.folder / "run.mc").exists():
            self.assertIsNone(process.poll())
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        self.assertIn("run the same command", process.communicate()[1])
        last = self.json("life", "run.mc", "--generations", 5, "-o", "a.rle")["generation"]
        self.lockstep(*soup, "--generations", last, "-o", "b.rle")
        self.assertEqual((self.folder / "a.rle").read_bytes(), (self.folder / "b.rle").read_bytes())

    def test_golly_reads_a_macrocell_of_two_states_or_more(self):
        self.need("bgolly")
        table = "n_states:2\nneighborhood:vonNeumann\nsymmetries:rotate4\n010001\n110000\n111000\n"
        self.write("Two.rule", "@RULE Two\n@TABLE\n" + table)
        for rule, algorithm in (("B3/S23", "HashLife"), ("345/2/4", "Generations"), ("Two", "RuleLoader")):
            self.lockstep("life", "gun.rle", "--rule", rule, "--generations", 50, "-o", "a.mc")
            golly = ["bgolly", "-a", algorithm, "-s", "./", "-m", "150", "-o", "golly.mc", "a.mc"]
            subprocess.run(golly, cwd=self.folder, check=True, capture_output=True)
            self.assertEqual(
                self.outcome("life golly.mc --to-generation 150 -o a.rle"),
                self.outcome(f"life gun.rle --rule {rule} --generations 150 -o a.rle"),
            )
