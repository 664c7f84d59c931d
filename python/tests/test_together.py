"""What the threads of a kernel do together: atomic operations on reals, warps, and printing."""
import math
from fractions import Fraction

import numpy as np
import pytest
from test_kernels import SWEEP, opened

import lockstep as ls

REALS = [np.float32, np.float64]


@pytest.fixture(params=["cpu", "gpu", "reference"])
def device(request):
    return request.param if request.param == "reference" else opened(request.param)


@pytest.fixture(params=REALS)
def real(request):
    return request.param


@ls.jit
def scatter(sums, places, terms):
    for i in range(ls.grid(1), terms.size, ls.gridsize(1)):
        ls.atomic.add(sums, places[i], terms[i])


def scattered(start, places, terms, device, grid=(3, 32)):
    sums = start.copy()
    scatter[grid](sums, places, terms, device=device)
    return sums


def any_bits(rng, real, count):
    """Finite numbers of every size, denormals too."""
    numbers = rng.integers(0, 256, count * real().nbytes, np.uint8).view(real)
    return np.where(np.isfinite(numbers), numbers, real(0))


def test_a_sum_has_the_same_bits_in_any_order_and_any_grid(device, real):
    rng = np.random.default_rng(1)
    terms = (rng.normal(size=4000) * 2.0 ** rng.integers(-60, 60, 4000)).astype(real)
    places, start = rng.integers(0, 3, 4000) * 4096 + rng.integers(0, 5, 4000), rng.normal(size=9000).astype(real)
    wanted = scattered(start, places, terms, "reference")
    for groups in (1, 7):
        order = rng.permutation(4000)
        assert scattered(start, places[order], terms[order], device, (groups, 32)).tobytes() == wanted.tobytes()
    for place in set(places):
        own = [Fraction(float(term)) for term in terms[places == place]]
        error = abs(Fraction(float(wanted[place])) - sum(own) - Fraction(float(start[place])))
        assert error <= len(own) * max(map(abs, own)) / 2**54 + Fraction(float(np.spacing(abs(wanted[place])))) / 2


def test_one_term_is_added_as_ieee_754_adds_it(device, real):
    rng = np.random.default_rng(2)
    start, limits = any_bits(rng, real, 3000), np.finfo(real)
    with np.errstate(all="ignore"):
        near = start[1000:] * rng.choice([-1, 1, -0.999, limits.eps / 2, -limits.eps / 4, 3e-5], 2000).astype(real)
        terms = np.concatenate([any_bits(rng, real, 1000), near])
        start[:4], terms[:4] = [limits.max, limits.tiny, 0, -1], [limits.max, -limits.tiny / 4, limits.tiny / 8, 1]
        wanted = np.where(terms == 0, start, start + terms)
    assert scattered(start, np.arange(3000), terms, device).tobytes() == wanted.tobytes()


@pytest.mark.parametrize("shape", ["cpu", "gpu"])
def test_sums_of_floats_round_as_the_references_do_at_every_scale(shape):
    """Terms of few bits make ties and cancel. Each element has a scale of its own, and so meets the bins elsewhere."""
    rng, size = np.random.default_rng(3), 20_000 * max(SWEEP, 1)
    scales, places = rng.integers(-150, 70, size), rng.integers(0, size, 3 * size)

    def numbers(exponents, spread):
        bits = rng.choice([1, 2, 24], len(exponents))
        near = exponents + rng.integers(-spread, spread, len(exponents)) - bits
        return np.ldexp(rng.integers(-(2**bits), 2**bits + 1), near).astype("f4")

    start, terms = numbers(scales, 55), numbers(scales[places], 30)
    wanted = scattered(start, places, terms, "reference")
    assert scattered(start, places, terms, opened(shape)).tobytes() == wanted.tobytes()


@pytest.mark.parametrize("dtype", [np.int32, np.float32])
def test_no_term_is_lost_where_elements_of_a_long_array_come_in_runs(device, dtype):
    rng = np.random.default_rng(4)
    places = np.repeat(rng.integers(0, 4, 900) * 4096 + rng.integers(0, 40, 900), rng.choice([1, 2, 5, 70], 900))
    terms = rng.integers(-9, 9, len(places)).astype(dtype)
    sums = scattered(np.zeros(4 * 4096, dtype), places, terms, device)
    assert sums.tolist() == np.bincount(places, terms, len(sums)).tolist()


def test_infinities_and_nans_add_as_they_do_in_any_order(device, real):
    cases = [(0, np.inf, 1), (0, -np.inf, np.inf), (np.inf, -np.inf, 2), (1, np.nan, np.inf)]
    cases += [(-np.inf, 5, 5), (np.nan, 1, 1)]
    start, *terms = np.array(cases, real).T
    found = scattered(start, np.tile(np.arange(6), 2), np.concatenate(terms), device)
    np.testing.assert_array_equal(found, [np.inf, np.nan, np.nan, np.nan, -np.inf, np.nan])


