"""`lockstep kernel`: a user's own OpenCL C, and the four examples of its lesson."""
import re
import shutil
import signal
import time
from pathlib import Path

import numpy as np
from PIL import Image

from support import ROOT, ProgramTest, faulty

ADD, MANDELBROT, RACE, SUM = (ROOT / f"examples/opencl/{name}.cl" for name in ("add", "mandelbrot", "race", "sum"))
LISTS = ("a=arange(10)", "b=[1,2,3,4,5,6,7,8,9,10]", "c=zeros(10)")
ODD = list(range(1, 20, 2))
VIEW = ("--global", "60x40", "picture=zeros(60x40)", "width=60", "height=40", "pixel=0.0437")


class KernelTest(ProgramTest):
    def kernel(self, source, *words, **options):
        self.write("k.cl", source)
        return self.json("kernel", "k.cl", *words, **options)

    def findings(self, source, *words, **options):
        found = self.kernel(source, *words, status=1, **options)["findings"]
        return [(each["kind"], each["file"], each["line"], each["message"]) for each in found]


class Running(KernelTest):
    def test_two_lists_are_added_in_whole_groups(self):
        job = ("kernel", ADD, "--global", 10, "--group", 4, *LISTS, "n=10")
        result = self.json(*job, "--save", "c=c.npy")
        self.assertEqual((result["arrays"]["c"], result["changed"], result["findings"]), (ODD, ["c"], []))
        self.assertEqual([result[key] for key in ("groups", "work_items", "idle", "global_bytes")], [3, 12, 2, 120])
        self.assertGreater(result["kernel_seconds"], 0)
        saved = np.load(self.folder / "c.npy")
        self.assertEqual((saved.dtype, saved.tolist()), (np.float32, ODD))
        text = self.lockstep(*job).stdout
        for part in (f"c = {ODD}\n", "rounded up to 12", "3 groups of 4: 12 work-items, of which 2 idle"):
            self.assertIn(part, text)

    def test_the_mandelbrot_picture_is_numpys_once_contraction_is_off(self):
        self.lockstep("kernel", MANDELBROT, *VIEW, "-D", "EXACT", "--save", "picture=m.png")
        row, column = np.mgrid[:40, :60].astype(np.float32)
        cx, cy = (column - 30) * np.float32(0.0437) - np.float32(0.7), (20 - row) * np.float32(0.0437)
        x, y, count = np.zeros_like(cx), np.zeros_like(cx), np.zeros(cx.shape, int)
        for _ in range(255):
            runs = x * x + y * y <= 4
            x, y, count = np.where(runs, x * x - y * y + cx, x), np.where(runs, 2 * x * y + cy, y), count + runs
        wanted = np.where(count == 255, 0, np.minimum(40 + 6 * count, 255))
        self.assertEqual(np.asarray(Image.open(self.folder / "m.png")).tolist(), wanted.tolist())

    def test_every_kind_of_parameter_takes_its_type_from_the_kernel(self):
        np.save(self.folder / "pairs.npy", np.array([7, 8, 9, 10], np.int32))
        source = """
            typedef float real; typedef ushort2 twin; typedef struct { int a, b; } pair;
            kernel void k(global real* out, global float3* points, constant char* table, local int* scratch,
                          float4 v, twin both, ulong big, global pair* pairs, global half* halves) {
                scratch[1] = table[1];
                out[0] = scratch[1] + v.w, out[1] = both.y, out[2] = big % 10, out[3] = pairs[1].a;
                points[1] += points[0];
                vstore_half(1.5f, 0, halves);
            }"""
        values = "out=zeros(4) points=[[1,2,3],[4,5,6]] table=[1,-2] scratch=local(2) v=[1,2,3,4.5] both=65535"
        more = "big=18446744073709551615 pairs=pairs.npy halves=zeros(1)"
        arrays = self.kernel(source, "--global", 1, *values.split(), *more.split())["arrays"]
        self.assertEqual(arrays["out"], [2.5, 65535, 5, 9])
        self.assertEqual((arrays["points"], arrays["halves"]), ([[1, 2, 3], [5, 7, 9]], [1.5]))

    def test_vectors_and_structs_keep_their_own_lanes_and_bytes(self):
        source = """
            typedef float3 point; typedef uchar4 pixel; typedef struct { float x, y; } pair;
            kernel void k(global point* points, global pixel* picture, global pair* pairs) {
                points[3] += points[1].zyx;
                picture[7].w = 1;
                pairs[15].x = 0;
            }"""
        job = ("--global", 1, "points=[[1,2,3],[4,5,6],[7,8,9],[10,11,12]]")
        result = self.kernel(source, *job, "picture=zeros(4x2)", "pairs=zeros(2,8)")
        self.assertEqual(result["arrays"]["points"][3], [16, 16, 16])
        self.assertEqual([np.shape(result["arrays"][name]) for name in ("picture", "pairs")], [(2, 4, 4), (2, 8, 8)])
        self.assertEqual(result["warnings"], [])
        Image.new("RGB", (4, 4)).save(self.folder / "rgb.png")
        (warning,) = self.kernel(source, *job, "picture=rgb.png", "pairs=zeros(16)")["warnings"]
        self.assertIn("picture has the shape (4, 4, 3), whose last axis is not the lanes", warning)
        self.write("pairs.csv", "1.5,2.5\n" * 16)
        self.refused("kernel", "k.cl", *job, "picture=zeros(8)", "pairs=pairs.csv", saying="give a .npy file")

    def test_the_kernel_runs_once_on_its_own_grid_and_its_printf_stays_out_of_the_json(self):
        source = """kernel void k(global int* a) {
            atomic_inc(a); atomic_max(a + 1, get_group_id(1)); atomic_max(a + 2, get_global_id(2));
            a[3] = get_work_dim();
            if (get_global_id(1) + get_global_id(2) == 0) printf("hello %d\\n", 42);
        }"""
        result = self.kernel(source, "--global", "1x70000x2", "--group", 1, "a=zeros(4)", "--repeat", 2)
        self.assertEqual((result["arrays"]["a"], result["printed"]), ([140000, 69999, 1, 3], "hello 42\n"))

    def test_headers_are_found_beside_their_file_and_errors_point_into_them(self):
        (self.folder / "lib").mkdir()
        self.write("lib/one.h", '\ufeff#pragma once\r\n#include "two.h"\r\nint one(void) { return TWO - 1; }')
        self.write("lib/two.h", '#include "one.h"\n#define TWO 2\n')
        source = (
            '#include "lib/one.h"\n#include <one.h>\n/*\n#include "k.h"\n*/\n#if 0\n#include "lib/two.h"\n'
            '#include "absent.h"\n#endif\nkernel void k(global int* a) { *a = one() + STEP; }'
        )
        job = ("--global", 1, "a=zeros(1)", "-I", "lib")
        self.assertEqual(self.kernel(source, *job, "-DSTEP=max(1, 2)")["arrays"]["a"], [3])
        message = self.lockstep("kernel", "k.cl", *job, status=2).stderr
        self.assertRegex(message, r"k\.cl:10:45: .*'STEP'\n    kernel void k.*\n {48}\^")
        self.write("lib/two.h", "\n\nnonsense here;")
        self.assertRegex(self.lockstep("kernel", "k.cl", *job, status=2).stderr, r"lib/two\.h:3:1: .*\n    nonsense")

    def test_a_bad_argument_is_named_beside_the_signature(self):
        signature = "add(global const float* a, global const float* b, global float* c, int n): "
        for words, saying in [
            ("", "n is missing"),
            ("n=10 m=1", "there is no parameter 'm'"),
            ("n=2.5", "n has 2.5, which no int can hold"),
            ("n=[1,2]", "n takes 1 number, and has 2"),
            ("n=local(4)", "n cannot be local memory"),
            ("n=10 --save n=n.npy", "there is no global array 'n'"),
        ]:
            self.refused("kernel", ADD, "--global", 10, *LISTS, *words.split(), saying=signature + saying)
        self.refused("kernel", RACE, "--global", 1, saying="has the kernels racy, mended; choose one with --name")
        self.refused("kernel", ADD, "--global", 10, *LISTS, "n=1", "--save", "c=c.png", saying="a PNG has the shape")
        self.refused("kernel", ADD, "--global", 10, "--group", 2**20, *LISTS, "n=1", saying="in groups of up to ")

    def test_a_kernel_and_a_parameter_may_be_named_like_functions_of_opencl(self):
        source = "kernel void length(global int* a, int step) { *a = step; }"
        result = self.kernel(source, "--global", 1, "--name", "length", "a=zeros(1)", "step=3")
        self.assertEqual(result["arrays"]["a"], [3])

    def test_an_input_may_be_piped(self):
        job = ("kernel", ADD, "--global", 2, "a=-", "b=ones(2)", "c=zeros(2)", "n=2")
        self.assertEqual(self.json(*job, stdin="5\n6\n")["arrays"]["c"], [6, 7])

    def test_the_lesson_shows_the_examples_as_they_are(self):
        shown = re.findall(r"```c\n(.*?)```", (ROOT / "docs/first-kernel.md").read_text(), re.S)
        self.assertEqual(shown, [path.read_text() for path in (ADD, MANDELBROT, RACE, SUM)])


