"""Times the explorer's page at 1280x720, by the browser's own clock. tools/speed/explorer runs this.

Usage: explorer.py LOCKSTEP
"""

import statistics
import subprocess
import sys
import time
from typing import Any

from browser import start_chromium

VIEWS = {
    "the whole set": "re=-0.65&im=0&zoom=1.4",
    "Seahorse valley, 1,000 iterations": "re=-0.7453&im=0.1127&zoom=500&iterations=1000",
    "Seahorse valley, automatic limit": "re=-0.7453&im=0.1127&zoom=500",
}
GESTURES = 20

# Each time runs from the wheel event to the animation frame that presents the picture. The script's first frame shows
# the old picture, moved.
WATCH_A_GESTURE = """
const stage = document.getElementById("stage");
const presented = () => new Promise((resolve) => requestAnimationFrame(() => resolve(performance.now())));
const next = (type) => new Promise((resolve) => stage.addEventListener(type, resolve, { once: true }));
window.timing = next("wheel").then(async ({ timeStamp }) => {
    const moved = presented();
    const first = next("frame").then(presented);
    await new Promise((resolve) => {
        new MutationObserver(() => stage.ariaBusy === "false" && resolve()).observe(stage, { attributes: true });
    });
    return (await Promise.all([moved, first, presented()])).map((time) => time - timeStamp);
});
"""

# A frame counts only if the browser presents it.
COUNT_FRAMES = """
return new Promise((resolve) => {
    const start = performance.now();
    let [frames, fresh] = [0, false];
    document.getElementById("stage").addEventListener("frame", () => (fresh = true));
    requestAnimationFrame(function count(now) {
        frames += fresh;
        fresh = false;
        if (now - start < 5000) requestAnimationFrame(count);
        else resolve((1000 * frames) / (now - start));
    });
});
"""


def visit(browser: Any, address: str) -> None:
    browser.get("about:blank")
    browser.get(address)
    while not browser.find_elements("css selector", "#stage[aria-busy=false]"):
        time.sleep(0.05)
    time.sleep(1)


def time_gesture(browser: Any, delta: int) -> list[float]:
    browser.execute_script(WATCH_A_GESTURE)
    wheel = {"type": "mouseWheel", "x": 600, "y": 330, "deltaX": 0, "deltaY": delta}
    browser.execute_cdp_cmd("Input.dispatchMouseEvent", wheel)
    time.sleep(0.6)  # the driver stays off the two cores meanwhile
    return list(browser.execute_script("return window.timing"))


def report(browser: Any, address: str) -> None:
    print(f"| view | old picture moved | first new picture | full picture |\n{'| --- ' * 4}|")
    for name, view in VIEWS.items():
        visit(browser, f"{address}#mandelbrot?{view}")
        times = [time_gesture(browser, 100 if i % 2 else -100) for i in range(GESTURES)]
        cells = [f"{statistics.median(column):.0f} ms (worst {max(column):.0f})" for column in zip(*times)]
        print(f"| {name} | {' | '.join(cells)} |")
    print(f"| target | | 50 ms | 200 ms |\n\nEach is the median of {GESTURES} turns of the wheel.\n")

    visit(browser, f"{address}#life?pattern=large-soup")
    browser.find_element("id", "stage").send_keys("]")  # to 60 generations a second
    print(f"A 4096x4096 soup: {browser.execute_script(COUNT_FRAMES):.0f} frames a second (target 30).")


def main() -> None:
    command = [sys.argv[1], "explore", "--port", "0", "--no-open", "--quiet"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            with start_chromium(1280, 720) as browser:
                report(browser, server.stdout.readline().strip())
        finally:
            server.kill()


if __name__ == "__main__":
    main()
