"""A device gives the reference's bits. tools/python-sweep runs this on five runtimes, with many more functions."""
import os
import threading

import numpy as np
import pytest
import random_functions
from interrupting import output_after_ctrl_c
from layer import needs_layer, traced

import lockstep as ls

SWEEP = int(os.environ.get("LOCKSTEP_SWEEP", 0))


@pytest.mark.parametrize("first", range(0, SWEEP or 3, 3))
def test_random_functions_give_the_references_bits(first):
    function, which, part = random_functions.joined(range(first, first + 3))
    doubles = first % 2 == 0
    ours = ls.vectorize(function, precision="double" if doubles else "single")
    inputs = random_functions.inputs(real=np.float64 if doubles else np.float32)
    assert ours(which, part, *inputs).tobytes() == ours(which, part, *inputs, device="reference").tobytes()


def steps_to_one(n):
    steps = 0
    while n != 1:
        n = 3 * n + 1 if n % 2 else n // 2
        steps += 1
    return steps


def test_a_loop_never_runs_on_the_padding_behind_an_array():
    """From 0 it would not end."""
    n = np.arange(1, 38)
    wanted = [steps_to_one(int(each)) for each in n]
    assert ls.vectorize(steps_to_one)(n).tolist() == wanted
    assert ls.stencil(lambda a: steps_to_one(a[1]), border="wrap")(n).tolist() == wanted[1:] + wanted[:1]


@pytest.mark.parametrize(
    "options",
    [
        {"reduce": "argmax"},
        {"scan": "sum", "axis": 0},
        {"scan": "3*a + b", "axis": 0},
        {"reduce": "3*a + b", "axis": 1},
        {"reduce": "histogram(9, 0, 40)"},
    ],
    ids=str,
)
def test_a_formula_with_a_loop_gives_the_references_bits_in_launches_of_growing_size(options):
    x, text = np.random.default_rng(7).integers(0, 9, (2501, 7)), "s = x; n = 0; while n < x { s += n; n += 1; } s"
    found, wanted = (ls.evaluate(text, x=x, device=device, **options) for device in (None, "reference"))
    np.testing.assert_array_equal(found, wanted)


TILE = 4


@ls.jit
def multiply(a, b, product):
    left = ls.shared.array((TILE, TILE), ls.int32)
    right = ls.shared.array(shape=(TILE, TILE), dtype=np.int32)
    x, y = ls.grid(2)
    i, j = ls.threadIdx.y, ls.threadIdx.x
    total = 0
    for start in range(0, a.shape[1], TILE):
        left[i, j] = a[y, start + j] if y < a.shape[0] and start + j < a.shape[1] else 0
        right[i, j] = b[start + i, x] if start + i < b.shape[0] and x < b.shape[1] else 0
        ls.syncthreads()
        for k in range(TILE):
            total += left[i, k] * right[k, j]
        ls.syncthreads()
    if y < product.shape[0] and x < product.shape[1]:
        product[y, x] = total


@ls.jit
def sum_of_each_group(values, sums):
    partial = ls.shared.array(16, ls.int64)
    thread = ls.threadIdx.x
    partial[thread] = values[ls.grid(1)]
    half = ls.blockDim.x // 2
    while half > 0:
        ls.syncthreads()
        if thread >= half:
            return  # the others still meet at the barrier
        partial[thread] += partial[thread + half]
        half //= 2
    sums[ls.blockIdx.x] = partial[0]


@ls.jit
def tally(values, found, winners):
    x, y, z = ls.grid(3)
    width, height, _ = ls.gridsize(3)
    own = ls.local.array(2, ls.int32)
    own[x % 2], own[1 - x % 2] = values[(z * height + y) * width + x], 1
    value = own[x % 2]
    ls.atomic.add(found, (0, 0), value)
    ls.atomic.sub(found, (0, 1), own[1 - x % 2])
    ls.atomic.min(found, (0, 2), value)
    ls.atomic.max(found, (0, 3), value)
    ls.atomic.and_(found, (1, 0), value | 64)
    ls.atomic.or_(found, (1, 1), value & 15)
    ls.atomic.xor(found, (1, 2), value)
    ls.atomic.add(winners, 1, ls.atomic.exch(found, (1, 3), 9) == -1)
    ls.atomic.add(winners, 2, ls.atomic.compare_and_swap(winners, 0, 5) == 0)


