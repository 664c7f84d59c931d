"""The explorer's Life page in headless Chromium and Firefox."""
import gzip
import shutil

import numpy as np
from page_support import CONTROL, ESCAPE, HEIGHT, WIDTH, PageTest
from support import DATA, faulty

GLIDER = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}
CELL = 14  # pixels, for a small pattern
ALIVE = (236, 246, 255)
ROW, COLUMN = {(-1, 0), (0, 0), (1, 0)}, {(0, -1), (0, 0), (0, 1)}
RIGHT = "\ue014"


def middle_of(x, y):
    """On an empty plane, which starts with cell (0, 0) in the middle."""
    return WIDTH // 2 + CELL * x, HEIGHT // 2 + CELL * y


class Life(PageTest):
    def live_cells(self):
        picture = self.picture()
        around = [(x, y) for x in range(-12, 13) for y in range(-12, 13)]
        return {cell for cell in around if tuple(picture[middle_of(*cell)[::-1]]) == ALIVE}

    def saved(self):
        self.pick("pattern-menu", "Save")
        return self.downloaded("pattern.rle").read_text()

    def figures(self):
        return self.text("generation"), self.text("population")

    def draw_row(self):
        self.visit("#life?pattern=glider")
        self.pick("patterns-menu", "Empty")
        self.drag(middle_of(-1, 0), middle_of(0, 0), middle_of(1, 0))

    def set_torus(self, size):
        self.click("rule-menu")
        self.choose("grid", "T")
        self.fill("grid-size", size + "\n")

    def from_command_line(self, *words):
        self.lockstep("life", *words, "-o", "expected.rle")
        return (self.folder / "expected.rle").read_text()

    def test_a_drawn_glider_moves_one_cell_diagonally_in_four_steps(self):
        self.visit("#life")
        self.pick("patterns-menu", "Empty")
        for start, end in (((1, 0), (1, 0)), ((2, 1), (2, 1)), ((0, 2), (5, 2))):
            self.drag(middle_of(*start), middle_of(*end))
        self.click("tool-erase")
        self.drag(middle_of(3, 2), middle_of(5, 2))
        self.assertEqual(self.live_cells(), GLIDER)
        self.click("step", "step")
        self.keys("nn")
        self.assertEqual((self.text("generation"), self.text("population")), ("4", "5"))
        self.assertEqual(self.live_cells(), {(x + 1, y + 1) for x, y in GLIDER})
        self.click("tool-move")
        self.drag(middle_of(0, 0), middle_of(-3, 2))
        self.assertEqual(self.live_cells(), {(x - 2, y + 3) for x, y in GLIDER})

    def test_a_blinker_is_drawn_and_turned_from_the_keyboard(self):
        self.visit("#life?empty=B3/S23")
        self.keys(f"d\n{RIGHT}\n{RIGHT}\nn")
        self.assertEqual(self.live_cells(), {(-1, -1), (-1, 0), (-1, 1)})

    def test_a_soup_plays_as_on_the_command_line_on_either_device(self):
        self.visit("#life?empty=B36/S23")
        self.click("soup-menu")
        for name, text in (("soup-size", "1500x1100"), ("soup-density", "0.3"), ("soup-seed", "7\n")):
            self.fill(name, text)
        self.until(lambda: self.text("pattern-name") == "Soup")
        self.keys("]]]")
        self.until(lambda: int(self.text("generation").replace(",", "")) > 20)
        self.keys(" ")
        self.assertRegex(self.text("rate"), r"cells/s")
        picture = self.picture()
        self.assertGreater(len(np.unique(picture)), 20)
        self.choose("device", "")
        np.testing.assert_array_equal(self.picture(), picture)
        self.click("step")
        words = "--soup 1500x1100 --density 0.3 --seed 7 --rule B36/S23 --generations".split()
        self.assertEqual(self.saved(), self.from_command_line(*words, self.text("generation").replace(",", "")))
        self.click("restart")
        self.assertEqual(self.text("generation"), "0")

    def test_dropped_and_pasted_patterns_open_and_their_words_stay_text(self):
        self.visit()
        self.drop(self.write("gun.rle.gz", gzip.compress((DATA / "life/gosper.rle").read_bytes())))
        self.until(lambda: self.text("population") == "36")
        self.drop(self.write("<b>bold.rle", "#C <img src=x> flies\nx = 3, y = 3\nbo$2bo$3o!"))
        self.until(lambda: self.text("population") == "5")
        self.assertEqual(
            (self.text("pattern-name"), self.text("pattern-comment")), ("<b>bold.rle", "<img src=x> flies")
        )
        self.drop(self.write("<b>wrong.rle", "x = 3, y = 3\nbo$2k!"))
        self.until(lambda: "<b>wrong.rle:2:" in self.text("notice-text"))
        self.assertEqual(self.browser.find_elements("css selector", "img, b"), [])
        self.assertEqual(self.text("population"), "5")

        self.paste("OOO\n.O.")
        self.until(lambda: self.text("population") == "4")

    def test_the_rule_and_the_grid_change_under_the_cells(self):
        self.visit("#life?empty=B3/S23")
        self.drop(DATA / "life/rpentomino.rle")
        self.until(lambda: self.text("population") == "5")
        self.click("rule-menu")
        self.fill("rule", "B9/S23\n")
        self.until(lambda: "B9/S23" in self.text("notice-text"))
        self.fill("rule", "b36/s23")
        self.choose("grid", "T")
        self.fill("grid-size", "20x16\n")
        self.until(lambda: self.text("universe") == "B36/S23:T20,16")
        self.keys("n" * 9)
        expected = self.from_command_line(DATA / "life/rpentomino.rle", "--rule", "B36/S23:T20,16", "--generations", 9)
        self.assertEqual((self.saved(), self.text("pattern-name")), (expected, "rpentomino.rle, edited"))

    def test_restart_returns_to_the_last_edit_or_change_of_rule(self):
        self.visit("#life?empty=B3/S23")
        self.keys("d")
        self.drag(middle_of(-1, 0), middle_of(1, 0))
        self.keys("nr")
        self.assertEqual((self.live_cells(), self.text("generation")), ({(-1, 0), (0, 0), (1, 0)}, "0"))
        self.keys("n")
        self.click("rule-menu")
        self.fill("rule", "B2/S\n")
        self.until(lambda: self.text("universe") == "B2/S")
        self.keys("nn")
        self.choose("device", "")
        self.click("restart")
        self.assertEqual((self.live_cells(), self.text("generation")), ({(0, -1), (0, 0), (0, 1)}, "1"))
        self.assertEqual(self.text("universe"), "B2/S")

    def test_the_cells_the_generation_the_view_and_the_device_survive_a_reload(self):
        self.draw_row()
        self.choose("device", "")
        self.keys("nm")
        self.drag(middle_of(0, 0), middle_of(2, 0))
        moved = {(x + 2, y) for x, y in COLUMN}
        self.reload()
        self.assertEqual((self.live_cells(), self.figures()), (moved, ("1", "3")))
        self.keys("1")
        self.reload()
        self.reload()
        self.keys("2")
        self.assertEqual((self.live_cells(), self.figures(), self.text("notice-text")), (moved, ("1", "3"), ""))
        self.assertEqual(self.element("device").get_property("value"), "")
        self.keys("z")
        self.assertEqual(self.figures(), ("0", "3"))

    def test_the_page_says_when_the_explorer_no_longer_has_the_cells(self):
        self.draw_row()
        self.server.kill()
        self.server.wait()
        shutil.rmtree(self.aside / "config/drawings")
        self.serve("--port", self.port, "--no-open")
        self.visit("#life")
        self.assertIn("could not be brought back", self.text("notice-text"))

    def test_every_change_of_the_cells_can_be_undone_and_redone(self):
        self.draw_row()
        for name, change in {
            "Back": self.back,
            "a stroke": lambda: self.drag(middle_of(3, 3), middle_of(4, 3), middle_of(5, 3)),
            "a step": lambda: self.keys("n"),
            "a pattern that plays": lambda: self.pick("patterns-menu", "Acorn"),
            "a file with a warning": lambda: self.drop(self.write("odd.rle", "x = 2, y = 1, h = 1\nbo!")),
            "an empty file": lambda: self.drop(self.write("none.rle", "x = 0, y = 0\n!")),
            "a grid": lambda: self.set_torus("9x9"),
        }.items():
            with self.subTest(name):
                self.keys("d")
                change()
                self.until(lambda: self.live_cells() != ROW or self.text("universe") != "B3/S23")
                self.keys(ESCAPE + "z")
                self.assertEqual((self.live_cells(), self.figures()), (ROW, ("0", "3")))
                self.assertEqual((self.text("pattern-name"), self.text("universe")), ("Your drawing", "B3/S23"))
        self.click("redo")
        self.assertEqual(self.text("universe"), "B3/S23:T9,9")
        self.keys(CONTROL + "zz")
        self.assertEqual(self.live_cells(), set())
        self.keys(CONTROL + "y")
        self.assertEqual(self.live_cells(), ROW)
        self.keys("zzz")
        self.assertEqual((self.text("pattern-name"), self.element("undo").is_enabled()), ("Glider", False))

    def test_back_and_forward_return_to_the_cells_as_they_were_left(self):
        self.draw_row()
        self.keys("n")
        self.pick("patterns-menu", "Glider")
        self.back()
        self.assertEqual((self.live_cells(), self.figures()), (COLUMN, ("1", "3")))
        self.browser.forward()
        self.until(lambda: self.text("pattern-name") == "Glider")

    def test_a_pattern_is_centred_on_a_new_grid_and_no_cell_is_deleted_unasked(self):
        self.visit("#life")
        self.keys("r")
        self.set_torus("64x64")
        self.until(lambda: self.text("universe") == "B3/S23:T64,64")
        expected = self.from_command_line(DATA / "life/gosper.rle", "--grid", "64x64", "--generations", 0)
        self.assertEqual(self.saved(), expected)
        for answer, population in (("decline", "36"), ("agree", "28")):
            self.set_torus("30x30")
            self.until(lambda: "no place for 8 of the 36 cells" in self.text("question-text"))
            self.click(answer)
            self.assertEqual(self.text("population"), population)

    def test_going_back_from_a_question_declines_it(self):
        self.visit("#life?empty=B3/S23")
        self.pick("patterns-menu", "Gosper")
        self.set_torus("9x9")
        self.until(lambda: "no place for" in self.text("question-text"))
        self.back()
        self.assertEqual((self.element("question").is_displayed(), self.text("population")), (False, "0"))

    def test_an_empty_grid_is_fresh_and_ready_to_draw_on(self):
        for fragment in ("#life?pattern=star-wars", "#life?empty=B3/S23:T4096,4096"):
            self.visit(fragment)
            self.pick("patterns-menu", "Empty")
            self.drag(middle_of(-1, 0), middle_of(1, 0))
            self.assertEqual((self.live_cells(), self.text("universe")), (ROW, "B3/S23"))

    def test_restart_ignores_edits_that_changed_nothing_refits_and_drops_queued_steps(self):
        self.draw_row()
        self.keys("nnne")
        self.drag(middle_of(5, 5), middle_of(6, 5))
        self.click("rule-menu", "apply-rule")
        self.keys("m")
        self.drag(middle_of(0, 0), middle_of(9, 3))
        burst = "for (const key of 'nnnnnnnnnr') dispatchEvent(new KeyboardEvent('keydown', { key }))"
        self.browser.execute_script(burst)
        self.settle()
        self.assertEqual((self.live_cells(), self.figures()), (ROW, ("0", "3")))

    def test_the_plot_reads_out_the_generation_under_the_pointer(self):
        self.visit("#life?pattern=r-pentomino")
        self.keys("rnnnn")
        self.assertEqual(self.text("plot-readout"), "From 5 to 9 cells")
        box = self.element("plot").rect
        self.drag((int(box["x"] + box["width"]) - 2, int(box["y"]) + 9))
        self.assertEqual(self.text("plot-readout"), "Generation 4: 8 cells")

    def test_a_run_goes_on_across_a_switch_to_a_gpu(self):
        log = self.aside / "calls"
        self.serve("--port", 0, "--no-open", "--device", "reference", env=faulty(device="gpu", log=log))
        self.visit("#life?soup=70x50&seed=3")
        self.keys("rnn")
        self.assertFalse(log.exists())
        self.choose("device", "0")
        self.assertRegex(self.element("device").find_element("css selector", ":checked").text, "^GPU")
        self.keys("nn")
        self.assertIn("NDRange", log.read_text())
        self.assertEqual(self.saved(), self.from_command_line("--soup", "70x50", "--seed", 3, "--generations", 4))

    def test_pasted_text_opens_in_the_workload_that_reads_it(self):
        self.visit()
        self.paste("x = 3, y = 3\nbo$2bo$3o!")
        self.until(lambda: self.text("population") == "5")
        self.paste("neither")
        self.until(lambda: "not a Life pattern" in self.text("notice-text"))
        self.keys("n")
        self.assertEqual(self.text("generation"), "1")
        self.paste("Re: -1\nIm: 0.25\nZoom: 50\nIterations: 99\n")
        self.until(lambda: self.text("im") == "0.25")

    def test_the_keys_work_after_a_device_is_chosen(self):
        self.visit("#life?empty=B3/S23")
        self.choose("device", "")
        self.keys("n")
        self.assertEqual(self.text("generation"), "1")
        self.element("device").send_keys("\ue013")  # Up
        self.assertEqual(self.browser.switch_to.active_element, self.element("device"))
        self.keys(ESCAPE)
        self.keys("n")
        self.assertEqual(self.text("generation"), "2")

    def test_an_analysis_names_the_objects_and_leads_to_the_ash(self):
        self.visit("#life?empty=B3/S23")
        self.drop(DATA / "life/rpentomino.rle")
        self.until(lambda: self.text("population") == "5")
        self.element("stage").send_keys("a")
        self.until(lambda: self.text("analysis-summary").endswith("at generation 1,103 into 25 objects"))
        self.assertEqual(self.text("analysis-objects").splitlines()[:2], ["8 block xs4_33", "6 glider xq4_153"])
        self.click("show-ash")
        self.until(lambda: self.figures() == ("1,103", "116"))

    def test_a_short_window_leaves_most_of_the_picture_free(self):
        self.resize(640, 320)
        self.visit("#life?empty=B3/S23")
        top, bottom = self.browser.find_element("tag name", "header").rect, self.element("life").rect
        self.assertGreater(bottom["y"] - top["y"] - top["height"], 180)


class LifeInFirefox(Life):
    in_firefox = True
