"""Python under the answers of each vendor's GPU driver, which tests/drivers/profiles.cpp gives."""
import collections
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from layer import faulty, needs_layer, run

pytestmark = needs_layer

THOROUGH = "LOCKSTEP_THOROUGH" in os.environ
PROFILES = ["amd", "nvidia", "integrated", "arc"]
EXAMPLES = sorted((Path(__file__).resolve().parents[2] / "examples/python").glob("*.py"))


def examples_and_profiles():
    """Unless thorough, the examples take the profiles in turn."""
    for number, example in enumerate(EXAMPLES):
        for profile in PROFILES if THOROUGH else [PROFILES[(number + 2) % len(PROFILES)]]:
            yield pytest.param(example, profile, id=f"{example.stem}-{profile}")


@pytest.mark.parametrize("example, profile", examples_and_profiles())
def test_an_example_prints_what_it_does_on_the_plain_device(example, profile):
    found = subprocess.check_output([sys.executable, example], env={**faulty(device=profile), "LOCKSTEP_DEVICE": "0"})
    assert found == subprocess.check_output([sys.executable, example])


TILES = """
@ls.jit
def multiply(a, b, product):
    left, right = ls.shared.array((32, 32), ls.int32), ls.shared.array((32, 32), ls.int32)
    x, y = ls.grid(2)
    i, j = ls.threadIdx.y, ls.threadIdx.x
    total = 0
    for start in range(0, a.shape[1], 32):
        left[i, j], right[i, j] = a[y, start + j], b[start + i, x]
        ls.syncthreads()
        for k in range(32):
            total += left[i, k] * right[k, j]
        ls.syncthreads()
    product[y, x] = total
a, b = np.random.default_rng(1).integers(-99, 99, (2, 64, 64), np.int32)
product = np.zeros((64, 64), np.int64)
multiply[(2, 2), (32, 32)](a, b, product)
assert np.array_equal(product, a @ b)
"""


@pytest.mark.parametrize("profile, items", [("amd", 1024), ("nvidia", 256), ("integrated", 256), ("arc", 1024)])
def test_a_tile_of_1024_threads_gets_as_many_work_items_as_the_driver_runs(profile, items, tmp_path):
    run(TILES, device=profile, trace=tmp_path / "trace")
    assert re.findall(r"launch launch (\d+) (\d+)", (tmp_path / "trace").read_text())[-1] == (str(4 * items), "4")


# The threads leave the loop one by one, so the group votes, and they do not divide evenly among the work-items.
FULL = """
@ls.jit
def churn(out, rounds, counts):
    words, own = ls.shared.array(12 * 1024, ls.int32), ls.local.array(2, ls.int32)
    t = ls.threadIdx.x
    for i in range(t, len(words), ls.blockDim.x):
        words[i] = i + 7
    own[t % 2], own[1 - t % 2] = t, 1
    ls.syncthreads()
    for _ in range(rounds[t]):
        own[t % 2] += words[(t * 13) % len(words)] + own[1 - t % 2]
        ls.syncthreads()
        ls.atomic.add(words, t % 5, 1)
        ls.syncthreads()
    out[ls.grid(1)] = own[t % 2]
    ls.atomic.add(counts, t % 3, 1)
rounds = np.random.default_rng(2).integers(0, 5, 997)
results = []
for device in None, "reference":
    out, counts = np.zeros(2 * 997, np.int32), np.zeros(3, np.int32)
    churn[2, 997](out, rounds, counts, device=device)
    results.append([*out, *counts])
assert results[0] == results[1] and results[0][-3:] == [666, 664, 664]
try:
    churn[2, 997](out[:-1], rounds, counts)
except IndexError as error:
    print(error)
"""


def test_48_kib_of_shared_memory_fit_and_threads_that_share_a_work_item_keep_their_own_values():
    assert "index 1993 is out of bounds" in run(FULL, device="nvidia")


# The sums of the shared reals take six times their own room, and the threads' arrays 1 MiB in all.
BEYOND = """
@ls.jit
def weigh(totals, places):
    bins, tallies = ls.shared.array(12 * 1024 - 4, ls.float32), ls.shared.array(3, ls.uint32)
    own = ls.local.array(256, ls.int32)
    t, group = ls.threadIdx.x, ls.blockIdx.y * ls.gridDim.x + ls.blockIdx.x
    for i in range(t, len(bins), ls.blockDim.x):
        bins[i] = 0
    if t < 3:
        tallies[t] = 0
    own[t % 256] = group
    ls.syncthreads()
    ls.atomic.add(bins, places[t], np.float32(own[t % 256]))
    ls.atomic.inc(tallies, t % 3, 9999)
    ls.syncthreads()
    totals[group, t] = bins[places[t]] + np.float32(tallies[1])
places, totals = np.arange(1024) // 2 * 24, np.zeros((210, 1024), np.float32)
weigh[(3, 70), 1024](totals, places)
assert (totals == 2 * np.arange(210)[:, None] + 341).all()
"""


def test_shared_arrays_whose_sums_overflow_the_local_memory_and_large_local_arrays_run():
    run(BEYOND, device="nvidia")


