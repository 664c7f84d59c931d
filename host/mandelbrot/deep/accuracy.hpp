#pragma once
// Perturbation against direct iteration in MPFR.

#include "mandelbrot/scene.hpp"

namespace lockstep::mandelbrot::deep {

/// Iterates a fixed sample of a deep scene's pixels directly: `most` of them, or fewer if that takes too long.
Accuracy measure_accuracy(const Scene& scene, std::uint32_t most, const runtime::Progress& progress);

/// A complaint if the accuracy is further below the documented one than chance explains; else empty.
std::string shortfall(const Accuracy& accuracy, Precision precision);

}  // namespace lockstep::mandelbrot::deep
