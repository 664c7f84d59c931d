"""The explorer's guards and limits, over plain HTTP."""
import json
import os
import re
import signal
import socket
from pathlib import Path
from urllib.parse import unquote, urlsplit

import numpy as np
from explorer_support import PATIENCE, ExplorerTest, read_message
from support import DATA, SHAPES, faulty

VIEW = {
    **{"re": "-0.65", "im": "0", "zoom": "1", "rotate": 0, "stretch": 0, "stretchAngle": 0, "width": 64, "height": 48},
    **{"iterations": 0, "precision": "auto", "palette": "dusk", "coloring": "smooth", "cycle": 0, "supersample": 1},
    "counts": True,
}
# At the cusp between the two largest bulbs, orbits neither escape nor settle: hours of work.
ENDLESS = {**VIEW, "re": "-0.75", "zoom": "1e10", "width": 512, "height": 512, "iterations": 2_000_000_000}
WINDOW = {"left": 0, "top": 0, "columns": 4, "rows": 4, "shift": 0, "generations": 0}
SOUP = {"width": 64, "height": 64, "density": 0.5, "seed": 1, "rule": "B3/S23"}
GLIDER = b"bo$2bo$3o!"


class Starting(ExplorerTest):
    def test_it_listens_on_loopback_only_with_a_new_token_each_time(self):
        self.serve()
        first = self.root
        self.assertRegex(self.address, r"\Ahttp://127\.0\.0\.1:\d+/[0-9a-f]{32}/\Z")
        sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
        listening = [row[1] for row in sockets if row[3] == "0A" and row[1].endswith(f":{self.port:04X}")]
        self.assertEqual(listening, [f"0100007F:{self.port:04X}"])
        self.serve()
        self.assertNotEqual(self.root, first)

    def test_a_port_in_use_is_an_error_that_names_it(self):
        self.serve()
        self.refused("explore", "--no-open", "--port", self.port, saying=f"port {self.port} is in use")
        self.refused("explore", "--no-open", "--port", 70000, saying="--port")

    def test_the_desktop_is_handed_a_private_file_and_never_the_token(self):
        os.mkfifo(self.folder / "opened")
        self.write("xdg-open", '#!/bin/sh\necho "$1" >opened\n').chmod(0o755)
        temporary = self.folder / "my #1"
        temporary.mkdir()
        self.serve("--port", 0, env={"PATH": str(self.folder), "DISPLAY": ":0", "TMPDIR": str(temporary)})
        self.assertIn("in your browser", self.server.stderr.readline())
        url = (self.folder / "opened").read_text().strip()
        self.assertNotIn(self.root.strip("/"), url)
        page = Path(unquote(urlsplit(url).path))
        self.assertIn(f'http-equiv="refresh" content="0;url={self.address}"', page.read_text())
        self.assertEqual([path.stat().st_mode & 0o777 for path in (page, page.parent)], [0o600, 0o700])
        self.server.send_signal(signal.SIGINT)
        self.server.wait(PATIENCE)
        self.assertFalse(page.exists())

    def test_ctrl_c_stops_it_in_the_middle_of_work(self):
        self.serve()
        self.assertEqual(self.post("mandelbrot/render", tab=self.open_tab(), **ENDLESS).status, 200)
        self.server.send_signal(signal.SIGINT)
        self.assertEqual(self.server.wait(PATIENCE), 130)


