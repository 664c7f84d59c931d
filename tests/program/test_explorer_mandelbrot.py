"""The explorer's Mandelbrot page in headless Chromium and Firefox, against what the command line draws."""
import os
import re
import shlex
import subprocess
from fractions import Fraction
from urllib.parse import parse_qsl

import numpy as np
from page_support import ENTER, ESCAPE, HEIGHT, WIDTH, PageTest, pixels_of, pointer
from support import PROGRAM, faulty

LOCATION = """Re: -0.7453
Im: 0.1127
Zoom: 500
Iterations: 700
RotateAngle: 30
StretchAmount: 0.5
StretchAngle: 10
Colors: 0,0,0,255,128,0,0,128,255,
IterDiv: 0.3
ColorOffset: 77
"""


class Mandelbrot(PageTest):
    def place(self):
        """The exact centre and zoom, from the command that the page shows."""
        words = shlex.split(self.element("command").get_property("value"))
        re_, im = words[words.index("--center") + 1].split(",")
        return Fraction(re_), Fraction(im), Fraction(words[words.index("--zoom") + 1])

    def point_at(self, x, y):
        re_, im, zoom = self.place()
        spacing = 4 / (zoom * HEIGHT)
        return re_ + (x - WIDTH // 2) * spacing, im - (y - HEIGHT // 2) * spacing

    def assert_same_point(self, a, b):
        pixel = 4 / (self.place()[2] * HEIGHT)
        self.assertLess(max(abs(a[0] - b[0]), abs(a[1] - b[1])) / pixel, 0.01)

    def assert_copied_command_draws_the_page(self):
        self.element("stage").send_keys("c")
        self.until(lambda: "Copied" in self.text("notice-text"))
        command = self.browser.execute_script("return navigator.clipboard.readText()")
        path = os.pathsep.join([os.path.dirname(PROGRAM), os.defpath])
        environment = {**self.environment, "PATH": path}
        subprocess.run(command, shell=True, check=True, cwd=self.folder, env=environment, stdout=subprocess.DEVNULL)
        expected = pixels_of(self.folder / "mandelbrot.png")
        (self.folder / "mandelbrot.png").unlink()
        self.assertGreater(len(np.unique(expected)), 20)
        np.testing.assert_array_equal(self.picture(), expected)

    def test_gestures_keep_the_point_under_the_pointer_and_the_copied_command_draws_the_same_pixels(self):
        self.visit()
        point, zoom = self.point_at(390, 230), self.place()[2]
        self.wheel(390, 230, -400)
        self.assertEqual(self.place()[2], 4 * zoom)
        self.assert_same_point(self.point_at(390, 230), point)
        self.drag((390, 230), (450, 180))
        self.assert_same_point(self.point_at(450, 180), point)
        self.pinch([(410, 180), (370, 180)], [(490, 180), (530, 180)])
        self.assertAlmostEqual(self.place()[2] / zoom, 8, places=3)
        self.assert_same_point(self.point_at(450, 180), point)
        self.keys("+p")
        self.assertRegex(self.text("status"), r"\d+(\.\d)? m?s\s+[\d.]+ [kMG] pixels/s")
        self.assert_copied_command_draws_the_page()

    def test_coordinates_stay_exact_past_the_range_of_doubles(self):
        self.visit("#mandelbrot?re=0&im=1&zoom=1e400")
        point = self.point_at(500, 100)
        self.wheel(500, 100, -200)
        self.assertEqual(self.place()[2], 2 * 10**400)
        self.assert_same_point(self.point_at(500, 100), point)
        self.assertIn("deep precision", self.text("arithmetic"))
        self.assert_copied_command_draws_the_page()

    def test_the_controls_reach_the_command_and_the_saved_files(self):
        self.visit()
        self.pick("places-menu", "Seahorse")
        self.click("detail-menu")
        self.fill("iterations", "many\n")
        self.assertIn("whole number", self.text("notice-text"))
        self.fill("iterations", "400\n")
        self.choose("precision", "deep")
        self.choose("supersample", "2")
        self.click("colour-menu", "shading")
        self.fill("cycle", "90\n")
        self.settle()
        self.assertIn("400 iterations, fixed · deep precision", self.text("arithmetic"))
        self.assert_copied_command_draws_the_page()
        self.pick("location-menu", "Save the picture")
        np.testing.assert_array_equal(pixels_of(self.downloaded("mandelbrot.png")), self.picture())
        self.pick("location-menu", "Save the location")
        place = self.place()
        self.keys("f")
        self.drop(self.downloaded("mandelbrot.kfr"))
        self.until(lambda: self.text("location-name") == "mandelbrot.kfr")
        self.assertEqual(self.place(), place)

    def test_a_click_goes_to_a_minibrot_or_a_julia_set(self):
        self.visit("#mandelbrot?re=-1.7&im=0&zoom=4&palette=ember")
        self.keys("m")
        self.act(pointer("mouse", "mouse", (WIDTH // 2 - 30, HEIGHT // 2)))
        self.until(lambda: self.text("location-name") == "Period 3")
        self.assertAlmostEqual(float(self.place()[0]), -1.7548776662466927)
        place, point = self.place(), self.point_at(300, 200)
        self.keys("j")
        self.until(lambda: self.text("julia-constant").startswith("c = -1.75488"))
        self.act(pointer("mouse", "mouse", (300, 200)))
        constant = dict(parse_qsl(self.browser.current_url))["julia"].split(",")
        np.testing.assert_allclose(list(map(float, constant)), list(map(float, point)), atol=1e-7)
        self.assert_copied_command_draws_the_page()
        self.keys("j")
        self.assertEqual(self.place(), place)

    def test_a_change_of_colours_iterates_nothing_in_any_formula(self):
        trace = self.aside / "trace"
        self.serve("--port", 0, "--no-open", env=faulty(trace=trace))
        self.visit()
        self.click("detail-menu")
        self.choose("formula", "burning-ship")
        launches = trace.read_text().count("launch escape")
        self.assertGreater(launches, 0)
        self.click("colour-menu", "shading", "slope", "phase")
        self.choose("palette", "ocean")
        self.assertEqual(trace.read_text().count("launch escape"), launches)
        self.assert_copied_command_draws_the_page()

    def test_a_dropped_location_opens_and_its_name_stays_text(self):
        name = "<img src=x> it's $(late).kfr"
        self.visit("#life")
        self.drop(self.write(name, LOCATION))
        self.until(lambda: self.text("location-name") == name)
        self.settle()
        self.assertEqual(self.browser.find_elements("tag name", "img"), [])
        self.assertIn("700 iterations", self.text("arithmetic"))
        before = self.picture()
        self.lockstep("mandelbrot", name, "--size", f"{WIDTH}x{HEIGHT}", "-o", "file.png")
        np.testing.assert_array_equal(before, pixels_of(self.folder / "file.png"))
        self.drag((300, 200), (340, 230))
        moved_along = np.all(self.picture()[30:, 40:] == before[:-30, :-40], axis=2)
        self.assertGreater(moved_along.mean(), 0.7)  # rounding changes the chaotic pixels
        self.assert_copied_command_draws_the_page()
        self.assertEqual(self.text("location-name"), "")
        place = self.place()
        self.drop(self.write("empty.kfr", "Palette: none\n"))
        self.until(lambda: "empty.kfr" in self.text("notice-text"))
        self.assertEqual(self.place(), place)
        self.keys("+")
        self.assertEqual(self.text("notice-text"), "")

    def test_a_dropped_palette_colours_the_view_that_is_there(self):
        self.visit("#mandelbrot?re=-1&im=0.25&zoom=9")
        self.drop(self.write("ship.kfp", LOCATION + "FractalType: 1\n"))
        self.until(lambda: "colours=" in self.browser.current_url)
        self.settle()
        self.lockstep(*f"mandelbrot --center -1,0.25 --zoom 9 --size {WIDTH}x{HEIGHT} --palette ship.kfp".split())
        np.testing.assert_array_equal(self.picture(), pixels_of(self.folder / "mandelbrot.png"))

    def test_an_automatic_limit_stays_automatic_in_the_saved_files(self):
        self.visit()
        for item, name in (("Save the picture", "mandelbrot.png"), ("Save the location", "mandelbrot.kfr")):
            self.pick("location-menu", item)
            self.drop(self.downloaded(name))
            self.until(lambda: self.text("location-name") == name)
            self.settle()
            self.assertIn("1,000 iterations, automatic", self.text("arithmetic"))
        self.assertIn("Iterations: 1000", (self.folder / name).read_text())

    def test_a_wrong_value_is_named_and_the_last_good_one_kept(self):
        self.visit("#mandelbrot?palette=ember&cycle=50")
        picture = self.picture()
        self.click("colour-menu")
        self.fill("cycle", "0.001\n")
        self.until(lambda: "cannot cycle" in self.text("notice-text"))
        self.settle()
        self.assertEqual(self.element("cycle").get_property("value"), "50")
        self.fill("cycle", "7" + ESCAPE)
        self.settle()
        self.assertEqual((self.element("cycle").get_property("value"), self.text("notice-text")), ("50", ""))
        np.testing.assert_array_equal(self.picture(), picture)
        for wrong, saying in (("palette=lava", "no palette 'lava'"), ("palette=ember&rotate=x", "wrong rotate")):
            self.visit(f"#mandelbrot?re=-1&cycle=50&{wrong}")
            self.until(lambda: saying in self.text("notice-text"))
            self.settle()
            self.assertTrue(self.browser.current_url.endswith("?re=-1&im=0&zoom=1.4&palette=ember&cycle=50"))
            self.assertFalse(np.array_equal(self.picture(), picture))

    def test_a_drag_with_pauses_is_one_step_of_the_history(self):
        self.visit()
        place = self.place()
        self.drag((300, 200), (320, 200), (340, 200), pause=450)
        self.assertNotEqual(self.place(), place)
        self.back()
        self.assertEqual(self.place(), place)

    def test_a_gpu_without_doubles_draws_the_same_pixels(self):
        self.serve("--port", 0, "--no-open", "--device", "reference", env=faulty(device="gpu no-doubles"))
        self.visit("#mandelbrot?iterations=99")
        self.click("detail-menu")
        self.choose("precision", "double")
        self.settle()
        picture = self.picture()
        self.choose("device", "0")
        self.until(lambda: "doubles are emulated" in self.text("notice-text"))
        self.assertIn("use single precision", self.text("notice-text"))
        self.settle()
        np.testing.assert_array_equal(self.picture(), picture)
        self.pick("map-menu", "Idle")
        self.assertIn("runs 8 × 8 pixels in lockstep", self.text("legend-text"))

    def test_back_and_a_bookmark_from_an_earlier_run_show_the_same_picture(self):
        self.visit()
        self.pick("places-menu", "Elephant")
        picture, bookmark = self.picture(), self.browser.current_url
        self.keys("+")
        self.until(lambda: dict(parse_qsl(self.browser.current_url))["zoom"] == "1200")
        self.browser.back()
        self.settle()
        np.testing.assert_array_equal(self.picture(), picture)

        self.server.kill()
        self.server.wait()
        self.keys("-")
        self.until(lambda: "does not answer" in self.text("notice-text"))
        self.serve("--port", self.port, "--no-open")
        self.visit()
        self.browser.get(bookmark)
        self.settle()
        np.testing.assert_array_equal(self.picture(), picture)

    def test_the_work_map_leaves_out_skipped_iterations_and_says_what_is_saved(self):
        self.visit("#mandelbrot?re=-0.2&zoom=50&iterations=2e9&map=iterations")
        self.assertEqual((self.text("legend-high"), self.text("rate")), ("0", "0.00 iterations/s"))
        legend = "dispatchEvent(new KeyboardEvent('keydown', { key: '+' })); return legend.hidden"
        self.assertTrue(self.browser.execute_script(legend))
        self.settle()
        self.keys("s")
        self.until(lambda: "the picture, and not its work map" in self.text("notice-text"))
        self.downloaded("mandelbrot.png")

    def test_the_work_map_reports_the_idle_share_of_the_command_lines_counts(self):
        self.visit("#mandelbrot?re=0&im=1.0001&zoom=500&iterations=900")  # no shortcut applies here
        self.pick("map-menu", "Idle")
        wide, high, percent = map(float, re.findall(r"\d+\.?\d*", self.text("legend-text")))
        words = f"--center 0,1.0001 --zoom 500 --iterations 900 --size {WIDTH}x{HEIGHT} -o a.npy"
        self.lockstep("mandelbrot", *words.split())
        counts = np.load(self.folder / "a.npy")
        slowest = np.maximum.reduceat(
            np.maximum.reduceat(counts, range(0, HEIGHT, int(high))), range(0, WIDTH, int(wide)), 1
        )
        held = slowest.repeat(int(high), 0).repeat(int(wide), 1)[:HEIGHT, :WIDTH]
        self.assertAlmostEqual(percent, 100 * (1 - counts.sum() / held.sum()), delta=0.5)
        self.pick("map-menu", "Iterations")
        self.assertEqual((self.text("legend-low"), self.text("legend-high")), (str(counts.min()), str(counts.max())))

    def test_a_slow_save_is_stopped_by_cancel_escape_or_a_newer_view(self):
        self.browser.get(self.address + "#mandelbrot?re=-0.7500001&im=0.0001&zoom=1e7&precision=double&iterations=2e9")
        self.until(lambda: self.text("zoom"))
        stage = self.element("stage")
        for stop in (self.element("cancel").click, lambda: stage.send_keys(ESCAPE), lambda: stage.send_keys("f")):
            stage.send_keys("s")
            self.until(lambda: "Preparing" in self.text("notice-text"))
            stop()
            self.until(lambda: "Cancelled" in self.text("notice-text"))
        self.settle()
        self.assertGreater(len(np.unique(self.picture())), 20)
        self.assertEqual(list(self.downloads.glob("*.png")), [])

    def test_an_address_may_leave_the_zoom_out_and_commas_only_group_thousands(self):
        self.visit("#mandelbrot?re=-1&im=0.25")
        self.assertEqual(self.place(), (-1, Fraction("0.25"), Fraction("1.4")))
        self.click("colour-menu")
        self.fill("cycle", "1,5\n")
        self.assertIn("such as 1.5", self.text("notice-text"))
        self.fill("cycle", "1,500\n")
        self.until(lambda: "cycle=1500" in self.browser.current_url)

    def test_every_control_fits_a_phone_and_a_finger(self):
        self.resize(500 if self.in_firefox else 340, 600)  # the narrowest window that Firefox has
        for fragment in ("#mandelbrot", "#life?empty=B3/S23"):
            self.visit(fragment)
            for menu in self.browser.find_elements("css selector", "footer:not([hidden]) summary"):
                menu.send_keys(ENTER)
                outside = self.browser.execute_script(
                    """return [...document.querySelectorAll("button, select, summary, #speed, label, .panel")]
                        .filter((control) => control.checkVisibility())
                        .map((control) => [control.textContent, control.getBoundingClientRect()])
                        .filter(([, { left, right, width, height }]) =>
                            left < 0 || right > innerWidth || width < 44 || height < 44)"""
                )
                self.assertEqual(len(self.browser.find_elements("css selector", "details[open]")), 1)
                self.assertEqual(outside, [])
                self.assertGreater(self.browser.find_element("css selector", "details[open] .panel").rect["y"], 0)

    def test_a_closed_tab_makes_room_and_a_refused_one_says_why(self):
        for _ in range(7):
            self.open_tab()
        self.visit()
        self.assertEqual(self.post("open").status, 503)
        self.browser.get("about:blank")
        self.until(lambda: self.post("open").status == 200)
        self.browser.get(self.address)
        self.until(lambda: "8 tabs are open already" in self.text("notice-text"))


class MandelbrotInFirefox(Mandelbrot):
    in_firefox = True
