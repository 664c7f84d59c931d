#pragma once

#include <fmt/core.h>
#include <zlib.h>

#include <string>

namespace lockstep::mandelbrot {

/// The CRC-32, as eight hexadecimal digits.
inline std::string checksum_text(std::string_view bytes) {
    return fmt::format("{:08x}", crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace lockstep::mandelbrot
