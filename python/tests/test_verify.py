"""verify=True for kernels, opencl_source, and RawKernel."""
import inspect
import re
import warnings
from pathlib import Path

import numpy as np
import pytest
import random_kernels
from layer import needs_layer, run

import lockstep as ls


def line_of(function, text):
    lines, first = inspect.getsourcelines(function.py_func)
    return first + next(place for place, line in enumerate(lines) if text in line)


def failure(launch, *arguments, **keywords):
    with pytest.raises(ls.VerificationError) as caught:
        launch(*arguments, verify=True, **keywords)
    return str(caught.value)


@ls.jit
def add_up(out, a):
    out[0] += a[ls.grid(1)]


@pytest.mark.parametrize("device", [None, "reference"])
@pytest.mark.parametrize("grid, second", [((1, 4), "thread 1 of group 0"), ((4, 1), "thread 0 of group 1")])
def test_a_race_names_both_threads_the_element_and_the_lines(grid, second, device):
    out = np.zeros(1)
    message = failure(add_up[grid], out, np.ones(4), device=device)
    place = f'File "{__file__}", line {line_of(add_up, "+=")}, in add_up\n    out[0] += a[ls.grid(1)]'
    assert "a race on out[0]" in message and out[0] == 0
    assert f"thread 0 of group 0 stores into it: {place}\n  {second} reads it: {place}" in message


@ls.jit
def transpose(out, a, waits):
    tile = ls.shared.array((4, 4), ls.float64)
    x, y = ls.threadIdx.x, ls.threadIdx.y
    tile[y, x] = a[y, x]
    if waits:
        ls.syncthreads()
    out[y, x] = tile[x, y]


def test_a_barrier_that_nobody_meets_orders_nothing():
    a, out = np.arange(16.0).reshape(4, 4), np.zeros((4, 4))
    message = failure(transpose[1, (4, 4)], out, a, False)
    assert "a race on tile[1, 0]" in message
    assert re.findall(r"thread (\(.*?\)).*line (\d+)", message) == [
        ("(0, 1)", str(line_of(transpose, "= a["))),
        ("(1, 0)", str(line_of(transpose, "= tile["))),
    ]
    transpose[1, (4, 4)](out, a, True, verify=True)
    assert out.tolist() == a.T.tolist()


def test_a_barrier_does_not_order_two_groups_and_views_name_their_own_element(reference):
    @ls.jit
    def rotate(a):
        i = ls.grid(1)
        x = a[(i + 1) % len(a), 1]
        ls.syncthreads()
        a[i, 1] = x

    rotate[1, 4](np.zeros((4, 2)), verify=True)
    assert "a race on a[0, 1]" in failure(rotate[2, 2], ls.to_device(np.zeros((9, 3)))[4:0:-1, 1:])


def test_two_names_for_one_array_race_and_equal_stores_do_not(reference):
    @ls.jit
    def shift(out, a):
        out[ls.grid(1)] = a[ls.grid(1) + 1]

    @ls.jit
    def mark(flag, step):
        flag[0] = 1 + step * ls.grid(1)

    a = np.arange(5)
    shift[1, 4](a.copy(), a, verify=True)
    assert "a race" in failure(shift[1, 4], a, a)
    mark[2, 4](a, 0, verify=True)
    assert "a race on flag[0]" in failure(mark[2, 4], a, 1)


def test_atomics_race_only_with_plain_accesses_and_other_kinds(reference):
    @ls.jit
    def count(a, case):
        if case == 1 and ls.grid(1) == 0:
            a[0] = 0
        ls.atomic.add(a, 0, 1)
        if case == 2:
            ls.atomic.max(a, 0, 3)

    count[2, 4](np.zeros(1, np.int32), 0, verify=True)
    for case in (1, 2):
        assert "updates it atomically" in failure(count[2, 4], np.zeros(1, np.int32), case)


def test_a_lock_is_no_race_but_its_order_is_mentioned(reference):
    @ls.jit
    def locked(lock, total):
        while ls.atomic.cas(lock, 0, 0, 1) != 0:
            pass
        total[0] += 1
        ls.atomic.exch(lock, 0, 0)

    total = np.zeros(1, np.int32)
    with pytest.warns(RuntimeWarning, match=r"may depend on the order .* lock\[0\]"):
        locked[3, 1](np.zeros(1, np.int32), total, verify=True)
    assert total[0] == 3


