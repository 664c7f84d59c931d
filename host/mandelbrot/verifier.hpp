#pragma once

#include "mandelbrot/renderer.hpp"

#include <random>

namespace lockstep::mandelbrot {

/// Compares bands with the reference: every pixel if that takes about a second, else a sample spread over the picture.
class Verifier {
public:
    explicit Verifier(const Scene& scene) : scene_(scene) {}

    void check(const Band& band, std::uint64_t band_iterations, const runtime::Progress& progress);
    [[nodiscard]] runtime::Verification result() const;

private:
    [[nodiscard]] double work(const Band& band, std::uint64_t band_iterations, const runtime::Progress& progress) const;

    const Scene& scene_;
    std::mt19937_64 random_;
    double allowance_ = 0;  ///< iterations that may still be spent on the bands so far
    std::uint64_t compared_ = 0;
    std::string difference_;
};

}  // namespace lockstep::mandelbrot
