"""The compiler changes no result of a kernel, in either shape. tools/python-sweep runs this on five runtimes."""
import functools
import math
import os

import numpy as np
import pytest
import random_kernels
from interrupting import output_after_ctrl_c
from layer import needs_layer, traced

import lockstep as ls

SWEEP = int(os.environ.get("LOCKSTEP_SWEEP", 0))


@functools.lru_cache
def opened(shape):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOCKSTEP_KERNEL_SHAPE", shape)
        return ls.Device("")


@pytest.fixture(params=["cpu", "gpu"])
def device(request):
    return opened(request.param)


def outcome(kernel, generator, arguments, device):
    try:
        kernel[generator.groups, generator.group](*arguments, device=device)
    except IndexError:
        return "IndexError"
    return [each.tolist() for each in arguments if isinstance(each, np.ndarray)]


@pytest.mark.parametrize("seed", range(0, 4 * SWEEP or 40, 2))
def test_the_reference_runs_a_random_kernel_as_python_does(seed):
    generator = random_kernels.Generator(seed)
    source, wanted = generator.source(), generator.arguments(5, 2)
    random_kernels.run_in_python(source, generator.groups, generator.group, wanted)
    found = outcome(ls.jit(random_kernels.function_of(source)), generator, generator.arguments(5, 2), "reference")
    assert found == [each.tolist() for each in wanted[:-2]], source


@pytest.mark.parametrize("seed", range(2 * SWEEP) or [3, 10, 13, 17, 18])
def test_a_random_kernel_equals_the_reference(seed, device):
    generator = random_kernels.Generator(seed)
    source = generator.source()
    kernel = ls.jit(random_kernels.function_of(source))
    for n, m, missing in [(5, 2, 0), (9, -1, 0), (5, 2, 20)][: 3 if SWEEP or seed == 10 else 1]:
        found, wanted = (generator.arguments(n, m, missing) for _ in range(2))
        assert outcome(kernel, generator, found, device) == outcome(kernel, generator, wanted, "reference"), source


@ls.jit
def shift(out, x, by):
    i = ls.grid(1)
    if i < out.size:
        out[i] = x[i + by]


def test_checks_that_one_launch_did_not_need_are_made_in_the_next(device):
    x, out = np.arange(100, 140, dtype=np.int32), np.zeros(37, np.int32)
    for by in (0, 3, -5, -40):
        shift[2, 32](out, x, by, device=device)
        assert out.tolist() == x[np.arange(37) + by].tolist()
    for by, index in ((4, 40), (-41, -41), (2**32, 2**32), (2**63 - 1, 2**63 - 1)):
        with pytest.raises(IndexError, match=rf"line \d+, in shift: index {index} is"):
            shift[2, 32](out[: 37 if by < 5 else 1], x, by, device=device)


