"""lockstep life under rule files and the other rules with many states or a long range."""
import shutil

from PIL import Image

from support import DATA, ProgramTest

# State 1 moves east, and leaves state 2 behind.
TRAIL = """@RULE Trail
@TABLE
n_states:3
neighborhood:oneDimensional
symmetries:none
var a={0,1,2}
var b={a}
0,1,a,1
1,a,b,2
@COLORS
0 1 2 3
2 200 100 0
"""
START = "x = 1, y = 1, rule = Trail\nA!"
REFERENCE = ("--device", "reference")


class RuleFiles(ProgramTest):
    def test_a_state_that_the_given_rule_lacks_is_traced_to_the_files_own_rule(self):
        self.write("a.rle", "x = 2, y = 1, rule = LifeHistory\nAB!")
        self.refused("life", "a.rle", "--rule", "Life", saying="the file was written for the rule LifeHistory")

    def test_a_rule_file_is_sought_beside_the_pattern_then_in_each_folder_then_in_gollys(self):
        folders = ["patterns", "first", "second", "home/.golly/Rules"]
        for folder in folders:
            (self.folder / folder).mkdir(parents=True)
            self.write(f"{folder}/Trail.rule", TRAIL)
        self.write("patterns/a.rle", START)
        job = ("life", "patterns/a.rle", "--generations", 5, *REFERENCE, "--rules", "first", "--rules", "second")
        home = {"HOME": str(self.folder / "home")}
        for folder in folders:
            result = self.json(*job, env=home)
            self.assertEqual(result["population"], 6)
            self.assertTrue((self.folder / folder / "Trail.rule").samefile(result["rule_file"]))
            (self.folder / folder / "Trail.rule").unlink()
        self.refused(*job, env=home, saying="no Trail.rule")
        shutil.rmtree(self.folder / "second")
        self.refused(*job, saying="'second' is none")

    def test_a_table_a_tree_and_an_inline_rule_are_found(self):
        for name in "beside-a-table.rle", "inline-rule.rle":
            job = ("life", DATA / "life" / name, "--generations", 1, "--verify")
            self.assertEqual(self.json(*job)["population"], 5)
            split = self.json(*job, "--grid", "9x99", "--device", "all", env={"POCL_DEVICES": "pthread pthread"})
            self.assertEqual(split["population"], 5)
        # Each cell copies its southern neighbour.
        nodes = "1 0 0\n1 1 1\n2 0 1\n3 2 2\n4 3 3\n5 4 4\n"
        self.write("Up.tree", "num_states=2\nnum_neighbors=4\nnum_nodes=6\n" + nodes)
        result = self.json("life", self.write("a.rle", "x = 1, y = 1, rule = Up\no!"), "--generations", 3, *REFERENCE)
        self.assertEqual(result["bounding_box"], [0, -3, 0, -3])

    def test_an_inline_rule_comes_before_a_file_and_goes_with_the_cells(self):
        self.write("Trail.rule", TRAIL.replace("0,1,a,1", ""))
        self.write("a.rle", f"{START}\n{TRAIL}")
        self.lockstep("life", "a.rle", "--generations", 2, *REFERENCE, "-o", "b.rle", "-o", "b.mc")
        for name in "b.rle", "b.mc":
            self.assertEqual(self.json("life", name, "--generations", 3, *REFERENCE)["population"], 6)
        self.write("a.rle", f"{START}\n{TRAIL}".replace("0,1,a,1", "0,1,c,1"))
        self.refused("life", "a.rle", "--generations", 1, saying="a.rle:10:5: 'c'")
        self.refused("life", self.write("a.rle", f"o!\n{TRAIL}"), "--generations", 1, saying="names no rule")

    def test_a_malformed_rule_file_is_named_with_the_line_and_the_column(self):
        self.write("Trail.rule", TRAIL.replace("0,1,a,1", "0,1,c,1"))
        self.refused("life", self.write("a.rle", START), "--generations", 1, saying="Trail.rule:8:5: 'c'")

    def test_pictures_and_films_have_the_rules_colours(self):
        self.write("Trail.rule", TRAIL)
        view = ("--view", "0,0,3,0", "--scale", 1, "-o", "a.png", "-o", "a.gif")
        self.lockstep("life", self.write("a.rle", START), "--generations", 2, *REFERENCE, *view)
        for name in "a.png", "a.gif":
            with Image.open(self.folder / name) as picture:
                picture.seek(picture.n_frames - 1)
                pixels = list(picture.convert("RGB").getdata())
            self.assertEqual([pixels[1], pixels[3]], [(200, 100, 0), (1, 2, 3)])

    def test_a_grid_under_a_rule_file_is_split_over_devices(self):
        self.write("Trail.rule", TRAIL)
        job = ("life", "--soup", "90x200", "--density", 0.01, "--rule", "Trail", "--rules", ".", "--generations", 40)
        self.lockstep(*job, "--device", "all", "--verify", env={"POCL_DEVICES": "pthread pthread"})


class Explosions(ProgramTest):
    def test_an_exploding_rule_stops_early_and_keeps_its_checkpoint(self):
        for rule in "B2/S", "R5,C2,S,B3-5":
            with self.subTest(rule):
                job = ("life", "--soup", "16x16", "--grid", "plane", "--rule", rule, "--checkpoint", "a.rle")
                self.assertIn("explodes", self.lockstep(*job, "--generations", "1e9", status=3).stderr)
                self.assertGreater(self.json("life", "a.rle", "--generations", 0, *REFERENCE)["population"], 1000)
                (self.folder / "a.rle").unlink()
