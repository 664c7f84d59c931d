"""What a Numba program calls on the host: types, njit, devices, streams, events and reduce."""
import threading
import time
from collections import namedtuple
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import lockstep as ls
from lockstep import _devices, cuda, f4, i4, njit, prange, types

pytestmark = pytest.mark.usefixtures("reference")


@cuda.jit
def double(a):
    if cuda.grid(1) < a.size:
        a[cuda.grid(1)] *= 2


@pytest.mark.parametrize(
    "signature",
    [
        types.UniTuple(f4, 2)(types.Array(f4, 1, "C"), i4),
        types.Tuple((ls.float_, types.float32))(f4[::1], ls.intc),
        "UniTuple(f4, 2)(float32[::1], types.int32)",
        "Tuple((f4, f4))(Array(f4, 1, 'C'), intc)",
    ],
)
def test_each_spelling_of_a_signature_casts_on_the_host_and_in_a_kernel(signature):
    pair = njit(signature)(lambda a, n: (a[0] + n, 0.1))
    out = np.ones(2, "f4")
    assert pair(out, 2.9) == (3, np.float32(0.1))

    @cuda.jit
    def call(a, out):
        out[0], out[1] = pair(a, 2.9)

    call[1, 1](out, wide := np.zeros(2))
    assert wide.tolist() == [3, float(np.float32(0.1))]


def test_numbas_short_names_mean_what_they_do_there():
    assert [t.name for t in (ls.byte, ls.char, ls.float_, ls.u8, ls.b1)] == "uint8 int8 float32 uint64 bool".split()
    assert ls.typeof(np.zeros((2, 2), "f4")) == f4[:, :] and ls.typeof(1.5) == ls.f8
    with pytest.raises(ValueError, match="not a signature"):
        njit("f4(print('no'))")(lambda x: x)


@pytest.mark.parametrize("decorator", [njit, njit(parallel=True), ls.jit, ls.jit("f8[:](f8[:])", nopython=True)])
def test_a_function_on_the_host_may_call_stencils_ufuncs_and_numpy(decorator):
    mean, halve = ls.stencil(lambda a: (a[-1] + a[1]) / 2), ls.vectorize(lambda x: x / 2)

    @decorator
    def smooth(a):
        out = np.zeros(len(a), ls.float64)
        for _ in prange(2):
            out += halve(mean(a))
        return out

    assert smooth(np.array([1.0, 0, 5, 2])).tolist() == [0, 3, 1, 0]


def test_a_function_on_the_host_computes_with_pixels_in_64_bits():
    @njit
    def grey(image, weight):
        image[0, 0] += 1
        return sum(pixel * weight for pixel in image[0]) + image[0, 1] + image.max(), image

    total, same = grey(image := np.full((1, 2), 200, "u1"), np.uint8(2))
    assert total == 1203 and type(same) is np.ndarray and image.tolist() == [[201, 200]]


def test_a_kernel_calls_an_njit_function_with_prange():
    @njit
    def total(a):
        found = 0
        for i in prange(len(a)):
            found += a[i]
        return found

    a = np.arange(5)
    cuda.jit(lambda a, f: a.fill(f(a)))[1, 1](a, total)
    assert a.tolist() == [10] * 5


def test_a_kernel_that_is_called_without_its_grid_says_so():
    for kernel in (double, cuda.jit(lambda a: a[cuda.threadIdx.x])):
        with pytest.raises(TypeError, match=r"needs its grid"):
            kernel(np.ones(1))


def test_work_in_streams_gives_no_stale_result():
    first, second, seen = cuda.stream(), cuda.stream(), []
    host = cuda.pinned_array((2, 3), "i4", order="F")
    host[...] = np.arange(6).reshape(2, 3)
    with cuda.pinned(host), first.auto_synchronize():
        d = cuda.to_device(host, first)
        double[1, 8, first](d.ravel())
        double.forall(6, stream=second)(d.ravel())
        d.copy_to_host(host, stream=second)
        second.add_callback(lambda stream, status, name: seen.append((name, host.sum())), "sum")
    assert seen == [("sum", 60)] and host.flags.f_contiguous
    with pytest.raises(TypeError, match="stream"):
        double[1, 1, "first"]


