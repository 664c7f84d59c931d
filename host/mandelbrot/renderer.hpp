#pragma once

#include "mandelbrot/scene.hpp"
#include "runtime/buffer.hpp"
#include "runtime/tunable.hpp"

namespace lockstep::mandelbrot {

/// What a band is made of.
struct Rows {
    runtime::Mapped<const std::uint32_t> counts;
    runtime::Mapped<const Colour> colours;
    runtime::Mapped<const float> fractions;
    std::uint64_t iterations = 0;  ///< the sum of the counts
    std::uint64_t inside = 0;      ///< pixels whose count is the limit
    SampleImage samples;

    void serialize(auto& archive) { archive(counts, colours, fractions, iterations, inside, samples); }
};

/// Computes any rows of a scene.
class Renderer {
public:
    virtual ~Renderer() = default;

    /// The most rows that `render` takes.
    [[nodiscard]] virtual std::uint32_t band_rows() const = 0;

    virtual Rows render(std::uint32_t first_row, std::uint32_t rows, const runtime::Progress& progress) = 0;
};

/// A renderer that is `alone` is asked for whole bands from top to bottom, and so can start the next before it returns
/// one.
std::unique_ptr<Renderer> make_device_renderer(const Scene& scene, runtime::Device& device, bool alone);

std::vector<runtime::Tunable> tunables(const runtime::Device& device);
std::vector<runtime::Tunable> deep_tunables(const runtime::Device& device);

}  // namespace lockstep::mandelbrot