def test_a_kernel_reads_the_sums_that_it_has_made(device, real):
    @ls.jit
    def kernel(out, x):
        total, t = ls.shared.array(2, real), ls.threadIdx.x
        for turn in range(2):
            if t < 2:
                total[t] = turn
            ls.syncthreads()
            ls.atomic.sub(total, t % 2, x[t])
            ls.syncthreads()
            ls.atomic.add(out, t, total[t % 2])
            out[t] *= real(2)
            ls.syncthreads()

    x, out = np.arange(32, dtype=real) / 4, np.zeros(32, real)
    kernel[1, 32](out, x, device=device)
    assert out.tolist() == [6 * -x[t % 2::2].sum() + 2 for t in range(32)]


def test_using_the_old_value_of_a_sum_works_and_warns(device):
    @ls.jit
    def kernel(total, olds):
        olds[ls.grid(1)] = ls.atomic.add(total, 0, 1)

    total, olds = np.zeros(1, np.float32), np.zeros(96, np.float32)
    with pytest.warns(RuntimeWarning, match="depend on the order of the threads"):
        kernel[3, 32](total, olds, device=device)
    assert total[0] == 96 and sorted(olds) == list(range(96))


def test_extremes_ignore_a_nan_that_they_are_given_and_order_the_zeros(device, real):
    @ls.jit
    def kernel(found, x):
        i = ls.grid(1)
        for column in range(3):
            ls.atomic.min(found, (0, column), x[i, column])
            ls.atomic.max(found, (1, column), x[i, column])
            ls.atomic.nanmin(found, (2, column), x[i, column])
            ls.atomic.nanmax(found, (3, column), x[i, column])
        ls.atomic.add(found, (4, 0), 1)

    x = np.array([[-3, 0.0, 5], [np.nan, -0.0, np.nan], [7, 0.0, -2], [-1, -0.0, 4]] * 8, real)
    found = np.array([[0, 0.0, np.nan], [0, -0.0, np.nan]] * 2 + [[0, 0, 0]], real)
    kernel[2, 16](found, x, device=device)
    wanted = [[-3, -0.0, np.nan], [7, 0.0, np.nan], [-3, -0.0, -2], [7, 0.0, 5], [32, 0, 0]]
    assert found.tobytes() == np.array(wanted, real).tobytes()


def test_a_maximum_of_an_unfinished_sum_is_refused(device):
    @ls.jit
    def kernel(x):
        ls.atomic.add(x, 0, 1)
        ls.atomic.max(x, 0, 0.5)

    with pytest.raises(ValueError, match="another kind of atomic operation"):
        kernel[1, 1](np.zeros(1, np.float32), device=device)


def test_a_group_does_not_find_the_sums_of_the_one_before(device):
    @ls.jit
    def kernel(out):
        total = ls.shared.array(1, np.float32)
        ls.atomic.exch(total, 0, 0)
        ls.syncthreads()
        ls.atomic.add(total, 0, 1)
        ls.syncthreads()
        out[ls.blockIdx.x] = total[0]

    out = np.zeros(200, np.float32)
    kernel[200, 4](out, device=device)
    assert (out == 4).all()


def test_counters_wrap_round_at_their_limits(device):
    @ls.jit
    def kernel(counters):
        ls.atomic.inc(counters, 0, 9)
        ls.atomic.dec(counters, 1, 9)

    counters = np.array([50, 50], np.uint32)
    kernel[2, 32](counters, device=device)
    assert counters.tolist() == [63 % 10, (9 - 63) % 10]


def test_warps_shuffle_and_vote_in_groups_of_any_shape(device):
    @ls.jit
    def kernel(out, x):
        t = ls.threadIdx.y * ls.blockDim.x + ls.threadIdx.x
        total, offset = x[t], ls.warpsize // 2
        while offset > 0:
            total += ls.shfl_xor_sync(-1, total, offset)
            offset //= 2
        out[0, t], out[1, t] = total, ls.laneid
        out[2, t], out[3, t] = ls.shfl_up_sync(-1, x[t], 3), ls.shfl_down_sync(-1, x[t], 3)
        out[4, t] = ls.shfl_sync(-1, x[t], 33)
        if t % 3 == 0:
            out[5, t] = ls.ballot_sync(ls.activemask(), x[t] > 4)
        out[6, t] = ls.all_sync(-1, t < 40) + 2 * ls.any_sync(-1, t == 40) + 4 * ls.eq_sync(-1, t < 32)
        out[7, t] = ls.match_any_sync(-1, x[t]) & ls.lanemask_lt()
        out[8, t] = ls.syncthreads_count(x[t] > 4) + 100 * ls.syncthreads_and(t < 63) + 200 * ls.syncthreads_or(t == 9)

    x, out = np.random.default_rng(3).integers(0, 10, 64), np.zeros((9, 64), np.int64)
    kernel[1, (16, 4)](out, x, device=device)
    for t in range(64):
        lane, warp = t % 32, x[t - t % 32:][:32]
        voters = sum(1 << i for i in range(32) if (t - lane + i) % 3 == 0 and warp[i] > 4)
        assert out[:, t].tolist() == [
            warp.sum(), lane, warp[lane - 3 * (lane >= 3)], warp[lane + 3 * (lane < 29)], warp[1],
            voters * (t % 3 == 0), 5 if t < 32 else 6, sum(1 << i for i in range(lane) if warp[i] == x[t]),
            (x > 4).sum() + 200,
        ]


