#pragma once

#include "io/rgb.hpp"
#include "mandelbrot/fractal.hpp"

#include <span>

namespace lockstep::mandelbrot::zoom {

/// A zoom at a steady speed, straight into a centre.
struct Film {
    static constexpr std::uint32_t max_side = 8192, max_frames = 10'000'000;
    static constexpr double max_octaves = 20'000;

    Fractal last;      ///< the last frame
    Decimal from = 1;  ///< the first frame's zoom
    std::uint32_t frames = 2;
    /// The last frame has the colours and the light of `last` as a picture. Otherwise the palette only follows the
    /// zoom, and shading fades towards the middle, which takes less time.
    bool ends_on_still = false;

    /// Whether each level of a ring is painted by itself.
    [[nodiscard]] bool paints_levels() const { return ends_on_still && last.colouring.measures_pixels(); }

    /// How often the zoom doubles.
    [[nodiscard]] double octaves() const;
    /// The octaves from a frame to the last.
    [[nodiscard]] double remaining(std::uint32_t frame) const;
    /// The picture that a frame shows.
    [[nodiscard]] Fractal frame(std::uint32_t index) const;

    /// Throws InputError if the film cannot be made.
    void validate() const;
};

/// Gets a film's frames in order.
class FrameSink {
public:
    virtual ~FrameSink() = default;

    /// Whether a frame is still needed: false for one that an earlier run finished. It may be asked while the frame
    /// before is being written.
    virtual bool wants(std::uint32_t /*index*/) { return true; }
    virtual void write(std::uint32_t index, std::span<const io::Rgb> pixels) = 0;
};

}  // namespace lockstep::mandelbrot::zoom
