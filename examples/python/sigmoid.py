"""A function of one number becomes a ufunc. With a device array, the result stays on the device."""
import math

import numpy as np

from lockstep import to_device, vectorize


@vectorize(["float64(float64)"])
def sigmoid(x):
    return 1 / (1 + math.exp(-x))


x = np.linspace(-6, 6, 100_001)
y = sigmoid(x)
slope = sigmoid(to_device(x))
slope *= 1 - slope
print(f"sigmoid(0) is {y[50_000]}, and its steepest slope {slope.max()}")
