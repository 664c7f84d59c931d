"""A user's hands and eyes on the explorer's page."""
import base64
import importlib.util
import io
import os
import re
import tempfile
import time
from pathlib import Path

import numpy as np
from browser import find_geckodriver, resize, start_chromium, start_firefox
from explorer_support import PATIENCE, ExplorerTest
from PIL import Image
from support import SANITIZED, THOROUGH

WIDTH, HEIGHT = 800, 500
# The tests of what browsers do differently: input, files, the clipboard, layout and the end of a page.
IN_EVERY_BROWSER = re.compile("gestures|drawn_glider|saved_files$|dropped_and_pasted|a_phone|closed_tab|a_reload")
CONTROL, ENTER, ESCAPE = "\ue009", "\ue007", "\ue00c"
DROP = """const [name, bytes] = arguments;
const dataTransfer = new DataTransfer();
dataTransfer.items.add(new File([Uint8Array.from(atob(bytes), (byte) => byte.charCodeAt(0))], name));
for (const kind of ["dragover", "drop"])
    document.body.dispatchEvent(new DragEvent(kind, { dataTransfer, bubbles: true, cancelable: true }));"""


def pixels_of(source):
    with Image.open(source) as image:
        return np.asarray(image.convert("RGB"))


def pointer(name, kind, start, *path, pause=0):
    """A source of input that presses at `start`, follows `path` and lets go."""
    moves = [{"type": "pointerMove", "x": x, "y": y, "duration": 0} for x, y in (start, *path)]
    steps = [step for move in moves[1:] for step in (move, {"type": "pause", "duration": pause})]
    actions = [moves[0], {"type": "pointerDown", "button": 0}, *steps, {"type": "pointerUp", "button": 0}]
    return {"type": "pointer", "id": name, "parameters": {"pointerType": kind}, "actions": actions}


class PageTest(ExplorerTest):
    """Each test has a server of its own. The tests of a class share a browser, which is slow to start."""

    browser = None
    in_firefox = False

    def setUp(self):
        if SANITIZED:
            self.skipTest("the sanitizers see only the server, whose own tests reach every route")
        if self.in_firefox and not THOROUGH and not IN_EVERY_BROWSER.search(self.id()):
            self.skipTest("Chromium runs it; set LOCKSTEP_THOROUGH=1 for Firefox too")
        firefox = ("firefox-esr", find_geckodriver() or "geckodriver")
        for program in firefox if self.in_firefox else ("chromium", "chromedriver"):
            self.need(program)
        if importlib.util.find_spec("selenium") is None:
            (self.fail if os.environ.get("CI") else self.skipTest)("python3-selenium is not installed")
        super().setUp()
        if "browser" not in vars(type(self)):
            self.start_browser()
        self.resize(WIDTH, HEIGHT)
        self.serve()

    @classmethod
    def start_browser(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.downloads, cls.log = Path(scratch.name), Path(scratch.name) / "log"
        cls.browser = start_firefox(cls.downloads, cls.log) if cls.in_firefox else start_chromium(WIDTH, HEIGHT)
        cls.addClassCleanup(cls.browser.quit)
        if not cls.in_firefox:
            saving = {"behavior": "allow", "downloadPath": scratch.name}
            cls.browser.execute_cdp_cmd("Browser.setDownloadBehavior", saving)
            clipboard = ["clipboardReadWrite", "clipboardSanitizedWrite"]
            cls.browser.execute_cdp_cmd("Browser.grantPermissions", {"permissions": clipboard})

    def tearDown(self):
        self.browser.get("about:blank")
        if self.in_firefox:
            errors = [line for line in self.log.read_text().splitlines() if f"error: {self.address}" in line]
        else:  # It logs refused requests too, and those are the server's tests' business.
            errors = [entry for entry in self.browser.get_log("browser") if entry["source"] != "network"]
        self.assertEqual(errors, [])

    def resize(self, width, height):
        self.assertTrue(resize(self.browser, width, height))

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            if time.monotonic() > deadline:
                self.fail(f"the page says: {self.text('notice-text')}")
            time.sleep(0.02)
        return result

    def visit(self, fragment=""):
        self.browser.get(self.address + fragment)
        self.settle()

    def settle(self):
        """Waits until the picture shows all that was asked for."""
        self.browser.execute_async_script("requestAnimationFrame(arguments[0])")
        self.until(lambda: self.browser.find_elements("css selector", "#stage[aria-busy=false]"))

    def element(self, name):
        return self.browser.find_element("id", name)

    def text(self, name):
        return self.element(name).text

    def click(self, *names):
        for name in names:
            self.element(name).click()
        self.settle()

    def choose(self, name, value):
        self.element(name).find_element("css selector", f"option[value='{value}']").click()
        self.settle()

    def pick(self, menu, item):
        self.element(menu).click()
        self.element(menu).find_element("xpath", f".//button[contains(., '{item}')]").click()
        self.settle()

    def fill(self, name, text):
        self.element(name).send_keys(CONTROL + "a")
        self.element(name).send_keys(text.replace("\n", ENTER))

    def keys(self, text):
        self.browser.switch_to.active_element.send_keys(text.replace("\n", ENTER))
        self.settle()

    def act(self, *sources):
        """Performs WebDriver's actions, a list for each source of input."""
        self.browser.execute("actions", {"actions": list(sources)})
        self.settle()

    def drag(self, start, *path, pause=0):
        """`pause` is the milliseconds for which the mouse rests at each point."""
        self.act(pointer("mouse", "mouse", start, *path, pause=pause))

    def pinch(self, *paths):
        self.act(*(pointer(f"finger {number}", "touch", *path) for number, path in enumerate(paths)))

    def wheel(self, x, y, delta):
        turn = {"type": "scroll", "x": x, "y": y, "deltaX": 0, "deltaY": delta}
        self.act({"type": "wheel", "id": "wheel", "actions": [turn]})

    def drop(self, path):
        self.browser.execute_script(DROP, path.name, base64.b64encode(path.read_bytes()).decode())

    def paste(self, text):
        self.browser.execute_script("return navigator.clipboard.writeText(arguments[0])", text)
        self.keys(CONTROL + "v")

    def reload(self):
        self.browser.refresh()
        self.settle()

    def back(self):
        self.browser.back()
        self.settle()

    def downloaded(self, name):
        """Moves the file into the test's folder."""
        path = self.downloads / name
        self.until(lambda: path.exists() and path.stat().st_size > 0 and not any(self.downloads.glob("*.part")))
        return path.replace(self.folder / name)

    def picture(self):
        data = self.browser.execute_script("return document.getElementById('stage').toDataURL()")
        return pixels_of(io.BytesIO(base64.b64decode(data.partition(",")[2])))
