#include "mandelbrot/zoom/frame_folder.hpp"

#include "io/error.hpp"
#include "io/png_reader.hpp"
#include "io/png_writer.hpp"
#include "io/text.hpp"
#include "mandelbrot/formats/location.hpp"

namespace lockstep::mandelbrot::zoom {

FrameFolder::FrameFolder(std::filesystem::path folder, const Film& film) : folder_(std::move(folder)), film_(film) {
    io::make_folder(folder_);
    lock_.emplace(folder_);
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator(folder_, unreadable)) {
        const std::string stem = entry.path().stem().string();
        const auto index = io::to_integer<std::uint32_t>(io::split(stem, '-').back());
        if (!index || *index > film_.frames || path(*index).filename() != entry.path().filename()) continue;
        if (*index == film_.frames) {
            throw input_error("{} is left from a longer video, and would be played after this one; name another "
                              "folder, or empty this one",
                              path(*index).string());
        }
        if (io::png_comment_at(entry).find("\nLockstepFrame: ") == std::string::npos) {
            throw input_error(
                "{} is not a frame that Lockstep made, and would be overwritten; name another folder, or move the file",
                path(*index).string());
        }
    }
}

std::filesystem::path FrameFolder::path(std::uint32_t index) const {
    return folder_ / fmt::format("frame-{:07}.png", index);
}

std::string FrameFolder::comment(std::uint32_t index) const {
    return fmt::format("{}LockstepFrame: {} of {} from {} to {}{}\r\n", kfr_identity(film_.frame(index)), index,
                       film_.frames, film_.from.text(), film_.last.view.center().zoom.text(),
                       film_.ends_on_still ? ", a still" : "");
}

bool FrameFolder::wants(std::uint32_t index) {
    return with_current_version(io::png_comment_at(path(index))) != comment(index) || !io::is_whole_png(path(index));
}

void FrameFolder::write(std::uint32_t index, std::span<const io::Rgb> pixels) {
    const View& view = film_.last.view;
    io::OutputFile file(path(index));
    io::PngWriter png(file, view.width, view.height, io::PngWriter::Pixels::rgb, {}, 8, comment(index));
    for (std::size_t row = 0; row < view.height; ++row)
        png.write_row(std::as_bytes(pixels.subspan(row * view.width, view.width)));
    png.finish();
    file.commit();
}

}  // namespace lockstep::mandelbrot::zoom
