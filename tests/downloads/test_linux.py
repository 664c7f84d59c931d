"""The Linux downloads, unpacked elsewhere, with the system's copies of their libraries hidden."""
import json
import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

from files import DIST, ROOT, VERSION, download

SYSTEMS_OWN = re.compile(r"/(libc|libm|libz|libstdc\+\+|libgcc_s|ld-linux[\w-]*)\.so")
# PoCL's own libraries need these.
DRIVERS_TOO = re.compile(r"libOpenCL|libmd\.")


class Downloads(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="a download ")
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        cls.archive, cls.top = download("-linux-x86_64.tar.gz"), cls.folder / "lockstep"
        subprocess.run(["tar", "-xf", cls.archive], cwd=cls.folder, check=True)
        cls.carried = [re.sub(r"-[0-9a-f]{8}\.so.*", ".so", path.name) for path in cls.top.glob("lib/*-*.so*")]

    def hidden(self, script, but=DRIVERS_TOO):
        """Runs it where each library that the downloads carry is an empty file to the system."""
        listed = re.findall(r"(\S+\.so)\S* .*=> (.*)", subprocess.getoutput("/sbin/ldconfig -p"))
        paths = {os.path.realpath(path) for name, path in listed if name in self.carried and not but.match(name)}
        self.assertGreater(len(paths), 10)
        hiding = [f"mount --bind /dev/null {shlex.quote(path)}" for path in paths]
        proof = f"! {shlex.quote(str(ROOT))}/build/release/bin/lockstep --version 2>/dev/null || exit 9"
        env = {**os.environ, "LOCKSTEP_CACHE_DIR": "", "LOCKSTEP_CONFIG_DIR": "config", "PYTHONPATH": ""}
        done = subprocess.run(
            ["unshare", "--map-root-user", "--mount", "sh", "-ec", "\n".join([*hiding, proof, script])],
            cwd=self.folder, env=env, capture_output=True, text=True,
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def check_demo(self, printed):
        checks = [workload["verification"]["passed"] for workload in json.loads(printed)["workloads"]]
        self.assertEqual(checks, [True] * 3)

    def test_the_checksums_cover_the_five_files(self):
        checked = subprocess.check_output(["sha256sum", "--check", "SHA256SUMS"], cwd=DIST, text=True)
        self.assertEqual(checked.count(": OK"), 5)

    def test_the_archive_is_under_40_mb_and_has_all_that_manylinux_does_not_promise(self):
        self.assertLess(self.archive.stat().st_size, 40e6)
        listing = self.hidden("ldd lockstep/bin/lockstep lockstep/lib/liblockstep.so", but=re.compile("$"))
        paths = re.findall(r"=> (.*) \(", listing)
        self.assertTrue(any("libOpenCL" in path for path in paths))
        self.assertNotIn("not found", listing)
        self.assertEqual([path for path in paths if not SYSTEMS_OWN.search(path) and str(self.top) not in path], [])
        for library in ("libmpfr6", "libgmp10", "libpng16-16", "libboost"):
            self.assertTrue(list(self.top.glob(f"notices/{library}*")), library)

    def test_the_archive_runs_the_demo_and_its_library_serves_a_program(self):
        self.check_demo(self.hidden("lockstep/lockstep demo --json"))
        source = self.top / "share/doc/lockstep/examples/library/mandelbrot.c"
        line = ["cc", source, "-Ilockstep/include", "-Llockstep/lib", "-llockstep", "-Wl,-rpath,$ORIGIN/lockstep/lib"]
        subprocess.run(line, cwd=self.folder, check=True)
        self.assertEqual(self.hidden("./a.out"), "67427 pixels inside, 69074568 iterations\n")

    def test_the_wheel_runs_the_demo_and_python(self):
        subprocess.run(["/usr/bin/python3", "-m", "venv", "--system-site-packages", self.folder / "venv"], check=True)
        wheel = download("-py3-none-manylinux_*_x86_64.whl")
        subprocess.run([self.folder / "venv/bin/pip", "install", "--quiet", "--no-index", wheel], check=True)
        self.check_demo(self.hidden("venv/bin/lockstep demo --json"))
        self.assertIn("24938 hits", self.hidden("venv/bin/python lockstep/share/doc/lockstep/examples/python/pi.py"))
        version = self.hidden("venv/bin/python -I -c 'import lockstep; print(lockstep.__version__)'")
        self.assertEqual(version.strip(), VERSION)

    def test_the_debian_package_runs_the_demo_on_the_libraries_that_it_depends_on(self):
        package = download("_amd64.deb")
        subprocess.run(["dpkg", "--extract", package, self.folder / "deb"], check=True)
        self.assertIn("libmpfr6", subprocess.check_output(["dpkg", "--field", package, "Depends"], text=True))
        self.check_demo(subprocess.check_output(["deb/usr/bin/lockstep", "demo", "--json"], cwd=self.folder))
        self.assertTrue(list(self.folder.glob("deb/usr/share/doc/lockstep/notices/libboost*")))

    def test_numbas_kernels_give_locksteps_results_on_its_simulator(self):
        table = subprocess.check_output(
            ["/usr/bin/python3", "cuda_peers.py", "./lockstep", "lib/liblockstep.so", "480"],
            cwd=self.top,
            env={**os.environ, "NUMBA_ENABLE_CUDASIM": "1"},
            text=True,
        )
        for job in ("Mandelbrot", "pi"):
            self.assertRegex(table, rf"\| {job} .* Numba .* 100.00% \|")
        self.assertRegex(table, r"\| sigmoid .* Numba ")