@pytest.mark.parametrize("device", [None, "reference"])
class TestKernels:
    def test_groups_share_tiles_of_a_product(self, device):
        a, b = np.arange(70, dtype=np.int32).reshape(7, 10), np.arange(-20, 30, dtype=np.int32).reshape(10, 5)
        product = np.zeros((7, 5), np.int64)
        multiply[(2, 2), (TILE, TILE)](a, b, product, device=device)
        np.testing.assert_array_equal(product, a @ b)

    def test_threads_that_have_returned_hold_no_barrier_up(self, device):
        values, sums = np.arange(48) ** 2, np.zeros(3, np.int64)
        sum_of_each_group[3, 16](values, sums, device=device)
        np.testing.assert_array_equal(sums, values.reshape(3, 16).sum(1))

    def test_an_index_out_of_range_raises_and_harms_nothing(self, device):
        values, memory = np.arange(48), ls.to_device(np.full(4, -1), device=device)
        with pytest.raises(
            IndexError,
            match=r"line \d+, in sum_of_each_group: index 2 is out of bounds for axis 0 with size 2\n.*sums\[",
        ):
            sum_of_each_group[3, 16](values, memory[:2])
        assert memory[2:].copy_to_host().tolist() == [-1, -1]
        sums = np.full(3, -1)
        with pytest.raises(IndexError, match="index 47 is out of bounds"):
            sum_of_each_group[3, 16](values[:47], sums, device=device)
        assert sums.tolist() == [-1, -1, -1]

    @pytest.mark.parametrize("dtype", [np.int32, np.int64])
    def test_atomic_operations_lose_no_update(self, device, dtype):
        if device is None and dtype == np.int64 and "llvmpipe" in ls.devices()[0].name:
            pytest.skip("llvmpipe has no 64-bit atomic operations")
        values = np.random.default_rng(1).integers(-1000, 1000, 2 * 3 * 2 * 4 * 2 * 3).astype(np.int32)
        found, winners = np.array([[0, 0, 0, 0], [-1, 0, 0, -1]], dtype), np.zeros(3, dtype)
        tally[(2, 3, 2), (4, 2, 3)](values, found, winners, device=device)
        assert found.tolist() == [
            [values.sum(), -len(values), values.min(), values.max()],
            [64, 15, np.bitwise_xor.reduce(values), 9],
        ]
        assert winners.tolist() == [5, 1, 1]

    def test_all_calls_of_a_device_function_have_one_shared_array(self, device):
        @ls.jit(device=True)
        def exchange(value):
            kept, other = ls.shared.array(2, ls.int64), ls.shared.array(2, ls.int64)
            old = kept[ls.threadIdx.x]
            kept[ls.threadIdx.x], other[ls.threadIdx.x] = value, -1
            return old

        @ls.jit
        def kernel(out):
            exchange(5 + ls.threadIdx.x)
            for i in range(2):
                out[ls.threadIdx.x, i] = exchange(i + 1)
            out[ls.threadIdx.x, 1:] = out[ls.threadIdx.x, :-1]

        out = np.zeros((2, 3), np.int64)
        kernel[1, 2](out, device=device)
        assert out.tolist() == [[5, 5, 1], [6, 6, 1]]

    def test_an_index_past_a_constant_table_raises(self, device):
        ufunc = ls.vectorize(lambda i: (4, 5, 6)[i - 1], device=device)
        assert ufunc(np.arange(37) % 3).tolist() == [(6, 4, 5)[i % 3] for i in range(37)]
        with pytest.raises(IndexError):
            ufunc(np.arange(5))

    def test_slices_of_a_device_array_are_views(self, device):
        host = np.arange(60, dtype=np.int32).reshape(6, 10)
        d = ls.to_device(host, device=device)
        for array in (host, d):
            array[1::2, ::-3] = array[:3, :4] * 2
            array[0] = 7
            array[4:] += array[2]
            array.T[9, 1] = -1
        np.testing.assert_array_equal(d, host)
        np.testing.assert_array_equal(d[1:5, 7:2:-2], host[1:5, 7:2:-2])
        assert (d[1, 9], d.argmin(), d[3].max()) == (-1, 19, host[3].max())


@pytest.mark.parametrize("device", [None, "reference"])
@pytest.mark.parametrize("dtype", ["uint8", "float32", "complex128"])
def test_views_of_any_strides_are_read_and_stored_into_where_they_lie(device, dtype):
    host, other = np.random.default_rng(4).integers(0, 99, (2, 2, 141, 141)).astype(dtype)
    d, e = ls.to_device(host, device=device), ls.to_device(other, device=device)
    for a, b in (host, other), (d, e):
        a[0, 1:-1, 2:] = b[1, 2:, :-2]
        a[1].T[::-1] = b[0]
        a[:, 5, ::-7] = 3
        a[0, :9] = a[0, 3:12, ::-1]
        if dtype != "complex128":
            a[:, 1::2, :37] += 1
            a[0, 1:, 1:] = b[0, 1:, :-1] * 2 + b[1, :-1, 1:]
            a[1] += b[1].T
            a[0] -= a[0].T
    np.testing.assert_array_equal(d, host)
    np.testing.assert_array_equal(d.transpose(2, 0, 1)[::2], host.transpose(2, 0, 1)[::2])


