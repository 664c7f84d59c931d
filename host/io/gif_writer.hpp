#pragma once

#include "io/encoder_queue.hpp"
#include "io/output_file.hpp"
#include "io/rgb.hpp"

#include <vector>

namespace lockstep::io {

/// Writes an animated GIF that loops for ever. Frames are compressed on all cores.
class GifWriter {
public:
    GifWriter(OutputFile& file, std::uint32_t width, std::uint32_t height, std::span<const Rgb, 256> palette,
              double fps);

    /// `pixels` has an index into the palette for each pixel, row by row.
    void write_frame(std::vector<std::uint8_t> pixels);
    void finish();

private:
    OutputFile& file_;
    int width_, height_;
    int delay_;  ///< between frames, in hundredths of a second
    EncoderQueue<> frames_;
};

}  // namespace lockstep::io