SHORT_OF_MEMORY = """
def filled(mib, value):
    made = ls.device_array(mib << 20, "uint8")
    made[...] = value
    return made
kept, small = filled(8, 3), ls.to_device(np.arange(5))
filled(40, 1)
filled(41, 1)  # which fits only once the pool has let go of the last
for attempt in lambda: filled(99, 1), lambda: ls.to_device(np.ones(99 << 20, np.uint8)), lambda: kept.astype("u8")[0]:
    try:
        attempt()
    except MemoryError as error:
        print(error)
    assert (kept[-1], small.sum()) == (3, 10)
"""


@pytest.mark.parametrize("profile", ["amd", "nvidia", "integrated"])
def test_a_refused_allocation_empties_the_pools_and_else_raises_and_leaves_all_arrays(profile):
    errors = run(SHORT_OF_MEMORY, device=profile, memory=64 << 20).splitlines()
    assert ["CL_MEM_OBJECT_ALLOCATION_FAILURE" in error for error in errors] == [True] * 3


FAILING = """
TABLE = np.arange(2000, dtype=np.int32)
@ls.jit
def count(x):
    x[0] += TABLE[x[1]]
def outcome(action):
    try:
        return action()
    except RuntimeError as error:
        return error
used, unused = ls.to_device(np.array([0, 1])), ls.to_device(np.array([5, 6]))
calls = 0
while not isinstance(outcome(lambda: (count[1, 1](used), used[0])), RuntimeError):
    calls += 1
for old in used, unused:
    print(outcome(lambda: old.copy_to_host()[1]))
    print(outcome(lambda: (old + 1)[1]))
    print(outcome(lambda: old.copy_to_device(np.array([0, 1]))))
    print(outcome(lambda: count[1, 1](old)))
new = ls.to_device(np.array([1, 7]))
count[1, 1](new)
assert calls > 0 and new[0] == 8
"""


def test_a_refused_call_leaves_all_arrays():
    lines = run(FAILING, device="amd", call="clEnqueueNDRangeKernel", number=40).splitlines()
    assert lines == ["1", "2", "None", "None", "6", "7", "None", "None"]


def test_after_a_real_loss_an_old_array_says_so_and_new_ones_work():
    lines = run(FAILING, device="amd", call="command", number=40).splitlines()
    assert [bool(re.match("this array was lost when .* fell off the bus", line)) for line in lines] == [True] * 8


OPERATIONS = """
import os
d = ls.to_device(np.arange(100_000, dtype=np.float32))
with open(os.environ["FAULT_TRACE"]) as trace:
    for _ in range(2):
        trace.read()
        for _ in range(10):
            d += 1
            (d[::2] * 2).sum()
    print(trace.read())
"""


def test_operations_on_an_integrated_gpu_make_no_buffer_and_wait_no_more_than_on_a_card(tmp_path):
    outputs = [run(OPERATIONS, device=profile, trace=tmp_path / profile) for profile in ("integrated", "amd")]
    integrated, card = (collections.Counter(output.split()) for output in outputs)
    assert integrated["buffer"] + integrated["borrow"] + integrated["pin"] == 0
    assert integrated["launch"] == card["launch"] >= 20
    assert integrated["wait"] <= card["wait"]


TALL = """
a = np.random.default_rng(3).integers(0, 99, (1_000_000, 3), np.int32)
found = ls.stencil(lambda m: m[-1, 0] + m[0, 1], border="wrap")(ls.to_device(a))
assert np.array_equal(found, np.roll(a, 1, 0) + np.roll(a, -1, 1))

@ls.jit
def number(out):
    out[ls.blockIdx.y] = ls.blockIdx.y
out = ls.device_array(140_000, np.int32)
number[(1, 140_000), 1](out)
assert np.array_equal(out, np.arange(140_000))
"""


def test_a_grid_of_more_than_65535_rows_of_groups_runs():
    run(TALL, device="nvidia")


HALVING = """
import warnings
@ls.jit
def halve(x):
    x[ls.grid(1)] *= 0.5
singles = ls.to_device(np.ones(2**22, np.float32))
with warnings.catch_warnings(record=True) as said:
    warnings.simplefilter("always")
    (singles[:9] * 0.5).copy_to_host()
    assert not said
    for _ in range(3):
        {}
for each in said:
    print(each.filename, each.message)
"""
IN_DOUBLES = {
    "launch": "halve[2**14, 256](singles)",
    "in_order": "ls.evaluate('x', x=singles[:20_000] * np.ones(1), reduce='a * 0.5 + b')",
}


@pytest.mark.parametrize("kernel", IN_DOUBLES)
def test_emulated_doubles_on_device_arrays_are_mentioned_once_and_get_shorter_launches(kernel, tmp_path):
    def outcome(device):
        printed = run(HALVING.format(IN_DOUBLES[kernel]), device=device, trace=tmp_path / device)
        return printed.strip(), (tmp_path / device).read_text().count(f"launch {kernel} ")

    (native_said, native_launches), (said, launches) = outcome("gpu"), outcome("gpu no-doubles")
    assert native_said == "" and re.fullmatch("<string> .* doubles are emulated, .* precision=single", said)
    assert launches > native_launches
