#pragma once

#include "mandelbrot/scene.hpp"
#include "runtime/device.hpp"

namespace lockstep::mandelbrot {

/// The defines in `own`, and the defines that compile the scene's formula into kernels/mandelbrot/formula.cl.
runtime::Defines with_formula(const Scene& scene, runtime::Defines own);

/// The samples a vector in a kernel that iterates the scene's formula, in numbers of this size.
unsigned formula_lanes(const Scene& scene, const runtime::Device& device, unsigned bytes);

/// The rough cost of one of the scene's iterations, in iterations of z^2 + c.
inline unsigned cost_of(const Scene& scene) {
    return (scene.formula.degree() - 1) * (1 + scene.tangents()) * (scene.formula.is_conformal() ? 1 : 2);
}

}  // namespace lockstep::mandelbrot
