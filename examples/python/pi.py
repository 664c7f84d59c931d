"""Pi from random points, with one xoroshiro128+ stream for each thread. The numbers are Numba's."""
import numpy as np

from lockstep import cuda
from lockstep.cuda.random import create_xoroshiro128p_states, xoroshiro128p_uniform_float32


@cuda.jit
def throw(states, points, hits):
    thread = cuda.grid(1)
    inside = 0
    for _ in range(points):
        x = xoroshiro128p_uniform_float32(states, thread)
        y = xoroshiro128p_uniform_float32(states, thread)
        if x * x + y * y <= np.float32(1):
            inside += 1
    cuda.atomic.add(hits, 0, inside)


streams, points = 64, 500
hits = np.zeros(1, np.int32)
throw[2, 32](create_xoroshiro128p_states(streams, seed=42), points, hits)
print(f"{hits[0]} hits, so pi is about {4 * hits[0] / (streams * points)}")
