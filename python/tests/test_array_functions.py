"""Device arrays beside NumPy's functions and other libraries, and the keywords of ufuncs."""
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import lockstep as ls

pytestmark = pytest.mark.usefixtures("reference")
CUBE = np.arange(24).reshape(2, 3, 4) * 7 % 11 - 3


def check(function, *arrays):
    wanted, found = function(*arrays), function(*map(ls.to_device, arrays))
    assert isinstance(found, ls.DeviceArray if wanted.ndim else np.generic)
    assert (found.dtype, found.shape) == (wanted.dtype, wanted.shape)
    assert_array_equal(found, wanted)


@pytest.mark.parametrize("dtype", ["i1", "i8", "f4"])
@pytest.mark.parametrize(
    "function",
    [
        lambda a: np.where(a > 2, a, 0),
        lambda a: np.where(a, a[0] * 2, np.ones(4, "f4")),
        lambda a: np.where(a > 2, 1, 0.5),
        lambda a: np.clip(a, 0, 4),
        lambda a: np.clip(a, None, a[0]),
        lambda a: np.concatenate([a, a[:1] + 1]),
        lambda a: np.concatenate([a[:, :0], a[:, ::-1], np.ones((2, 1, 4), "f4")], axis=-2),
        lambda a: np.concatenate([a.T, a[0]], axis=None),
        lambda a: a.max((0, 2)),
        lambda a: np.max(a.T, (-1, 1), keepdims=True),
        lambda a: a.min((0, 1, 2)),
        lambda a: a.min(()),
        lambda a: a.sum((2, 1), "f8"),
        lambda a: a.reshape(4, -1, order="F"),
        lambda a: a[:, :1].squeeze().ravel("F"),
        lambda a: (a + a).view(f"u{a.itemsize}") // 3,
        lambda a: a[1].view("u1"),
    ],
)
def test_a_function_stays_on_the_device_with_numpys_result(function, dtype):
    check(function, CUBE.astype(dtype))


@pytest.mark.parametrize("dtype", ["?", "i1", "u8", "f2", "f8"])
@pytest.mark.parametrize(
    "shapes", [((3,), (3,)), ((2, 3), (3,)), ((3,), (2, 3, 4)), ((2, 1, 5, 3), (4, 3, 2)), ((2, 0), (0, 3))]
)
def test_matmul_is_numpys(shapes, dtype):
    random = np.random.default_rng(1)
    check(np.matmul, *(random.integers(0, 2 if dtype == "?" else 25, shape).astype(dtype) for shape in shapes))


def test_matmul_has_the_references_bits_on_a_device():
    a, b = np.random.default_rng(1).random((2, 37, 37), "f4")
    assert_array_equal(ls.to_device(a, device=0) @ b, a @ ls.to_device(b))


def test_other_functions_still_go_through_the_host():
    d = ls.to_device(CUBE)
    assert_array_equal(np.where(d > 2), np.where(CUBE > 2))
    assert_array_equal(np.sort(d.copy_to_host()), np.sort(np.stack(list(d))))
    assert np.median(d) == np.median(CUBE) and np.shape(d) == CUBE.shape


@pytest.mark.parametrize(
    "call",
    [
        lambda d: d.sum((0, -3)),
        lambda d: d.sum((0, 3)),
        lambda d: np.concatenate([d, d[0]]),
        lambda d: np.concatenate([d, d[:, 1:]]),
        lambda d: d.view("u1")[0, 0, 1:9].view("i8"),
        lambda d: ls.device_array((2, 2), strides=(32, 8)),
        lambda d: d.ravel("K"),
    ],
)
def test_a_wrong_shape_is_refused(call):
    with pytest.raises(ValueError):
        call(ls.to_device(CUBE))


def test_an_array_has_its_order_and_its_flags():
    d = ls.device_array((2, 3), "f4", order="F")
    assert d.strides == ls.device_array_like(d).strides == d.copy_to_host().strides == (4, 8)
    assert d.flags["F_CONTIGUOUS"] and not d.flags.c_contiguous and not d.ravel().flags.writeable
    assert ls.device_array((2, 3), "f4", (4, 8)).is_f_contiguous()