@pytest.mark.filterwarnings("ignore:the results may depend")
def test_the_last_group_may_read_what_the_others_stored_before_a_fence(reference):
    @ls.jit
    def finish(parts, done, fences):
        parts[ls.blockIdx.x] = 1
        if fences:
            ls.threadfence()
        if ls.atomic.add(done, 0, 1) == 1:
            parts[2] = parts[0] + parts[1]

    finish[2, 1](np.zeros(3), np.zeros(1, np.int32), True, verify=True)
    assert "a race on parts[0]" in failure(finish[2, 1], np.zeros(3), np.zeros(1, np.int32), False)


def test_unset_elements_of_shared_local_and_new_device_arrays_are_found(reference):
    @ls.jit
    def read(out, fresh, case):
        ours, own = ls.shared.array(4, ls.int64), ls.local.array(2, ls.int64)
        if ls.blockIdx.x == 0:
            ours[3], own[1] = 1, 1
        out[ls.grid(1)] = ours[3] if case == 0 else own[1] if case == 1 else fresh[2]

    out, fresh = np.zeros(2, np.int64), ls.device_array(3, np.int64)
    for case, element in enumerate(["ours[3]", "own[1]", "fresh[2]"]):
        message = failure(read[2, 1], out, ls.device_array(3, np.int64), case)
        assert f"{element} is unset" in message and f"of group {int(case < 2)} reads it" in message
    fresh[:] = 5
    read[2, 1](out, fresh, 2, verify=True)
    assert out.tolist() == [5, 5]


def test_an_unchecked_index_is_found_before_the_device_meets_it():
    @ls.jit(boundscheck=False)
    def overrun(a):
        a[ls.grid(1) << 40] = 1

    assert f"a[{1 << 40}] is out of bounds" in failure(overrun[1, 2], np.zeros(2))


def test_a_checked_index_still_raises_its_own_error():
    with pytest.raises(IndexError, match="index 2 is out of bounds"):
        transpose[1, (4, 4)](np.zeros((4, 4)), np.zeros((2, 4)), True, verify=True)


def test_warps_print_and_float_sums_raise_no_alarm(capsys):
    @ls.jit
    def total(out, a):
        x = a[ls.grid(1)]
        if ls.laneid < 16:
            x += ls.shfl_down_sync(0xFFFF, x, 8)
        if ls.syncthreads_count(x > 0) and ls.laneid == 0:
            ls.atomic.add(out, 0, x)
            print(ls.blockIdx.x)

    out = np.zeros(1, np.float32)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        total[2, 32](out, np.ones(64, np.float32), verify=True)
    assert (out[0], capsys.readouterr().out) == (4, "0\n1\n")


@pytest.mark.parametrize("seed", range(20))
def test_a_random_race_free_kernel_raises_no_alarm(seed, reference):
    generator = random_kernels.Generator(seed)
    kernel = ls.jit(random_kernels.function_of(generator.source()))
    kernel[generator.groups, generator.group](*generator.arguments(5, 2), verify=True)


def test_a_gufunc_is_verified():
    @ls.guvectorize(["(f8[:], f8[:])"], "(n)->(n)")
    def running_sum(a, out):
        for i in range(len(a)):
            out[i] = a[i] + (out[i - 1] if i else 0)

    @ls.guvectorize(["(f8[:], f8[:])"], "(n)->()", boundscheck=False)
    def trespass(a, out):
        a[len(a)] = out[0] = a[0]

    a = np.arange(6.0).reshape(2, 3)
    assert running_sum(a, verify=True).tolist() == a.cumsum(1).tolist()
    assert running_sum(a, axis=0, verify=True).tolist() == a.cumsum(0).tolist()
    assert "a race on a[1, 0]" in failure(trespass, a)


def test_the_detector_stops_growing_and_says_so(reference):
    @ls.jit
    def scatter(a):
        a[256 * ls.grid(1)] = 1

    with pytest.warns(RuntimeWarning, match="only the first 4,194,304 elements"):
        scatter[80, 256](np.zeros(80 * 256 * 256, np.uint8), verify=True)


@needs_layer
def test_a_device_that_differs_from_the_reference_fails():
    program = """
@ls.jit
def fill(out):
    out[1, ls.grid(1)] = 0.25
try:
    fill[1, 4](np.zeros((2, 4)), verify=True)
except ls.VerificationError as error:
    print(error)"""
    printed = run(program, replace="0x3fd0000000000000UL", **{"with": "0x3fe0000000000000UL"})
    assert "out[1, 0] is 0.5 on the device, and 0.25 on the reference" in printed


