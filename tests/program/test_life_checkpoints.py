"""lockstep life goes on from its own checkpoint, and no checkpoint or output costs the user a file."""
import signal
import time

import numpy as np

from support import DATA, ProgramTest, faulty

REFERENCE = ("--device", "reference")
SOUP = ("life", "--soup", "24x24", "--seed", 3, *REFERENCE)
GLIDER = "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"
INLINE = (DATA / "life/inline-rule.rle").read_text()
# Version 1, of the glider under --until-stable.
STORED = """#CXRLE Pos=0,1 Gen=2
#C Lockstep checkpoint 1 job 9c47493a1c64e0185013b57802d55ef8 from 0 to 2 at 2
#C Lockstep fingerprints 3c79e65e4ea0d6e1 93acc8880a05de5b
x = 3, y = 3, rule = B3/S23
2bo$obo$b2o!
"""


class LifeTest(ProgramTest):
    def text(self, name):
        return (self.folder / name).read_text()

    def spared(self, name, *words, saying):
        """Checks that the command is refused, and leaves that file as it was."""
        before = (self.folder / name).read_bytes()
        self.refused(*words, saying=saying)
        self.assertEqual((self.folder / name).read_bytes(), before)


class Checkpoints(LifeTest):
    def start_saving(self, *words):
        """Returns once the run has replaced run.rle."""
        path = self.folder / "run.rle"
        before = path.exists() and path.read_text()
        process = self.start(*words, "--checkpoint", "run.rle", "--checkpoint-every", 0.001)
        while (path.exists() and path.read_text()) == before:
            self.assertIsNone(process.poll())
            time.sleep(0.002)
        return process

    def interrupt(self, *words):
        process = self.start_saving(*words)
        process.send_signal(signal.SIGINT)
        self.assertIn("run the same command", process.communicate()[1])
        return self.json("life", "run.rle", "--generations", 0, *REFERENCE)["generation"]

    def test_a_job_goes_on_to_the_cells_of_one_run(self):
        self.write("glider.rle", "#CXRLE Gen=7\n" + GLIDER)
        nodes = "".join(f"{n} {n - 3} 0 0 {n - 3 if n > 6 else 0}\n" for n in range(4, 21))
        self.write("tree.mc", "[M2]\n$$.***$\n" + nodes)
        starts = (
            SOUP,
            ("life", "glider.rle"),
            ("life", "tree.mc", "--algorithm", "hashlife"),
            ("life", "--hash-soup", "test1"),
            ("life", DATA / "life/inline-rule.rle"),
            ("life", DATA / "life/beside-a-table.rle"),
        )
        for number, start in enumerate(starts):
            for name, option in ((f"{number}.rle", "--generations"), (f"{number}.mc", "--to-generation")):
                with self.subTest(start=start, option=option):
                    whole = self.json(*start, option, 31, "-o", "whole.mc")
                    self.lockstep(*start, option, 10, "--checkpoint", name)
                    for resumed in (10, 31):
                        result = self.json(*start, option, 31, "--checkpoint", name, "-o", "end.mc")
                        self.assertEqual(result["generation"], whole["generation"])
                        self.assertIn(result["resumed_generations"], (resumed, resumed - 7))
                        self.assertEqual(self.text("end.mc"), self.text("whole.mc"))

    def test_an_interrupted_command_keeps_its_end_also_over_its_own_pattern(self):
        self.lockstep(*SOUP, "--generations", 5, "-o", "run.rle")
        job = ("life", "run.rle", "--generations", "1e15", *REFERENCE)
        first = self.interrupt(*job)
        self.assertGreater(self.interrupt(*job), first)
        self.assertIn(f" from 5 to {10**15 + 5} at ", self.text("run.rle"))
        self.spared("run.rle", *job, "--checkpoint", "run.rle", "-o", "a.csv", saying="would lack the generations")

    def test_a_job_over_its_own_pattern_is_finished_once_its_outputs_are_written(self):
        self.write("run.rle", GLIDER)
        job = ("life", "run.rle", "--generations", 8, "--checkpoint", "run.rle")
        self.lockstep(*job, "--scale", 100000, "-o", "a.png", status=2)
        self.assertEqual([self.json(*job)["generation"] for _ in range(3)], [8, 16, 24])
        self.assertEqual([self.json(*job, "-o", "run.rle")["generation"] for _ in range(2)], [32, 40])

    def test_a_cycle_is_found_where_one_run_finds_it(self):
        for number, start in enumerate((SOUP, ("life", self.write("glider.rle", GLIDER)))):
            job, keys = (*start, "--until-stable"), ("generation", "stable_from", "period", "displacement")
            whole = self.json(*job)
            for stop in (1, whole["generation"] - 1, whole["generation"]):
                saving = ("--checkpoint", f"{number}-{stop}.rle")
                self.lockstep(*job, "--generations", stop, *saving)
                result = self.json(*job, *saving)
                self.assertEqual([result[key] for key in keys], [whole[key] for key in keys])
                self.assertEqual(result["resumed_generations"], stop)

    def test_a_stored_checkpoint_goes_on(self):
        self.write("run.rle", STORED)
        result = self.json("life", self.write("glider.rle", GLIDER), "--until-stable", "--checkpoint", "run.rle")
        self.assertEqual((result["resumed_generations"], result["generation"], result["stable_from"]), (2, 4, 0))

    def test_a_film_and_a_table_show_the_whole_run(self):
        job = (*SOUP, "--grid", "plane", "--generations")
        self.lockstep(*job, 40, "-o", "whole.csv", "-o", "whole.gif")
        self.lockstep(*job, 13, "--checkpoint", "run.rle")
        self.lockstep(*job, 40, "--checkpoint", "run.rle", "-o", "a.csv", "-o", "a.gif")
        for kind in ("csv", "gif"):
            self.assertEqual((self.folder / f"a.{kind}").read_bytes(), (self.folder / f"whole.{kind}").read_bytes())

    def test_a_run_that_starts_again_does_not_set_its_checkpoint_back(self):
        job = ("life", self.write("glider.rle", GLIDER), "--checkpoint", "run.rle", "--generations")
        self.lockstep(*job, "2^40")
        before, log = self.text("run.rle"), self.aside / "log"
        process = self.start(*job, "2^41", "--algorithm", "cells", "-o", "a.csv", env=faulty(log=log))
        self.wait_until_computing(process, log)
        process.send_signal(signal.SIGINT)
        self.assertEqual((process.wait(60), self.text("run.rle")), (130, before))

    def test_another_jobs_file_is_refused(self):
        saving = ("--generations", 9, "--checkpoint", "run.rle")
        self.lockstep(*SOUP, *saving)
        for other in (("--density", 0.4), ("--rule", "B36/S23"), ("--edges", "dead"), ("--until-stable",)):
            self.spared("run.rle", *SOUP, *other, *saving, saying="another job")
        self.spared("run.rle", "life", "--soup", "24x24", *saving, saying="another job")
        self.spared("run.rle", *SOUP, "--generations", 8, *saving[2:], saying="at generation 9 already")
        self.write("run.rle", self.text("run.rle")[:-3])
        self.spared("run.rle", *SOUP, *saving, saying="cut short")
        for text, saying in ((GLIDER, "does not say which job"), ("Dear diary", "not this job's checkpoint")):
            self.write("run.rle", text)
            self.spared("run.rle", *SOUP, *saving, saying=saying)

    def test_a_changed_pattern_or_rule_is_another_job(self):
        for old, new in (("o!", "2o!"), ("0,1,0,0,0,1", "0,1,1,0,0,1")):
            job = ("life", self.write("a.rle", INLINE), "--generations", 2, "--checkpoint", "run.rle")
            self.lockstep(*job)
            self.write("a.rle", INLINE.replace(old, new))
            self.spared("run.rle", *job, saying="another job")

    def test_a_checkpoint_that_is_an_output_too_stays_one(self):
        for name in ("run.rle", "run.mc"):
            job = (*SOUP, "--checkpoint", name, "-o", name, "--generations")
            self.lockstep(*job, 9)
            self.assertEqual(self.json(*job, 12)["resumed_generations"], 9)

    def test_two_runs_cannot_share_a_checkpoint(self):
        job = (*SOUP, "--generations", "1e15")
        self.start_saving(*job)
        self.assertIn("in use by another run", self.lockstep(*job, "--checkpoint", "./run.rle", status=2).stderr)

    def test_verifying_repeats_generations_and_takes_back_wrong_ones(self):
        job = ("life", "--soup", "40x40", "--checkpoint", "run.rle", "--verify", "--generations")
        wrong = faulty(**{"replace": "cell[0] = alive;", "with": "cell[0] = alive | was_alive;"})
        self.lockstep(*job, 3, env=wrong, status=1)
        self.assertEqual(self.files(), [])
        for _ in range(2):
            self.assertEqual(self.json(*job, 3)["verification"]["compared"], "all cells over 3 generations")
        before = self.text("run.rle")
        for generations in (3, 6):
            self.lockstep(*job, generations, env=wrong, status=1)
            self.assertEqual(self.text("run.rle"), before)
        self.assertEqual(self.json(*job, 6)["verification"]["share"], 0.5)
        self.refused("life", "run.rle", "--to-generation", 6, "--verify", saying="nothing to repeat")


