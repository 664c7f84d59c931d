"""The Windows build under Wine: the release's bits, and all that differs from Linux."""
import json
import os
import pty
import re
import select
import shutil
import subprocess
import time
import urllib.request

import numpy as np
import test_release
from support import ENDLESS, ROOT
from test_release import StoredBySecondRelease, StoredFiles  # noqa: F401
from wine import BIN, WineTest, on_drive

REFERENCE = ("--device", "reference")


class Release(test_release.Comparison):
    def test_every_recorded_job_gives_the_same_bits_and_keys(self):
        self.assertGreater(self.check_recorded_jobs(), 100)


class Library(WineTest):
    def test_the_interfaces_own_tests_pass(self):
        self.assertIn("Status: SUCCESS", self.wine(BIN / "lockstep_api_tests.exe").stdout)

    def test_files_locks_threads_and_arithmetic(self):
        self.assertIn("Status: SUCCESS", self.wine(BIN / "os_checks.exe").stdout)

    def test_the_examples_in_c_and_cpp_run(self):
        for name in ("released_example", "mandelbrot_c", "mandelbrot_cpp"):
            self.assertEqual(self.wine(BIN / f"{name}.exe").stdout, "67427 pixels inside, 69074568 iterations\n")

    def test_it_needs_only_windows_own_libraries_and_exports_the_headers_functions(self):
        own = {"advapi32", "bcrypt", "kernel32", "msvcrt", "setupapi", "shell32", "user32", "ws2_32"}
        for name in ("lockstep.exe", "lockstep.dll"):
            facts = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", BIN / name], text=True)
            self.assertLessEqual({dll.lower() for dll in re.findall(r"DLL Name: (\w+)", facts)}, own)
        header = (ROOT / "host/include/lockstep/lockstep.h").read_text()
        exported = re.findall(r"\] (\w+)$", facts.split("[Ordinal/Name Pointer] Table")[1].split("\n\n")[0], re.M)
        self.assertCountEqual(exported, re.findall(r"^(?!typedef)\w.* (lockstep_\w+)\(", header, re.M))


