#pragma once

#include "mandelbrot/formats/location.hpp"
#include "mandelbrot/mandelbrot.hpp"
#include "support/support.hpp"

#include <algorithm>

namespace lockstep::test {

struct Image {
    std::vector<std::uint32_t> counts;
    std::vector<mandelbrot::Colour> colours;
    std::vector<float> fractions;

    bool operator==(const Image&) const = default;
};

inline Image image_of(const mandelbrot::Fractal& fractal, runtime::Device* device, mandelbrot::Channels channels = {},
                      mandelbrot::OrbitCache* cache = nullptr) {
    Image image;
    const auto keep = [&](const mandelbrot::Band& band) {
        for (std::uint32_t row = 0; row < band.rows; ++row) {
            std::ranges::copy(band.counts(row), std::back_inserter(image.counts));
            if (channels.colours) std::ranges::copy(band.colours(row), std::back_inserter(image.colours));
            if (channels.fractions) std::ranges::copy(band.fractions(row), std::back_inserter(image.fractions));
        }
    };
    render(fractal, channels, {device}, keep, {cache});
    return image;
}

/// A minibrot from tests/data/locations. Its centre was found by Newton's method, and it fills the view.
inline mandelbrot::Fractal minibrot(const std::string& name) {
    io::InputFile file(std::string(LOCKSTEP_TEST_DATA) + "/locations/minibrot-" + name + ".kfr");
    return mandelbrot::read_location(file).fractal;
}

}  // namespace lockstep::test
