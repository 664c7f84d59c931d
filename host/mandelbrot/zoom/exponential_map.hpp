#pragma once

#include "mandelbrot/lattice.hpp"
#include "mandelbrot/zoom/film.hpp"

namespace lockstep::mandelbrot::zoom {

/// The rings that a film's frames are cut from, numbered from the outermost. A depth is in octaves, inwards.
/// See Robert Munafo, "Exponential Map", in Mu-Ency, mrob.com/pub/muency/exponentialmap.html.
///
/// At the middle of a frame's shorter edges, a ring's pixel is about as large as the frame's. Further in it is smaller,
/// and frames read the ring at a higher level: level k has a 2^k-th of the columns and of the rows.
class ExponentialMap {
public:
    explicit ExponentialMap(const Film& film);

    [[nodiscard]] std::uint32_t ring_count() const { return last_ring(0) + 1; }
    /// A ring, at the level that it is rendered at. That level is 0, except for the rings that never reach a frame's
    /// edge.
    [[nodiscard]] Ring ring(std::uint32_t index) const;
    [[nodiscard]] int rendered_level(std::uint32_t index) const { return finest_level(index, 0); }

    [[nodiscard]] std::uint32_t columns(int level) const { return columns_ >> std::min(level, top_level_); }
    [[nodiscard]] std::uint32_t rows(int level) const { return rows_ >> std::min(level, top_level_); }
    [[nodiscard]] int top_level() const { return top_level_; }
    /// Where each level is painted by itself, some more have the top one's size, but the light of larger pixels.
    [[nodiscard]] int last_level() const { return last_level_; }
    /// The last level that a ring's file holds. Any further ones are made by halving it.
    [[nodiscard]] int last_painted_level(std::uint32_t index) const {
        return last_level_ > top_level_ ? last_level_ : rendered_level(index);
    }

    // A frame is named by its `remaining` octaves.

    /// How deep in the map a point lies that is one picture height from the frame's middle.
    [[nodiscard]] double depth(double remaining) const { return outer_octave_ - remaining; }
    /// The level for that point. Each halving of the distance adds one.
    [[nodiscard]] double unit_level() const { return unit_level_; }

    [[nodiscard]] std::uint32_t first_ring(double remaining) const;
    [[nodiscard]] std::uint32_t last_ring(double remaining) const;
    [[nodiscard]] int finest_level(std::uint32_t ring, double remaining) const;

private:
    Center center_;
    std::uint32_t columns_, rows_;
    int top_level_, last_level_;
    double corner_, pixel_;  ///< the logarithms of the longest and the shortest distance, in picture heights
    double unit_level_;
    int outer_octave_;
};

}  // namespace lockstep::mandelbrot::zoom
