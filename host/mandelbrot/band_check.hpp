#pragma once

#include "mandelbrot/renderer.hpp"
#include "runtime/verifier.hpp"

#include <random>

namespace lockstep::mandelbrot {

/// Compares bands with the reference: every pixel if that takes about a second, else a sample spread over the picture.
class BandCheck {
public:
    BandCheck(const Scene& scene, runtime::Verifier& verifier) : scene_(scene), verifier_(verifier) {}

    /// `rows` has the totals that the device found.
    void check(const Band& band, const Rows& rows, const runtime::Progress& progress);

private:
    [[nodiscard]] double work(const Band& band, std::uint64_t band_iterations, const runtime::Progress& progress) const;

    const Scene& scene_;
    runtime::Verifier& verifier_;
    std::mt19937_64 random_;
    double allowance_ = 0;  ///< iterations that may still be spent on the bands so far
};

}  // namespace lockstep::mandelbrot