class Guards(ExplorerTest):
    def setUp(self):
        super().setUp()
        self.serve()

    def test_nothing_is_served_without_the_token(self):
        page = self.request("GET", self.root)
        self.assertIn(b"<canvas", page.read())
        self.assertIn("default-src 'self'", page.headers["Content-Security-Policy"])
        wrong = self.root[:-2] + "x/"
        for path in ("/", "/main.js", wrong, wrong + "main.js", self.root[:-2]):
            response = self.request("GET", path)
            self.assertEqual(response.status, 403, path)
            self.assertNotIn(self.root[1:-1].encode(), response.read())
        for path in ("/api/open", wrong + "api/open"):
            self.assertEqual(self.request("POST", path, "{}").status, 403)

    def test_a_foreign_host_or_origin_is_refused_and_a_tunnel_is_not(self):
        def status(**headers):
            return self.request("POST", self.root + "api/open", "{}", headers).status

        for host in ("example.test", f"example.test:{self.port}", "localhost.example.test", "127.0.0.1:1@a.test", ""):
            self.assertEqual(status(Host=host), 403, host)
        for origin in ("http://example.test", "null", "http://127.0.0.1:1", f"https://127.0.0.1:{self.port}"):
            self.assertEqual(status(Origin=origin), 403, origin)
        self.assertEqual(status(Host="localhost:9000", Origin="http://localhost:9000"), 200)
        self.assertEqual(self.request("OPTIONS", self.root + "api/open").status, 405)

    def test_no_request_names_a_file(self):
        secret = self.write("secret.rle", GLIDER)
        for path in ("secret.rle", "../secret.rle", "%2e%2e/secret.rle", str(secret)):
            self.assertEqual(self.request("GET", self.root + path).status, 404, path)
        tab = self.open_tab()
        self.assertIn("is not a Life pattern", self.call("life/open", tab=tab, name=str(secret))["error"])
        palette = self.write("secret.map", "1 2 3\n4 5 6\n")
        self.assertIn("no palette", self.call("mandelbrot/png", tab=tab, **{**VIEW, "palette": str(palette)})["error"])

    def test_a_body_is_refused_before_it_is_sent_if_it_is_too_long_or_of_unknown_length(self):
        for header, status in (
            (f"Content-Length: {(256 << 20) + 1}", 413),
            ("Content-Length: -1", 411),
            ("Transfer-Encoding: chunked", 411),
            ("Content-Length: 20\r\nContent-Encoding: gzip", 411),
        ):
            with socket.create_connection(("127.0.0.1", self.port), PATIENCE) as line, line.makefile("rb") as answer:
                line.sendall(f"POST {self.root}api/open HTTP/1.1\r\nHost: localhost\r\n{header}\r\n\r\n".encode())
                self.assertEqual(int(answer.read().split()[1]), status, header)

    def test_the_body_of_a_refused_request_is_not_taken_for_another_request(self):
        inner = f"GET {self.root} HTTP/1.1\r\nHost: localhost\r\n\r\n"
        with socket.create_connection(("127.0.0.1", self.port), PATIENCE) as line, line.makefile("rb") as answer:
            line.sendall(f"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(inner)}\r\n\r\n".encode())
            self.assertIn(b"403", answer.readline())
            try:
                line.sendall(inner.encode())
                rest = answer.read()
            except ConnectionError:
                rest = b""
            self.assertNotIn(b"<canvas", rest)

    def test_a_malformed_call_is_refused(self):
        for body in ("", "[]", "{", '{"tab": 1}', "[" * 100_000):
            self.assertEqual(self.request("POST", self.root + "api/life/frame", body).status, 400, body[:9])
        self.assertEqual(self.post("life/frame", tab="none").status, 410)
        self.assertEqual(self.post("kernel", tab=self.open_tab()).status, 404)

    def test_sizes_and_numbers_are_bounded(self):
        tab = self.open_tab()
        for route, arguments, saying in (
            ("mandelbrot/render", {**VIEW, "width": 100_000}, "width must be"),
            ("mandelbrot/render", {**VIEW, "width": 8192, "height": 8192}, "at most 16,777,216 pixels"),
            ("mandelbrot/render", {**VIEW, "iterations": -1}, "iterations cannot be"),
            ("mandelbrot/render", {**VIEW, "re": "nan"}, "it is a decimal number"),
            ("mandelbrot/render", {**VIEW, "zoom": "0"}, "zoom"),
            ("mandelbrot/png", {**VIEW, "supersample": 8}, "supersample must be"),
            ("mandelbrot/png", {**VIEW, "palette": "", "colours": "ff8000ff"}, "six hexadecimal digits"),
            ("mandelbrot/png", {**VIEW, "palette": "", "colours": "ff8000" * 2000}, "at most 1024 colours"),
            ("life/frame", {**WINDOW, "columns": 5000}, "columns must be"),
            ("life/frame", {**WINDOW, "left": 2**53, "shift": 44}, "from the origin"),
            ("life/frame", {**WINDOW, "generations": 1e300}, "generations must be"),
            ("life/soup", {**SOUP, "width": 100_000, "height": 100_000}, "too large to run live"),
            ("life/rule", {"rule": "B3/S23:T100000,100000"}, "too large to run live"),
            ("life/draw", {"cells": [1, 2, 3], "state": 1}, "pairs"),
            ("device", {"device": 999}, "no such device"),
        ):
            self.assertIn(saying, self.call(route, tab=tab, **arguments).get("error", "no error"), arguments)

    def test_a_ninth_tab_is_refused_until_one_closes(self):
        tabs = [self.open_tab() for _ in range(8)]
        self.assertEqual(self.post("open").status, 503)
        self.call("close", tab=tabs[0])
        self.assertEqual(self.post("heartbeat", tab=tabs[0]).status, 410)
        self.assertNotIn(self.open_tab(), tabs)

    def test_work_past_the_limit_is_refused_at_once_and_closing_the_tab_ends_the_rest(self):
        tab = self.open_tab()
        accepted = [self.post("mandelbrot/render", tab=tab, **ENDLESS) for _ in range(16)]
        self.assertEqual(self.post("mandelbrot/render", tab=tab, **ENDLESS).status, 503)
        self.call("close", tab=tab)
        self.assertEqual([self.messages(response)[-1][0] for response in accepted], [{"cancelled": True}] * 16)


