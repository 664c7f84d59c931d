#pragma once

#include "mandelbrot/scene.hpp"
#include "runtime/device.hpp"

namespace lockstep::mandelbrot {

/// The samples of a band, padded to whole tiles. Samples beyond the lattice repeat its last ones.
struct BandShape {
    std::uint32_t width = 0, height = 0;
    std::uint32_t last_column = 0, first_row = 0, last_row = 0;
};

/// Where a band's samples lie, on the device, as floats or doubles like the scene's. Only a number or two for each
/// column and row go there.
class Coordinates {
public:
    enum class Kind { points, offsets };

    /// No band will be higher than `largest`.
    Coordinates(const Scene& scene, runtime::Device& device, Kind kind, const BandShape& largest);

    void select(const BandShape& band);

private:
    [[nodiscard]] Point at(std::uint32_t column, std::uint32_t row) const;
    void write(runtime::Buffer<std::byte>& buffer, const std::vector<double>& values) const;
    void place_on_device(const BandShape& band);

    const Lattice& lattice_;
    runtime::Device& device_;
    Kind kind_;
    bool doubles_;

public:
    /// Whether `re` has a value for each column and `im` one for each row. Else both have one for each sample.
    bool separable;
    runtime::Buffer<std::byte> re, im;
};

/// An array of floats or doubles, as the scene's samples are.
runtime::Buffer<std::byte> reals(const Scene& scene, runtime::Device& device, std::size_t count);

}  // namespace lockstep::mandelbrot