class Outputs(LifeTest):
    def test_an_output_says_what_it_cannot_keep(self):
        self.write("glider.rle", GLIDER)
        self.write("inline.rle", INLINE)
        for words, left_out in {
            "glider.rle --grid 9x9 -o a.cells": "the grid :T9,9;",
            "inline.rle -o a.cells": "the inline rule Cross;",
            "glider.rle -o a.npy": "the unbounded plane;",
            "glider.rle --rule B36/S23:P9,9 -o a.npy": "the rule B36/S23 or the grid :P9,9;",
            "glider.rle --grid 9x9 -o a.npy -o a.rle -o a.png": None,
            "glider.rle --rule B36/S23 -o a.cells": None,
        }.items():
            warnings = self.json("life", *words.split(), "--generations", 1, *REFERENCE)["warnings"]
            self.assertEqual([f"cannot keep {left_out}" in each for each in warnings], [True] if left_out else [])

    def test_an_output_that_replaces_its_pattern_keeps_the_comments_and_the_inline_rule(self):
        remarks = ("Ann's", "by Bob", "a title", "in the header", "at the end", "below")
        rle = "#N {}\n#O {}\n{}\nx = 1, y = 1, rule = Cross ({})\no! {}\n{}\n".format(*remarks) + INLINE.split("!")[1]
        for name, option in (("a.rle", "-o"), ("a.mc", "-o"), ("b.rle", "--checkpoint"), ("b.mc", "--checkpoint")):
            self.write(name, rle)
            for population in (5, 9):
                self.assertEqual(self.json("life", name, "--generations", 1, option, name)["population"], population)
                self.assertEqual([self.text(name).count(each) for each in (*remarks, "@RULE")], [1] * 7)
        self.write("a.cells", "!Name: Row\n!by Bob\nOOO\n")
        for _ in range(2):
            self.lockstep("life", "a.cells", "--generations", 1, "-o", "a.cells")
        self.assertEqual(self.text("a.cells"), "!Name: generation 1\n!Rule: B3/S23\n!Name: Row\n!by Bob\nOOO\n")

    def test_an_output_that_would_lose_a_part_of_an_input_is_refused(self):
        torus = GLIDER.replace("S23", "S23:T9,9")
        for name, text, options, lost in (
            ("a.rle", GLIDER, ("--rule", "B36/S23"), "its rule B3/S23"),
            ("a.rle", torus, ("--grid", "plane"), "its grid :T9,9"),
            ("a.rle", INLINE, ("--rule", "Life"), "its inline rule"),
            ("a.cells", "!Rule: B3/S23:T9,9\nOOO\n", (), "its grid :T9,9"),
            ("a.cells", GLIDER, (), "its rule, grid"),
            ("a.npy", GLIDER, (), "its rule, grid"),
            ("a.csv", GLIDER, (), "its cells"),
            ("a.mc", "[M2]\n#FRAMES 1 0 2^0\n***$\n4 1 0 0 0\n", (), "its timeline"),
        ):
            self.write(name, text)
            self.spared(name, "life", name, *options, "--generations", 1, "-o", f"./{name}", saying=f"lose {lost}")
        self.spared("a.mc", "life", "a.mc", "--generations", 1, "--checkpoint", "a.mc", saying="its timeline")
        np.save(self.folder / "a.npy", np.ones((3, 3)))
        job = ("life", "a.npy", "--generations", 1, "-o", "a.npy", *REFERENCE)
        self.spared("a.npy", *job, "--grid", "9x9", saying="its grid :T3,3")
        self.lockstep(*job)
        (self.folder / "link.rle").symlink_to(self.write("Cross.rule", INLINE.split("!")[1]))
        for option in ("-o", "--checkpoint"):
            job = (*SOUP, "--rule", "Cross", "--rules", ".", "--generations", 1, option, "link.rle")
            self.spared("Cross.rule", *job, saying="the file of the rule Cross")
