#pragma once

#include "mandelbrot/scene.hpp"
#include "runtime/device.hpp"

namespace lockstep::mandelbrot {

/// The defines in `own`, and the defines that compile the scene's formula into kernels/mandelbrot/formula.cl.
runtime::Defines with_formula(const Scene& scene, const runtime::Device& device, runtime::Defines own);

/// The samples a vector in a kernel that iterates the scene's formula, in numbers of this size.
unsigned formula_lanes(const Scene& scene, const runtime::Device& device, unsigned bytes);

/// The rough cost of one of the scene's iterations, in iterations of z^2 + c.
inline unsigned cost_of(const Scene& scene) {
    return (scene.formula.degree() - 1) * (1 + scene.tangents()) * (scene.formula.is_conformal() ? 1 : 2);
}

/// Whether the device computes the scene's samples from integers.
bool is_emulated(const Scene& scene, const runtime::Device& device);

/// `cost_of`, with the cost of any emulation.
inline unsigned cost_on(const runtime::Device& device, const Scene& scene) {
    return cost_of(scene) * (is_emulated(scene, device) ? runtime::emulation_slowdown : 1);
}

}  // namespace lockstep::mandelbrot