def test_the_source_has_the_users_names_and_lines_and_nothing_runs():
    out = ls.to_device(np.zeros((4, 4)))
    for source in (transpose.opencl_source, transpose[1, (4, 4)].opencl_source):
        own = source(out, np.ones((4, 4)), True).partition("Generated from your code")[2]
        assert f"// test_verify.py:{line_of(transpose, '= tile[')}: out[y, x] = tile[x, y]\n" in own
        assert all(re.search(name, own) for name in (r"\btile_array\d", r"\bout_array\d", r"\bwaits_scalar\d"))
    assert not out.copy_to_host().any()

    @ls.vectorize
    def logistic(level):
        decay = np.exp(-level)
        return 1 / (1.5 + decay)

    assert re.search(r"(?s)level_v\d+ = .*decay_v\d+ = exp_f64.*/\* 1\.5 \*/", logistic.opencl_source(np.ones(3)))
    assert "cells_v" in ls.stencil(lambda cells: cells[-1] + cells[1]).opencl_source(np.ones(5))
    with pytest.raises(ValueError, match="builds no OpenCL C"):
        logistic.opencl_source(np.ones(3), device="reference")


ADD = """
kernel void add(global const float* a, global const float* b, global float* c, int n) {
    int i = get_global_id(0);
    if (i < n) c[i] = a[i] + b[i];
}"""


@pytest.mark.parametrize("make", [np.array, ls.to_device])
def test_a_raw_kernel_takes_whole_arrays_views_and_one_array_twice(make):
    add = ls.RawKernel(ADD, "add")
    a, c = make(np.arange(10, dtype=np.float32)), make(np.zeros(20, np.float32))
    add[3, 4](a, a[::-1], c[1::2], 10)
    add[3, 4](a, a, a, 10)
    assert (np.asarray(c).tolist(), np.asarray(a).tolist()) == ([0, 9] * 10, list(range(0, 20, 2)))
    assert add.kernel_seconds > 0
    add[3, 4](a[::-1], a[:], a, 10)  # views that are only read do not undo the result
    assert np.asarray(a).tolist() == [18] * 10
    ls.RawKernel("kernel void k(global float* out, global float* whole) { *out = whole[1] + 1; }")[1, 1](a[2:], a)
    assert a[2] == 19
    with pytest.raises(ls.VerificationError, match=r"source:2: .* wrote c\[10\], and c has 10 elements"):
        add[3, 4](a, a, make(np.zeros(10, np.float32)), 11)


def test_a_raw_kernel_takes_vectors_records_local_memory_and_options():
    source = """typedef struct { int id; float mass; } body;
        kernel void k(global body* bodies, global float2* z, float2 by, local float* scratch, body extra) {
            scratch[1] = extra.mass * SCALE;
            bodies[1].mass = scratch[1];
            z[0] += by;
        }"""
    bodies, z = np.array([(1, 2), (3, 4)], [("id", "i4"), ("mass", "f4")]), np.ones(1, np.complex64)
    ls.RawKernel(source, options="-D SCALE=10")[1, 1](bodies, z, (1, 2.5), 2, bodies[0])
    assert (bodies.tolist(), z[0]) == ([(1, 2), (3, 20)], 2 + 2.5j)


def test_the_manuals_raw_kernel_runs():
    names = {}
    exec(re.search(r"(?s)```python\n(.*?)```", (Path(__file__).parents[2] / "docs/opencl.md").read_text())[1], names)
    assert names["a"].tolist() == [2.5] * 128


def test_a_raw_kernel_names_its_mistakes():
    add, a = ls.RawKernel(ADD), np.zeros(4, np.float32)
    for arguments, saying in [
        ((a, a, np.zeros(4), 4), "c takes float32, and its array has float64"),
        ((a, a, a), "n is missing"),
        ((a, 1, a, 4), "b cannot be one number"),
        ((a, a, a, 0.5), "n has 0.5"),
    ]:
        with pytest.raises(TypeError, match=rf"add\(global const float\* a, .*{saying}"):
            add[1, 4](*arguments)
    with pytest.raises(ValueError, match="read-only"):
        add[1, 4](a + 1, a, np.broadcast_to(a, 4), 4)
    with pytest.raises(ValueError, match=r"too large .* up to \d+"):
        add[1, 2**20](a, a, a, 4)
    with pytest.raises(ls.TypingError, match=r"source:4:\d+: .*'d'\n    if \(i < n\) d\[i\]"):
        ls.RawKernel(ADD.replace("c[i]", "d[i]"))[1, 4](a, a, a, 4)