def test_integers_take_64_bits_as_soon_as_they_need_them(device):
    @ls.jit
    def kernel(out, start, step):
        i = ls.grid(1)
        far = start + i * step
        out[far % 32, 0] = far // 3
        out[far % 32, 1] = far > 2**31 - 20

    out = np.zeros((32, 2), np.int64)
    for start, step in ((0, 1), (2**31 - 32, 1), (2**31 - 31, 1), (-(2**31), -1), (5, 2**40 + 1)):
        kernel[1, 32](out, start, step, device=device)
        far = sorted((start + i * step for i in range(32)), key=lambda each: each % 32)
        assert out.tolist() == [[each // 3, each > 2**31 - 20] for each in far]


def test_quotients_and_casts_in_32_bits_are_pythons(device):
    @ls.jit
    def kernel(out, a, b, x):
        i = ls.grid(1)
        p, q = max(a[i], -(2**31) + 1), b[i]
        out[0, i], out[1, i], out[2, i], out[3, i] = p // q, p % q, p // 7, p % 16
        out[4, i], out[5, i] = int(x[i]), np.int64(np.int8(p))

    ends = [-(2**31) + 1, -(2**31) + 2, -7, -1, 1, 6, 2**31 - 2, 2**31 - 1]
    a, b = (np.array(each, np.int32).ravel() for each in np.meshgrid(ends, ends))
    x = np.float32(np.r_[np.linspace(-2.1e9, 2.1e9, 32), np.linspace(-9.5, 9.5, 30), 2.0**31, -3e15])
    out = np.zeros((6, 64), np.int64)
    kernel[1, 64](out, a, b, x, device=device)
    np.testing.assert_array_equal(out, [a // b, a % b, a // 7, a % 16, x.astype(np.int64), a.astype(np.int8)])


def test_a_kernel_sees_its_own_stores_through_another_name(device):
    @ls.jit
    def kernel(words, floats):
        i = ls.grid(1)
        before = floats[i]
        words[i] = 0x40000000
        floats[i] += before

    memory = ls.to_device(np.ones(32, np.float32), device=device)
    kernel[1, 32](memory.view(np.int32), memory)
    assert memory.copy_to_host().tolist() == [3] * 32
    with pytest.raises(ValueError, match="also gets as a view of"):
        kernel[1, 32](memory.view(np.int16), memory)


def test_an_array_comes_back_if_any_of_its_names_says_so():
    @ls.jit
    def kernel(a, b):
        b[0] = a[0] + 1

    x = np.zeros(1, np.int32)
    kernel[1, 1](ls.In(x), x, device="reference")
    kernel[1, 1](x, x, device="reference")
    assert x[0] == 2


@pytest.mark.parametrize("size", [7, 9001])
def test_atomic_operations_that_a_work_item_gathers_all_arrive(device, size):
    @ls.jit
    def kernel(sums, least, masks, places, values):
        for i in range(ls.grid(1), places.size, ls.gridsize(1)):
            ls.atomic.add(sums, places[i], values[i])
            ls.atomic.min(least, places[i], values[i])
            ls.atomic.and_(masks, places[i], values[i])

    rng = np.random.default_rng(size)
    places = (rng.integers(0, 3, 3001) * 4096 + rng.integers(0, 9, 3001)) % size
    values = rng.integers(-(2**31), 2**31, 3001).astype(np.int32)
    found, wanted = ([np.full(size, 77, dtype) for dtype in (np.int32, np.int32, np.uint32)] for _ in range(2))
    kernel[3, 32](*found, places, values, device=device)
    for function, array in zip((np.add, np.minimum, np.bitwise_and), wanted):
        function.at(array, places, values.astype(array.dtype))
    np.testing.assert_array_equal(found, wanted)


def test_threads_of_one_group_can_wait_for_a_lock_on_a_processor():
    if "Oclgrind" in ls.devices()[0].name:
        pytest.skip("Oclgrind knows no locks, and reports a race")
    if "llvmpipe" in ls.devices()[0].name or ls.devices()[0].type != "cpu":
        pytest.skip("this device runs neighbouring threads in lockstep")

    @ls.jit
    def kernel(lock, total):
        while ls.atomic.compare_and_swap(lock, 0, 1) != 0:
            pass
        total[0] += ls.grid(1)
        ls.atomic.exch(lock, 0, 0)

    total = np.zeros(1, np.int32)
    kernel[4, 32](np.zeros(1, np.int32), total, device=opened("cpu"))
    assert total[0] == sum(range(128))

    @ls.jit
    def queue(tickets, total):
        mine = ls.atomic.add(tickets, 0, 1)
        while tickets[1] != mine:
            ls.threadfence()
        total[0] -= ls.grid(1)
        ls.atomic.add(tickets, 1, 1)

    queue[1, 128](np.zeros(2, np.int32), total, device=opened("cpu"))
    assert total[0] == 0


def test_a_failed_check_ends_a_loop_with_barriers_that_has_no_other_end(device):
    @ls.jit
    def kernel(x):
        i = ls.threadIdx.x
        while True:
            x[i] = 1
            ls.syncthreads()
            i += 8

    with pytest.raises(IndexError, match="index 2[0-9] is out of bounds"):
        kernel[1, 8](np.zeros(20, np.int32), device=device)


def test_a_loop_with_barriers_that_no_thread_enters_does_not_run(device):
    @ls.jit
    def kernel(x, n):
        if x[ls.threadIdx.x] > 0:
            while n != 0:
                ls.syncthreads()
                n -= 2
        x[ls.threadIdx.x] = 5

    x = np.zeros(8, np.int32)
    kernel[1, 8](x, 3, device=device)
    assert x.tolist() == [5] * 8


@pytest.mark.parametrize("groups", [(300, 1, 1), (7, 5, 9), (1, 400, 1), (2, 1, 90)])
def test_every_thread_of_a_grid_runs_once(device, groups):
    @ls.jit
    def kernel(out):
        x, y, z = ls.grid(3)
        out[x, y, z] += 1

    out = np.zeros(np.multiply(groups, (1, 2, 4)), np.int32)
    kernel[groups, (1, 2, 4)](out, device=device)
    assert (out == 1).all()


def test_elementary_functions_have_the_same_bits_for_one_thread_and_for_many(device):
    @ls.jit(precision="single")
    def kernel(out, x):
        out[0, ls.grid(1)] = math.sin(x[ls.grid(1)])
        out[1, ls.grid(1)] = math.sin(x[ls.blockIdx.x])

    x, (found, wanted) = np.linspace(-9, 99, 64, dtype=np.float32), np.zeros((2, 2, 64), np.float32)
    kernel[2, 32](found, x, device=device)
    kernel[2, 32](wanted, x, device="reference")
    assert found.tobytes() == wanted.tobytes()


def test_a_long_loop_between_barriers_says_that_the_driver_cut_it_short(device):
    @ls.jit
    def kernel(out, passes):
        shared, t = ls.shared.array(32, ls.int32), ls.threadIdx.x
        shared[t] = t
        ls.syncthreads()
        value = shared[31 - t]
        for _ in range(passes[0]):
            value = (value * 5 + 1) & 1023
        ls.syncthreads()
        out[t] = value

    if "llvmpipe" not in device.name:
        pytest.skip("only llvmpipe cuts loops short")
    out = np.zeros(32, np.int32)
    with pytest.raises((RuntimeError, ValueError), match="65,535"):
        kernel[1, 32](out, np.array([70_000]), device=device)


def commands_of(program, folder):
    """What a program asks of a large GPU, as the words of each line."""
    (folder / "sources").mkdir()
    return traced(folder, program, sources=folder / "sources")[1]


REPEATED = """
@ls.jit
def kernel(out, passes, factor, shift):
    i = ls.grid(1)
    if i < out.size:
        for _ in range(passes):
            out[i] += factor
    if i + shift < out.size and factor < 0:
        out[i + shift] = 0
out = ls.to_device(np.zeros(100_000, np.float32))
for _ in range(3):
    kernel[391, 256](out, 2, np.float32(1), 0)
for k in range(1, 6):
    kernel[391, 256](out, 2, np.float32(k), k)
assert out[99] == 36
"""


@needs_layer
def test_a_gpu_gets_a_repeated_kernel_in_one_launch_with_no_build_and_no_wait(tmp_path):
    lines = commands_of(REPEATED, tmp_path)
    launches = [place for place, line in enumerate(lines) if line[:2] == ["launch", "launch"]]
    assert [line[:3] for line in lines[launches[-5]:launches[-1] + 1]] == [["launch", "launch", str(391 * 256)]] * 5
    assert sum("bool body" in path.read_text() for path in (tmp_path / "sources").iterdir()) == 1


LONGER = """
@ls.jit
def kernel(out, passes):
    for _ in range(passes[0]):
        out[ls.grid(1)] += 1
out, passes = ls.to_device(np.zeros(2**23, np.int8)), ls.to_device(np.ones(1, np.int32))
for _ in range(3):
    kernel[2**15, 256](out, passes)
"""


@needs_layer
def test_a_loop_whose_length_comes_from_data_always_starts_with_a_part_of_a_large_grid(tmp_path):
    groups = [int(line[2]) // 256 for line in commands_of(LONGER, tmp_path) if line[:2] == ["launch", "launch"]]
    last_call = next(place for place in range(len(groups)) if sum(groups[place:]) == 2**15)
    assert 132 * 8 <= groups[last_call] < 2**14


ENDLESS = """
import os, numpy as np, lockstep as ls
@ls.jit
def wander(x):
    passes = x[0]
    while passes != 0:
        passes -= 1
        x[1] = x[1] * 5 + 1
x = ls.to_device(np.array([1, 0]))
for _ in range(3):
    wander[1, 1](x)
x[0] = -1
try:
    print("ready", flush=True)
    wander[1, 1](x)
    ls.synchronize()
except KeyboardInterrupt:
    print("interrupted", flush=True)
    os._exit(0)
"""


def test_ctrl_c_interrupts_a_kernel_that_was_short_until_its_data_changed():
    assert output_after_ctrl_c(ENDLESS) == "interrupted\n"
