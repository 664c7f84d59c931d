"""Tasks on the explorer's pages that take several steps, in headless Chromium."""
from urllib.parse import parse_qsl

import numpy as np
from page_support import ESCAPE, HEIGHT, WIDTH, PageTest, pointer
from support import faulty

RIGHT = "\ue014"
CELL = 14  # pixels, for a small pattern
WIRE, HEAD = (255, 128, 0), (0, 128, 255)


def cell(x, y):
    return WIDTH // 2 + CELL * x, HEIGHT // 2 + CELL * y


class Mandelbrot(PageTest):
    def view(self):
        return dict(parse_qsl(self.browser.current_url.partition("?")[2]))

    def assert_whole_in_view(self):
        is_inside = (self.picture() == 0).all(axis=2)
        self.assertGreater(is_inside.mean(), 0.01)
        self.assertLessEqual(is_inside[:, [0, -1]].sum() + is_inside[[0, -1]].sum(), 2)  # the real axis may go on

    def test_enter_finds_a_minibrot_whose_limit_stays_automatic_and_escape_leaves_the_tool(self):
        self.visit("#mandelbrot?re=-0.75&im=0.2&zoom=1.4")
        self.keys(f"m{ESCAPE}\n")
        self.assertEqual(self.view()["re"], "-0.75")
        self.click("colour-menu")
        self.keys("m")
        self.keys("\n")
        self.until(lambda: self.text("location-name").startswith("Period"))
        self.assertNotIn("iterations", self.view())
        self.settle()
        self.assert_whole_in_view()
        self.visit("#mandelbrot?re=1&im=1&zoom=9")
        self.keys("m\n")
        self.until(lambda: "click on a thin filament" in self.text("notice-text"))

    def test_a_julia_set_leads_back_to_its_place_after_a_reload_and_keeps_new_colours(self):
        self.visit("#mandelbrot?re=-0.12&im=0.75&zoom=30&rotate=20")
        self.keys("j\n")
        self.reload()
        self.assertEqual(self.text("julia-shown"), "c = -0.12, 0.75")
        self.keys("p")
        self.click("leave-julia")
        self.assertEqual(self.view(), {"re": "-0.12", "im": "0.75", "zoom": "30", "rotate": "20", "palette": "ember"})

    def test_colours_outlast_a_change_of_place(self):
        self.visit("#mandelbrot?re=0&im=1&zoom=9&cycle=30&phase=0.25")
        self.drop(self.write("a.map", "255 0 0\n0 0 255\n"))
        self.until(lambda: "colours" in self.view())
        for step in (lambda: self.keys("f"), lambda: self.pick("places-menu", "Seahorse"), lambda: self.keys("j\n")):
            step()
            kept = {"colours": "ff00000000ff", "cycle": "30", "phase": "0.25"}
            self.assertLessEqual(kept.items(), self.view().items())

    def test_a_phone_shows_each_set_whole_and_the_ship_upright(self):
        self.resize(390, 700)
        self.visit("#mandelbrot?re=-1.76&im=0&zoom=4")
        self.keys("m\n")
        self.until(lambda: self.text("location-name") == "Period 3")
        self.settle()
        self.assert_whole_in_view()
        self.visit("#mandelbrot?re=-1&im=0&zoom=4")
        self.keys("j\n")
        self.assert_whole_in_view()
        self.click("leave-julia", "detail-menu")
        self.choose("formula", "burning-ship")
        self.assert_whole_in_view()
        self.assertTrue(self.element("flip").is_selected())
        self.click("flip")
        self.assertNotIn("flip", self.view())

    def test_controls_change_what_they_name_in_one_step(self):
        self.visit()
        self.click("colour-menu", "distance", "distance")
        self.assertEqual(self.view().keys(), {"re", "im", "zoom"})
        for _ in range(5):
            self.element("slope").send_keys(RIGHT)
        self.assertEqual(self.view()["slope"], "5")
        self.back()
        self.assertNotIn("slope", self.view())
        self.click("detail-menu")
        self.fill("power", "2.5\n")
        self.until(lambda: "from 2 to 16" in self.text("notice-text"))

    def test_a_device_that_fails_is_reported_and_then_draws(self):
        self.serve("--port", 0, "--no-open", env=faulty(call="command", number=12))
        self.browser.get(self.address)
        self.until(lambda: "error" in self.element("notice").get_attribute("class"))
        self.keys("p")
        self.assert_whole_in_view()


