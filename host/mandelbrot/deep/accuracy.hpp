#pragma once
// Perturbation against direct iteration in MPFR.

#include "mandelbrot/scene.hpp"

namespace lockstep::mandelbrot::deep {

/// Iterates a fixed sample of a deep scene's pixels directly: `most` of them, or fewer if that takes too long.
Accuracy measure_accuracy(const Scene& scene, std::uint32_t most, const runtime::Progress& progress);

/// Why the accuracy is too far below what is documented to be chance; empty if it is not.
std::string shortfall(const Accuracy& accuracy, Precision precision);

}  // namespace lockstep::mandelbrot::deep
