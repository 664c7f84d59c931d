#pragma once

#include "io/encoder_queue.hpp"
#include "io/output_file.hpp"
#include "io/rgb.hpp"
#include "os/process.hpp"

#include <optional>

namespace lockstep::io {

/// Writes a video frame by frame: Y4M, which needs nothing else, or MP4 through ffmpeg. Frames are converted on all
/// cores.
class VideoWriter {
public:
    enum class Format { y4m, mp4 };

    VideoWriter(OutputFile& file, Format format, std::uint32_t width, std::uint32_t height, double fps);

    /// `pixels` is the whole frame, row by row.
    void write_frame(std::span<const Rgb> pixels);
    void finish();

private:
    void write(std::string_view bytes);

    OutputFile& file_;
    std::optional<os::FilterProcess> ffmpeg_;
    EncoderQueue<> frames_{[this](const std::string& frame) { write(frame); }};
};

}  // namespace lockstep::io
