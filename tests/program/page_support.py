"""A user's hands and eyes on the explorer's page."""
import base64
import importlib.util
import io
import os
import time

import numpy as np
from browser import resize, start_chromium
from explorer_support import PATIENCE, ExplorerTest
from PIL import Image
from support import SANITIZED

WIDTH, HEIGHT = 800, 500


def pixels_of(source):
    with Image.open(source) as image:
        return np.asarray(image.convert("RGB"))


class PageTest(ExplorerTest):
    """Each test has a server of its own. The tests of a class share a browser, which is slow to start."""

    browser = None

    def setUp(self):
        if SANITIZED:
            self.skipTest("the sanitizers see only the server, whose own tests reach every route")
        self.need("chromium")
        self.need("chromedriver")
        if importlib.util.find_spec("selenium") is None:
            (self.fail if os.environ.get("CI") else self.skipTest)("python3-selenium is not installed")
        super().setUp()
        if self.browser is None:
            type(self).browser = start_chromium(WIDTH, HEIGHT)
            self.addClassCleanup(self.browser.quit)
        resize(self.browser, WIDTH, HEIGHT)
        self.devtools("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(self.folder))
        self.serve()

    def tearDown(self):
        self.browser.get("about:blank")
        # The browser logs refused requests too, and those are the server's tests' business.
        self.assertEqual([entry for entry in self.browser.get_log("browser") if entry["source"] != "network"], [])

    def devtools(self, command, **arguments):
        return self.browser.execute_cdp_cmd(command, arguments)

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            self.assertLess(time.monotonic(), deadline, f"the page says: {self.text('notice-text')}")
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
        self.element(name).send_keys("\ue009a\ue000", text)  # Ctrl-A first

    def keys(self, text):
        self.browser.switch_to.active_element.send_keys(text)
        self.settle()

    def mouse(self, kind, x, y, **more):
        self.devtools("Input.dispatchMouseEvent", type=kind, x=x, y=y, **more)

    def drag(self, start, end):
        self.mouse("mousePressed", *start, button="left", clickCount=1)
        self.mouse("mouseMoved", *end, button="left", buttons=1)
        self.mouse("mouseReleased", *end, button="left", clickCount=1)
        self.settle()

    def wheel(self, x, y, delta):
        self.mouse("mouseWheel", x, y, deltaX=0, deltaY=delta)
        self.settle()

    def drop(self, path):
        data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
        for kind in ("dragEnter", "dragOver", "drop"):
            self.devtools("Input.dispatchDragEvent", type=kind, x=300, y=200, data=data)

    def paste(self, text):
        self.devtools("Browser.grantPermissions", permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
        self.browser.execute_script("return navigator.clipboard.writeText(arguments[0])", text)
        self.keys("\ue009v")

    def downloaded(self, name):
        path = self.folder / name
        self.until(lambda: path.exists() and path.stat().st_size > 0)
        return path

    def picture(self):
        data = self.browser.execute_script("return document.getElementById('stage').toDataURL()")
        return pixels_of(io.BytesIO(base64.b64decode(data.partition(",")[2])))
