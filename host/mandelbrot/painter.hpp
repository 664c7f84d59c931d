#pragma once

#include "mandelbrot/renderer.hpp"
#include "runtime/device.hpp"

namespace lockstep::mandelbrot {

/// A band's samples on the device, padded to whole tiles. Real numbers are in the scene's precision.
struct Samples {
    std::uint32_t width = 0;
    runtime::Buffer<std::byte> columns, rows;  ///< the real and imaginary parts of c
    runtime::Buffer<std::byte> z_re, z_im;
};

/// Colours samples on the device.
class Painter {
public:
    Painter(const Scene& scene, const Palette& palette, runtime::Device& device, std::size_t max_samples);

    /// Queues the colouring of `rows` rows of pixels, and the gathering of their counts.
    void paint(const Samples& samples, const runtime::Buffer<std::uint32_t>& sample_counts, std::uint32_t rows,
               runtime::Buffer<Colour>& colours, runtime::Buffer<std::uint32_t>& counts);

private:
    const Scene& scene_;
    unsigned lanes_;
    runtime::Kernel shade_, paint_;
    runtime::Buffer<std::int32_t> shades_;
    runtime::Buffer<Colour> colours_;
    runtime::Buffer<std::int64_t> ramp_starts_;
    runtime::Buffer<std::uint16_t> to_linear_;
    runtime::Buffer<std::uint8_t> from_linear_;
};

}  // namespace lockstep::mandelbrot
