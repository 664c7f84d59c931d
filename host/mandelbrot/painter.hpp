#pragma once

#include "mandelbrot/samples.hpp"

namespace lockstep::mandelbrot {

/// Colours samples on the device.
class Painter {
public:
    struct Pixels {
        runtime::Buffer<std::uint32_t> counts;
        runtime::Buffer<Colour> colours;
        runtime::Buffer<float> fractions;
    };

    Painter(const Scene& scene, const Samples& samples, runtime::Device& device);

    /// Queues the colouring of `rows` rows of pixels, and the gathering of their counts.
    void paint(const runtime::Buffer<std::uint32_t>& sample_counts, std::uint32_t rows, Pixels& pixels);

private:
    const Scene& scene_;
    const Palette& palette_;
    const Samples& samples_;
    unsigned lanes_;
    runtime::Kernel smoothen_, shade_, paint_;
    runtime::Buffer<float> fractions_;
    runtime::Buffer<std::int32_t> shades_;
    runtime::Buffer<Colour> colours_;
    runtime::Buffer<Palette::Lift> lifts_;
    runtime::Buffer<std::int64_t> ramp_starts_;
    runtime::Buffer<std::uint16_t> to_linear_;
    runtime::Buffer<std::uint8_t> from_linear_;
};

}  // namespace lockstep::mandelbrot