class Comparing(KernelTest):
    def test_a_list_of_groups_gives_a_table_and_one_sum(self):
        values = ("a=arange(1000)", "total=zeros(1)", "part=local(group)", "n=1000")
        result = self.json("kernel", SUM, "--global", 1000, "--group", "16,64", *values, "--expect", "total=499500")
        self.assertEqual([(run["group"], run["local_bytes"]) for run in result["runs"]], [([16], 64), ([64], 256)])
        self.assertEqual((result["agree"], result["arrays"]["total"]), (True, [499500]))

    def test_variants_that_disagree_show_the_first_element_and_write_no_file(self):
        source = "kernel void k(global float* a) { a[2] = as_float(as_int(1.0f) + N); }"
        job = ("--global", 1, "a=zeros(2,2)", "-D", "N=0,3")
        ((kind, _, _, message),) = self.findings(source, *job, "--save", "a=a.npy")
        self.assertEqual((kind, self.files()), ("disagreement", ["k.cl"]))
        self.assertIn("a[1, 0] is 1 with N=0, and 1.0000004 with N=3 (3 ulps apart); 1 of 4", message)
        self.assertTrue(self.kernel(source, *job, "--ulps", 3)["agree"])

    def test_an_expectation_is_exact_or_within_ulps(self):
        np.save(self.folder / "near.npy", (np.float32(ODD).view(np.int32) + 2).view(np.float32))
        job = ("kernel", ADD, "--global", 10, *LISTS, "n=10", "--expect", "c=near.npy")
        missed = self.lockstep(*job, "--ulps", 1, status=1).stdout
        self.assertIn("c[0] is 1, and 1.0000002 was expected (2 ulps", missed)
        self.lockstep(*job, "--ulps", 2)

    def test_equal_devices_agree(self):
        job = ("kernel", ADD, "--global", 10, *LISTS, "n=10", "--device", "all")
        result = self.json(*job, env={"POCL_DEVICES": "pthread pthread"})
        self.assertTrue(result["agree"] and len(result["runs"]) >= 2)