def test_the_last_group_sees_what_the_others_stored_before_their_fences(device):
    @ls.jit
    def kernel(parts, done, total):
        parts[ls.blockIdx.x] = ls.blockIdx.x + 1
        ls.threadfence()
        if ls.atomic.inc(done, 0, parts.size) == parts.size - 1:
            total[0] = parts.sum()

    total = np.zeros(1, np.int64)
    if device != "reference" and "Oclgrind" in device.name:
        pytest.skip("Oclgrind knows no order between groups, and reports a race")
    kernel[20, 1](np.zeros(20, np.int32), np.zeros(1, np.uint32), total, device=device)
    assert total[0] == 210


def test_threads_print_in_their_order(device, capsys):
    @ls.jit(precision="single")
    def kernel(x):
        i = ls.grid(1)
        for k in range(i % 3):
            print("thread", i, (k, i > 20), x[i], np.uint64(2**64 - 1))
        if i == 0:
            print("{0}", "%d", sep="|", end="")

    kernel[2, 16](np.arange(32, dtype=np.float32) / 8, device=device)
    lines = [f"thread {i} {k, i > 20} {i / 8:f} {2**64 - 1}\n" for i in range(32) for k in range(i % 3)]
    assert capsys.readouterr().out == "{0}|%d" + "".join(lines)


def test_what_was_printed_before_a_failure_shows_and_too_much_is_cut(capsys):
    @ls.jit
    def kernel(x, count):
        for i in range(count):
            print(i)
        x[1] = 0

    with pytest.raises(IndexError):
        kernel[1, 1](np.zeros(1, np.int32), 2, device="reference")
    assert capsys.readouterr().out == "0\n1\n"
    with pytest.warns(RuntimeWarning, match="more than 100,000"):
        kernel[1, 1](np.zeros(2, np.int32), 100_005, device="reference")
    assert capsys.readouterr().out.split() == list(map(str, range(100_000)))


@pytest.mark.parametrize("dtype", [np.int8, np.uint32, np.int64])
def test_bits_are_counted_in_the_integers_own_width(device, dtype):
    @ls.jit
    def kernel(out, x):
        i = ls.grid(1)
        out[i, 0], out[i, 1], out[i, 2], out[i, 3] = ls.popc(x[i]), ls.clz(x[i]), ls.ffs(x[i]), ls.brev(x[i])

    x = (np.random.default_rng(4).integers(-(2**63), 2**63, 32) >> np.arange(32) * 2 << np.arange(32) % 5).astype(dtype)
    x[:2], out = (0, 1), np.zeros((32, 4), dtype)
    kernel[1, 32](out, x, device=device)
    for number, (*counts, reversed_) in zip(x, out):
        bits = np.binary_repr(number, 8 * x.itemsize)
        assert counts == [bits.count("1"), len(bits) - len(bits.lstrip("0")), bits[::-1].find("1") + 1]
        assert np.binary_repr(reversed_, 8 * x.itemsize) == bits[::-1]


def test_numbers_are_taken_apart_as_in_c(device, real):
    @ls.jit
    def kernel(out, x, y, n):
        i = ls.grid(1)
        out[0, i], out[1, i] = math.frexp(x[i])
        out[2, i], out[3, i] = math.modf(x[i])
        out[4, i], out[5, i] = math.ldexp(x[i], n[i]), math.remainder(x[i], y[i])
        out[6, i], out[7, i] = math.gamma(y[i]), math.lgamma(y[i])

    rng, limits = np.random.default_rng(5), np.finfo(real)
    x = np.r_[0, -0.0, np.inf, np.nan, limits.tiny / 8, 2.5, 3.5, -7.5, any_bits(rng, real, 56)].astype(real)
    y = np.r_[3, 1, 2, 4, 5, 1, 1, 5, rng.uniform(-9, 30, 56)].astype(real)
    n, (out, wanted) = rng.integers(-2 * limits.maxexp, 2 * limits.maxexp, 64), np.zeros((2, 8, 64), real)
    kernel[1, 64](out, x, y, n, device=device)
    kernel[1, 64](wanted, x, y, n, device="reference")
    assert out.tobytes() == wanted.tobytes()
    with np.errstate(all="ignore"):
        rests = [math.remainder(a, b) if np.isfinite(a) else np.nan for a, b in zip(x, y)]
        np.testing.assert_array_equal(out[:6], np.array([*np.frexp(x), *np.modf(x), np.ldexp(x, n), rests], real))
    wanted = [[*map(math.gamma, y)], [*map(math.lgamma, y)]]
    np.testing.assert_allclose(out[6:], wanted, rtol=20 * limits.eps, atol=20 * limits.eps)
