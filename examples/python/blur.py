"""Blurs a picture with the mean of each 3x3 neighbourhood, several times over."""
import numpy as np

from lockstep import stencil


@stencil(border="reflect")
def blur(m):
    total = 0.0
    for dy in range(-1, 2):
        for dx in range(-1, 2):
            total += m[dy, dx]
    return total / 9


picture = np.zeros((48, 64))
picture[16:32, 24:40] = 255
blurred = blur(picture, steps=4)
print(f"the brightness is still {blurred.sum() / picture.sum():.6f} of what it was")
