#pragma once

#include "mandelbrot/fractal.hpp"
#include "mandelbrot/palette.hpp"
#include "mandelbrot/sample_image.hpp"

#include <functional>
#include <memory>
#include <span>

namespace lockstep::mandelbrot {

/// What is wanted of each pixel.
struct Channels {
    bool counts = true;  ///< the counts' sum and the number inside are found anyway
    bool colours = false;
    bool fractions = false;  ///< what makes the count continuous
    /// Without colours and fractions: in place of its count, a pixel gets the steps that the device made for it.
    /// Shortcuts make those fewer, and they differ between devices.
    bool work = false;
    bool samples = false;    ///< with colours: the samples that they were made from
    bool distances = false;  ///< distance estimates in the samples, even if the colouring has no use for them
};

/// Some finished rows.
struct Band {
    std::uint32_t first_row = 0;
    std::uint32_t rows = 0;
    std::uint32_t width = 0;
    std::uint32_t limit = 0;                    ///< the count of a pixel that is inside
    std::span<const std::uint32_t> all_counts;  ///< each span may be empty unless its channel is wanted
    std::span<const Colour> all_colours;
    std::span<const float> all_fractions;
    std::shared_ptr<const void> storage;  ///< keeps the spans valid
    const SampleImage* samples = nullptr;
    Precision precision = Precision::single;
    Quantiles quantiles;  ///< with samples: the quantiles that a palette would be fitted to

    /// One row's counts. `row` counts from the band's first.
    [[nodiscard]] std::span<const std::uint32_t> counts(std::uint32_t row) const {
        return all_counts.subspan(std::size_t{row} * width, width);
    }
    [[nodiscard]] std::span<const Colour> colours(std::uint32_t row) const {
        return all_colours.subspan(std::size_t{row} * width, width);
    }
    [[nodiscard]] std::span<const float> fractions(std::uint32_t row) const {
        return all_fractions.subspan(std::size_t{row} * width, width);
    }
};

/// A callback that gets the bands from top to bottom, one at a time, on another thread while the device computes the
/// next.
using BandSink = std::function<void(const Band&)>;

}  // namespace lockstep::mandelbrot
