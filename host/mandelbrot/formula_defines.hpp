#pragma once

#include "mandelbrot/scene.hpp"
#include "runtime/kernel_source.hpp"

namespace lockstep::mandelbrot {

/// `own`, and those that compile the scene's formula into kernels/mandelbrot/formula.cl.
runtime::Defines with_formula(const Scene& scene, runtime::Defines own);

/// Roughly, of one of its iterations in those of z^2 + c.
inline unsigned cost_of(const Scene& scene) {
    return (scene.formula.degree() - 1) * (1 + scene.tangents()) * (scene.formula.is_conformal() ? 1 : 2);
}

}  // namespace lockstep::mandelbrot
