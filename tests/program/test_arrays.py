"""map, stencil and rows beside NumPy, SciPy and Pillow.

Most semantics are checked on the serial reference, which builds no kernel; tests/array ties the kernels to it.
"""
import subprocess
import sys

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage, special

from support import ROOT, ProgramTest

if hasattr(np, "_set_promotion_state"):
    np._set_promotion_state("weak")  # as NumPy 2
np.seterr(all="ignore")
DTYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64".split()
REFERENCE = ("--device", "reference")
AVERAGE = ROOT / "examples" / "moving_average.cl"


def example(name):
    return (ROOT / "examples" / name).read_text()


class ArrayTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(1)

    def inputs(self, **arrays):
        for name, array in arrays.items():
            np.save(self.folder / f"{name}.npy", array)
        return [f"{name}={name}.npy" for name in arrays]

    def compute(self, command, formula, *options, **arrays):
        self.lockstep(command, formula, *self.inputs(**arrays), *options, "-o", "out.npy")
        return np.load(self.folder / "out.npy")

    def same(self, ours, theirs):
        self.assertEqual((ours.dtype, ours.shape), (theirs.dtype.newbyteorder("="), theirs.shape))
        assert_array_equal(ours, theirs)


class Map(ArrayTest):
    def test_types_promote_as_in_numpy(self):
        for i, first in enumerate(DTYPES):
            for second in DTYPES[i:]:
                a, b = np.array([0, 1, 100], first), np.array([1, 0, 7], second)
                self.same(self.compute("map", "maximum(a, b)", *REFERENCE, a=a, b=b), np.maximum(a, b))

    def test_exact_operations_equal_numpys_on_special_values(self):
        reals = [0.0, -0.0, 1, -1, 2.5, -3.5, 0.1, 1e30, -1e-40, np.inf, -np.inf, np.nan]
        whole = [0, 1, -1, 7, -3, 64, 2**63 - 1, -(2**63)]
        for values in (np.array(reals, "float32"), np.array(reals), np.array(whole)):
            x, y = values[:, None], values
            for formula in (
                "x // y",
                "x % y",
                "x / y",
                "np.fmod(x, y)",
                "-x**2 + y * 2",
                "np.sign(x) * abs(y)",
                "np.where((x < y) | (y == 1), x, -y)",
            ):
                with self.subTest(formula=formula, dtype=values.dtype):
                    ours, theirs = self.compute("map", formula, *REFERENCE, x=x, y=y), eval(formula)
                    self.same(ours, theirs)
                    assert_array_equal(np.signbit(ours[ours == 0]), np.signbit(theirs[ours == 0]))

    def test_the_device_divides_integers_of_each_size_beside_whole_quotients(self):
        # A row's numbers have one size, so that whole vectors lie on either side of 2^52.
        shape, sizes = (62, 2048), 2 ** np.arange(1, 63)[:, None]
        y = self.random.integers(0, sizes, shape) >> self.random.integers(0, np.arange(1, 63)[:, None], shape)
        x = np.minimum(self.random.integers(0, sizes, shape) // y * y + self.random.integers(-1, 2, shape), sizes - 1)
        x[:, :8] = sizes - 1
        x, y = (each * self.random.choice([-1, 1], shape) for each in (x, y))
        assert_array_equal(self.compute("map", "x // y", x=x, y=y), x // y)
        assert_array_equal(self.compute("map", "x % y", x=x, y=y), x % y)

    def test_each_function_name_has_numpys_meaning(self):
        x = self.random.uniform(-2, 2, 50)
        for name in (
            "exp exp2 expm1 log log2 log10 log1p sqrt cbrt sin cos tan arcsin arccos arctan sinh cosh tanh "
            "arcsinh arccosh arctanh erf erfc floor ceil trunc rint square degrees radians isfinite"
        ).split():
            function = getattr(np, name, None) or getattr(special, name)
            assert_allclose(self.compute("map", f"{name}(x)", *REFERENCE, x=x), function(x), rtol=2e-15, err_msg=name)

    def test_files_of_every_type_order_and_endianness_are_read(self):
        for dtype in DTYPES:
            x = self.random.uniform(0, 100, (3, 4, 5)).astype(dtype)
            for stored in (x.T, x.astype(x.dtype.newbyteorder(">")), x[0, 0, 0, ...], x[:, :0]):
                self.same(self.compute("map", "x", *REFERENCE, x=stored), stored)
        x, y = np.arange(600, dtype=">i4").reshape(20, 30).T, np.arange(20, dtype="int8")
        self.same(self.compute("map", "x - y", "--dtype", "int16", x=x, y=y), (x - y).astype("int16"))

    def test_float16_rounds_as_in_numpy_and_nan_has_one_pattern(self):
        halves = np.arange(65536, dtype="uint16").view("float16").astype("float64")
        middle = (halves[1:] + halves[:-1]) / 2
        x = np.concatenate([halves, middle, np.nextafter(middle, 0), np.nextafter(middle, np.inf), [65519.9, 65520]])
        ours = self.compute("map", "x", "--dtype", "float16", "--verify", x=x)
        self.same(ours, x.astype("float16"))
        self.assertEqual(set(ours.view("uint16")[np.isnan(x)]), {0x7E00})

    def test_reductions_and_scans_equal_numpys(self):
        x = self.random.integers(-3, 4, (4, 11, 3))
        for axis in (None, 0, 1, -1):
            options = REFERENCE if axis is None else (*REFERENCE, "--axis", axis)
            for name in ("sum", "prod", "min", "max", "mean"):
                self.same(self.compute("map", "x", "--reduce", name, *options, x=x), getattr(np, name)(x, axis))
            self.same(self.compute("map", "x", "--scan", "a + b", *options, x=x), np.cumsum(x, axis))
        self.assertEqual(self.json("map", "x", "x=[[],[]]", "--reduce", "prod", "--axis", 1)["result"], [1, 1])

    def test_a_long_float32_sum_is_as_accurate_as_pairwise_summation(self):
        x = np.full(5_000_011, 0.1, "float32")
        assert_allclose(self.compute("map", "x", "--reduce", "sum", x=x), x.sum(dtype="float64"), rtol=3e-7)

    def test_a_formula_may_start_with_a_minus_and_an_output_may_be_an_input(self):
        self.lockstep("map", "-omega*x", *self.inputs(x=np.arange(4.0)), "omega=-2", "-o", "x.npy")
        assert_array_equal(np.load(self.folder / "x.npy"), [0, 2, 4, 6])

    def test_arrays_larger_than_one_buffer_are_streamed(self):
        x = np.lib.format.open_memmap(self.folder / "x.npy", "w+", "uint8", (9000, 8000))  # 275 MiB as float32
        x[::7, ::5] = 3
        x.flush()
        small = {"POCL_MEMORY_LIMIT": "1"}
        for words in (["map", "float32(x)"], ["stencil", "float32(x[-7,0])", "--border", "nearest"]):
            self.lockstep(*words, "x=x.npy", "-o", "out.npy", env=small)
            assert_array_equal(np.load(self.folder / "out.npy", mmap_mode="r")[7::11], x[7::11])

    def test_bad_input_gets_one_clear_error(self):
        self.inputs(a=np.zeros((3, 4)), b=np.zeros(5), z=np.zeros(2, complex), pickled=np.array([{}]))
        self.inputs(big=np.ones(20000))
        self.write("short.npy", (self.folder / "a.npy").read_bytes()[:-3])
        self.write("huge.npy", b"\x93NUMPY\2\0\xff\xff\xff\x7f")
        for words, saying in [
            ("x+y x=a.npy y=b.npy", "(3, 4) of x and (5,) of y"),
            ("x x=short.npy", "cut short"),
            ("x x=pickled.npy", "pickled"),
            ("x x=z.npy", "complex"),
            ("x x=huge.npy", "limit"),
            ("x x=none.npy", "cannot read"),
            ("x x=[[1],[2,3]]", "differ in shape"),
            ("y x=1", "unknown name 'y'"),
            ("x x=1 x=2", "two inputs"),
            ("x a.npy", "NAME=INPUT"),
            ("x x=[] --reduce min", "nothing to reduce"),
            ("x x=[1] --reduce summ", "not sum"),
            ("x x=[1] --scan sum --axis 1", "no axis 1"),
            ("x x=big.npy", "too large to print"),
            ("x x=[1] -o a.png", "a PNG has"),
            ("--json x x=1", "formula comes first"),
        ]:
            self.refused("map", *words.split(), *REFERENCE, saying=saying)

    def test_the_coefficients_are_those_that_the_script_derives(self):
        subprocess.run([sys.executable, ROOT / "tools" / "derive_coefficients.py", "--check"], check=True)


class Stencil(ArrayTest):
    def test_borders_equal_scipys(self):
        weights = np.zeros((5, 3))
        weights[0, 1], weights[2, 0], weights[3, 2] = 1, 10, 100
        for m in (self.random.integers(0, 9, shape) * 1.0 for shape in ((6, 7), (2, 1))):
            for border in ("constant", "wrap", "nearest", "reflect", "mirror"):
                options = ("--border", border, *(("--value", 3) if border == "constant" else ()), *REFERENCE)
                self.same(
                    self.compute("stencil", "m[-2,0] + 10*m[0,-1] + 100*m[1,1]", *options, m=m),
                    ndimage.correlate(m, weights, mode=border, cval=3),
                )
        filled = self.json("stencil", "m[-1] + m[2]", "m=[1,2,3,4,5]", "--value", -1)
        self.assertEqual(filled["result"], [-1, 5, 7, -1, -1])

    def test_steps_take_on_the_results_type_and_heat_is_conserved(self):
        m = np.zeros((40, 50), "uint8")
        m[20, 20] = 200
        options = ("alpha=0.2", "--border", "wrap", "--steps", 30, "--verify")
        ours = self.compute("stencil", example("heat.txt"), *options, m=m)
        self.assertEqual(ours.dtype, "float64")
        assert_allclose([ours.sum(), ours[20, 23]], [200, ours[17, 20]])

    def test_a_glider_agrees_with_the_life_command(self):
        m = np.zeros((20, 37), "uint8")
        m[1:4, 1:4] = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
        ours = self.compute("stencil", example("life.txt"), "--border", "wrap", "--steps", 101, m=m)
        self.lockstep("life", "m.npy", "--generations", 101, *REFERENCE, "-o", "life.npy")
        self.same(ours, np.load(self.folder / "life.npy"))

    def test_a_colour_picture_is_blurred_by_channel(self):
        m = self.random.integers(0, 256, (30, 41, 3), "uint8")
        Image.fromarray(m).save(self.folder / "m.png")
        self.lockstep("stencil", example("blur.txt"), "m=m.png", "--border", "nearest", "--verify", "-o", "b.png")
        cross = np.array([[0, 1, 0], [1, 1, 1], [0, 1, 0]])[..., None]
        blurred = ndimage.correlate(m / 1, cross, mode="nearest") / 5
        assert_array_equal(Image.open(self.folder / "b.png"), np.rint(blurred))

    def test_pictures_of_every_form_keep_their_samples(self):
        colour = Image.fromarray(self.random.integers(0, 256, (5, 9, 4), "uint8"))
        deep = Image.fromarray(self.random.integers(0, 65536, (5, 9), "uint16"))
        forms = [(colour.convert(mode), mode) for mode in ("L", "LA", "RGB", "RGBA")]
        forms += [(colour.convert("1"), "L"), (colour.convert("RGB").quantize(7), "RGB"), (colour.quantize(7), "RGBA")]
        for picture, mode in [*forms, (deep, "I")]:
            picture.save(self.folder / "m.png")
            expected = np.array(Image.open(self.folder / "m.png").convert(mode))
            self.lockstep("map", "m + 0.25", "m=m.png", *REFERENCE, "-o", "out.png", "-o", "out.npy")
            assert_array_equal(np.load(self.folder / "out.npy"), expected + 0.25)
            assert_array_equal(Image.open(self.folder / "out.png"), expected)
        self.lockstep("map", "m", "m=[[-2,0.5,3,nan]]", "--range", "-1,1", *REFERENCE, "-o", "out.png")
        assert_array_equal(Image.open(self.folder / "out.png"), [[0, 191, 255, 0]])

    def test_bad_input_gets_one_clear_error(self):
        for words, saying in [
            ("m[0] m=[[1]]", "takes 2 indices"),
            ("m m=1", "must be an array"),
            ("m m=[[[[1]]]]", "1 to 3 axes"),
            ("m[1] m=[1] --value 0.5", "cannot hold"),
        ]:
            self.refused("stencil", *words.split(), *REFERENCE, saying=saying)


class Rows(ArrayTest):
    def test_the_moving_average_broadcasts_over_the_outer_axes(self):
        options = ("--signature", "(n),()->(n)", "--dtype", "float64")
        self.assertEqual(self.json("rows", AVERAGE, *options, "a=[0,1,2,3,4,5]", "w=3")["result"], [0, 0.5, 1, 2, 3, 4])
        self.assertEqual(
            self.json("rows", AVERAGE, *options, "a=[[0,2],[4,8]]", "w=[[1],[2]]")["result"],
            [[[0, 2], [4, 8]], [[0, 1], [4, 6]]],
        )

    def test_several_outputs_with_fixed_and_given_sizes_from_a_windows_file(self):
        self.write(
            'a"b.cl',
            "\ufeffvoid row(global const IN0* a, global OUT0* powers, global OUT1* sum, const long m) {\r\n"
            "  *sum = a[0] + a[1];\r\n  for (long i = 0; i < m; ++i) powers[i] = 1 << i;\r\n}",
        )
        result = self.json("rows", 'a"b.cl', "--signature", "(2)->(m),()", "a=[[1,2],[3,4]]", "--dim", "m=3")
        self.assertEqual(result["result"], [[[1, 2, 4], [1, 2, 4]], [3, 7]])

    def test_build_errors_and_wrong_pointer_types_point_into_the_users_file(self):
        for source, place in [
            ("void row(IN0 a, global OUT0* b) {\r\n\r\n  *b = c; }", "f.cl:3:"),
            ("\nvoid row(IN0 a, global float* b) { *b = a; }", "f.cl:2:"),
        ]:
            self.write("f.cl", source)
            self.assertIn(place, self.lockstep("rows", "f.cl", "--signature", "()->()", "a=1", status=2).stderr)

    def test_bad_input_gets_one_clear_error(self):
        for words, saying in [
            ("(n),(n)->() a=[1] b=[1,2]", "n is already 1"),
            ("(n)->(m) a=[1]", "--dim m="),
            ("(n)-(n) a=[1]", "expected '->'"),
            ("(n),()->(n) a=[1]", "2 inputs"),
            ("(n)->(n) a=[1] --device reference", "needs an OpenCL device"),
        ]:
            self.refused("rows", AVERAGE, "--signature", *words.split(), saying=saying)


class RowsMishaps(ProgramTest):
    def test_a_nan_spoils_only_the_windows_that_hold_it(self):
        job = ("rows", ROOT / "examples/moving_average.cl", "--signature", "(n),()->(n)", "--dtype", "float64")
        self.assertEqual(self.json(*job, "a=[1e17,nan,1,1]", "window=2")["result"], [1e17, "nan", "nan", 1])

    def test_a_header_is_included_and_a_wild_index_gets_one_message(self):
        job = ("rows", "f.cl", "--signature", "()->()", "a=[1,2]", "-o", "out.npy")
        self.write("f.cl", '# include "other.h"\nvoid row(IN0 a, global OUT0* b) { *b = a * FACTOR; }')
        self.write("other.h", "#define FACTOR 3")
        self.assertEqual(self.json(*job[:-2])["result"], [3, 6])
        self.write("f.cl", "void row(IN0 a, global OUT0* b) { b[a << 42] = 1; }")
        self.refused(*job, saying="outside its arrays", status=3)
