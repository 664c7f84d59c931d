"""The explorer's Life page in headless Chromium."""
import gzip

import numpy as np
from browser import resize
from page_support import HEIGHT, WIDTH, PageTest
from support import DATA

GLIDER = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}
CELL = 14  # pixels, for a small pattern
ALIVE = (236, 246, 255)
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
        path = self.downloaded("pattern.rle")
        text = path.read_text()
        path.unlink()
        return text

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
        self.assertTrue(self.browser.execute_script("return plot.getContext('2d').getImageData(99, 30, 1, 1).data[3]"))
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
        self.drop(self.write("<b>wrong.rle", "x = 3, y = 3\nbo$2q!"))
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
        (self.folder / "placed.rle").write_text("#CXRLE Pos=0,0\n" + (DATA / "life/rpentomino.rle").read_text())
        self.assertEqual(
            self.saved(), self.from_command_line("placed.rle", "--rule", "B36/S23:T20,16", "--generations", 9)
        )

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

    def test_the_page_says_when_a_reload_or_back_cannot_bring_a_pattern_back(self):
        self.visit("#life?empty=B3/S23")
        self.keys("d\n1")
        self.browser.back()
        self.until(lambda: self.text("population") == "1")
        self.assertEqual(self.text("notice-text"), "")
        self.browser.refresh()
        self.until(lambda: "could not be brought back" in self.text("notice-text"))
        self.browser.refresh()
        self.settle()
        self.assertEqual(self.text("notice-text"), "")
        self.drop(DATA / "life/rpentomino.rle")
        self.until(lambda: self.text("population") == "5")
        self.pick("patterns-menu", "Empty")
        self.browser.back()
        self.until(lambda: "could not be brought back" in self.text("notice-text"))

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
        self.keys("\ue00c")  # Escape
        self.keys("n")
        self.assertEqual(self.text("generation"), "2")

    def test_a_short_window_leaves_most_of_the_picture_free(self):
        resize(self.browser, 640, 320)
        self.visit("#life?empty=B3/S23")
        top, bottom = self.browser.find_element("tag name", "header").rect, self.element("life").rect
        self.assertGreater(bottom["y"] - top["y"] - top["height"], 180)
