"""How the decorated functions take their arguments."""
import functools
import math
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lockstep as ls

pytestmark = pytest.mark.usefixtures("reference")
A = np.arange(1.0, 13).reshape(3, 4)


@ls.vectorize(["int32(int32, int32)", ls.float32(ls.float32, ls.float32), "f8(f8, f8)"], target="cuda")
def add(a, b):
    """Adds."""
    return a + b


class TestVectorize:
    def test_the_first_signature_that_loses_nothing_is_taken(self):
        cases = [
            (np.int8, 1, "int32"),
            (np.float32, 0.5, "float32"),
            (np.int64, 1, "float64"),
            (np.int32, 2**40, "float64"),
        ]
        assert [add(np.ones(1, dtype), b).dtype.name for dtype, b, _ in cases] == [name for *_, name in cases]
        with pytest.raises(TypeError, match="no signature that takes"):
            add(A * 1j, A)

    def test_it_broadcasts_lists_and_numbers(self):
        assert_array_equal(add(A[:, :1], [1, 2]), A[:, :1] + [1, 2])
        assert ls.vectorize("f4(f4)")(lambda x: x)(0.1) == np.float32(0.1)
        assert isinstance(add(1.5, 2), np.float64) and add(A[:0], 1).shape == (0, 4)
        assert_array_equal(ls.vectorize(lambda a, b: 3)(A, A[0]), np.full((3, 4), 3))
        assert_array_equal(add.outer(A[0], A), np.add.outer(A[0], A))
        with pytest.raises(ValueError, match="broadcast"):
            add(A, A.T)

    @pytest.mark.parametrize("a", [A[::2, ::-1], A.T, A.astype(">f8"), np.frombuffer(b"." + A.tobytes(), offset=1)])
    def test_any_strides_order_or_endianness_will_do(self, a):
        assert_array_equal(add(a, a), 2 * a)
        assert_array_equal(ls.to_device(a), a)

    def test_out_may_be_strided_narrower_or_an_input(self):
        a, wide = A.copy(), np.zeros((3, 8), ">f4")
        assert add(a, 1, out=a) is a
        add(a, a[::-1], wide[:, ::2])
        assert_array_equal(wide[:, ::2], A + A[::-1] + 2)
        assert not wide[:, 1::2].any()
        with pytest.raises(TypeError, match="cannot hold"):
            add(A, A, out=np.zeros((3, 4), int))
        with pytest.raises(ValueError, match="shape"):
            add(A, A, out=np.zeros(4))

    @pytest.mark.parametrize("place", [np.asarray, ls.to_device])
    def test_complex_arrays_go_in_and_out(self, place):
        z = (A + 1j / A).astype(np.complex64)
        result = ls.vectorize(lambda z: z * z)(place(z))
        assert result.dtype == np.complex64 and isinstance(result, type(place(z)))
        assert_allclose(np.asarray(result), z * z, rtol=1e-6)

    @pytest.mark.parametrize(
        "ours, numpys",
        [
            (add, np.add),
            (ls.vectorize(lambda a, b: math.sqrt(a * a + b * b)), np.hypot),
            (ls.vectorize(lambda a, b: a - b), np.subtract),
            (ls.vectorize(lambda a, b: math.gcd(a, b)), np.gcd),
        ],
    )
    def test_reduce_and_accumulate_are_numpys_even_if_the_order_matters(self, ours, numpys):
        a = np.arange(6, 150, 6).reshape(2, 3, 4)
        for axis in (0, 1, -1):
            assert_allclose(ours.reduce(a, axis), numpys.reduce(a, axis))
            assert_allclose(np.asarray(ours.accumulate(ls.to_device(a), axis)), numpys.accumulate(a, axis))
        assert_allclose(ours.reduce(a, None), numpys.reduce(a.ravel()))

    @pytest.mark.parametrize(
        "function, odd",
        [
            (lambda a, b: 0 if b == 77 else a + b, 77),
            (lambda a, b: a if math.isnan(b) else a + b, math.nan),
            (lambda a, b: max(a, b), math.nan),
        ],
    )
    def test_one_odd_element_does_not_spoil_a_reduction(self, function, odd):
        values = np.r_[np.ones(8192), odd, 200, -200, np.ones(99)]
        assert ls.vectorize(function).reduce(values) == functools.reduce(function, values)

    @pytest.mark.parametrize("place", [np.asarray, ls.to_device])
    def test_a_long_line_carries_its_total_from_launch_to_launch(self, place):
        a = np.random.default_rng(1).integers(-99, 99, (2, 33000))
        subtract = ls.vectorize(lambda a, b: a - b)
        assert_array_equal(np.asarray(subtract.accumulate(place(a), 1)), np.subtract.accumulate(a, 1))
        assert_array_equal(np.asarray(subtract.accumulate(place(a[0]))), np.subtract.accumulate(a[0]))
        assert_array_equal(np.asarray(subtract.reduce(place(a.T))), np.subtract.reduce(a.T))
        assert ls.vectorize(identity=5)(lambda a, b: a - b).reduce(place(a[0])) == 5 - a[0].sum()

    def test_known_and_declared_operators_are_joined_as_a_tree(self):
        values = np.float32([2**24, 0, 1, 1])  # from the left, each 1 is rounded away
        for options, function, total in [
            ({}, lambda p, q: q + p, 2**24 + 2),
            ({}, lambda a, b: abs(a) + b, 2**24),
            ({"identity": "reorderable"}, lambda a, b: abs(a) + b, 2**24 + 2),
        ]:
            assert ls.vectorize(**options)(function).reduce(values) == total

    def test_a_call_from_another_function_takes_a_signature_that_loses_nothing(self):
        times = ls.vectorize(["f8(f8, f8)", "i8(i8, i8)"])(lambda x, y: x * y)
        assert ls.vectorize(lambda x: times(x, 2))([0.25, 1.75]).tolist() == [0.5, 3.5]
        whole = ls.vectorize(["i8(i8)"])(lambda x: x)
        with pytest.raises(ls.TypingError, match="without loss"):
            ls.vectorize(lambda x: whole(x))(1.5)

    def test_it_is_pickled_by_its_name(self):
        assert pickle.loads(pickle.dumps(add)) is add

    def test_reduce_takes_several_axes_and_an_identity(self):
        assert_array_equal(add.reduce(A[None], (0, 2), keepdims=True), A[None].sum((0, 2), keepdims=True))
        assert ls.vectorize(identity=1)(lambda a, b: a * b).reduce(A[:0]).tolist() == [1] * 4
        with pytest.raises(ValueError, match="no identity"):
            add.reduce(A[:0])

    def test_it_keeps_its_name_and_can_be_called_by_another(self):
        assert (add.__name__, add.__doc__) == ("add", "Adds.")
        assert ls.vectorize(lambda x: add(x, x))(np.int32(2**30)) == -(2**31)

    def test_what_is_no_array_of_numbers_is_refused(self):
        for wrong in (["a"], np.ma.masked_less(A, 3), None):
            with pytest.raises(TypeError):
                add(wrong, 1)