class Habits(WineTest):
    def test_paths_may_have_any_letters_and_a_drive(self):
        folder = self.folder / "Zoë 数据 🙂.d"
        folder.mkdir()
        (folder / "данные.csv").write_bytes("\ufeffa,größe\r\n1,10\r\n2,20\r\n".encode())
        table, out = on_drive(folder / "данные.csv"), on_drive(folder / "結果.npy")
        self.assertEqual(self.json("map", "2*v", f"v={table}:größe", "-o", out, *REFERENCE)["files"], [out])
        self.assertEqual(np.load(folder / "結果.npy").tolist(), [20, 40])
        self.assertAlmostEqual(self.json("mc", "v", f"v~resample({table}:a)", *REFERENCE)["estimate"], 1.5, 1)
        self.refused("map", "v", f"v={table}x:a", saying=f"cannot read {table}x: No such file")
        self.refused("mandelbrot", f"{table}x", saying=f"cannot read {table}x: No such file")
        self.refused("life", on_drive(folder), saying="Is a directory")
        self.refused("mandelbrot", "-o", "a?.png", saying="cannot write a?.png")

    def test_the_standard_streams_carry_plain_bytes(self):
        np.save(self.folder / "a.npy", np.array([13, 10, 26, 10], np.uint8))  # CR, LF, and Ctrl-Z, which ends a text
        job = ("map", "x", "x=-", "--reduce", "sum", "--json", *REFERENCE)
        out = self.lockstep(*job, stdin=(self.folder / "a.npy").read_bytes(), text=False).stdout
        self.assertIn(b"59", out)
        self.assertNotIn(b"\r", out)

    def test_an_output_may_replace_its_own_input(self):
        np.save(self.folder / "a.npy", np.arange(99999.0))
        self.lockstep("map", "x+1", "x=a.npy", "-o", "a.npy", *REFERENCE)
        self.assertEqual((np.load(self.folder / "a.npy")[-1], self.files()), (99999, ["a.npy"]))

    def test_a_video_is_piped_to_ffmpeg(self):
        job = ("life", "--soup", "64x64", "--generations", 2, "-o", "a.mp4", *REFERENCE)
        self.refused(*job, saying="a.mp4 needs ffmpeg, which cannot be started: it is not on PATH", status=3)
        shutil.copy(BIN / "paper_ffmpeg.exe", self.aside / "ffmpeg.exe")
        self.lockstep(*job, "-o", "a.y4m", env={"WINEPATH": on_drive(self.aside)})
        self.assertEqual((self.folder / "a.mp4").read_bytes(), (self.folder / "a.y4m").read_bytes())

    def test_an_own_kernel_prints_once_and_its_errors_name_the_drive(self):
        folder = self.folder / "Zoë 数据"
        folder.mkdir()
        (folder / "one.h").write_text("#define ONE 1\r\n")
        source = '#include "one.h"\r\nkernel void k(global int* a) { printf("%d\\n", a[AT] += ONE); }'
        (folder / "k.cl").write_text(source)
        (folder / "a.csv").write_text("x,y\n1,41\n")
        job = ("kernel", on_drive(folder / "k.cl"), "--global", 1, f"a={on_drive(folder / 'a.csv')}:y")
        result = self.json(*job, "-DAT=0", "--repeat", 3, "--save", f"a={on_drive(folder / 'a.npy')}")
        self.assertEqual((result["printed"], np.load(folder / "a.npy").tolist()), ("42\n", [42]))
        message = self.lockstep(*job, status=2).stderr
        self.assertRegex(message, r"Z:/.*/Zoë 数据/k\.cl:2:49: .*'AT'\n    kernel void k")

    def batch(self, *lines, status=0):
        self.write("job.bat", "\r\n".join(["@echo off", f"set PATH={on_drive(BIN)};%PATH%", *lines, ""]))
        return self.wine("cmd", "/c", "job.bat", status=status)

    def test_the_cache_and_the_settings_are_in_the_users_application_data(self):
        del self.environment["LOCKSTEP_CACHE_DIR"], self.environment["LOCKSTEP_CONFIG_DIR"]
        folders = [f"set {name}={on_drive(self.aside / name)}" for name in ("LOCALAPPDATA", "APPDATA")]
        self.batch(*folders, "lockstep tune --only philox.ways --max-seconds 0.01")
        self.assertTrue(list(self.aside.glob("LOCALAPPDATA/lockstep/*.bin")))
        self.assertTrue(list(self.aside.glob("APPDATA/lockstep/**/*.json")))

    def test_the_manuals_lines_for_cmd_work_and_single_quotes_are_explained(self):
        [lines] = re.findall(r"```bat\n(.*?)```", (ROOT / "docs/systems.md").read_text(), re.S)
        self.assertIn("1.77245385", self.batch(*lines.splitlines()).stdout)
        self.assertIn('put "double quotes"', self.batch("lockstep mc 'x^2 + 1' x=0..1", status=2).stderr)


class Console(WineTest):
    """On a terminal, Wine gives a program a console of its own, as a double click does."""

    def open_console(self, *words, env=None):
        self.terminal, theirs = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        self.shown = b""
        line = ["setsid", "--ctty", "wine", BIN / "lockstep.exe", *map(str, words)]
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        process = subprocess.Popen(line, cwd=self.folder, env={**self.environment, **(env or {})}, **streams)
        self.addCleanup(os.close, theirs)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def read_until(self, pattern):
        """The console moves its cursor in place of spaces, so those are left out."""
        for _ in range(3000):
            text = re.sub(r"\x1b\[[0-9;?]*\w|\s", "", self.shown.decode(errors="replace"))
            if found := re.search(pattern, text):
                return found
            if select.select([self.terminal], [], [], 0.02)[0]:
                self.shown += os.read(self.terminal, 1 << 16)
        self.fail(f"{pattern} is not in {self.shown}")

    def test_it_shows_any_letters(self):
        self.open_console("life", "größe-данные.rle")
        self.read_until("error:cannotreadgröße-данные.rle")

    def test_ctrl_c_saves_a_checkpoint_and_leaves_no_other_file(self):
        # On the reference, because Wine's own handler may deadlock if it interrupts Linux's driver.
        process = self.open_console(*ENDLESS["life"].split(), "--checkpoint", "saved.rle", *REFERENCE)
        self.read_until(r"\d%")
        self.refused(*ENDLESS["life"].split(), "--checkpoint", "SAVED.rle", saying="in use by another run")
        os.write(self.terminal, b"\x03")
        self.read_until("savedgeneration")
        self.assertEqual((process.wait(60), self.files()), (130, ["saved.rle"]))

    def test_a_double_click_opens_the_explorer_in_the_browser(self):
        browser = self.write("browser", f'#!/bin/sh\ncd {self.aside}; echo "$1" >part; mv part url\n')
        browser.chmod(0o755)
        self.register(r"HKCU\Software\Wine\WineBrowser", "Browsers", "REG_SZ", browser)
        process = self.open_console()
        address = self.read_until(r"(http://127\.0\.0\.1:\d+/\w+/)Openingthataddress")[1]
        for _ in range(600):
            if not (self.aside / "url").exists():
                time.sleep(0.1)
        self.assertIn(address, urllib.request.urlopen((self.aside / "url").read_text().strip()).read().decode())
        self.assertIn(b"<title>", urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address).read())
        self.refused("explore", "--no-open", "--port", re.search(r":(\d+)/", address)[1], saying="is in use")
        os.write(self.terminal, b"\x03")
        self.assertEqual(process.wait(60), 130)