@pytest.mark.parametrize("device", ["reference", "cpu"])
@pytest.mark.parametrize("size", [4, 1 << 18])
def test_dlpack_shares_the_memory_of_a_cpu(device, size):
    d = ls.to_device(np.arange(size, dtype="f4"), device=device) * 2
    earlier = d + 1
    shared = np.from_dlpack(d[1::2])
    assert shared[:2].tolist() == [2, 6]
    d += 10
    assert shared[-1] == 2 * size + 8
    d[1] = 0
    later = d + 1
    np.ctypeslib.as_array(np.ctypeslib.as_ctypes_type("f4").from_address(shared.ctypes.data))[...] = 100
    assert (d[1], earlier[1], later[1]) == (100, 3, 1)
    del d, earlier, later
    ls.to_device(np.zeros(size, "f4"), device=device)
    assert shared[:2].tolist() == [100, 16]


def test_where_calls_a_ufunc_only_for_the_chosen_elements():
    table, n = np.array([10, 20]), np.array([0, 5, 1], "i4")
    for look_up in (ls.vectorize(lambda n, k: table[n] * k), ls.vectorize(["f4(i4, f4)"])(lambda n, k: table[n] * k)):
        assert look_up(n, 0.5, where=n < 2).tolist() == [5, 0, 10]
        for place in (np.array, ls.to_device):
            out = place(np.full((2, 3), -1.0))
            assert look_up(place(n), 2, out=out, where=place(n < 2)) is out
            assert_array_equal(out, [[20, -1, 40]] * 2)
        with pytest.raises(IndexError):
            look_up(n, 1, where=n > 0)
        with pytest.raises(TypeError, match="booleans"):
            look_up(n, 1, where=n)


def test_where_is_aligned_by_label():
    pandas = pytest.importorskip("pandas")
    x, mask = pandas.Series([1.0, 2.0], ["a", "b"]), pandas.Series([True, False], ["b", "a"])
    assert ls.vectorize(lambda x: x * 10)(x, where=mask).to_dict() == {"a": 0, "b": 20}


@pytest.mark.parametrize("axis", [0, 1, -1])
@pytest.mark.parametrize("place", [np.array, ls.to_device])
def test_a_gufunc_runs_along_any_axis(place, axis):
    @ls.guvectorize(["(i8[:], i8, i8[:], i8[:])"], "(n),()->(n),()")
    def running(row, start, sums, last):
        for i, x in enumerate(row):
            sums[i] = last[0] = start = start + x

    sums, last = running(place(CUBE), 5, axis=axis)
    assert_array_equal(sums, CUBE.cumsum(axis) + 5)
    assert_array_equal(last, CUBE.sum(axis) + 5)
    assert running(place(CUBE), 0, sums, last, axis=axis)[0] is sums
    assert_array_equal(sums, CUBE.cumsum(axis))
    with pytest.raises(TypeError, match="one core axis"):
        ls.guvectorize(["(i8[:, :], i8[:])"], "(m,n)->()")(lambda a, out: None)(CUBE, axis=0)


def test_a_sum_in_a_given_type_wraps_as_numpys_does():
    a = np.full((2, 3), 100, "u1")
    for total in (lambda x: x.sum(dtype="u1"), lambda x: x.prod(0, "i1"), lambda x: x.cumsum(dtype="u1")):
        np.testing.assert_array_equal(np.asarray(total(ls.to_device(a))), total(a), strict=True)


def test_a_view_in_another_byte_order_and_complex_arithmetic_are_refused():
    with pytest.raises(TypeError, match="a device has no"):
        ls.to_device(np.ones(2)).view(np.dtype("f8").newbyteorder())
    with pytest.raises(TypeError, match="use vectorize"):
        ls.to_device(np.ones(2, complex)) + 1
