#pragma once

#include "mandelbrot/mandelbrot.hpp"
#include "runtime/tunable.hpp"

namespace lockstep::mandelbrot {

/// A valid request with its open choices made.
struct Scene {
    View view;
    std::uint32_t limit = 0;
    Precision precision = Precision::single;
    std::optional<Palette> palette;
    bool smooth = false;
    std::uint32_t side = 1;  ///< samples along each side of a pixel

    /// The position, in pixels, of a sample column or row. A pixel's first sample is the pixel's own point.
    [[nodiscard]] double position(std::uint32_t sample) const { return static_cast<double>(sample) / side; }
};

/// Computes any rows of a scene.
class Renderer {
public:
    virtual ~Renderer() = default;

    /// The most rows that `render` takes.
    [[nodiscard]] virtual std::uint32_t band_rows() const = 0;

    /// At most one earlier band may still be alive, and it must be the latest.
    virtual Band render(std::uint32_t first_row, std::uint32_t rows, const runtime::Progress& progress) = 0;
};

std::unique_ptr<Renderer> make_device_renderer(const Scene& scene, runtime::Device& device);

std::vector<runtime::Tunable> tunables(const runtime::Device& device);

}  // namespace lockstep::mandelbrot