@pytest.mark.parametrize(
    "text, values",
    [
        ("x * k + 1 / (x + k)", [0.3, -2.5, 1.0, 0.0]),
        ("int32(x * 9) // k + (int8(x) << 3)", [7, -3, 0]),
        ("s = x; n = 0; while s < k && n < 20 { s = s * 1.5 + 0.25; n += 1; } n + s", [9.0, 70.5]),
    ],
)
def test_a_number_gives_the_bits_that_it_would_give_in_the_text(text, values):
    x = np.random.default_rng(6).normal(size=101).astype(np.float32)
    for k in values:
        found = ls.evaluate(text, x=x, k=k, precision="single")
        written = ls.evaluate(text.replace("k", f"({k})"), x=x, precision="single", device="reference")
        assert (found.dtype, found.tobytes()) == (written.dtype, written.tobytes()), k


def test_narrow_integers_reduce_as_in_numpy():
    host = np.random.default_rng(5).integers(-100, 100, (3, 8500), np.int8)
    host[1, 8400], host[2, 700] = 127, -128
    d = ls.to_device(host)
    for name in "sum", "min", "argmax", "all":
        for width in 8500, 129, 64:
            np.testing.assert_array_equal(getattr(d[:, :width].copy(), name)(1), getattr(host[:, :width], name)(1))


def test_a_device_array_of_several_pieces_is_computed_in_place():
    if "Oclgrind" in ls.devices()[0].name:
        pytest.skip("a simulator would take minutes")
    host = np.arange(3_000_001, dtype=np.int32)
    d = ls.to_device(host)
    np.testing.assert_array_equal((d[1:] + d[:-1])[-2_500_000:], (host[1:] + host[:-1])[-2_500_000:])
    assert d.argmax() == 3_000_000


def test_a_histogram_is_numpys():
    x = np.random.default_rng(2).normal(size=1001).round(1).astype(np.float32)  # on the edges
    counts = ls.evaluate("x", x=ls.to_device(x), reduce="histogram(40, -2, 2)", precision="single", verify=True)
    np.testing.assert_array_equal(counts, np.histogram(x, np.linspace(-2, 2, 41).astype(np.float32))[0])


ENDLESS = """
import os, numpy as np, lockstep as ls
@ls.vectorize
def wander(x, passes):
    while passes != 0:
        x, passes = x * 5 + 1, passes - 1
    return x
wander(np.arange(9), 1)
try:
    print("ready", flush=True)
    wander(np.arange(9), -1)
except KeyboardInterrupt:
    print("interrupted", wander(1, 2, device="reference"), flush=True)
    os._exit(0)
"""


@pytest.mark.parametrize("device", ["0", "reference"])
def test_ctrl_c_interrupts_even_a_loop_that_never_ends(device):
    assert output_after_ctrl_c(ENDLESS, LOCKSTEP_DEVICE=device) == "interrupted 31\n"


def test_threads_share_a_device_and_its_arrays():
    d, results = ls.to_device(np.arange(1, 38)), {}
    ufunc = ls.vectorize(steps_to_one)
    threads = [threading.Thread(target=lambda i=i: results.update({i: ufunc(d)[26]})) for i in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == dict.fromkeys(range(4), 111)


CHAIN = """
import numpy as np, lockstep as ls
d = ls.to_device(np.arange(1_000_000, dtype=np.float32))
smooth = ls.stencil(lambda a: a[-1] + a[1])
for _ in range(5):
    d = smooth(d[1:] + d[:-1])
print(d[500])
"""


@needs_layer
def test_ten_chained_operations_move_no_array_over_the_bus(tmp_path):
    printed, lines = traced(tmp_path, CHAIN)
    assert float(printed) == 502.5 * 4**5
    chain = lines[next(place for place, line in enumerate(lines) if line[:2] == ["launch", "map"]):]
    assert [int(line[1]) for line in chain if line[0] == "down"] == [4]
    assert sum(int(line[1]) for line in chain if line[0] == "up") < 10_000


ROUND_TRIP = """
import lockstep, numpy as np
x = np.arange(18_000_003, dtype=np.uint32)
assert np.array_equal(lockstep.to_device(x).copy_to_host(), x)
"""


@needs_layer
def test_a_long_array_crosses_the_bus_in_pinned_parts(tmp_path):
    _, lines = traced(tmp_path, ROUND_TRIP)
    for way in ("up", "down"):
        assert [line[-1] for line in lines if line[0] == way and int(line[1]) > 1 << 20] == ["pinned"] * 5
