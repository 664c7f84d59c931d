#pragma once

#include "mandelbrot/coordinates.hpp"

namespace lockstep::mandelbrot {

/// A band's samples on the device.
class Samples {
public:
    /// The tiles are `tile_height` rows high.
    Samples(const Scene& scene, runtime::Device& device, std::uint32_t tile_height);

    /// Moves on to the band of these rows of pixels.
    void select(std::uint32_t first_row, std::uint32_t rows);

private:
    [[nodiscard]] BandShape shape_of(std::uint32_t first_row, std::uint32_t rows) const;

    const Lattice& lattice_;
    std::uint32_t tile_height_;
    std::uint32_t halo_;   ///< 1 if the scene needs a further column and row
    std::uint32_t width_;  ///< samples a row, with padding

public:
    std::uint32_t band_rows;       ///< the most rows of pixels
    BandShape band;                ///< the selected band; at first the largest
    std::size_t capacity;          ///< the most samples
    std::optional<Coordinates> c;  ///< unless only deep counts are wanted, or the samples are stored
    runtime::Buffer<std::uint32_t> counts;
    runtime::Buffer<std::byte> z_re, z_im, tangents;
    /// These exist if the scene has colours. The distances' two parts lie in planes as large as the band.
    runtime::Buffer<float> fractions, distances;
};

/// Iterates samples on the device.
class Iterator {
public:
    virtual ~Iterator() = default;

    /// Finds the counts of the selected band and, if the scene needs it, the z at which each sample escaped. The last
    /// launch may still be running when it returns.
    virtual void iterate(const runtime::Progress& progress) = 0;
};

/// The rows that `make_direct_iterator` takes at a time.
std::uint32_t direct_tile_height(const runtime::Device& device);

std::unique_ptr<Iterator> make_direct_iterator(const Scene& scene, Samples& samples, runtime::Device& device);
std::unique_ptr<Iterator> make_deep_iterator(const Scene& scene, Samples& samples, runtime::Device& device);
/// An iterator that only sends the scene's stored samples up, with their fractions and distances.
std::unique_ptr<Iterator> make_stored_iterator(const Scene& scene, Samples& samples, runtime::Device& device);

}  // namespace lockstep::mandelbrot
