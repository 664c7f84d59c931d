#pragma once
// Shading, slopes and colours by distance are measured in a frame's pixels, and a ring shrinks from frame to frame. So
// each level of a ring is painted from the ring's samples with that level's pixel as the unit.

#include "mandelbrot/scene.hpp"
#include "mandelbrot/zoom/exponential_map.hpp"

namespace lockstep::mandelbrot::zoom {

/// Turns the distances that were found for a ring's lattice into its own samples, along its rows and its columns.
void to_ring_axes(SampleImage& samples, const Lattice& ring);

/// The scene that paints one level of a ring from the ring's samples. It still needs its colouring. If that takes
/// slopes `by_neighbours`, the samples are as far apart as a picture's: closer ones find the boundary's noise steeper.
Scene level_scene(const ExponentialMap& map, std::uint32_t ring, int level, const Rendered& rendered,
                  bool by_neighbours);

}  // namespace lockstep::mandelbrot::zoom