def test_a_number_in_the_place_of_the_stream_is_ignored_with_a_warning():
    with pytest.warns(RuntimeWarning, match="shared bytes come fourth"):
        double[1, 1, 64](a := np.ones(1))
    assert a[0] == 2


def test_copies_do_not_count_axes_of_length_one():
    d = cuda.device_array((3, 1))
    d.copy_to_device(np.arange(3.0))
    assert d.copy_to_host(np.zeros((1, 3))).tolist() == [[0, 1, 2]]
    with pytest.raises(ValueError, match="expected an array"):
        cuda.device_array((3, 2)).copy_to_host(np.zeros((2, 3)))


BYTES, FLAGS = np.array([200, 100], "u1"), np.array([True, True])
RECORDS = np.array([(200, 0.5), (100, 0.5)], np.dtype([("k", "u1"), ("x", "f8")], align=True))


def count_up(flags):
    total = first = flags[0]
    total += flags[1]
    return total, first


@pytest.mark.parametrize(
    "function, argument, as_in_numba",
    [
        (lambda a: a * 2 - 500, BYTES, np.array([-100, -300])),
        (lambda a: a + a, BYTES, np.array([144, 200], "u1")),
        (lambda a: np.sqrt(a), BYTES, np.sqrt(BYTES.astype("f4"))),
        (lambda a: a.flat[0] + next(iter(a.flat)), BYTES, 400),
        (lambda a: np.copy(a)[0] + np.sort(a)[1], BYTES, 400),
        (lambda p: p.row[0] + p.first, namedtuple("Pair", "row first")(BYTES, BYTES[0]), 400),
        (lambda r: r[0].k + r[1]["k"] + r.k[0], RECORDS, 500),
        (lambda r: r[0], RECORDS, RECORDS[0]),
        (lambda a: a[0] + a[1], FLAGS, 2),
        (lambda a: ~a[0] | (a[0] ^ a[1]), FLAGS, False),
        (count_up, FLAGS, (2, True)),
    ],
)
def test_on_the_host_narrow_elements_wrap_only_where_they_do_in_numba(function, argument, as_in_numba):
    result = njit(function)(argument)
    assert type(result).__module__ in ("numpy", "builtins")
    assert_array_equal(result, as_in_numba, strict=True)


def test_on_the_host_stores_reach_the_arguments():
    @njit
    def change(a, records):
        a += 1
        a.flat[1] = 7
        records[0].x = records[1]["x"] = 2

    change(a := BYTES.copy(), records := RECORDS.copy())
    assert a.tolist() == [201, 7] and records["x"].tolist() == [2, 2]


def test_a_kernel_refuses_a_spent_iterator_and_a_device_array_that_is_no_argument():
    d = cuda.to_device(np.ones(2))

    def twice(a):
        pairs = enumerate(a)
        for _ in range(2):
            for i, x in pairs:
                a[i] += x

    for function, problem in ((twice, "used up this iterator"), (lambda a: a.fill(d[0]), "pass it as an argument")):
        with pytest.raises(ls.TypingError, match=problem):
            cuda.jit(function)[1, 1](np.ones(2))


def test_a_mapped_array_is_shared_with_each_launch():
    a = cuda.mapped_array(3, "f4")
    for start in (1, 5):
        a[:] = start
        double[1, 3](a)
        assert a.tolist() == a.copy_to_host().tolist() == [2 * start] * 3
    with cuda.mapped(plain := np.ones(2)) as mapped:
        double[1, 2](mapped)
    double[1, 2](cuda.In(plain))
    double[1, 1](cuda.InOut(plain))
    assert plain.tolist() == [4, 2]


def test_an_event_waits_for_the_device_before_it_reads_the_clock(monkeypatch):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(time, "perf_counter", lambda: clock.now)
    monkeypatch.setattr("lockstep._streams.synchronize", lambda: setattr(clock, "now", clock.now * 3 + 1))
    start, end = cuda.event(), cuda.event()
    start.record()
    with pytest.raises(RuntimeError, match="record"):
        start.elapsed_time(end)
    end.record(cuda.stream())
    assert cuda.event_elapsed_time(start, end) == 3000