class TestGuvectorize:
    def test_rows_broadcast_and_a_scalar_output_is_an_array_of_one(self):
        @ls.guvectorize([(ls.float64[:], ls.float64[:], ls.float64[:], ls.int64[:])], "(n),(n)->(),()")
        def compare(a, b, product, larger):
            product[0] = np.dot(a, b) + a[1:].mean() + b[::-1][:2].max()
            for x, y in zip(a, b):
                larger[0] += x > y

        product, larger = compare(A[:, None], A)
        assert_allclose(product, A @ A.T + A[:, None, 1:].mean(2) + A[:, -1])
        assert_array_equal(larger, (A[:, None] > A).sum(2))
        assert compare(A[0], A[0])[1] == 0
        with pytest.raises(ValueError, match="n in the layout .* is 4, and argument 1 has 3"):
            compare(A, A.T)

    def test_without_signatures_the_output_is_given(self):
        @ls.guvectorize("(m,n),(n,p)->(m,p)")
        def product(a, b, out):
            out[:] = 0
            for i in range(a.shape[0]):
                for j in range(b.shape[1]):
                    for k in range(len(b)):
                        out[i, j] += a[i][k] * b[k, j]

        out = np.ones((2, 3, 3), np.complex128)
        assert product(np.stack([A, A * 1j]), A.T, out) is out
        assert_array_equal(out, [A @ A.T, A @ A.T * 1j])
        with pytest.raises(TypeError, match="pass the output"):
            product(A, A.T)

    def test_a_device_array_gives_a_device_array_and_an_index_is_checked(self):
        @ls.guvectorize(["void(f8[:], i8[:], f8[:])"], "(n),()->()")
        def pick(row, index, out):
            out[0] = row[index[0]]

        assert pick(ls.to_device(A), [0, -1, 2]).copy_to_host().tolist() == [1, 8, 11]
        with pytest.raises(IndexError, match="index 4 is out of bounds"):
            pick(A, 4)


