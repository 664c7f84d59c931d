#include "io/video_writer.hpp"

#include "io/text.hpp"

#include <fmt/core.h>

#include <cmath>

namespace lockstep::io {
namespace {

std::string y4m_frame(std::span<const Rgb> pixels) {
    constexpr std::string_view header = "FRAME\n";
    const std::size_t count = pixels.size();
    std::string frame(header);
    frame.resize(header.size() + 3 * count);
    char* const planes = &frame[header.size()];
    for (std::size_t i = 0; i < count; ++i) {  // BT.601 in studio range, which Y4M's readers assume
        const auto [red, green, blue] = pixels[i];
        planes[i] = static_cast<char>(16 + ((66 * red + 129 * green + 25 * blue + 128) >> 8));
        planes[count + i] = static_cast<char>(128 + ((-38 * red - 74 * green + 112 * blue + 128) >> 8));
        planes[2 * count + i] = static_cast<char>(128 + ((112 * red - 94 * green - 18 * blue + 128) >> 8));
    }
    return frame;
}

}  // namespace

VideoWriter::VideoWriter(OutputFile& file, Format format, std::uint32_t width, std::uint32_t height, double fps)
    : file_(file) {
    if (format == Format::mp4) {
        // Players want even sides and 4:2:0. The output is named, not piped, because MP4 is written with seeks.
        // x264's bytes depend on the number of its threads, so that is fixed.
        const auto words = split("ffmpeg -loglevel error -xerror -f yuv4mpegpipe -i pipe:0 "
                                 "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2 -pix_fmt yuv420p -colorspace bt470bg -crf 18 "
                                 "-threads 16 -f mp4 -y",
                                 ' ');
        ffmpeg_.emplace(std::vector<std::string>(words.begin(), words.end()), file.on_disk(), file.path().string());
    }
    write(fmt::format("YUV4MPEG2 W{} H{} F{}:1000 Ip A1:1 C444\n", width, height, std::lround(1000 * fps)));
}

void VideoWriter::write(std::string_view bytes) {
    if (ffmpeg_)
        ffmpeg_->write(bytes);
    else
        file_.write(bytes);
}

void VideoWriter::write_frame(std::span<const Rgb> pixels) {
    frames_.add(pixels.size_bytes(), [copy = std::vector(pixels.begin(), pixels.end())] { return y4m_frame(copy); });
}

void VideoWriter::finish() {
    frames_.finish();
    if (ffmpeg_) ffmpeg_->finish();
}

}  // namespace lockstep::io