class Mishaps(KernelTest):
    def test_guard_zones_catch_a_store_on_either_side(self):
        source = """
            kernel void k(global const int* a, global int* b, int by) {
                int i = get_global_id(0) + by;
                b[i] = a[i];
            }"""
        for by, element in ((1, "b[4]"), (-1, "b[-1]")):
            ((kind, file, line, message),) = self.findings(source, "--global", 4, "a=ones(4)", "b=zeros(4)", f"by={by}")
            self.assertEqual((kind, file, line), ("bounds", "k.cl", 2))
            self.assertIn(f"wrote {element}, and b has 4 elements", message)

    def test_guard_zones_catch_a_row_that_is_too_long(self):
        for index in ("n", "-1"):
            self.write("f.cl", f"void row(global const IN0* a, global OUT0* b, const long n) {{ b[{index}] = 0; }}")
            job = ("rows", "f.cl", "--signature", "(n)->(n)", "a=[[1,2,3],[4,5,6]]", "-o", "b.npy")
            self.refused(*job, status=1, saying=f"at index {index.replace('n', '3')} of OUT0, whose rows have 3")

    def test_a_crash_gets_a_message(self):
        self.write("k.cl", "kernel void k(global int* a, long far) { a[far] = 1; }")
        self.refused("kernel", "k.cl", "--global", 1, "a=zeros(1)", f"far={2**44}", status=3, saying="k crashed on")

    def test_an_endless_kernel_is_stopped_by_its_limit_or_by_ctrl_c(self):
        self.write("k.cl", "kernel void k(global volatile int* a) { while (a[0] == 0) a[1] += 1; }")
        job = ("kernel", "k.cl", "--global", 1, "a=zeros(2)")
        self.refused(*job, "--max-seconds", 0.2, status=3, saying="k has not ended after 200 ms")
        log = self.aside / "calls"
        process = self.start(*job, env=faulty(log=log))
        while not (log.exists() and "NDRange" in log.read_text()):
            self.assertIsNone(process.poll())
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        self.assertRegex(process.communicate()[1], r"error: interrupted")
        self.assertEqual(process.returncode, 130)

    def test_without_oclgrind_check_says_how_to_install_it(self):
        job = ("kernel", ADD, "--global", 10, *LISTS, "n=10", "--check")
        self.refused(*job, env={"PATH": str(self.folder)}, status=3, saying="apt-get install oclgrind")