class TestStencil:
    @pytest.mark.parametrize(
        "border, padding",
        [
            ("constant", "constant"),
            ("wrap", "wrap"),
            ("nearest", "edge"),
            ("reflect", "symmetric"),
            ("mirror", "reflect"),
        ],
    )
    def test_a_border_pads_the_array(self, border, padding):
        padded = np.pad(A, 2, padding)
        assert_array_equal(
            ls.stencil(lambda a: a[-2, 0] - a[1, 2])(A, border=border), padded[:3, 2:6] - padded[3:6, 4:]
        )

    @pytest.mark.parametrize("place", [np.asarray, ls.to_device])
    def test_steps_follow_a_change_of_type(self, place):
        halve = ls.stencil(lambda a, source, k: (a[-1] + a[1]) / k + source[0], cval=9)
        a = wanted = np.arange(6) ** 2
        for _ in range(3):
            wanted = np.r_[9, (wanted[:-2] + wanted[2:]) / 2 + a[1:-1], 9]
        result = halve(place(a), place(a), 2, steps=3)
        assert isinstance(result, type(place(a)))
        assert_array_equal(result, wanted)

    def test_a_loop_over_neighbours_may_end_early(self):
        @ls.stencil
        def first_positive(a, reach):
            for i in range(-reach, reach + 1):
                if a[i] > 0:
                    return a[i]
            return -1

        assert first_positive(np.array([0, 0, 0, 5, 7, 0]), 1).tolist() == [0, -1, 5, 5, 5, 0]

    def test_an_index_that_depends_on_data_is_refused_at_its_line(self):
        with pytest.raises(ls.TypingError, match="line .* index of a stencil"):
            ls.stencil(lambda a: a[a[0]])(np.arange(4))


class TestJit:
    def test_only_arrays_that_are_stored_into_come_back(self):
        @ls.jit("void(float32, float64[:, :], float64[:, :])")
        def axpy(a, x, y):
            for i in range(ls.grid(1), len(x), ls.gridsize(1)):
                y[i, 0] += a * x[i, -1]

        x, y = A.copy(), np.zeros((4, 3)).T
        x.flags.writeable = False
        axpy[1, 2](0.1, x, y)
        assert_array_equal(y[:, 0], float(np.float32(0.1)) * A[:, -1])
        with pytest.raises(ValueError, match="read-only"):
            axpy.forall(3)(1, y, x)
        with pytest.raises(TypeError, match="no signature"):
            axpy[1, 1](1, x, y.astype(int))

    def test_one_array_twice_is_one_array(self):
        @ls.jit
        def twice(a, b, place):
            a[place] = 1
            b[place] += 1

        a = np.zeros((2, 2))
        twice[1, 1](a, a, (1, 0))
        assert a.tolist() == [[0, 0], [2, 0]]
        with pytest.raises(ValueError, match="overlap"):
            twice[1, 1](a, a.T, (1, 0))

    def test_assert_and_raise_reach_the_caller(self):
        names = {}  # pytest rewrites the asserts of this file
        exec("def strict(n):\n assert n != 1, 'not {one}'\n if n == 2: raise KeyError", names)
        strict = ls.jit(names["strict"])
        strict[1, 1](0)
        with pytest.raises(AssertionError, match="not {one}"):
            strict[1, 1](1)
        with pytest.raises(KeyError):
            strict[1, 1](2)

    def test_the_check_of_indices_can_be_switched_off(self):
        def beyond(a):
            a[2] = 1

        memory = ls.to_device(np.zeros(3))
        ls.jit(boundscheck=False)(beyond)[1, 1](memory[:2])
        assert memory[2] == 1

    def test_mistakes_in_a_launch_say_what_to_write(self):
        kernel = ls.jit(lambda a: ls.atomic.add(a, 0, 1))
        for error, advice, mistake in [
            (TypeError, r"\[groups, group\]", lambda: kernel(A)),
            (ValueError, "positive", lambda: kernel[0, 1](A)),
            (ValueError, "limit of 1024", lambda: ls.jit(lambda: None)[1, (33, 32)]()),
            (TypeError, "asarray", lambda: kernel[1, 1]([1])),
            (ls.TypingError, "32-bit and 64-bit", lambda: kernel[1, 1](np.zeros(1, np.int8))),
            (ls.TypingError, "returns nothing", lambda: kernel[1, 1](np.arange(2))),
        ]:
            with pytest.raises(error, match=advice):
                mistake()

    def test_xoroshiro_has_numbas_numbers(self):
        @ls.jit
        def draw(states, bits, reals):
            bits[0] = ls.random.xoroshiro128p_next(states, 0)
            reals[0] = ls.random.xoroshiro128p_uniform_float32(states, 0)
            reals[1] = ls.random.xoroshiro128p_uniform_float64(states, 1)
            reals[2] = ls.random.xoroshiro128p_normal_float32(states, 2)
            reals[3] = ls.random.xoroshiro128p_normal_float64(states, 4)

        states, bits, reals = (
            ls.random.create_xoroshiro128p_states(5, 42, subsequence_start=0),
            np.zeros(1, "u8"),
            np.zeros(4),
        )
        assert states[3] == ls.random.create_xoroshiro128p_states(1, 42, subsequence_start=3)[0]
        draw[1, 1](states, bits, reals)
        assert bits[0] == 0x7BAE644C5FD6DD2A and np.float32(reals[0]).view("u4") == 0x3E95BDD7
        assert_allclose(reals[1:], [0.03927229372037966, 0.22706614434719086, 0.005436180422401674], rtol=1e-7)


