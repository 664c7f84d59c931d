#pragma once

#include "mandelbrot/band.hpp"
#include "runtime/job.hpp"

namespace lockstep::mandelbrot {

struct KeptOrbit;

/// How a sample of a deep picture's pixels compares with direct iteration in MPFR.
struct Accuracy {
    std::uint32_t sampled = 0;
    std::uint32_t stable = 0;  ///< those whose direct count is the same after a shift of 2^-12 pixel
    std::uint32_t equal = 0;   ///< those of the stable ones that have that count
    bool conclusive = false;   ///< whether enough were stable for the check to be able to fail
};

struct Result {
    Precision precision = Precision::single;
    std::uint32_t iterations = 0;        ///< the limit
    std::uint64_t total_iterations = 0;  ///< the sum of the counts
    std::uint64_t inside = 0;            ///< pixels whose count is the limit
    std::optional<Accuracy> accuracy;    ///< when a deep picture is verified
    runtime::Report report;
};

/// Keeps the latest reference orbit and its tables for the next picture with the same centre and depth. It changes no
/// result.
struct OrbitCache {
    std::shared_ptr<KeptOrbit> kept;
};

runtime::Needs needs_of(const Fractal& fractal, Channels channels);

Result render(const Fractal& fractal, Channels channels, const runtime::Execution& execution, const BandSink& sink = {},
              OrbitCache* cache = nullptr);

}  // namespace lockstep::mandelbrot
