"""Mandelbrot's escape counts, by a kernel on a grid of 16x16 groups. For Numba, only the import differs."""
import numpy as np

from lockstep import cuda


@cuda.jit(device=True)
def escape(c, limit):
    z = 0j
    for count in range(limit):
        if z.real * z.real + z.imag * z.imag > 4.0:
            return count
        z = z * z + c
    return limit


@cuda.jit
def draw(counts, limit):
    x, y = cuda.grid(2)
    height, width = counts.shape
    if x < width and y < height:
        counts[y, x] = escape(complex(-2.2 + 3.0 * x / width, -1.0 + 2.0 * y / height), limit)


counts = np.zeros((600, 900), np.uint32)
draw[(57, 38), (16, 16)](counts, 200)
print(f"{(counts == 200).sum()} pixels inside, {counts.sum()} iterations")