@pytest.mark.parametrize("place", [np.array, ls.to_device])
def test_a_stencil_keeps_the_border_of_out_unless_it_has_a_cval(place):
    def sides(a):
        return a[0, 1] + a[0, -2]

    for options, border in (({}, 9), ({"cval": 0}, 0)):
        out = place(np.full((3, 4), 9.0))
        assert ls.stencil(**options)(sides)(A, out=out) is out
        assert np.asarray(out).tolist() == [[border, border, total, border] for total in (5, 13, 21)]


@pytest.mark.parametrize("place", [np.array, ls.to_device])
def test_a_gufunc_may_write_over_its_input(place):
    @ls.guvectorize(["(i8[:], i8[:])"], "(n)->(n)")
    def differences(x, out):
        for i in range(1, len(x)):
            out[i] = x[i] - x[i - 1]

    z = place([5, 6, 7, 8])
    differences(z, z)
    assert np.asarray(z).tolist() == [5, 1, 1, 1]


def test_the_mean_of_integers_does_not_wrap():
    @ls.guvectorize(["(i8[:], f8[:])"], "(n)->()")
    def mean(x, out):
        out[0] = x.mean()

    assert mean([2**62] * 3) == 2.0**62


def test_a_name_of_numbas_that_is_missing_says_what_to_write():
    with pytest.raises(AttributeError, match="no cg; .*launch the rest"):
        ls.cuda.cg


def test_a_reduction_starts_from_the_identity_and_a_scan_does_not():
    squares = ls.vectorize(identity=0)(lambda a, b: a + b * b)
    assert squares.reduce([5, 2, 1]) == 30 and squares.accumulate([5, 2, 1]).tolist() == [5, 9, 10]
    largest = ls.vectorize(identity=0)(lambda a, b: max(a, b))
    assert largest.reduce([-5, -2]) == 0
    assert largest.reduce(ls.to_device([[-5, 3], [-2, 1]])).copy_to_host().tolist() == [0, 3]


