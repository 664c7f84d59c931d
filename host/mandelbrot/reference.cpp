#include "mandelbrot/reference.hpp"

#include "mandelbrot/deep/serial.hpp"
#include "mandelbrot/formula.hpp"

#include <algorithm>
#include <bit>

namespace lockstep::mandelbrot {
namespace {

using deep::Escape;

constexpr std::uint64_t deep_step_work = 3;

template <class Real>
Escape iterate_directly(Point point, std::uint32_t limit, const runtime::Progress& progress) {
    const Complex<Real> c{static_cast<Real>(point.re), static_cast<Real>(point.im)};
    Complex<Real> z;
    std::uint32_t k = 0;
    while (k < limit && z.norm() <= 4) {
        z = iterate(z, c);
        if (++k % (1U << 16) == 0) progress.report(0);
    }
    return {k, static_cast<float>(z.re), static_cast<float>(z.im), k};
}

Escape follow(const Scene& scene, std::uint32_t column, std::uint32_t row, const runtime::Progress& progress) {
    const auto perturbed = [&](const auto& tables) {
        return deep::perturb(tables, scene.lattice.offset(column, row), scene.lattice.exponent(), scene.limit,
                             progress);
    };
    if (const auto* tables = std::get_if<SharedTables<double>>(&scene.tables)) return perturbed(**tables);
    if (const auto* tables = std::get_if<SharedTables<float>>(&scene.tables)) return perturbed(**tables);
    const Point c = scene.lattice.point(column, row);
    return scene.precision == Precision::double_ ? iterate_directly<double>(c, scene.limit, progress)
                                                 : iterate_directly<float>(c, scene.limit, progress);
}

float smoothing(const Escape& escape, Point c) {
    Complex<float> z{escape.re, escape.im};
    int extra = 0;
    for (; extra < 8 && z.norm() < 1024; ++extra) z = iterate(z, {static_cast<float>(c.re), static_cast<float>(c.im)});
    return static_cast<float>(2 + extra) - own_log2(own_log2(std::max(z.norm(), 2.0F)));
}

Colour colour_of(const Palette& palette, std::uint32_t count, float fraction) {
    if (palette.kind == Palette::Kind::fitted) {
        const float above = static_cast<float>(std::int64_t{count} - palette.base) + fraction;
        const float octave = own_log2(std::max(above * palette.rate, 0.0F) + 1);
        float place = 448 * octave + (octave * octave) * (octave * octave);
        for (const auto& [from, to, slope] : palette.segments) place += (std::clamp(above, from, to) - from) * slope;
        return palette.colours[static_cast<std::size_t>(place) % Palette::cycle_length];
    }
    const std::int64_t level = std::int64_t{256} * count + static_cast<int>(256 * fraction);
    if (palette.kind == Palette::Kind::even)
        return palette.colours[(level * palette.step + palette.phase) >> (64 - Palette::cycle_bits)];
    const auto after = std::ranges::upper_bound(palette.ramp_starts, std::max<std::int64_t>(level, 0));
    return palette.colours[after - palette.ramp_starts.begin() - 1];
}

class ReferenceRenderer final : public Renderer {
public:
    explicit ReferenceRenderer(const Scene& scene) : scene_(scene) {}

    [[nodiscard]] std::uint32_t band_rows() const override { return std::max(1U, (1U << 16) / scene_.lattice.width()); }

    Rows render(std::uint32_t first_row, std::uint32_t rows, const runtime::Progress& progress) override {
        Rows kept;
        std::vector<std::uint32_t> counts;
        std::vector<Colour> colours;
        std::vector<float> fractions;
        const std::uint32_t width = scene_.lattice.width();
        runtime::Progress here;
        for (std::uint32_t i = 0; i < rows * width; ++i) {
            if (i % 16 == 0) {
                here = progress.part(static_cast<double>(i) / (rows * width), 1);
                here.report(0);
            }
            const Pixel pixel = Reference(scene_, here).pixel(i % width, first_row + i / width);
            counts.push_back(pixel.count);
            if (scene_.palette) colours.push_back(pixel.colour);
            if (scene_.fractions) fractions.push_back(pixel.fraction);
            kept.iterations += pixel.count;
            kept.inside += pixel.count == scene_.limit ? 1 : 0;
        }
        kept.counts = decltype(kept.counts)::of(std::move(counts));
        kept.colours = decltype(kept.colours)::of(std::move(colours));
        kept.fractions = decltype(kept.fractions)::of(std::move(fractions));
        return kept;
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

Reference::Level Reference::level(std::uint32_t column, std::uint32_t row) {
    const Escape escape = follow(scene_, column, row, progress_);
    work_ += escape.steps * (is_deep(scene_.precision) ? deep_step_work : 1);
    if (scene_.count_work) return {escape.steps, 0};
    if (escape.count == scene_.limit || !scene_.needs_z()) return {escape.count, 0};
    return {escape.count, smoothing(escape, scene_.lattice.point(column, row))};
}

std::uint32_t Reference::light(const Level& own, std::uint32_t column, std::uint32_t row) {
    if (scene_.shading == 0) return 256;
    const auto rise = [](const Level& from, const Level& to) {
        return static_cast<float>(std::int64_t{to.count} - from.count) + (to.fraction - from.fraction);
    };
    const float one = rise(own, level(column + 1, row + 1)) * scene_.shading;
    const float other = rise(level(column, row + 1), level(column + 1, row)) * scene_.shading;
    const float far = std::max(1 - own_log2(1 + (one * one + other * other)) * 0x1p-5F, 0.0F);
    const float squared = far * far;
    return static_cast<std::uint32_t>(4 + 252 * (squared * squared));
}

Pixel Reference::pixel(std::uint32_t x, std::uint32_t y) {
    const std::uint32_t side = scene_.lattice.side(), samples = side * side;
    const Level first = level(x * side, y * side);
    if (!scene_.palette) return {first.count};

    const LightTables& tables = light_tables();
    std::array<std::uint32_t, 3> sums{};
    for (std::uint32_t i = 0; i < samples; ++i) {
        const std::uint32_t column = x * side + i % side, row = y * side + i / side;
        const Level own = i == 0 ? first : level(column, row);
        if (own.count == scene_.limit) continue;
        const Colour colour = colour_of(*scene_.palette, own.count, scene_.smooth ? own.fraction : 0);
        const std::uint32_t kept = light(own, column, row);
        for (std::size_t channel = 0; channel < 3; ++channel)
            sums[channel] += tables.to_linear[colour >> 8 * channel & 255] * kept;
    }
    Colour mean = 0;
    for (std::size_t channel = 0; channel < 3; ++channel)
        mean |= Colour{tables.from_linear[sums[channel] / (256 * samples)]} << 8 * channel;
    return {first.count, mean, scene_.fractions ? first.fraction : 0};
}

std::unique_ptr<Renderer> make_reference_renderer(const Scene& scene) {
    return std::make_unique<ReferenceRenderer>(scene);
}

}  // namespace lockstep::mandelbrot
