"""A function of a whole row runs for each row of an array."""
import numpy as np

from lockstep import guvectorize


@guvectorize(["(float64[:], int64, float64[:])"], "(n),()->(n)")
def moving_average(row, window, out):
    total = 0.0
    for i in range(len(row)):
        total += row[i]
        if i >= window:
            total -= row[i - window]
        out[i] = total / min(i + 1, window)


averages = moving_average(np.arange(12.0).reshape(2, 6), 3)
print(averages)
