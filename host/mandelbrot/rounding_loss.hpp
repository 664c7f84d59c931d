#pragma once
// A running error analysis (Higham, "Accuracy and Stability of Numerical Algorithms", 2002, section 3.3) of some of a
// picture's orbits.

#include "mandelbrot/fractal.hpp"
#include "mandelbrot/lattice.hpp"

namespace lockstep::mandelbrot {

/// Whether direct iteration with numbers of `bits` bits changes counts more than a shift of the samples by `pixels`
/// would. Pixels that are distinct at first can merge later: near 0, z^p + c keeps little of z.
bool loses_pixels(const Fractal& fractal, const Lattice& lattice, int bits, double pixels);

}  // namespace lockstep::mandelbrot
