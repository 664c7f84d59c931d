#pragma once

#include "mandelbrot/band.hpp"
#include "runtime/job.hpp"

namespace lockstep::mandelbrot {

struct KeptOrbit;
class BandStore;

/// A picture's samples, from which it can be coloured in any way without iterating.
struct Rendered {
    Fractal fractal;
    std::uint32_t limit = 0;
    Precision precision = Precision::single;
    Quantiles quantiles;
    bool has_distances = false;
    std::shared_ptr<const SampleImage> samples;

    [[nodiscard]] bool serves(const Fractal& wanted, Channels channels) const;
};

/// Gathers the samples of a picture's bands.
class SampleKeeper {
public:
    SampleKeeper(Fractal fractal, Channels channels);

    void add(const Band& band);
    /// The samples, which are whole after the last band.
    [[nodiscard]] const Rendered& rendered() const { return rendered_; }

private:
    std::shared_ptr<SampleImage> image_ = std::make_shared<SampleImage>();
    Rendered rendered_;
};

/// How a sample of a deep picture's pixels compares with direct iteration in MPFR.
struct Accuracy {
    std::uint32_t sampled = 0;
    std::uint32_t stable = 0;  ///< pixels whose direct count is the same after a shift of 2^-12 pixel
    std::uint32_t equal = 0;   ///< stable pixels whose perturbed count equals the direct one
    bool conclusive = false;   ///< whether enough were stable for the check to be able to fail
};

struct Result {
    Precision precision = Precision::single;
    std::uint32_t iterations = 0;        ///< the limit
    std::uint64_t total_iterations = 0;  ///< the sum of the counts
    std::uint64_t inside = 0;            ///< pixels whose count is the limit
    std::optional<Accuracy> accuracy;    ///< when a deep picture is verified
    runtime::Report report;
    bool recoloured = false;         ///< the picture was made from stored samples
    std::uint32_t resumed_rows = 0;  ///< rows taken from a run that was interrupted
};

/// Keeps the latest reference orbit and its tables for the next picture with the same centre and depth. It changes no
/// result.
struct OrbitCache {
    std::shared_ptr<KeptOrbit> kept;
    std::optional<std::uint32_t> compress_after;  ///< iterations; only tests give this, since it does change results
};

/// Work that has been done before. Each member may be null.
struct Reuse {
    OrbitCache* orbits = nullptr;
    const Rendered* rendered = nullptr;  ///< samples, which are used only if they fit the fractal
    BandStore* bands = nullptr;
};

runtime::Needs needs_of(const Fractal& fractal, Channels channels);

Result render(const Fractal& fractal, Channels channels, const runtime::Execution& execution, const BandSink& sink = {},
              const Reuse& reuse = {});

}  // namespace lockstep::mandelbrot
