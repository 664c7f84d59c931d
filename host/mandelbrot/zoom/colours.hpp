#pragma once

#include "mandelbrot/preview.hpp"

#include <span>

namespace lockstep::mandelbrot::zoom {

/// What the last frame's palette depends on, as a picture.
struct Still {
    Preview preview;  ///< with the picture's own limit
    CountRange range;
};

/// One palette for a whole film, so that no point ever changes its colour. Where a picture's palette would be fitted
/// to its view, this one turns at a steady rate along the zoom. `least` holds each ring's lowest count, or 0 if nothing
/// in it escapes. With a `still`, that holds only for counts below the still's, and the others have its colours.
Palette steady_palette(const Colouring& colouring, std::uint32_t limit, std::span<const std::uint32_t> least,
                       const Still* still);

}  // namespace lockstep::mandelbrot::zoom
