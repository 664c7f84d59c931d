"""Compiles every GPU-shaped kernel for AMD, NVIDIA and Intel, and reads the code. Nothing is run on a GPU."""
import os
import re
import unittest
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import user_kernels
from compilers import amd, intel, nvidia, ptx, rdna, sass, xe_instructions
from compilers import source_of, source_of_user_kernel, sources, title
from support import THOROUGH, thorough_only

# A kernel that needs more registers than any GPU has.
HOG = """kernel void hog(global float* a, int passes) {
    float v[600];
    _Pragma("unroll") for (int i = 0; i < 600; ++i) v[i] = a[get_global_id(0) + i];
    while (passes--) _Pragma("unroll") for (int i = 0; i < 600; ++i) v[i] *= v[(i + 7) % 600];
    _Pragma("unroll") for (int i = 0; i < 600; ++i) a[get_global_id(0) + i] = v[i];
}"""
# Each compiler makes inexact code of these, which the checks must notice.
INEXACT = ["a[1] / a[2]", "a[1] / 5.0f", "sqrt(a[1])", "a[1] * a[2] + a[3]"]
THROUGH_DOUBLES = "(float)((double)a[1] / (double)a[2])"


def control(expression):
    return source_of(f"kernel void k(global float* a) {{ a[0] = {expression}; }}")


class Compilers(unittest.TestCase):
    """No kernel spills, and none has an approximate or fusable instruction whose result is used uncorrected."""

    def check(self, compiler, chip, device="gpu", inexact=INEXACT):
        self.assertNotEqual(set(map(int, compiler(source_of(HOG), chip).spills)), {0}, "a spill would go unnoticed")
        for expression in inexact:
            self.assertTrue(compiler(control(expression), chip).inexact, f"{expression} would go unnoticed")
        self.assertGreater(len(sources(device)), 10)
        self.check_sources(compiler, chip, sources(device))

    def check_sources(self, compiler, chip, some):
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for source, compiled in zip(some, pool.map(lambda source: compiler(source, chip), some)):
                with self.subTest(title(source)):
                    self.assertEqual(compiled.inexact, [])
                    # A Brownian bridge is an array that is indexed at run time, so it alone lies in private memory.
                    bridged = re.search(r"REAL=float .* BRIDGED=([1-9]\d*)", title(source))
                    self.assertLessEqual(max(map(int, compiled.spills)), 4 * int(bridged[1]) + 4 if bridged else 0)

    def test_gfx1030(self):
        self.check(amd, "gfx1030")

    @thorough_only
    def test_gfx90a(self):
        self.check(amd, "gfx90a")

    @thorough_only
    def test_sm_75(self):
        self.check(nvidia, "sm_75", inexact=[*INEXACT, THROUGH_DOUBLES])

    def test_sm_90(self):
        self.check(nvidia, "sm_90")

    @thorough_only
    def test_dg2_and_tgllp_which_have_no_doubles(self):
        for chip in ("dg2", "tgllp"):
            self.check(intel, chip, "gpu no-doubles")

    def test_pvc(self):
        self.check(intel, "pvc", inexact=[*INEXACT, THROUGH_DOUBLES])

    def test_the_integer_route_for_drivers_without_exact_division(self):
        device = "gpu no-doubles approximate-divide"
        dividing = [source for source in sources(device) if "VECTOR(float) divide_f32(" in source.read_text()]
        self.assertGreater(len(dividing), 5)
        for compiler, chip in ((amd, "gfx1030"), (nvidia, "sm_90"), (intel, "dg2"))[: 3 if THOROUGH else 2]:
            self.check_sources(compiler, chip, dividing)

    def test_nvidia_makes_no_fma_beside_those_that_are_written(self):
        """PTX does not tell the two apart, so this counts them in the probe, which has one and two unfused sums."""
        probes = [ptx(source).read_text() for source in sources("gpu") if "arithmetic_probe" in title(source)]
        self.assertEqual([code.count("fma.rn") for code in probes], [1, 1])

    def test_a_float32_formula_has_no_double_arithmetic(self):
        stencils = [ptx(source).read_text() for source in sources("gpu") if "array/stencil.cl" in title(source)]
        self.assertTrue(stencils)
        for code in stencils:
            self.assertIn("div.rn.f32", code)
            self.assertNotIn("f64", code)