class Doctor(WineTest):
    VENDORS = r"HKLM\SOFTWARE\Khronos\OpenCL\Vendors"

    def findings(self, *options, **more):
        result = json.loads(self.lockstep("doctor", "--json", *options, **{"status": None, **more}).stdout)
        return "\n".join("{severity}: {message}; {fix}".format(**finding) for finding in result["findings"])

    def paper_driver(self, name):
        return on_drive(shutil.copy(BIN / "paper_driver.dll", self.aside / f"{name}.dll"))

    def test_without_opencl_the_program_starts_and_says_what_to_install(self):
        bare = {"WINEDLLOVERRIDES": "opencl="}
        found = self.findings(env=bare, status=1)
        self.assertRegex(found, r"error: Windows has no OpenCL\.dll.*; install .*nvidia\.com")
        self.refused("pi", env=bare, saying="lockstep doctor", status=3)
        self.assertEqual(self.json("pi", "--samples", 9, *REFERENCE, env=bare)["samples"], 9)

    def test_each_driver_of_the_vendors_key_is_tried_alone(self):
        for name in ("crashing", "empty", "sound"):
            self.register(self.VENDORS, self.paper_driver(name), "REG_DWORD", 0)
        self.register(self.VENDORS, self.paper_driver("off"), "REG_DWORD", 1)
        self.register(self.VENDORS, r"C:\gone\old.dll", "REG_DWORD", 0)
        self.register(self.VENDORS, on_drive(self.write("text.dll", "no library")), "REG_DWORD", 0)
        found = self.findings(status=1)
        self.assertRegex(found, r"error: .*crashing\.dll \(from HKEY_.*Vendors\) crashes \(Access violation\).*regedit")
        self.assertRegex(found, r"error: .*old\.dll .* is missing")
        self.assertRegex(found, r"error: .*text\.dll .* will not load")
        self.assertRegex(found, r"warning: .*empty\.dll .* finds no device")
        self.assertRegex(found, r"warning: .*off\.dll is switched off")
        self.assertNotIn("sound.dll", found)

    def test_a_driver_that_hangs_is_given_up(self):
        found = self.findings("--max-seconds", 2, env={"OCL_ICD_FILENAMES": self.paper_driver("hanging")}, status=1)
        self.assertRegex(found, r"error: .*hanging\.dll .* hangs .*unset OCL_ICD_FILENAMES")

    def test_it_reads_the_display_drivers_own_entry_and_the_watchdog(self):
        system, display = r"HKLM\SYSTEM\CurrentControlSet", "{4D36E968-E325-11CE-BFC1-08002BE10318}"
        device, driver = rf"{system}\Enum\PCI\VEN_10DE&DEV_2684\0", rf"{system}\Control\Class\{display}\0042"
        self.register(device, "ClassGUID", "REG_SZ", display)
        self.register(device, "Driver", "REG_SZ", rf"{display}\0042")
        self.register(driver, "DriverDesc", "REG_SZ", "Paper GPU")
        self.register(driver, "OpenCLDriverName", "REG_MULTI_SZ", self.paper_driver("empty"))
        found = self.findings(status=0)
        self.assertRegex(found, r'warning: .*empty\.dll \(from the display driver of "Paper GPU"\) loads, but finds no')
        self.assertRegex(found, r"warning: the NVIDIA GPU has no working OpenCL driver .*nvidia\.com")
        self.assertRegex(found, r"info: Windows resets a GPU .* for 2 s")
        self.assertRegex(found, r"info: .* builds and runs a kernel")
        self.register(rf"{system}\Control\GraphicsDrivers", "TdrDelay", "REG_DWORD", 1)
        found = self.findings(env={"WINEDLLOVERRIDES": "opencl="})
        self.assertRegex(found, r"warning: Windows resets .* for 1 s.*TdrDelay")
