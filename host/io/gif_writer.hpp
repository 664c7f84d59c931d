#pragma once

#include "io/output_file.hpp"
#include "io/rgb.hpp"

#include <exception>
#include <memory>
#include <vector>

struct GifFileType;

namespace lockstep::io {

/// Writes an animated GIF that loops for ever.
class GifWriter {
public:
    GifWriter(OutputFile& file, std::uint32_t width, std::uint32_t height, std::span<const Rgb, 256> palette,
              double fps);

    /// One place in the palette for each pixel, row by row.
    void write_frame(std::vector<std::uint8_t> pixels);
    void finish();

private:
    struct Closer {
        void operator()(GifFileType* gif) const;
    };

    void check(int status) const;

    OutputFile& file_;
    int width_, height_;
    int delay_;  ///< in hundredths of a second
    std::exception_ptr failure_;
    std::unique_ptr<GifFileType, Closer> gif_;
};

}  // namespace lockstep::io