@pytest.mark.parametrize("place", [np.array, ls.to_device])
def test_a_gufunc_changes_an_input_only_if_that_needs_no_cast(place):
    def spoil(x, out):
        x[0] = out[0] = 7

    for dtype, options, wanted in (("f8", {}, 7), ("f4", {}, 1), ("f4", {"writable_args": ("x",)}, 7)):
        gufunc, x = ls.guvectorize(["(f8[:], f8[:])"], "(n)->()", **options)(spoil), place(np.ones(2, dtype))
        assert gufunc(x) == 7 and x[0] == wanted
    with pytest.raises(ValueError, match="all rows share"):
        ls.guvectorize(["(f8[:], f8, f8[:])"], "(n),()->()")(lambda x, k, out: spoil(x, out))(x, [1, 2])
    with pytest.raises(TypeError, match="cannot hold"):
        gufunc(A, place([0, 0, 0]))


def test_a_launch_takes_the_signature_that_casts_least():
    @ls.jit(["void(i8, f8[:])", "void(f8, f8[:])"])
    def store(x, out):
        out[0] = x

    out = np.zeros(1)
    store[1, 1](0.5, out)
    assert out[0] == 0.5


def test_the_cuda_target_has_its_own_floor_min_and_max():
    """numba/cuda/cudamath.py has the types, and cudaimpl.py calls fmin and fmax."""

    @ls.jit
    def kernel(x, nan, out):
        out[0], out[1], out[2] = math.floor(x), math.ceil(-x), math.trunc(x)
        out[3], out[4], out[5] = max(nan, 0.0), min(nan, 1.0), max(nan, 0.0, 1.0)

    out = np.zeros(6)
    kernel[1, 1](1e30, math.nan, out)
    assert_array_equal(out, [1e30, -1e30, 1e30, 0, 1, math.nan])
    for target, dtype, larger in (("cuda", np.float32, 0), ("cpu", np.int64, math.nan)):
        assert ls.vectorize(target=target)(lambda x: math.floor(x))(np.float32(2.5)).dtype == dtype
        assert_array_equal(ls.vectorize(target=target)(lambda x: max(x, 0.0))(math.nan), larger)


def congruential(state):
    for _ in range(5):
        state = (state * 1664525 + 1013904223) & 0xFFFFFFFF
    return state


def xorshift(state):
    total = 0
    for _ in range(5):
        state ^= (state << 13) & 0xFFFFFFFF
        state ^= state >> 17
        total ^= state
    return total


@pytest.mark.parametrize("generator", [congruential, xorshift])
def test_a_generator_with_a_uint64_state_gives_pythons_numbers(generator):
    @ls.jit
    def draw(states):
        states[ls.grid(1)] = generator(states[ls.grid(1)])

    seeds = [1, 12345, 2**64 - 59]
    states = np.array(seeds, np.uint64)
    draw[1, 3](states)
    assert states.tolist() == [generator(seed) for seed in seeds]


def assignment(statement):
    names = {}
    exec(f"def f(a):\n    {statement}", names)
    return names["f"]


@pytest.mark.parametrize("view", [lambda a: a[:4, :4], lambda a: a.T[::-2, 1:5]])
@pytest.mark.parametrize(
    "statement",
    [
        "a[:, 0] = a[:, 1]",
        "a[::2] = a[1::2]",
        "a[1:] = a[:-1]",
        "a[:-1, 1:] = a[1:, :-1]",
        "a[0, ::-1][1:] = a[0, ::-1][:-1]",
        "a[2] = a[:, 0]",
        "a[0, :2] = a[0, ::2]",
        "a[:] = a[2]",
        "a[:] = a",
    ],
)
def test_a_slice_may_be_assigned_to_another_of_the_same_array(statement, view):
    wanted = np.arange(64).reshape(8, 8)
    found = ls.to_device(wanted)
    assignment(statement + ".copy()")(view(wanted))
    ls.jit(assignment(statement))[1, 1](view(found))
    assert_array_equal(found, wanted)


@pytest.mark.parametrize("statement", ["a[:] = a[::-1]", "a[:] = a.T", "a[:] = a[:, 1]"])
def test_an_assignment_that_needs_a_copy_is_refused(statement):
    with pytest.raises(ValueError, match="no order of copying"):
        ls.jit(assignment(statement))[1, 1](np.zeros((3, 3)))


def test_two_arguments_that_overlap_are_copied_as_in_numpy():
    @ls.jit
    def copy(target, source):
        target[:] = source

    d = ls.to_device(np.arange(4))
    copy[1, 1](d[1:], d[:-1])
    assert d.copy_to_host().tolist() == [0, 0, 1, 2]
