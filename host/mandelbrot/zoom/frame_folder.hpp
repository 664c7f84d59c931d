#pragma once

#include "mandelbrot/zoom/film.hpp"

#include <filesystem>

namespace lockstep::mandelbrot::zoom {

/// Writes frames as numbered PNGs, each with its own location, and keeps those that an earlier run finished.
class FrameFolder final : public FrameSink {
public:
    /// Makes the folder if it is not there.
    FrameFolder(std::filesystem::path folder, const Film& film);

    [[nodiscard]] std::filesystem::path path(std::uint32_t index) const;

    bool wants(std::uint32_t index) override;
    void write(std::uint32_t index, std::span<const io::Rgb> pixels) override;

private:
    [[nodiscard]] std::string comment(std::uint32_t index) const;

    std::filesystem::path folder_;
    const Film& film_;
};

}  // namespace lockstep::mandelbrot::zoom