class UnderOclgrind(KernelTest):
    def setUp(self):
        super().setUp()
        self.need("oclgrind")

    def test_the_race_is_found_once_and_mended(self):
        job = ("kernel", RACE, "--global", 100, "a=arange(100)", "total=zeros(1)", "--check", "--name")
        (finding,) = self.json(*job, "racy", status=1)["findings"]
        self.assertEqual((finding["kind"], Path(finding["file"]), finding["line"]), ("race", RACE, 3))
        self.assertIn("total[0]", finding["message"])
        self.assertEqual(self.json(*job, "mended")["arrays"]["total"], [4950])

    def test_each_mistake_has_its_file_and_line(self):
        self.write("put.h", "void put(global int* a, int i) {\n a[i] = 1;\n}")
        source = """#include "put.h"
            kernel void k(global int* a, global int* b) {
                local int unset[4];
                put(a, get_global_id(0) + 2);
                b[get_global_id(0)] = unset[get_local_id(0)];
                if (get_local_id(0) == 0) barrier(CLK_LOCAL_MEM_FENCE);
            }"""
        found = self.findings(source, "--global", 8, "--group", 4, "a=zeros(8)", "b=zeros(8)", "--check")
        places = [("barrier", "k.cl", 6), ("bounds", "put.h", 2), ("unset", "k.cl", 5)]
        self.assertEqual(sorted(each[:3] for each in found), places)
        self.assertIn("work-item 6 writes a[8], and a has 8 elements", sorted(found)[1][3])

    def test_a_build_error_has_the_users_line_there_too(self):
        self.write("k.cl", "\nkernel void k() { N = x; }")
        message = self.lockstep("kernel", "k.cl", "--global", 1, "-D", "N=y", "--check", status=2).stderr
        self.assertRegex(message, r"\nk\.cl:2:23: error: .*'x'\n    kernel void k")

    def test_the_sum_is_sound_and_races_without_its_barrier(self):
        job = ("--global", 60, "--group", 16, "a=ones(60)", "total=zeros(1)", "part=local(16)", "n=60", "--check")
        self.assertEqual(self.kernel(SUM.read_text(), *job)["arrays"]["total"], [60])
        found = self.findings(re.sub(r"barrier\(.*\);", "", SUM.read_text()), *job)
        self.assertIn(("race", "k.cl", 5), [each[:3] for each in found])

    def test_the_cause_of_a_difference_between_two_drivers_is_named(self):
        vendors = self.aside / "vendors"
        vendors.mkdir()
        shutil.copy("/etc/OpenCL/vendors/pocl.icd", vendors)
        prefix = Path(shutil.which("oclgrind")).resolve().parents[1]
        (vendors / "oclgrind.icd").write_text(str(next(prefix.glob("lib/**/liboclgrind-rt-icd.so"))))
        both = {"env": {"OCL_ICD_VENDORS": str(vendors)}, "status": None}
        job = ("--global", 500, "a=arange(500)", "--device", "all", "--repeat", 1)
        source = "#pragma OPENCL FP_CONTRACT OFF\nkernel void k(global float* a) { a += get_global_id(0); *a = %s; }"
        result = self.kernel(source % "exp(*a * 0.1f) + sqrt(*a)", *job, **both)
        self.assertEqual((result["agree"], result["causes"]), (False, ["exp"]))
        self.assertTrue(self.kernel(source % "*a * 0.1f + 0.3f", *job, **both)["agree"])
        fused = (source % "*a * 0.1f + 0.3f").partition("\n")[2]
        result = self.kernel(fused, *job, **both)
        self.assertEqual(result.get("causes"), None if result["agree"] else ["contraction"])  # a CPU may lack fma


class ShowingSource(ProgramTest):
    def test_a_formula_is_listed_with_its_names_and_lines_and_gives_the_same_result(self):
        job = ("map", "steps = 0;\nwhile n != 1 { n = n % 2 ? 3*n + 1 : n // 2; steps += 1; }\nsteps", "n=[6,7,27]")
        self.assertEqual(self.json(*job, "--show-source", "listed/")["result"], [8, 16, 111])
        (text,) = [text for text in map(Path.read_text, (self.folder / "listed").iterdir()) if "Your code" in text]
        self.assertTrue(text.startswith("// Build options: -cl-std=CL1.2"))
        own = "\n".join(text.splitlines()[int(re.search(r"starts at line (\d+)", text)[1]) - 1:])
        self.assertRegex(own, r"(?s)\A// ---- Generated.*// line 2: steps \+= 1\n[^\n]*\n?[^\n]* steps_v\d+ = ")

    def test_what_is_shown_is_what_the_driver_gets(self):
        for job in (("pi", "--samples", 1000), ("kernel", ADD, "--global", 10, *LISTS, "n=10", "-D", "UNUSED=7")):
            shown, built = self.aside / f"{job[0]}-shown", self.aside / f"{job[0]}-built"
            built.mkdir()
            self.lockstep(*job, "--show-source", shown, env=faulty(sources=built))
            bodies = [
                sorted({path.read_text().split("\n", skipped)[-1].strip() for path in folder.iterdir()})
                for folder, skipped in ((shown, 2), (built, 1))
            ]
            self.assertTrue(bodies[0])
            self.assertEqual(*bodies)
