#pragma once

#include "mandelbrot/renderer.hpp"
#include "mandelbrot/samples.hpp"

namespace lockstep::mandelbrot {

/// Colours samples on the device.
class Painter {
public:
    Painter(const Scene& scene, const Samples& samples, runtime::Device& device);

    struct Painted {
        runtime::Download<Colour> colours;
        runtime::Download<float> fractions;
    };

    /// Queues the colouring of the selected band, which has `rows` rows of pixels.
    Painted paint(std::uint32_t rows);

private:
    const Scene& scene_;
    const Palette& palette_;
    const Samples& samples_;
    unsigned lanes_, smoothing_lanes_;
    runtime::Kernel smooth_, shade_, paint_;
    runtime::Buffer<float> leads_, lights_;
    runtime::Buffer<std::int32_t> shades_, tilts_;
    runtime::Buffer<Colour> colours_;
    runtime::Buffer<Palette::Segment> segments_;
    runtime::Buffer<std::int64_t> ramp_starts_;
    runtime::Buffer<std::uint16_t> to_linear_;
    runtime::Buffer<std::uint8_t> from_linear_;
    std::size_t most_pixels_;
    runtime::Buffer<Colour> pixel_colours_;
    runtime::Buffer<float> pixel_fractions_;
};

}  // namespace lockstep::mandelbrot
