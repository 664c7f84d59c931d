"""Finds the commands in README.md and docs/. docs/development.md says how each kind is tested."""
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^ *```([^\n]*)\n(.*?)^ *```$", re.M | re.S)


def block_commands(text):
    """Each command of a shell block, and each line after a `$ ` prompt in any other."""
    for label, body in FENCE.findall(text):
        lines = [line.strip() for line in body.replace("\\\n", "").splitlines()]
        if label in ("sh", "bash", "shell"):
            yield from (line for line in lines if line and not line.startswith("#"))
        else:
            yield from (line[2:] for line in lines if line.startswith("$ "))


def inline_commands(text):
    spans = re.findall(r"`([^`]+)`", FENCE.sub("", text))
    return [" ".join(span.replace("\\|", "|").split()) for span in spans if re.match(r"lockstep\s", span)]


def packaging_blocks():
    """The blocks that open with ```sh packaging NAME, by name."""
    blocks = (block for page in PAGES for block in FENCE.findall(page.read_text()))
    return {label.split()[2]: body for label, body in blocks if label.startswith("sh packaging ")}
