"""doctor on fake system trees and fake drivers."""
import re
import shutil
import subprocess
from pathlib import Path

from support import DRIVERS, PROGRAM, SANITIZED, ProgramTest

POCL = Path("/etc/OpenCL/vendors/pocl.icd").read_text(encoding="ascii")


class Doctor(ProgramTest):
    def setUp(self):
        super().setUp()
        for name in ("OCL_ICD_VENDORS", "RUSTICL_ENABLE"):
            self.environment.pop(name, None)
        self.environment["LOCKSTEP_CACHE_DIR"] = ""  # a cached kernel would get round a broken compiler

    def put(self, path, contents=""):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        return self.write(path, contents)

    def register(self, name, library):
        self.put(f"etc/OpenCL/vendors/{name}.icd", library)

    def fake(self, name):
        self.register(name, str(shutil.copy(DRIVERS / "fake_driver.so", self.aside / f"{name}.so")))

    def card(self, vendor):
        self.put("sys/bus/pci/devices/0000:01:00.0/class", "0x030000\n")
        self.put("sys/bus/pci/devices/0000:01:00.0/vendor", vendor + "\n")

    def finds(self, severity, message, fix, *words, status=1, **options):
        findings = self.json("doctor", "--root", self.folder, *words, status=status, **options)["findings"]
        self.assertTrue(all(finding["fix"] or finding["severity"] == "info" for finding in findings))
        self.assertNotIn("lockstep doctor", str(findings))
        self.assertRegex(
            "\n".join(f"{finding['severity']}: {finding['message']} => {finding['fix']}" for finding in findings),
            f"(?m)^{severity}: .*{message}.* => .*{fix}",
        )
        return findings

    def test_a_sound_system_has_only_good_news(self):
        self.register("pocl", POCL)
        self.assertEqual(len(self.finds("info", "builds and runs a kernel", "", status=0)), 1)

    def crashes(self, *job, env):
        if not SANITIZED:  # which reports a crash itself
            self.assertRegex(self.lockstep(*job, env=env, status=3).stderr, r"error: [^\n]*`lockstep doctor`[^\n]*\n\Z")

    def test_a_linker_that_fails_is_found_although_every_old_kernel_is_cached(self):
        self.register("pocl", POCL)
        self.finds("info", "builds and runs a kernel", "", status=0)
        self.put("bin/ld", "#!/bin/sh\necho 'ld: no room' >&2\nexit 1\n").chmod(0o755)
        broken = {"COMPILER_PATH": str(self.folder / "bin")}
        self.finds("error", "crashes .* It says: ld: no room", "unset COMPILER_PATH", env=broken)
        self.crashes("pi", "--samples", 9, env={**broken, "POCL_CACHE_DIR": str(self.aside / "pocl")})

    def test_emptied_files_in_pocls_cache_are_named(self):
        self.register("pocl", POCL)
        own = {"POCL_CACHE_DIR": str(self.aside / "pocl")}
        self.lockstep("pi", "--samples", 9, env=own)
        for path in (self.aside / "pocl").rglob("*.*"):
            path.write_bytes(b"")
        self.crashes("pi", "--samples", 9, env=own)
        findings = self.finds("error", "emptied files", f"delete the cache {self.aside}/pocl", env=own)
        self.assertNotIn("reinstall", str(findings))

    def test_no_driver(self):
        self.finds("error", "no driver is registered", "pocl-opencl-icd")

    def test_a_missing_library_is_named_and_the_other_driver_still_counts(self):
        self.register("gone", "libgone.so.1\n")
        self.register("pocl", POCL)
        self.finds("error", r"libgone.so.1 .*gone.icd\) is missing", "remove .*gone.icd", status=0)

    def test_a_library_that_will_not_load_shows_dlerror(self):
        self.register("junk", str(self.put("junk.so", "not a library" * 9)))
        self.finds("error", "will not load: .*invalid ELF header", "reinstall")

    def test_a_library_that_is_no_driver(self):
        self.register("maths", "libm.so.6")
        self.finds("error", "not an OpenCL driver", "remove")

    def test_an_icd_file_saved_on_windows(self):
        self.register("pocl", POCL.strip() + "\r\n")
        self.finds("error", r"holds '.*\\x0d'", "Windows line ending")

    def test_a_driver_that_crashes(self):
        self.fake("crashing")
        self.finds("error", "crashing.so .* crashes", "remove .*crashing.icd")
        self.crashes("pi", "--samples", 9, env={"OCL_ICD_VENDORS": str(self.folder / "etc/OpenCL/vendors")})

    def test_a_driver_that_hangs(self):
        self.fake("hanging")
        self.finds("error", "hanging.so .* hangs", "remove .*hanging.icd", "--max-seconds", 0.5)

    def test_a_device_that_is_listed_but_cannot_be_opened(self):
        self.fake("paper")
        self.finds("error", "cannot run a kernel: .*CL_DEVICE_NOT_AVAILABLE", "reinstall")

    def test_rusticl_with_nothing_enabled(self):
        self.fake("rusticl")
        self.finds("warning", "rusticl", "RUSTICL_ENABLE")

    def test_clover(self):
        self.fake("clover")
        self.finds("warning", "Clover.*OpenCL 1.1", "rusticl")

    def test_one_driver_registered_twice(self):
        self.register("a", POCL)
        self.register("b", POCL)
        self.finds("warning", "a.icd and .*b.icd name the same driver", "remove one", status=0)

    def test_one_gpu_under_two_drivers(self):
        self.fake("one")
        self.fake("two")
        self.finds("warning", r"\(UUID 3031.*listed twice", "--device")

    def test_a_folder_that_may_not_be_read_is_not_called_empty(self):
        self.register("pocl", POCL)
        self.put("dev/dri/renderD128")
        user = {"env": {"LSAN_OPTIONS": "detect_leaks=0"}, **self.as_ordinary_user()}
        for folder, severity in (("etc/OpenCL/vendors", "error"), ("etc/OpenCL", "error"), ("dev/dri", "warning")):
            (self.folder / folder).chmod(0)
            self.addCleanup((self.folder / folder).chmod, 0o755)
            findings = self.finds(severity, f"cannot read the folder .*{folder}.*Permission denied", "chmod", **user)
            self.assertNotIn("has no .icd file", str(findings))

    def test_a_list_in_ocl_icd_vendors(self):
        findings = self.finds("error", "the list /a:/b, .* only one", "one folder", env={"OCL_ICD_VENDORS": "/a:/b"})
        self.assertNotIn("is missing", str(findings))

    def test_opencl_vendor_path(self):
        self.register("pocl", POCL)
        self.finds("error", "has no .icd file", "unset OPENCL_VENDOR_PATH", env={"OPENCL_VENDOR_PATH": str(self.aside)})

    def test_a_loader_with_a_folder_of_its_own_is_named(self):
        """As conda's is. This one is the system's, with another folder written into it."""
        [system] = [
            line.split()[2] for line in subprocess.getoutput(f"ldd {PROGRAM}").splitlines() if "libOpenCL" in line
        ]
        own = self.write(
            "libOpenCL.so.1", Path(system).read_bytes().replace(b"/etc/OpenCL/vendors", b"/opt/OpenCL/vendors")
        )
        self.environment["LD_LIBRARY_PATH"] = str(self.folder)
        self.lockstep("devices", status=3)
        finding = self.json("doctor", status=1)["findings"][0]
        self.assertIn(f"{own}, looks for drivers in /opt/OpenCL/vendors", finding["message"])
        name, value = re.search(r"set (\w+)=([^,]+)", finding["fix"]).groups()
        self.lockstep("devices", env={name: value})

    def test_a_lockstep_device_that_names_no_device(self):
        result = self.json("doctor", status=None, env={"LOCKSTEP_DEVICE": "abacus"})
        self.assertIn("LOCKSTEP_DEVICE is set, and no device matches 'abacus'", result["findings"][0]["message"])

    def test_a_gpu_with_no_driver(self):
        self.register("pocl", POCL)
        for vendor, name, fix in (
            ("0x10de", "NVIDIA", "nvidia-opencl-icd"),
            ("0x1002", "AMD", "rocm"),
            ("0x8086", "Intel", "intel-opencl-icd"),
        ):
            self.card(vendor)
            self.finds("warning", f"the {name} GPU at 0000:01:00.0 has no working OpenCL driver", fix, status=0)

    def test_a_vendor_library_with_no_icd_file(self):
        self.put("usr/lib/x86_64-linux-gnu/libnvidia-opencl.so.1")
        self.finds("warning", "libnvidia-opencl.so.1 is installed, but no .icd file", "nvidia.icd")

    def test_device_files_that_the_user_may_not_open(self):
        for path in ("dev/kfd", "dev/dri/renderD128"):
            self.put(path).chmod(0)
            self.finds(
                "warning",
                f"may not open /{path}",
                "usermod -aG render",
                env={"LSAN_OPTIONS": "detect_leaks=0"},
                **self.as_ordinary_user(),
            )

    def test_nvidias_missing_device_file(self):
        self.card("0x10de")
        self.put("dev/nvidiactl")
        self.finds("warning", "/dev/nvidia-uvm", "nvidia-modprobe")

    def test_wsl(self):
        self.put("proc/version", "Linux version 5.15.153.1-microsoft-standard-WSL2")
        self.finds("warning", "WSL", "native Linux")

    def test_a_container_without_the_driver(self):
        self.put(".dockerenv")
        self.card("0x10de")
        self.finds("warning", "in this container", "--gpus all")
