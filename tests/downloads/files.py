"""The files that tools/release has written."""
from manual import ROOT

DIST = ROOT / "dist"
VERSION = (ROOT / "VERSION.txt").read_text().strip()


def download(ending):
    [path] = DIST.glob(f"lockstep[-_]{VERSION}{ending}")
    return path
