#pragma once

#include "io/output_file.hpp"
#include "io/rgb.hpp"

#include <cstdint>
#include <memory>
#include <span>

namespace lockstep::io {

/// Writes a PNG row by row, in bounded memory. It compresses on all cores, and their number changes no byte.
class PngWriter {
public:
    enum class Pixels {
        indexed,  ///< one byte a pixel: an index into the palette
        rgbx,     ///< four bytes a pixel: red, green, blue and one that is ignored
        grey,     ///< from here on: one to four samples a pixel
        grey_alpha,
        rgb,
        rgba,
    };

    /// A sample has 8 `bits`, or 16 in little-endian order. `comment` becomes the text chunk "Comment".
    PngWriter(OutputFile& file, std::uint32_t width, std::uint32_t height, Pixels pixels,
              std::span<const Rgb> palette = {}, int bits = 8, const std::string& comment = {});
    ~PngWriter();
    PngWriter(const PngWriter&) = delete;
    PngWriter& operator=(const PngWriter&) = delete;

    void write_row(std::span<const std::byte> row);
    void finish();

private:
    struct Stream;

    std::unique_ptr<Stream> stream_;
};

}  // namespace lockstep::io
