"""Every command in README.md, docs/ and the examples of --help works, and every link leads somewhere."""
import os
import re
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

import numpy as np
from PIL import Image

from manual import FENCE, PAGES, ROOT, block_commands, inline_commands
from support import DATA, PROGRAM, SANITIZED, ProgramTest

LONG = re.compile(r"# .*\b(takes|until Ctrl-C)\b|lockstep (explore|selftest|bench|report|tune)\b")
TRIAL_SECONDS = 1
PLACEHOLDER = re.compile(r"(?<= )\[|\.\.\.|\b[A-Z]{3,}\b| [A-Z](?= |$)")
# The other words with which a command may start. Each works on files, and reaches no other machine.
LOCAL = ("lockstep", "build/release/bin/", "python3", "ffmpeg", "ffprobe", "cat", "printf", "echo")
PRELUDE = 'apt-get() { command apt-get --simulate "$@"; }; sudo() { "$@"; }\n'


def without_the_build(command):
    return re.sub(r"^tools/run\b", "lockstep", re.sub(r"^tools/run *(#.*)?$", "lockstep demo", command))


class Commands(ProgramTest):
    def setUp(self):
        super().setUp()
        for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"):
            self.environment.pop(name, None)
        self.environment["PATH"] = os.pathsep.join([str(Path(PROGRAM).parent), "/usr/bin", os.environ["PATH"]])

        for folder in ("examples", "docs", "tests/data"):
            shutil.copytree(ROOT / folder, self.folder / folder)
        (self.folder / "build/release").mkdir(parents=True)
        (self.folder / "build/release/bin").symlink_to(Path(PROGRAM).parent)

        # The files that the manual takes the reader to have.
        noise = np.random.default_rng(0).random((24, 32), np.float32)
        for name, array in (("a", noise), ("plate", noise), ("cells", (noise < 0.5).astype(np.uint8))):
            np.save(self.folder / f"{name}.npy", array)
        Image.fromarray((255 * noise).astype(np.uint8)).save(self.folder / "photo.png")
        shutil.copy(DATA / "life/gosper.rle", self.folder)

    def execute(self, command, long=False):
        """Runs it in a shell. A long one may instead be interrupted, having found nothing wrong with its arguments."""
        if re.search(r"\.mp4\b|ffmpeg|ffprobe", command):
            self.need("ffmpeg")
        script = PRELUDE + re.sub(r" --device gpu\b", "", command)
        with subprocess.Popen(
            ["bash", "-o", "pipefail", "-c", script], cwd=self.folder, env=self.environment, start_new_session=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
        ) as process:
            long = long or LONG.search(command)
            try:
                printed = process.communicate(timeout=TRIAL_SECONDS if long else 300)[0]
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGTERM)
                printed = process.communicate()[0]
        self.assertIn(process.returncode, (0, 130, -signal.SIGTERM) if long else (0,), printed)

    def check(self, command):
        program = re.sub(r"^(\w+=\S* |sudo )*", "", command).split()[0]
        if program == "apt-get":
            self.need(program)
        elif not program.startswith(LOCAL):
            self.assertRegex(program, r"^(tools|\.ci)/", "see 'The manual's commands' in docs/development.md")
            return self.assertTrue(os.access(ROOT / program, os.X_OK))  # it is what runs this test, or CI runs it too
        self.execute(command)

    def check_mention(self, command):
        name, *rest = command.split()[1:]
        if rest and not PLACEHOLDER.search(command):
            return self.execute(command, long=True)
        help = self.lockstep(*([name] if re.fullmatch("[a-z]+", name) else []), "--help").stdout
        for option in re.findall(r"--[a-z-]+", command):
            self.assertIn(option, help)

    @unittest.skipIf(SANITIZED, "the other tests take the same paths, with jobs of a size that the sanitizers can bear")
    def test_every_command_works(self):
        work = {}  # in order, since a command may read what an earlier one wrote, and each once
        for page in PAGES:
            for find, action in ((block_commands, self.check), (inline_commands, self.check_mention)):
                for command in map(without_the_build, find(page.read_text())):
                    work.setdefault((command.split("# ")[0].strip(), action), (page.name, command))
        self.assertGreater(len(work), 40)
        for name in re.findall(r"^  (\w+)  ", self.lockstep("--help").stdout, re.M):
            examples = re.findall(r"^  (lockstep .*)", self.lockstep(name, "--help").stdout, re.M)
            self.assertTrue(examples, f"the help of {name} has no example")
            for example in examples:
                work.setdefault((example, self.check), ("--help", example))
        for (_, action), (source, command) in work.items():
            with self.subTest(source, command=command):
                action(command)


class Links(unittest.TestCase):
    def test_every_link_leads_to_a_file_and_a_heading(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", FENCE.sub("", page.read_text())):
                with self.subTest(page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                        self.assertIn(anchor, [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings])

    def test_the_readme_lists_every_page(self):
        for page in PAGES[1:]:
            self.assertIn(f"]({page.relative_to(ROOT)})", PAGES[0].read_text())
