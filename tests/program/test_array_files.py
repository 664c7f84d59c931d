"""CSV, .npz and label pictures as inputs and results of map, stencil and rows."""
import zipfile

import numpy as np
from numpy.testing import assert_array_equal
from PIL import Image

from test_arrays import AVERAGE, DTYPES, REFERENCE, ArrayTest


class Files(ArrayTest):
    def read(self, source, *options):
        return self.json("map", "x", f"x={source}", *options, *REFERENCE)

    def test_each_command_reads_and_writes_a_spreadsheets_csv(self):
        self.write("d.csv", "\ufeffWetter;;\r\n;;\r\nTag;Temperature;Ort\r\nMo;1,5;A\r\n;;\r\nDi;2,5;B\r\nMi;1.000,5;C")
        x, out = "x=d.csv:temperature", self.folder / "out.csv"
        for words, expected in [
            (("map", "2*x", x, *REFERENCE), "3\n5\n2001\n"),
            (("stencil", "x[1]", x, *REFERENCE), "2.5\n1000.5\n0\n"),
            (("rows", AVERAGE, "--signature", "(n),()->(n)", x, "w=2"), "1.5\n2\n501.5\n"),
        ]:
            self.assertEqual(self.json(*words, "-o", out)["warnings"], [])
            self.assertEqual(out.read_text(), expected)

    def test_a_result_of_every_type_is_read_back_by_us_and_by_numpy(self):
        for dtype in DTYPES:
            x = (self.random.normal(size=(4, 3)) * 2.0 ** (62 if dtype == "int64" else 5)).astype(dtype)
            x = x >> np.uint64(1) if dtype == "uint64" else x
            self.lockstep("map", "x", *self.inputs(x=x), *REFERENCE, "-o", "x.csv")
            loaded = np.loadtxt(self.folder / "x.csv", "int8" if dtype == "bool" else dtype, delimiter=",")
            assert_array_equal(loaded, x)
            assert_array_equal(np.array(self.read("x.csv", "--dtype", dtype)["result"], dtype), x)

    def test_what_numpy_saves_as_text_is_read(self):
        x = np.array([[1.5, -2e-30], [np.inf, 4]])
        for delimiter in " ,\t;":
            np.savetxt(self.folder / "x.txt", x, delimiter=delimiter, header=delimiter.join("uv"))
            assert_array_equal(np.array(self.read("x.txt")["result"], float), x)
            self.assertEqual(self.read("x.txt:v")["result"], [-2e-30, 4])

    def test_the_advice_on_a_csv_leads_to_its_numbers(self):
        self.write("d.csv", "day;n\nMon;1.250\nTue;\n")
        self.refused("map", "x", "x=d.csv", saying="as in d.csv:n")
        self.refused("map", "x", "x=d.csv:m", saying="give one of 'day', 'n', or a number from 1 to 2")
        self.refused("map", "x", "x=d.csv:n", saying="d.csv:2: '1.250' may be a fraction")
        self.assertEqual(self.read("d.csv:n", "--decimal", "point")["result"], [1.25, "nan"])
        result = self.read("d.csv:2", "--decimal", "comma")
        self.assertEqual(result["result"], [1250, "nan"])
        self.assertIn("d.csv:3: read NaN for 1 missing value", result["warnings"][0])
        self.refused("map", "x", "x=[[[1]]]", "-o", "x.csv", *REFERENCE, saying="write a .npy file")
        self.refused("map", "x", "x=none.csv:n", saying="none.csv")

    def test_an_output_replaces_an_input_only_with_all_that_it_held(self):
        sheet = self.write("d.csv", "day,t\nMon,1\nTue,2\nTotal,3\n")
        self.refused("map", "t", "t=d.csv:t", saying="d.csv:4: this row may be data")
        for name in ("d.csv", "./d.csv"):
            self.refused("map", "2*t", "t=d.csv:t", "--lines", "2..3", "-o", name, saying="is an input of this job")
        self.assertIn("Mon", sheet.read_text())
        np.save(self.folder / "x.npy", np.ones((2, 3)))
        for loss in (("--reduce", "sum", "--axis", 0), ("--dtype", "uint8")):
            self.refused("map", "x", "x=x.npy", *loss, *REFERENCE, "-o", "x.npy", saying="is an input of this job")
        bare = self.write("bare.csv", "1\n2.5\n")
        self.lockstep("map", "2*x", "x=bare.csv", *REFERENCE, "-o", bare)
        self.assertEqual(bare.read_text(), "2\n5\n")

    def test_a_colon_may_be_in_a_files_name_and_in_a_columns(self):
        self.write("12:30.csv", "a: b,c\n1,2\n")
        self.assertEqual(self.read("12:30.csv")["result"], [[1, 2]])
        self.assertEqual(self.read("12:30.csv:a: b")["result"], [1])
        self.assertEqual(self.json("map", "x", "x=-:c", *REFERENCE, stdin="b,c\n1,2\n")["result"], [2])

    def test_an_npz_gives_the_array_that_is_named(self):
        u, v = self.random.random((300, 700)).T, np.arange(3, dtype=">i2")
        for save in (np.savez, np.savez_compressed):
            save(self.folder / "run.npz", u=u, v=v)
            self.same(self.compute("map", "x", "x=run.npz:u", *REFERENCE), u)
            self.refused("map", "x", "x=run.npz", saying="choose one of u, v, as in run.npz:u")
            self.refused("map", "x", "x=run.npz:w", saying="no array 'w'")
            save(self.folder / "one.npz", v)
            self.assertEqual(self.read("one.npz")["result"], [0, 1, 2])

    def test_a_damaged_or_foreign_archive_is_refused(self):
        np.savez(self.folder / "a.npz", u=np.full(9, 77, "uint8"))
        whole = (self.folder / "a.npz").read_bytes()
        self.write("short.npz", whole[:-30])
        self.write("changed.npz", whole.replace(b"MMMM", b"MMMN"))
        with zipfile.ZipFile(self.folder / "book.xlsx", "w") as book:
            book.writestr("xl/workbook.xml", "")
        for name, saying in {"short.npz": "cut short", "changed.npz": "CRC", "book.xlsx": "save it as CSV"}.items():
            self.refused("map", "x", f"x={name}", saying=saying)

    def test_a_label_picture_names_the_way_to_its_indices(self):
        labels = self.random.integers(0, 2, (7, 11), "uint8")
        picture = Image.fromarray(labels, "P")
        picture.putpalette([0, 0, 0, 128, 0, 0])
        forms = [(picture, {"bits": bits}) for bits in (1, 2, 4, 8)]
        for form, options in [*forms, (picture, {"transparency": 0}), (Image.fromarray(labels > 0), {})]:
            form.save(self.folder / "mask.png", **options)
            self.assertIn("write x=mask.png:index", self.read("mask.png")["warnings"][0])
            result = self.read("mask.png:index")
            self.assertEqual((result["result"], result["warnings"]), (labels.tolist(), []))
        picture.save(self.folder / "mask.png")
        failed = self.lockstep("map", "m*x", "m=mask.png", *self.inputs(x=labels), *REFERENCE, status=2)
        self.assertIn("m=mask.png:index", failed.stderr)
        picture.convert("RGB").save(self.folder / "mask.png")
        self.assertEqual(self.read("mask.png")["warnings"], [])
        self.refused("map", "x", "x=mask.png:index", saying="no palette")

    def test_fortran_order_is_read_with_any_axes(self):
        for shape in ((2,) * 14, (3, 1, 700, 2), (1500, 3), (3, 1500), (5, 3, 7, 2, 11, 3)):
            x = np.asfortranarray(self.random.integers(0, 30000, shape, "int16"))
            self.same(self.compute("map", "x", "--dtype", "int16", x=x), x)
