#pragma once
// The serial definition of every count and every pixel.

#include "mandelbrot/renderer.hpp"

namespace lockstep::mandelbrot {

struct Pixel {
    std::uint32_t count = 0;
    Colour colour = 0;   ///< 0 without a palette
    float fraction = 0;  ///< 0 unless the scene asks for it

    bool operator==(const Pixel&) const = default;
};

/// Computes a scene's samples and pixels one at a time, on the host.
class Reference {
public:
    /// `progress` lets the caller cancel a pixel that takes very long.
    Reference(const Scene& scene, const runtime::Progress& progress) : scene_(scene), progress_(progress) {}

    Pixel pixel(std::uint32_t x, std::uint32_t y);
    /// The count of one sample.
    std::uint32_t count(std::uint32_t column, std::uint32_t row) { return sample(column, row).count; }
    Sample sample(std::uint32_t column, std::uint32_t row);

    /// The work done so far, in the time of plain iterations.
    [[nodiscard]] std::uint64_t work() const { return work_; }

private:
    /// How much of its colour a sample keeps, in 256ths.
    std::uint32_t light(const Sample& own, std::uint32_t column, std::uint32_t row);
    /// A sample's colour before it is lit.
    Colour palette_colour(const Sample& own, std::uint32_t column, std::uint32_t row);
    Colour lit_from_the_side(Colour colour, const Sample& own, std::uint32_t column, std::uint32_t row);

    const Scene& scene_;
    const runtime::Progress& progress_;
    std::uint64_t work_ = 0;
};

std::unique_ptr<Renderer> make_reference_renderer(const Scene& scene);

/// The logarithm that colouring uses in place of a driver's, for x >= 1. Within 1e-5 of the true one.
float own_log2(float x);
/// The 1 / x that colouring uses in place of a driver's, to within a few roundings.
float own_reciprocal(float x);
/// The root that colouring uses in place of a driver's, to within a few roundings or 2^-30.
float own_sqrt(float x);

/// How far a fitted palette has turned at a count, in places.
float fitted_place(const Palette& palette, std::uint32_t count, float fraction);

}  // namespace lockstep::mandelbrot
