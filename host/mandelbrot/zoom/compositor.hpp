#pragma once

#include "mandelbrot/zoom/ring_store.hpp"

#include <map>

namespace lockstep::mandelbrot::zoom {

/// Cuts frames from the rings, blending between rows, columns and levels in linear light. It works in integers, so the
/// frames are the same on every machine. It holds only the rings and levels that the latest frame shows.
class Compositor {
public:
    Compositor(const View& view, const ExponentialMap& map, const RingStore& store);

    /// The memory that a compositor holds for the frame with that many octaves to go.
    static std::uint64_t bytes_needed(const View& view, const ExponentialMap& map, double remaining);

    /// The frame with that many octaves to go. Frames come from the outside in.
    void compose(double remaining, std::span<io::Rgb> pixels);

private:
    /// Red, green and blue as 16-bit linear light, 21 bits apart, so that one multiplication scales all three.
    using Light = std::uint64_t;
    using Levels = std::vector<std::vector<Light>>;  ///< empty for the levels that are not held

    /// Where a pixel lies, which is the same in every frame.
    struct Polar {
        std::uint32_t angle;  ///< in 2^-32ths of a turn
        std::int32_t depth;   ///< below a point one picture height from the middle
    };

    /// One level of the frame's rings.
    struct MipLevel {
        std::int64_t columns = 0, rows_a_ring = 0;
        std::vector<const Light*> rows;

        [[nodiscard]] Light at(std::uint32_t angle, std::int64_t depth) const;
    };

    [[nodiscard]] Levels load(std::uint32_t ring, int finest) const;
    std::vector<MipLevel> mip_levels_for(double remaining);

    const ExponentialMap& map_;
    const RingStore& store_;
    std::vector<Polar> places_;
    std::map<std::uint32_t, Levels> rings_;
};

}  // namespace lockstep::mandelbrot::zoom