class Life(PageTest):
    def draw_row(self):
        self.visit("#life?empty=B3/S23")
        self.keys("d")
        self.drag(cell(-1, 0), cell(1, 0))

    def test_any_state_is_drawn_and_keeps_its_colour_from_afar(self):
        self.visit("#life?empty=WireWorld")
        self.assertEqual(self.text("state-3"), "wire")
        self.click("state-3")
        self.drag(cell(-3, 0), cell(3, 0))
        self.click("state-1")
        self.act(pointer("mouse", "mouse", cell(0, 0)))
        self.keys("n")
        self.assertEqual([tuple(self.picture()[cell(x, 0)[::-1]]) for x in (1, 2)], [HEAD, WIRE])
        self.drop(self.write("wires.rle", "x = 4000, y = 300, rule = WireWorld\n" + "4000C$" * 299 + "4000C!"))
        self.until(lambda: self.text("population") == "1,200,000")
        self.settle()
        self.assertEqual(tuple(self.picture()[HEIGHT // 2, WIDTH // 2]), WIRE)
        self.assertEqual(self.element("tool-move").get_attribute("aria-pressed"), "true")

    def test_marked_cells_live_on_without_their_marks(self):
        self.visit("#life?empty=B3/S23")
        self.paste("x = 5, y = 1, rule = LifeHistory\nACEBD!")
        self.until(lambda: self.text("population") == "5")
        self.click("rule-menu")
        self.fill("rule", "B3/S23\n")
        self.until(lambda: (self.text("universe"), self.text("population")) == ("B3/S23", "3"))

    def test_a_phone_shows_each_states_name_whole(self):
        self.resize(390, 700)
        self.visit("#life?empty=LifeHistory")
        spills = "return [...document.querySelectorAll('#states button')].map((b) => b.scrollWidth > b.clientWidth)"
        self.assertEqual(self.browser.execute_script(spills), [False] * 6)

    def test_a_jump_starts_the_plot_again_and_a_late_analysis_names_no_false_generation(self):
        self.visit("#life?empty=B3/S23")
        self.paste("b2o$2o$bo!")
        self.until(lambda: self.text("population") == "5")
        self.browser.switch_to.active_element.send_keys("a")
        self.until(lambda: self.text("analysis-table").startswith("Count Object"))
        self.click("show-ash")
        self.until(lambda: self.text("generation") == "1,103")
        self.assertEqual(self.text("plot-readout"), "Population by generation")
        self.keys("nn")
        self.keys("rz")
        self.assertEqual((self.text("generation"), self.text("plot-readout")), ("1,105", "Population by generation"))
        self.browser.switch_to.active_element.send_keys("a")
        self.until(lambda: self.text("analysis-summary").lower().startswith("had settled by generation 1,105"))

    def test_a_drawing_outlasts_its_server(self):
        self.draw_row()
        self.keys("n")
        self.server.kill()
        self.server.wait()
        self.serve("--port", self.port, "--no-open")
        self.visit("#life?empty=B3/S23")
        self.assertEqual((self.text("population"), self.text("generation")), ("3", "0"))
        self.assertIn("as you last edited it", self.text("notice-text"))
        self.serve()
        self.visit("#life?pattern=glider")
        self.click("patterns-menu")
        self.until(lambda: "Your drawing" in self.text("drawings"))
        self.element("drawings").find_element("tag name", "button").click()
        self.until(lambda: self.text("population") == "3")
        self.assertEqual(len(list((self.aside / "config/drawings").iterdir())), 1)

    def test_a_drawing_outlasts_a_device_that_has_no_doubles_and_fails(self):
        self.serve("--port", 0, "--no-open", env=faulty(device="no-doubles", call="command", number=40))
        self.visit("#life?empty=B3/S23:T64,64")
        self.keys("d")
        self.drag(cell(-1, 0), cell(1, 0))
        self.until(lambda: self.keys("n") or "a queued command failed" in self.text("notice-text"))
        self.keys("n")
        self.assertEqual((self.text("population"), self.text("notice-text")), ("3", ""))

    def test_back_visits_each_opened_file(self):
        self.visit("#life?empty=B3/S23")
        for cells in (1, 2, 3):
            self.drop(self.write(f"{cells}.rle", f"x = 3, y = 1\n{cells}o!"))
            self.until(lambda: self.text("pattern-name") == f"{cells}.rle")
        for cells in (2, 1):
            self.back()
            self.until(lambda: self.text("pattern-name") == f"{cells}.rle")

    def test_a_huge_pattern_has_exact_figures_and_opens_from_its_saved_file(self):
        gun = "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!"
        self.visit("#life?empty=B3/S23")
        for generations in (92_000_010, 30 * 2**52):
            self.lockstep("life", self.write("gun.rle", gun), "--generations", generations, "-o", "late.mc")
            self.drop(self.folder / "late.mc")
            self.until(lambda: self.text("population") == f"{36 + generations // 6:,}")
            self.keys("s")
            saved = self.downloaded("pattern.mc")
            self.keys("nnn")
            self.assertEqual(self.text("generation"), f"{generations + 3:,}")
            self.drop(saved)
            self.until(lambda: self.text("generation") == f"{generations:,}")

    def test_a_tall_pattern_fits_between_a_phones_controls(self):
        self.resize(390, 700)
        self.visit("#life?empty=B3/S23")
        self.drop(self.write("tall.rle", "x = 1, y = 90\n" + "o$" * 89 + "o!"))
        self.until(lambda: self.text("population") == "90")
        self.keys("f")
        rows = np.flatnonzero((self.picture() > 200).all(axis=2).any(axis=1))
        header, footer = (self.browser.find_element("css selector", name).rect for name in ("header", "#life"))
        self.assertTrue(header["y"] + header["height"] <= rows[0] and rows[-1] <= footer["y"])
        self.assertGreater(len(rows), 150)
