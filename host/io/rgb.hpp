#pragma once

#include <cstdint>

namespace lockstep::io {

/// An sRGB colour.
struct Rgb {
    std::uint8_t red = 0, green = 0, blue = 0;
};

}  // namespace lockstep::io
