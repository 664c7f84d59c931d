"""Conway's Life as a stencil, on a torus. In four generations a glider moves one cell down and one to the right."""
import numpy as np

from lockstep import stencil


@stencil(border="wrap")
def generation(cells):
    neighbours = np.sum(cells[-1:2, -1:2]) - cells[0, 0]
    return neighbours == 3 or (neighbours == 2 and cells[0, 0])


start = np.zeros((6, 6), bool)
start[:3, :3] = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
end = generation(start, steps=4)
print("\n".join("".join(".O"[int(cell)] for cell in row) for row in end))
