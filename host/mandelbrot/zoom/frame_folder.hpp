#pragma once

#include "io/file_lock.hpp"
#include "mandelbrot/zoom/film.hpp"

#include <filesystem>
#include <optional>

namespace lockstep::mandelbrot::zoom {

/// Writes frames as numbered PNGs, each with its own location, and keeps those that an earlier run finished.
class FrameFolder final : public FrameSink {
public:
    /// Makes the folder if it is not there, and locks it. Throws InputError if a file there is in the way.
    FrameFolder(std::filesystem::path folder, const Film& film);

    bool wants(std::uint32_t index) override;
    void write(std::uint32_t index, std::span<const io::Rgb> pixels) override;

private:
    [[nodiscard]] std::filesystem::path path(std::uint32_t index) const;
    [[nodiscard]] std::string comment(std::uint32_t index) const;

    std::filesystem::path folder_;
    const Film& film_;
    std::optional<io::FileLock> lock_;
};

}  // namespace lockstep::mandelbrot::zoom