class Tabs(ExplorerTest):
    def setUp(self):
        super().setUp()
        self.serve()
        self.tab = self.open_tab()

    def test_a_newer_view_cancels_an_older_one_in_whichever_order_they_arrive(self):
        older = self.post("mandelbrot/render", tab=self.tab, view=1, **ENDLESS)
        self.assertIn("total", self.call("mandelbrot/render", tab=self.tab, view=3, **VIEW))
        self.assertEqual(read_message(older)[0], {"cancelled": True})
        self.assertEqual(self.call("mandelbrot/render", tab=self.tab, view=2, **ENDLESS), {"cancelled": True})

    def test_hanging_up_stops_the_work(self):
        connection = self.connect()
        connection.request("POST", self.root + "api/mandelbrot/render", json.dumps({"tab": self.tab, **ENDLESS}))
        connection.getresponse().close()
        connection.close()
        self.assertIn("total", self.call("mandelbrot/render", tab=self.tab, **VIEW))

    def test_two_tabs_do_not_disturb_each_other(self):
        other = self.open_tab()
        self.call("life/open", GLIDER, tab=self.tab, name="glider")
        self.call("life/open", (DATA / "life/gosper.rle").read_bytes(), tab=other, name="gun")
        busy = self.post("mandelbrot/render", tab=other, view=9, **ENDLESS)
        self.assertIn("total", self.call("mandelbrot/render", tab=self.tab, view=1, **VIEW))
        self.assertEqual(self.call("life/frame", tab=self.tab, **{**WINDOW, "generations": 1})["population"], "5")
        self.call("mandelbrot/stop", tab=other, view=10)
        self.assertEqual(read_message(busy)[0], {"cancelled": True})
        frame = self.call("life/frame", tab=other, **WINDOW)
        self.assertEqual((frame["generation"], frame["population"]), ("0", "36"))

    def test_a_location_comes_back_in_the_files_that_the_command_line_writes(self):
        kfr = self.write("a.kfr", "Re: 0\nIm: 1\nZoom: 1e30\nIterations: 900\nColors: 1,2,3,200,100,50,\n")
        self.lockstep("mandelbrot", kfr, "--size", "64x48", "-o", "b.png", "-o", "b.kfr")
        view = self.call("mandelbrot/open", kfr.read_bytes(), tab=self.tab, name="a.kfr")["location"]
        for kind in ("png", "kfr"):
            [(_, saved)] = self.messages(self.post(f"mandelbrot/{kind}", tab=self.tab, width=64, height=48, **view))
            self.assertEqual(saved, (self.folder / f"b.{kind}").read_bytes())

    def test_the_work_map_is_told_a_gpu_work_group_and_none_for_the_deep_kernel(self):
        self.serve("--port", 0, "--no-open", "--kernel-shape", "gpu")
        tab = self.open_tab()
        self.assertEqual(self.call("mandelbrot/render", tab=tab, **VIEW)["group"], [8, 8])
        self.assertIsNone(self.call("mandelbrot/render", tab=tab, **{**VIEW, "precision": "deep-single"})["group"])

    def test_the_work_map_gets_the_iterations_that_the_device_made(self):
        view = {**VIEW, "iterations": 100_000}
        self.lockstep(*"mandelbrot --center -0.65,0 --size 64x48 --iterations 1e5 -o a.npy".split())
        counts = np.load(self.folder / "a.npy").ravel()
        for shape in SHAPES:
            self.serve("--port", 0, "--no-open", "--kernel-shape", shape)
            *bands, (totals, _) = self.messages(self.post("mandelbrot/render", tab=self.open_tab(), **view))
            work = np.frombuffer(b"".join(body for _, body in bands), np.uint32)
            np.testing.assert_array_equal(work[counts < 100_000], counts[counts < 100_000])
            self.assertEqual(work[24 * 64 + 38], 0)  # in the cardioid
            self.assertTrue(0 < work[15 * 64 + 38] < 1000)  # in the bulb of period 3, whose cycle is soon found
            self.assertEqual(totals["total"], work.sum())

    def test_a_tab_works_again_after_a_failed_command_has_killed_its_context(self):
        expected = self.call("mandelbrot/render", tab=self.tab, **VIEW)["total"]
        self.serve("--port", 0, "--no-open", env=faulty(call="command", number=12))
        tab = self.open_tab()
        replies = [self.call("mandelbrot/render", tab=tab, **VIEW) for _ in range(12)]
        self.assertEqual(sum("error" in reply for reply in replies), 1)
        self.assertEqual(replies[-1]["total"], expected)

    def test_errors_give_the_pages_own_way_out_and_it_works(self):
        for text, saying, mended in (
            (b"x = 1, y = 1, rule = 2/0/3\no!", "the rule's suffix, as in :T256,256", b"2/0/3:T256,256"),
            (b"x = 3, y = 1, rule = B3/S23:T2,2\n3o!", "of at least 3x2, or no suffix", b"B3/S23:T3,3"),
        ):
            self.assertIn(saying, self.call("life/open", text, tab=self.tab, name="a")["error"])
            text = re.sub(rb"(?<=rule = ).*", mended, text)
            self.assertIn("population", self.call("life/open", text, tab=self.tab, name="a"))
        self.serve("--port", 0, "--no-open", env=faulty(device="small-buffers"))
        tab, large = self.open_tab(), {"rule": "B3/S23:S2000"}
        self.assertRegex(self.call("life/empty", tab=tab, **large)["error"], r"^(?!.* --).*device from the list")
        self.call("device", tab=tab, device=None)
        self.assertIn("population", self.call("life/empty", tab=tab, **large))

    def test_a_reloaded_page_gets_the_pattern_whether_or_not_the_last_one_has_closed(self):
        self.call("life/open", GLIDER, tab=self.tab, name="glider", id="7", label="mine", action=1)
        self.call("life/frame", tab=self.tab, action=2, **{**WINDOW, "generations": 1})
        for closes in (False, True):
            if closes:
                self.call("close", tab=self.tab)
            tab = self.open_tab()
            self.assertEqual(self.call("life/resume", tab=tab, **{"from": self.tab}), {"id": "7", "label": "mine"})
            self.assertEqual(self.call("life/frame", tab=tab, **WINDOW)["generation"], "1")
            self.assertEqual(self.call("life/undo", tab=tab)["generation"], "0")
        self.assertEqual(self.call("life/resume", tab=tab, **{"from": "unknown"}), {"id": ""})

    def test_an_analysis_starts_from_the_present_generation_and_needs_the_plane(self):
        self.call("life/open", (DATA / "life/diehard.rle").read_bytes(), tab=self.tab, name="diehard")
        self.call("life/frame", tab=self.tab, **{**WINDOW, "generations": 1})
        analysis = self.call("life/analyze", tab=self.tab)
        self.assertEqual((analysis["summary"], analysis["ahead"]), ("dies at generation 130", 129))
        self.call("life/empty", tab=self.tab, rule="B3/S23:T9,9")
        self.assertIn("no suffix to the rule", self.call("life/analyze", tab=self.tab)["error"])

    def test_a_drawn_row_turns_into_a_column(self):
        self.call("life/empty", tab=self.tab, rule="B3/S23")
        self.call("life/draw", tab=self.tab, cells=[0, 1, 1, 1, 2, 1], state=1)
        [(_, cells)] = self.messages(self.post("life/frame", tab=self.tab, **{**WINDOW, "generations": 1}))
        self.assertEqual(list(cells), [0, 1, 0, 0] * 3 + [0] * 4)

    def test_a_pattern_moves_to_another_device_and_runs_as_on_the_command_line(self):
        self.call("life/soup", tab=self.tab, **SOUP)
        self.call("life/frame", tab=self.tab, **{**WINDOW, "generations": 1})
        self.call("device", tab=self.tab, device=None)
        self.call("life/frame", tab=self.tab, **{**WINDOW, "generations": 1})
        self.lockstep("life", "--soup", "64x64", "--seed", 1, "--generations", 2, "-o", "a.rle")
        self.assertEqual(self.messages(self.post("life/rle", tab=self.tab))[0][1], (self.folder / "a.rle").read_bytes())
