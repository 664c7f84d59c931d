#pragma once
// The serial definition of every count and every pixel.

#include "mandelbrot/renderer.hpp"

namespace lockstep::mandelbrot {

struct Pixel {
    std::uint32_t count = 0;
    Colour colour = 0;  ///< 0 without a palette

    bool operator==(const Pixel&) const = default;
};

/// `progress` lets the caller cancel a pixel that takes very long.
Pixel reference_pixel(const Scene& scene, std::uint32_t x, std::uint32_t y, const runtime::Progress& progress);

std::unique_ptr<Renderer> make_reference_renderer(const Scene& scene);

/// The logarithm that colouring uses in place of a driver's, for x >= 1. Within 1e-5 of the true one.
float own_log2(float x);

}  // namespace lockstep::mandelbrot
