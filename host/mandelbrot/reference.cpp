#include "mandelbrot/reference.hpp"

#include <algorithm>
#include <bit>

namespace lockstep::mandelbrot {
namespace {

struct Orbit {
    std::uint32_t count = 0;
    float zr = 0, zi = 0, re = 0, im = 0;  ///< the last z, and c
};

template <class Real>
Orbit iterate(Real re, Real im, std::uint32_t limit, const runtime::Progress& progress) {
    Real zr = 0;
    Real zi = 0;
    std::uint32_t k = 0;
    while (k < limit && zr * zr + zi * zi <= 4) {
        const Real next = (zr * zr - zi * zi) + re;
        zi = 2 * zr * zi + im;
        zr = next;
        if (++k % (1U << 16) == 0) progress.report(0);
    }
    return {k, static_cast<float>(zr), static_cast<float>(zi), static_cast<float>(re), static_cast<float>(im)};
}

Orbit sample(const Scene& scene, std::uint32_t column, std::uint32_t row, const runtime::Progress& progress) {
    const double re = scene.view.re(scene.position(column));
    const double im = scene.view.im(scene.position(row));
    return scene.precision == Precision::double_
               ? iterate(re, im, scene.limit, progress)
               : iterate(static_cast<float>(re), static_cast<float>(im), scene.limit, progress);
}

float smoothing(Orbit orbit) {
    const auto norm = [&] { return orbit.zr * orbit.zr + orbit.zi * orbit.zi; };
    int extra = 0;
    for (; extra < 8 && norm() < 1024; ++extra) {
        const float next = (orbit.zr * orbit.zr - orbit.zi * orbit.zi) + orbit.re;
        orbit.zi = 2 * orbit.zr * orbit.zi + orbit.im;
        orbit.zr = next;
    }
    return static_cast<float>(2 + extra) - own_log2(own_log2(std::max(norm(), 2.0F)));
}

Colour colour_of(const Scene& scene, const Palette& palette, const Orbit& orbit) {
    if (orbit.count == scene.limit) return 0;
    const float offset = scene.smooth ? smoothing(orbit) : 0;
    if (palette.cyclic()) {
        const float octave = own_log2(std::max(static_cast<float>(orbit.count) + offset, 0.0F) + 1);
        const float place = 112 * octave + 0.25F * ((octave * octave) * (octave * octave));
        return palette.colours[static_cast<std::size_t>(place) % Palette::cycle_length];
    }
    const std::int64_t level = std::int64_t{256} * orbit.count + static_cast<int>(256 * offset);
    const auto after = std::ranges::upper_bound(palette.ramp_starts, std::max<std::int64_t>(level, 0));
    return palette.colours[after - palette.ramp_starts.begin() - 1];
}

class ReferenceRenderer final : public Renderer {
public:
    explicit ReferenceRenderer(const Scene& scene) : scene_(scene) {}

    [[nodiscard]] std::uint32_t band_rows() const override { return std::max(1U, (1U << 16) / scene_.view.width); }

    Band render(std::uint32_t first_row, std::uint32_t rows, const runtime::Progress& progress) override {
        struct Storage {
            std::vector<std::uint32_t> counts;
            std::vector<Colour> colours;
        };
        const auto storage = std::make_shared<Storage>();
        const std::uint32_t width = scene_.view.width;
        runtime::Progress here;
        for (std::uint32_t i = 0; i < rows * width; ++i) {
            if (i % 16 == 0) {
                here = progress.part(static_cast<double>(i) / (rows * width), 1);
                here.report(0);
            }
            const Pixel pixel = reference_pixel(scene_, i % width, first_row + i / width, here);
            storage->counts.push_back(pixel.count);
            if (scene_.palette) storage->colours.push_back(pixel.colour);
        }
        return {first_row, rows, width, width, storage->counts, storage->colours, storage};
    }

private:
    const Scene& scene_;
};

}  // namespace

float own_log2(float x) {
    // With x = 2^e (1 + t), `bend` interpolates (log2(1 + t) - t) / (t (1 - t)) at the five Chebyshev points of [0, 1].
    const auto bits = std::bit_cast<std::int32_t>(x);
    const float t = std::bit_cast<float>((bits & 0x7fffff) | 0x3f800000) - 1;
    const float bend = 0.44265407F + t * (-0.2765695F + t * (0.18410083F + t * (-0.097201834F + t * 0.025691263F)));
    return static_cast<float>((bits >> 23) - 127) + (t + t * (1 - t) * bend);
}

Pixel reference_pixel(const Scene& scene, std::uint32_t x, std::uint32_t y, const runtime::Progress& progress) {
    const Orbit first = sample(scene, x * scene.side, y * scene.side, progress);
    if (!scene.palette) return {first.count};

    const LightTables& light = light_tables();
    const std::uint32_t samples = scene.side * scene.side;
    std::array<std::uint32_t, 3> sums{};
    for (std::uint32_t i = 0; i < samples; ++i) {
        const Orbit orbit =
            i == 0 ? first : sample(scene, x * scene.side + i % scene.side, y * scene.side + i / scene.side, progress);
        const Colour colour = colour_of(scene, *scene.palette, orbit);
        for (std::size_t channel = 0; channel < 3; ++channel)
            sums[channel] += light.to_linear[colour >> 8 * channel & 255];
    }
    Colour mean = 0;
    for (std::size_t channel = 0; channel < 3; ++channel)
        mean |= Colour{light.from_linear[sums[channel] / samples]} << 8 * channel;
    return {first.count, mean};
}

std::unique_ptr<Renderer> make_reference_renderer(const Scene& scene) {
    return std::make_unique<ReferenceRenderer>(scene);
}

}  // namespace lockstep::mandelbrot