def test_the_first_gpu_is_the_default_device(capsys):
    assert cuda.select_device(0).name == cuda.get_current_device().name == b"reference"
    assert cuda.detect() and "reference" in capsys.readouterr().out
    with pytest.raises(IndexError, match="no device 1"):
        cuda.select_device(1)
    ls.use(0)
    assert cuda.gpus[0].MULTIPROCESSOR_COUNT == ls.devices()[0].compute_units
    assert cuda.current_context().get_memory_info().total == ls.devices()[0].global_memory_bytes


def test_each_thread_selects_its_own_gpu(monkeypatch):
    twin = ls.devices()[0]
    monkeypatch.setattr("lockstep._gpus.devices", lambda: [twin._replace(index=9, name="reference"), twin])
    seen = []

    def note():
        seen.append((cuda.get_current_device().id, _devices.spec_of(None)))

    with cuda.gpus[1]:
        note()
        other = threading.Thread(target=note)
        other.start()
        other.join()
    note()
    cuda.select_device(1)
    note()
    cuda.close()
    note()
    assert seen == [(1, "0"), (0, "reference"), (0, "reference"), (1, "0"), (0, "reference")]


def test_reduce_keeps_the_type_and_joins_init_once():
    total, a = cuda.reduce(lambda a, b: a + b), np.arange(1000, dtype="i2")
    assert total(a, init=5) == np.int16((a.sum() + 5) % 2**16 - 2**16) and total(a).dtype == "i2"
    assert total(a[:0], init=7) == 7
    result = cuda.device_array(2, "i2")
    assert total(cuda.to_device(a), size=4, res=result) is None and result[0] == 6

    @cuda.reduce
    def divisor(a, b):
        while b:
            a, b = b, a % b
        return a

    assert divisor(np.array([12, 18, 30])) == 6


def test_a_specialised_kernel_takes_only_its_types():
    a = np.ones(2, "f4")
    double.specialize(a)[1, 2](a)
    assert_array_equal(a, 2)
    with pytest.raises(TypeError, match="no signature"):
        double.specialize(a)[1, 2](np.ones(2))


def test_an_extension_turns_an_object_into_an_argument():
    class Unbox:
        def prepare_args(self, ty, val, stream, retr):
            array = np.array(val.items)
            retr.append(lambda: setattr(val, "items", array.tolist()))
            return ty, array

    box = SimpleNamespace(items=[1, 2])
    cuda.jit(extensions=[Unbox()])(double.py_func)[1, 2](box)
    assert box.items == [2, 4]


def test_a_gufunc_for_cuda_narrows_a_numpy_array_as_numbas_does():
    def first(row, out):
        out[0] = row[0]

    assert ls.guvectorize(["(f4[:], f8[:])"], "(n)->()", target="cuda")(first)([0.1]) == np.float32(0.1)
    with pytest.raises(TypeError, match="without loss"):
        ls.guvectorize(["(f4[:], f8[:])"], "(n)->()")(first)([0.1])


def test_a_gufunc_for_cuda_takes_a_number_as_an_array_of_one():
    add = ls.guvectorize(["(i8[:], i8[:], i8[:])"], "(n),()->(n)", target="cuda")(lambda a, k, out: out.fill(k[0]))
    assert add([1, 2], [7], out=np.zeros(2, int)).tolist() == [7, 7]


def test_a_vector_casts_its_numbers():
    @cuda.jit
    def fill(out):
        v = cuda.float32x3(cuda.uchar2(257, 2), 0.1)
        out[0], out[1], out[2] = v.x, v.y, v.z

    fill[1, 1](out := np.zeros(3))
    assert out.tolist() == [1, 2, float(np.float32(0.1))]


def test_a_ufunc_for_cuda_casts_numpys_numbers_and_no_array():
    scale = ls.vectorize(["f4(f4, f4)"], target="cuda")(lambda x, k: x * k)
    assert scale(np.ones(1, "f4"), np.sqrt(2.0)) == np.float32(2**0.5)
    with pytest.raises(TypeError, match="without loss"):
        scale(np.ones(1), 2)


def test_imports_from_numbas_subpackages_carry_over():
    from lockstep.core.errors import TypingError
    from lockstep.core.types import f8
    from lockstep.cuda.cudadrv.devicearray import DeviceNDArray

    assert isinstance(cuda.device_array(1, f8), DeviceNDArray) and TypingError is ls.TypingError