class InnerLoops(unittest.TestCase):
    def loop(self, kernel, *wanted):
        """The opcodes in the longest loop of a kernel's sm_90 code that holds no other loop."""
        [source] = [source for source in sources("gpu") if set(wanted) <= set(title(source).split())]
        listing = sass(source, kernel)
        self.everything = Counter(listing.opcodes)
        return max(listing.loops(), key=Counter.total)

    def report(self, name, opcodes, units):
        figure = sum(opcodes.values()) / units
        print(f"\n{name}: {figure:.2f} instructions; the loop has {dict(opcodes.most_common(8))}")
        return figure

    def test_life_takes_at_most_16_instructions_for_32_cells(self):
        for path, *more in (["life/grid_gpu.cl", "DEAD_EDGES=0"], ["life/plane_gpu.cl"]):
            opcodes = self.loop("advance", path, "BIRTH=8", "SURVIVAL=12", "ROWS=8", *more)
            self.assertEqual(opcodes["BAR"], 2)  # so the loop is one generation
            self.assertLessEqual(self.report(f"{path}, 32 cells", opcodes, 2 * 8), 16)

    def test_mandelbrot_takes_at_most_8_instructions_an_iteration(self):
        for double, fma in enumerate(("FFMA", "DFMA")):
            opcodes = self.loop("escape", "mandelbrot/escape.cl", f"DOUBLE={double}", "FUSED=1", "STEPS=16")
            self.assertEqual(opcodes[fma], 16)
            self.assertLessEqual(self.report(f"mandelbrot with {fma}, an iteration", opcodes, 16), 8)

    def test_pi_has_no_division_and_no_memory_access_in_its_loops(self):
        for kernel, path in (("whole_blocks", "montecarlo/pi_philox.cl"), ("draw", "montecarlo/pi_xoroshiro.cl")):
            opcodes = self.loop(kernel, path)
            self.assertGreater(opcodes["IMAD"], 0)
            self.assertEqual([opcode for opcode in opcodes if re.match("LD[GSL]?$|ST|ATOM|RED", opcode)], [])
            self.assertEqual(self.everything["CALL"] + self.everything["MUFU"], 0)  # a division needs one of these
            self.report(f"{path}, a pass", opcodes, 1)


class EmulatedDoubles(unittest.TestCase):
    OPERATIONS = {"add": "x, p[i + 64 * n]", "multiply": "x, p[i + 64 * n]"}
    if THOROUGH:
        OPERATIONS.update(fma="x, p[i + 64 * n], p[i]", divide="x, p[i + 64 * n]", sqrt="x ^ p[i + 64 * n]")

    def test_a_sum_or_a_product_takes_at_most_80_instructions_on_intel_arc(self):
        """Chains of 8 operations are compared with a chain that only loads their operands, at two instructions each."""
        texts = (source.read_text() for source in sources("gpu no-doubles approximate-divide"))
        library = next(text for text in texts if "soft_add_f64" in text and "arithmetic_probe" in text)
        steps = {name: f"soft_{name}_f64({operands})" for name, operands in self.OPERATIONS.items()}
        chains = "".join(
            f"""__attribute__((intel_reqd_sub_group_size(8))) kernel void chain_{name}(global ulong* p) {{
                const uint i = get_global_id(0);
                ulong x = p[i];
                _Pragma("unroll") for (uint n = 1; n <= 8; ++n) x = {step};
                p[i] = x;
            }}"""
            for name, step in {**steps, "loads": "x ^ p[i + 64 * n]"}.items()
        )
        source = source_of(library.partition("typedef")[0] + chains)
        for chip, limit in (("dg2", 80), ("tgllp", 85)):
            counts = xe_instructions(source, chip)
            each = {name: round((counts[f"chain_{name}"] - counts["chain_loads"]) / 8 + 2) for name in steps}
            print(f"\n{chip}: {each}")
            self.assertTrue(40 < min(each.values()) and max(each["add"], each["multiply"]) <= limit, each)


class UserKernels(unittest.TestCase):
    """A kernel in Python beside the same one in OpenCL C."""

    # The instructions by which the passes of an unrolled loop are counted, and how many one pass has.
    PASSES = {
        "grid_stride": ("LDG|global_load", 1),
        "tiled_product": ("BAR|s_barrier", 2),
        "gravity": ("MUFU|v_r(sq|cp)", 2),
    }
    # The vendors' own exp is shorter than ours on AMD's cards, and no two of them give the same bits.
    LIMITS = {("grid_stride", "rdna"): 1.35}

    def instructions(self, name, listing):
        """For one pass of the longest loop or, if there is none, the whole kernel."""
        loops = listing.loops(innermost=False)
        if not loops:
            return len(listing.opcodes)
        loop = max(loops, key=Counter.total)
        pattern, count = self.PASSES.get(name, ("", 0))
        passes = sum(times for opcode, times in loop.items() if re.match(pattern, opcode)) / count if count else 1
        return loop.total() / passes

    def test_loops_are_nearly_as_short_and_have_no_more_barriers(self):
        by_hand = source_of(user_kernels.BY_HAND)
        for name in (function.__name__ for function in user_kernels.LAUNCHES):
            for boundscheck in (True, False)[: 1 + THOROUGH]:
                source = source_of_user_kernel(name, boundscheck)
                for compiler in (sass, rdna):
                    with self.subTest(name, boundscheck=boundscheck, compiler=compiler.__name__):
                        ours, theirs = compiler(source, "launch"), compiler(by_hand, name)
                        counts = [self.instructions(name, listing) for listing in (ours, theirs)]
                        print(f"\n{name}, {compiler.__name__}: {counts[0]:.0f} instructions, by hand {counts[1]:.0f}")
                        limit = self.LIMITS.get((name, compiler.__name__), 1.2) if theirs.loops() else 1.6
                        self.assertLessEqual(counts[0], limit * counts[1])
                        for barrier in ("BAR", "s_barrier"):
                            self.assertEqual(ours.opcodes.count(barrier), theirs.opcodes.count(barrier))
