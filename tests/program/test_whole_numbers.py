"""Integers to which the user gave no type keep their true value on a device, or the job is refused."""
import math

from support import SHAPES, ProgramTest

FACTORIAL = "f = 1; for k in range(1, n + 1) { f *= k; } "


class WholeNumbers(ProgramTest):
    def test_a_power_and_a_factorial_go_on_as_reals(self):
        for shape in SHAPES:
            options = ("--verify", "--kernel-shape", shape)
            halves = self.json("map", "s=0; for i in range(1,5){s+=x*2^-i;} s", "x=[1.0]", *options)
            self.assertEqual(halves["result"], [0.9375])
            series = "s=0; f=1; for k in range(1,30){s+=x^(k-1)/f; f*=k;} s"
            integral = self.json("mc", series, "x=0..10", "--samples", 65536, *options)
            self.assertAlmostEqual(integral["estimate"], math.expm1(10), delta=4 * integral["standard_error"])

    def test_an_integer_result_is_exact_or_refused_at_its_element(self):
        exact = self.json("map", FACTORIAL + "f", "n=[5,20]", "--verify")
        self.assertEqual(exact["result"], [120, math.factorial(20)])
        self.refused("map", FACTORIAL + "f", "n=[5,21]", "-o", "a.npy", saying="at element 1, a whole number")
        self.refused("map", FACTORIAL + "f % 7", "n=[30]", "--reduce", "sum", saying="passes 2^63")
        self.refused("mc", "n = int(x); " + FACTORIAL + "f % 7", "x=0..30", "--samples", 999, saying="passes 2^63")
        self.assertEqual(self.json("stencil", "2**m[1]", "m=[-1,2,3]", "--value", 9)["result"], [4, 8, 9])
        self.refused("stencil", "2**m[1]", "m=[1,-2,3]", saying="at element 0")

    def test_a_range_at_the_end_of_the_integers_ends(self):
        count = "k = 0; for i in range(n, 2^63 - 1, 5) { k += 1; } k"
        self.assertEqual(self.json("map", count, f"n=[{2**63 - 8}]", "--verify")["result"], [2])
