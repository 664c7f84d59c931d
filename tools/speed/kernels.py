"""Everyday `cuda.jit` kernels, each beside the same work as Numba's parallel loop, on arrays that are in place."""
import math
from collections.abc import Callable
from typing import Any

import lockstep
import numba
import numpy as np
from lockstep import cuda, float32, int32
from numba import prange

Array = Any
Function = Callable[..., Any]
# Our launch with what fetches its result, Numba's loop, and the loop's arguments, of which the first is its result.
Case = tuple[tuple[Function, Function], Function, tuple[Any, ...]]

TILE = 16
parallel: Callable[[Function], Function] = numba.njit(parallel=True)
random = np.random.default_rng(1)


def on_device(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(on_device, value))
    return cuda.to_device(value) if isinstance(value, np.ndarray) else value


def launch(kernel: Function, groups: Any, group: Any, out: Array, *inputs: Any) -> tuple[Function, Function]:
    """The kernel as a call on arrays that are already on the device, and a call that fetches its result."""
    arrays = on_device((out, *inputs))
    compiled = cuda.jit(kernel)
    return lambda: (compiled[groups, group](*arrays), cuda.synchronize()), arrays[0].copy_to_host


def add_vectors(n: int = 10_000_000) -> Case:
    def kernel(out: Array, x: Array, y: Array) -> None:
        i = cuda.grid(1)
        if i < out.size:
            out[i] = x[i] + y[i]

    @parallel
    def loop(out: Array, x: Array, y: Array) -> None:
        for i in prange(out.size):
            out[i] = x[i] + y[i]

    arguments = np.zeros(n, np.float32), random.random(n, np.float32), random.random(n, np.float32)
    return launch(kernel, (n + 255) // 256, 256, *arguments), loop, arguments


def grid_stride(n: int = 10_000_000) -> Case:
    def kernel(out: Array, x: Array) -> None:
        for i in range(cuda.grid(1), x.size, cuda.gridsize(1)):
            out[i] = math.exp(-x[i] * x[i])

    @parallel
    def loop(out: Array, x: Array) -> None:
        for i in prange(x.size):
            out[i] = math.exp(-x[i] * x[i])

    arguments = np.zeros(n), random.normal(size=n)
    return launch(kernel, 320, 256, *arguments), loop, arguments


def escape_counts(width: int = 1800, height: int = 1200) -> Case:
    def count(re: float, im: float, limit: int) -> Any:
        zr = zi = 0.0
        k = 0
        while k < limit and zr * zr + zi * zi <= 4.0:
            zr, zi = zr * zr - zi * zi + re, 2 * zr * zi + im
            k += 1
        return k

    for_kernel, for_loop = cuda.jit(device=True)(count), numba.njit(count)

    def kernel(out: Array, limit: int) -> None:
        x, y = cuda.grid(2)
        h, w = out.shape
        if x < w and y < h:
            out[y, x] = for_kernel(-2.2 + 3.0 * x / w, -1.0 + 2.0 * y / h, limit)

    @parallel
    def loop(out: Array, limit: int) -> None:
        h, w = out.shape
        for y in prange(h):
            for x in range(w):
                out[y, x] = for_loop(-2.2 + 3.0 * x / w, -1.0 + 2.0 * y / h, limit)

    arguments = np.zeros((height, width), np.int32), 200
    return launch(kernel, ((width + 15) // 16, (height + 15) // 16), (16, 16), *arguments), loop, arguments


def heat_step(n: int = 2048) -> Case:
    def kernel(out: Array, t: Array) -> None:
        x, y = cuda.grid(2)
        if 0 < y < t.shape[0] - 1 and 0 < x < t.shape[1] - 1:
            out[y, x] = t[y, x] + 0.2 * (t[y - 1, x] + t[y + 1, x] + t[y, x - 1] + t[y, x + 1] - 4 * t[y, x])

    @parallel
    def loop(out: Array, t: Array) -> None:
        for y in prange(1, t.shape[0] - 1):
            for x in range(1, t.shape[1] - 1):
                out[y, x] = t[y, x] + 0.2 * (t[y - 1, x] + t[y + 1, x] + t[y, x - 1] + t[y, x + 1] - 4 * t[y, x])

    arguments = np.zeros((n, n)), random.random((n, n))
    return launch(kernel, (n // 32, n // 8), (32, 8), *arguments), loop, arguments


def tiled_product(n: int = 512) -> Case:
    def kernel(out: Array, a: Array, b: Array) -> None:
        left, right = cuda.shared.array((TILE, TILE), float32), cuda.shared.array((TILE, TILE), float32)
        x, y = cuda.grid(2)
        tx, ty = cuda.threadIdx.x, cuda.threadIdx.y
        total = float32(0)
        for tile in range(cuda.gridDim.x):
            left[ty, tx], right[ty, tx] = a[y, tile * TILE + tx], b[tile * TILE + ty, x]
            cuda.syncthreads()
            for k in range(TILE):
                total += left[ty, k] * right[k, tx]
            cuda.syncthreads()
        out[y, x] = total

    @parallel
    def loop(out: Array, a: Array, b: Array) -> None:
        for y in prange(out.shape[0]):
            out[y] = 0
            for k in range(a.shape[1]):
                for x in range(out.shape[1]):
                    out[y, x] += a[y, k] * b[k, x]

    arguments = np.zeros((n, n), np.float32), random.random((n, n), np.float32), random.random((n, n), np.float32)
    return launch(kernel, (n // TILE, n // TILE), (TILE, TILE), *arguments), loop, arguments


def gravity(n: int = 4096) -> Case:
    def pull(p: Array, i: int) -> Any:
        total = 0.0
        for j in range(p.shape[0]):
            dx, dy, dz = p[j, 0] - p[i, 0], p[j, 1] - p[i, 1], p[j, 2] - p[i, 2]
            squared = dx * dx + dy * dy + dz * dz + 0.01
            total += dx / (squared * math.sqrt(squared))
        return total

    for_kernel, for_loop = cuda.jit(device=True)(pull), numba.njit(pull, error_model="numpy")

    def kernel(out: Array, p: Array) -> None:
        i = cuda.grid(1)
        if i < out.size:
            out[i] = for_kernel(p, i)

    @parallel
    def loop(out: Array, p: Array) -> None:
        for i in prange(out.size):
            out[i] = for_loop(p, i)

    arguments = np.zeros(n), random.random((n, 3))
    return launch(kernel, n // 128, 128, *arguments), loop, arguments


def group_sums(n: int = 2**23) -> Case:
    def kernel(out: Array, x: Array) -> None:
        part, me = cuda.shared.array(256, float32), cuda.threadIdx.x
        part[me] = x[cuda.grid(1)]
        cuda.syncthreads()
        step = cuda.blockDim.x // 2
        while step > 0:
            if me < step:
                part[me] += part[me + step]
            cuda.syncthreads()
            step //= 2
        if me == 0:
            out[cuda.blockIdx.x] = part[0]

    @parallel
    def loop(out: Array, x: Array) -> None:
        for group in prange(out.size):
            out[group] = x[256 * group:256 * group + 256].sum()

    arguments = np.zeros(n // 256, np.float32), random.random(n, np.float32)
    return launch(kernel, n // 256, 256, *arguments), loop, arguments


def histogram(n: int = 10_000_000) -> Case:
    def kernel(out: Array, x: Array) -> None:
        i = cuda.grid(1)
        if i < x.size:
            cuda.atomic.add(out, x[i], 1)

    @parallel
    def loop(out: Array, x: Array) -> None:
        parts = np.zeros((8, out.size), out.dtype)
        for part in prange(8):
            for value in x[part * x.size // 8:(part + 1) * x.size // 8]:
                parts[part, value] += 1
        out += parts.sum(axis=0)

    arguments = np.zeros(256, np.int64), random.integers(0, 256, n, np.uint8)
    return launch(kernel, (n + 255) // 256, 256, *arguments), loop, arguments


def shared_histogram(n: int = 10_000_000) -> Case:
    def kernel(out: Array, x: Array) -> None:
        bins, me = cuda.shared.array(256, int32), cuda.threadIdx.x
        bins[me] = 0
        cuda.syncthreads()
        for i in range(cuda.grid(1), x.size, cuda.gridsize(1)):
            cuda.atomic.add(bins, x[i], 1)
        cuda.syncthreads()
        cuda.atomic.add(out, me, bins[me])

    _, loop, arguments = histogram(n)
    return launch(kernel, 160, 256, *arguments), loop, arguments


def laplace_3d(n: int = 160) -> Case:
    def kernel(out: Array, u: Array) -> None:
        i, j, k = cuda.grid(3)
        if 0 < i < u.shape[0] - 1 and 0 < j < u.shape[1] - 1 and 0 < k < u.shape[2] - 1:
            out[i, j, k] = u[i - 1, j, k] + u[i + 1, j, k] + u[i, j - 1, k] + u[i, j + 1, k] + u[i, j, k - 1]

    @parallel
    def loop(out: Array, u: Array) -> None:
        for i in prange(1, u.shape[0] - 1):
            for j in range(1, u.shape[1] - 1):
                for k in range(1, u.shape[2] - 1):
                    out[i, j, k] = u[i - 1, j, k] + u[i + 1, j, k] + u[i, j - 1, k] + u[i, j + 1, k] + u[i, j, k - 1]

    arguments = np.zeros((n, n, n)), random.random((n, n, n))
    return launch(kernel, (n // 8,) * 3, (8, 8, 8), *arguments), loop, arguments


def plain_product(n: int = 512) -> Case:
    def kernel(out: Array, a: Array, b: Array) -> None:
        i, j = cuda.grid(2)
        if i < out.shape[0] and j < out.shape[1]:
            total = 0.0
            for k in range(a.shape[1]):
                total += a[i, k] * b[k, j]
            out[i, j] = total

    @parallel
    def loop(out: Array, a: Array, b: Array) -> None:
        for i in prange(out.shape[0]):
            out[i] = 0
            for k in range(a.shape[1]):
                for j in range(out.shape[1]):
                    out[i, j] += a[i, k] * b[k, j]

    arguments = np.zeros((n, n)), random.random((n, n)), random.random((n, n))
    return launch(kernel, (n // 16, n // 16), (16, 16), *arguments), loop, arguments


def each_cell(cell: Function, out: Array, *inputs: Any) -> Case:
    """A kernel and a loop that both call cell(row, column, *inputs) for each element of a picture."""
    for_kernel, for_loop = cuda.jit(device=True)(cell), numba.njit(cell, inline="always", error_model="numpy")

    def kernel(out: Array, inputs: Any) -> None:
        x, y = cuda.grid(2)
        if y < out.shape[0] and x < out.shape[1]:
            out[y, x] = for_kernel(y, x, inputs)

    @parallel
    def loop(out: Array, inputs: Any) -> None:
        for y in prange(out.shape[0]):
            for x in range(out.shape[1]):
                out[y, x] = for_loop(y, x, inputs)

    groups = (out.shape[1] + 15) // 16, (out.shape[0] + 15) // 16
    return launch(kernel, groups, (16, 16), out, *inputs), loop, (out, *inputs)


def transpose(n: int = 2000) -> Case:
    return each_cell(lambda y, x, a: a[x, y], np.zeros((n, n), np.float32), random.random((n, n), np.float32))


def grey_picture(height: int = 2000, width: int = 3000) -> Case:
    def cell(y: int, x: int, rgb: Array) -> Any:
        return 0.299 * rgb[y, x, 0] + 0.587 * rgb[y, x, 1] + 0.114 * rgb[y, x, 2]

    return each_cell(cell, np.zeros((height, width), np.uint8), random.integers(0, 256, (height, width, 3), np.uint8))


def clamped_blur(n: int = 1500) -> Case:
    def cell(y: int, x: int, a: Array) -> Any:
        total = np.float32(0)
        for dy in range(-2, 3):
            for dx in range(-2, 3):
                total += a[min(max(y + dy, 0), a.shape[0] - 1), min(max(x + dx, 0), a.shape[1] - 1)]
        return total / np.float32(25)

    return each_cell(cell, np.zeros((n, n), np.float32), random.random((n, n), np.float32))


def life_on_a_torus(n: int = 2000) -> Case:
    def cell(y: int, x: int, a: Array) -> Any:
        up, down, left, right = y - 1, (y + 1) % a.shape[0], x - 1, (x + 1) % a.shape[1]
        count = a[up, left] + a[up, x] + a[up, right] + a[y, left] + a[y, right]
        count += a[down, left] + a[down, x] + a[down, right]
        return count == 3 or (count == 2 and a[y, x] == 1)

    return each_cell(cell, np.zeros((n, n), np.uint8), random.integers(0, 2, (n, n), np.uint8))


def each_element(element: Function, out: Array, *inputs: Any) -> Case:
    """The same for a vector. The function takes the place, and the inputs as a tuple."""
    for_kernel, for_loop = cuda.jit(device=True)(element), numba.njit(element, inline="always", error_model="numpy")

    def kernel(out: Array, inputs: Any) -> None:
        i = cuda.grid(1)
        if i < out.size:
            out[i] = for_kernel(i, inputs)

    @parallel
    def loop(out: Array, inputs: Any) -> None:
        for i in prange(out.size):
            out[i] = for_loop(i, inputs)

    return launch(kernel, (out.size + 127) // 128, 128, out, inputs), loop, (out, inputs)


def sparse_product(n: int = 300_000) -> Case:
    def row(i: int, matrix: Any) -> Any:
        starts, columns, values, x = matrix
        total = 0.0
        for k in range(starts[i], starts[i + 1]):
            total += values[k] * x[columns[k]]
        return total

    starts = np.concatenate([[0], random.integers(4, 28, n).cumsum()]).astype(np.int32)
    columns, values = random.integers(0, n, starts[-1], np.int32), random.random(starts[-1])
    return each_element(row, np.zeros(n), starts, columns, values, random.random(n))


def binary_search(n: int = 1_000_000) -> Case:
    def place(i: int, arrays: Any) -> Any:
        table, wanted = arrays
        low, high = 0, table.size
        while low < high:
            middle = (low + high) // 2
            if table[middle] < wanted[i]:
                low = middle + 1
            else:
                high = middle
        return low

    return each_element(place, np.zeros(n, np.int64), np.sort(random.random(50_000)), random.random(n))


def nearest_centre(n: int = 500_000) -> Case:
    def label(i: int, arrays: Any) -> Any:
        points, centres = arrays
        best, least = 0, math.inf
        for c in range(centres.shape[0]):
            distance = 0.0
            for axis in range(points.shape[1]):
                distance += (points[i, axis] - centres[c, axis]) ** 2
            if distance < least:
                best, least = c, distance
        return best

    return each_element(label, np.zeros(n, np.int32), random.random((n, 8)), random.random((16, 8)))


def option_prices(n: int = 2_000_000) -> Case:
    def price(i: int, arrays: Any) -> Any:
        spot, years = arrays[0][i], arrays[1][i]
        spread = 0.3 * math.sqrt(years)
        d = (math.log(spot / 30) + 0.065 * years) / spread
        return spot * math.erfc(-d / 2**0.5) / 2 - 30 * math.exp(-0.02 * years) * math.erfc((spread - d) / 2**0.5) / 2

    return each_element(price, np.zeros(n), random.uniform(10, 50, n), random.uniform(0.25, 10, n))


def rows(function: Function, signature: str, layout: str, out: Array, *inputs: Any) -> Case:
    """A generalised ufunc of ours, and Numba's for all cores."""
    ours = lockstep.guvectorize([signature], layout)(function)
    theirs = numba.guvectorize([signature], layout, target="parallel")(function)
    result, *arrays = map(cuda.to_device, (out, *inputs))

    def run() -> None:
        ours(*arrays, result)
        cuda.synchronize()

    return (run, result.copy_to_host), lambda out, *inputs: theirs(*inputs, out), (out, *inputs)


def row_norms(count: int = 40_000, n: int = 200) -> Case:
    def norm(x: Array, out: Array) -> None:
        total = 0.0
        for value in x:
            total += value * value
        out[0] = math.sqrt(total)

    return rows(norm, "(f8[:], f8[:])", "(n)->()", np.zeros(count), random.random((count, n)))


def moving_means(count: int = 4000, n: int = 1000) -> Case:
    def smooth(x: Array, out: Array) -> None:
        total = 0.0
        for i in range(x.size):
            total += x[i]
            if i >= 20:
                total -= x[i - 20]
            out[i] = total / min(i + 1, 20)

    return rows(smooth, "(f8[:], f8[:])", "(n)->(n)", np.zeros((count, n)), random.random((count, n)))


def tiny_launches() -> tuple[Function, Function]:
    """A launch of 64 threads and the wait for it: ours, and PyOpenCL's on the same driver."""
    import pyopencl as cl

    def kernel(out: Array) -> None:
        out[cuda.grid(1)] += 1

    queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
    theirs = cl.Program(queue.context, "kernel void add(global int* out) { out[get_global_id(0)] += 1; }").build().add
    buffer = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 256)
    return launch(kernel, 1, 64, np.zeros(64, np.int32))[0], lambda: theirs(queue, (64,), (64,), buffer).wait()


SWAPS = """kernel void add(global uint* sums, global const int* places, global const float* terms) {
    volatile global uint* const sum = sums + places[get_global_id(0)];
    const float term = terms[get_global_id(0)];
    for (uint old = *sum, seen; (seen = atomic_cmpxchg(sum, old, as_uint(as_float(old) + term))) != old;) old = seen;
}"""


def float_sums(n: int = 2**22) -> dict[str, tuple[Function, Function]]:
    """By name: our atomic sums of floats, and the usual loop in OpenCL C, whose bits depend on the order."""
    import pyopencl as cl

    def kernel(sums: Array, places: Array, terms: Array) -> None:
        cuda.atomic.add(sums, places[cuda.grid(1)], terms[cuda.grid(1)])

    queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
    swaps = cl.Program(queue.context, SWAPS).build().add

    def both(size: int) -> tuple[Function, Function]:
        arrays = np.zeros(size, np.float32), random.integers(0, size, n, np.int32), random.random(n, np.float32)
        buffers = [cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=array) for array in arrays]
        return launch(kernel, n // 256, 256, *arrays)[0], lambda: swaps(queue, (n,), (256,), *buffers).wait()

    sizes = 1, 1000, 10_000, 100_000, 1_000_000, 4_000_000
    return {f"atomic sums of 4M floats into {size:,}": both(size) for size in sizes}


KERNELS: dict[Callable[[], Case], str] = {
    add_vectors: "adding 1e7 floats",
    grid_stride: "`exp` in a grid-stride loop",
    escape_counts: "Mandelbrot's counts",
    heat_step: "a heat step",
    tiled_product: "a tiled matrix product",
    plain_product: "a plain matrix product, with x as the row",
    gravity: "gravity between 4,096 bodies",
    group_sums: "a tree sum in shared memory",
    histogram: "a histogram by atomics",
    shared_histogram: "the same through shared memory",
    laplace_3d: "a stencil in three dimensions",
    transpose: "a transpose",
    grey_picture: "RGB bytes to grey",
    clamped_blur: "a 5x5 blur with clamped indices",
    life_on_a_torus: "Life on a torus",
    sparse_product: "a sparse matrix times a vector",
    binary_search: "binary searches",
    nearest_centre: "the nearest of 16 centres",
    option_prices: "Black-Scholes prices",
    row_norms: "`guvectorize`, the norm of each row",
    moving_means: "`guvectorize`, moving means",
}
