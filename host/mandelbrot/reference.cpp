#include "mandelbrot/reference.hpp"

#include "mandelbrot/deep/serial.hpp"

#include <algorithm>
#include <bit>

namespace lockstep::mandelbrot {
namespace {

using deep::Escape;

constexpr std::uint64_t deep_step_work = 3;

template <class To, class From>
Complex<To> converted(Complex<From> z) {
    return {static_cast<To>(z.re), static_cast<To>(z.im)};
}

/// A sample's c, with the tangents that each iteration adds.
template <class Real>
Dual<Real> c_of(const Scene& scene, Point point) {
    const bool julia = scene.formula.julia.has_value();
    const unsigned tangents = scene.tangents();
    return {converted<Real>(julia ? scene.constant() : point),
            unit_tangents<Real>(tangents, julia || tangents == 0 ? 0 : static_cast<Real>(scene.unit()))};
}

template <class Real>
Escape iterate_directly(const Scene& scene, Point point, const runtime::Progress& progress) {
    const Dual<Real> c = c_of<Real>(scene, point);
    Dual<Real> now{{}, {scene.tangents()}};
    if (scene.formula.julia)
        now = {converted<Real>(point), unit_tangents<Real>(scene.tangents(), static_cast<Real>(scene.unit()))};
    const auto count_by = [&](auto&& step) {
        std::uint32_t k = 0;
        while (k < scene.limit && now.z.norm() <= 4) {
            step(k);
            if (++k % (1U << 16) == 0) progress.report(0);
        }
        return k;
    };
    // The commonest case is several times faster written out.
    static const Formula plain;
    const bool is_square = scene.tangents() == 0 && scene.formula.lines == plain.lines;
    const std::uint32_t k = is_square
                                ? count_by([&](std::uint32_t) { now.z = squared(now.z) + c.z; })
                                : count_by([&](std::uint32_t n) { now = iterate(scene.formula.line_at(n), now, c); });
    const auto& [count, along] = now.tangents;
    return {k, {converted<float>(now.z), {count, {converted<float>(along[0]), converted<float>(along[1])}}}, k};
}

Escape follow(const Scene& scene, std::uint32_t column, std::uint32_t row, const runtime::Progress& progress) {
    const Lattice& lattice = scene.lattice;
    const auto perturbed = [&](const auto& tables) {
        const deep::Start start{lattice.offset(column, row), lattice.exponent(), scene.tangents(),
                                lattice.steps().exponent};
        return deep::perturb(scene.formula, tables, start, scene.limit, progress);
    };
    if (const auto* tables = std::get_if<SharedTables<double>>(&scene.tables)) return perturbed(**tables);
    if (const auto* tables = std::get_if<SharedTables<float>>(&scene.tables)) return perturbed(**tables);
    return scene.precision == Precision::double_ ? iterate_directly<double>(scene, lattice.point(column, row), progress)
                                                 : iterate_directly<float>(scene, lattice.point(column, row), progress);
}

/// log |z| over its gradient, which points away from the set. Milnor's estimate, "Self-similarity and hairiness in the
/// Mandelbrot set", 1989. Where floats cannot hold it, it is 2^30 or 2^-30.
Complex<float> distance_of(const Dual<float>& last, const std::array<double, 4>& steps) {
    const float size = last.z.norm();
    if (size >= 0x1p124F) return {0x1p30F, 0};
    const float inverse = own_reciprocal(size);
    const auto rise = [&](Complex<float> tangent) {
        return last.z.re * inverse * tangent.re + last.z.im * inverse * tangent.im;
    };
    const Complex<float> along_re = last.tangents.along[0];
    const float by_re = rise(along_re);
    const float by_im =
        rise(last.tangents.count == 2 ? last.tangents.along[1] : Complex<float>{-along_re.im, along_re.re});
    const auto in_picture = [&](int axis) {
        return by_re * static_cast<float>(steps.at(axis)) + by_im * static_cast<float>(steps.at(axis + 2));
    };
    const Complex<float> gradient{in_picture(0), in_picture(1)};
    if (gradient.norm() <= 0x1p-100F) return {0x1p30F, 0};
    if (!(gradient.norm() < 0x1p100F)) return {0x1p-30F, 0};
    const float factor = 0.34657359F * own_log2(size) * own_reciprocal(gradient.norm());
    return {gradient.re * factor + 0.0F, gradient.im * factor + 0.0F};
}

Sample smoothed(const Scene& scene, const Escape& escape, Point point) {
    const Smoothing& smoothing = scene.smoothing;
    const Dual<float> c = c_of<float>(scene, point);
    Dual<float> now = escape.last;
    const bool is_steep =
        !std::ranges::all_of(now.tangents.all(), [](Complex<float> tangent) { return tangent.norm() < 0x1p60F; });
    std::uint32_t extra = 0;
    for (; extra < 8 && now.z.norm() < smoothing.far_norm; ++extra)
        now = iterate(scene.formula.line_at(escape.count + extra), now, c);
    const float lead = smoothing.leads[(escape.count + extra) % smoothing.leads.size()];
    const float fraction = (static_cast<float>(2 + extra) + lead) -
                           own_log2(own_log2(std::max(now.z.norm(), 2.0F))) * smoothing.per_octave;
    if (now.tangents.count == 0) return {escape.count, fraction};
    return {escape.count, fraction,
            is_steep ? Complex<float>{0x1p-30F, 0} : distance_of(now, scene.lattice.steps().matrix)};
}

/// How much the continuous count grows from one sample to another.
float rise(const Sample& from, const Sample& to) {
    return static_cast<float>(std::int64_t{to.count} - from.count) + (to.fraction - from.fraction);
}

Colour colour_of(const Palette& palette, std::uint32_t count, float fraction) {
    if (palette.kind == Palette::Kind::fitted)
        return palette
            .colours[static_cast<std::size_t>(fitted_place(palette, count, fraction)) % Palette::cycle_length];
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
        if (scene_.keeps_samples) kept.samples = samples_of(first_row, rows, progress.part(1, 1));
        kept.counts = decltype(kept.counts)::of(std::move(counts));
        kept.colours = decltype(kept.colours)::of(std::move(colours));
        kept.fractions = decltype(kept.fractions)::of(std::move(fractions));
        return kept;
    }

private:
    [[nodiscard]] SampleImage samples_of(std::uint32_t first_row, std::uint32_t rows,
                                         const runtime::Progress& progress) const {
        const std::uint32_t side = scene_.lattice.side();
        SampleImage image{scene_.lattice.width() * side + 1};
        Reference reference(scene_, progress);
        for (std::uint32_t row = first_row * side; row <= (first_row + rows) * side; ++row) {
            for (std::uint32_t column = 0; column < image.columns; ++column)
                image.samples.push_back(reference.sample(column, row));
            progress.report(1);
        }
        return image;
    }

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

float own_reciprocal(float x) {
    auto r = std::bit_cast<float>(0x7ef311c7 - std::bit_cast<std::int32_t>(x));
    for (int newton_steps = 0; newton_steps < 3; ++newton_steps) r = r * (2 - x * r);
    return r;
}

float own_sqrt(float x) {
    x += 0x1p-60F;
    auto r = std::bit_cast<float>(0x5f375a86 - std::bit_cast<std::int32_t>(x) / 2);
    for (int newton_steps = 0; newton_steps < 3; ++newton_steps) r = r * (1.5F - (0.5F * x * r) * r);
    return x * r;
}

float fitted_place(const Palette& palette, std::uint32_t count, float fraction) {
    const float above = static_cast<float>(std::int64_t{count} - palette.base) + fraction;
    const float octave = own_log2(std::max(above * palette.rate, 0.0F) + 1);
    float place = 448 * octave + (octave * octave) * (octave * octave);
    for (const auto& [from, to, slope] : palette.segments) place += (std::clamp(above, from, to) - from) * slope;
    return place;
}

Colour Reference::palette_colour(const Sample& own, std::uint32_t column, std::uint32_t row) {
    const Palette& palette = *scene_.palette;
    const Colour by_count = colour_of(palette, own.count, scene_.smooth ? own.fraction : 0);
    if (scene_.nearness == 0) return by_count;
    float slope = own_sqrt(own_reciprocal(own.distance.norm() + 0x1p-100F));
    if (!scene_.analytic) {
        const Sample right = sample(column + 1, row), below = sample(column, row + 1);
        const float one = std::abs(rise(own, sample(column + 1, row + 1))), other = std::abs(rise(below, right));
        slope = scene_.traditional_differences
                    ? 1.414F * (std::abs(rise(own, right)) + std::abs(rise(own, below))) + (one + other)
                    : 2 * own_sqrt(one * one + other * other);
    }
    const float nearness = std::min(slope * scene_.nearness, 0x1p60F);
    const float value = std::min(palette.transfer == Transfer::distance       ? nearness
                                 : palette.transfer == Transfer::distance_log ? 0.6931472F * own_log2(1 + nearness)
                                                                              : own_sqrt(nearness),
                                 1024.0F);
    if (value > palette.most_nearness) return by_count;
    return palette
        .colours[static_cast<std::size_t>(palette.first_place + value * palette.rate) % Palette::cycle_length];
}

Sample Reference::sample(std::uint32_t column, std::uint32_t row) {
    if (scene_.stored) return scene_.stored->at(column, row);
    const Escape escape = follow(scene_, column, row, progress_);
    const std::size_t opcodes = scene_.formula.is_plain() && !scene_.distances ? 1 : 2 + scene_.formula.lines[0].size();
    work_ += escape.steps * opcodes * (is_deep(scene_.precision) ? deep_step_work : 1);
    if (scene_.count_work) return {escape.steps};
    if (escape.count == scene_.limit || !scene_.needs_z()) return {escape.count};
    return smoothed(scene_, escape, scene_.lattice.point(column, row));
}

Colour Reference::lit_from_the_side(Colour colour, const Sample& own, std::uint32_t column, std::uint32_t row) {
    if (scene_.slope_strength == 0) return colour;
    const float inverse = own_reciprocal(own.distance.norm() + 0x1p-100F);
    const Complex<float> fall =
        scene_.analytic ? Complex<float>{own.distance.re * inverse, own.distance.im * inverse}
                        : Complex<float>{rise(sample(column + 1, row), own), rise(sample(column, row + 1), own)};
    const Complex<float> towards = scene_.light_at(column);
    const float facing = fall.re * towards.re + fall.im * towards.im, x = std::min(std::abs(facing), 1e6F);
    const float steepness = (0.596227F * x + x * x) * own_reciprocal((1 + 1.192454F * x) + x * x);  // 2/pi atan x
    const auto amount = static_cast<std::uint32_t>(steepness * scene_.slope_strength);
    Colour lit = 0;
    for (const int shift : {0, 8, 16}) {
        const std::uint32_t byte = colour >> shift & 255;
        lit |= (facing < 0 ? byte + (255 - byte) * amount / 256 : byte - byte * amount / 256) << shift;
    }
    return lit;
}

std::uint32_t Reference::light(const Sample& own, std::uint32_t column, std::uint32_t row) {
    if (scene_.shading == 0) return 256;
    if (scene_.analytic) {
        const float size = own.distance.norm(), half_light = 0.0625F * (scene_.shading * scene_.shading);
        return static_cast<std::uint32_t>(4.5F + 252 * (size * own_reciprocal(size + half_light)));
    }
    const float one = rise(own, sample(column + 1, row + 1)) * scene_.shading;
    const float other = rise(sample(column, row + 1), sample(column + 1, row)) * scene_.shading;
    const float far = std::max(1 - own_log2(1 + (one * one + other * other)) * 0x1p-5F, 0.0F);
    const float squared = far * far;
    return static_cast<std::uint32_t>(4 + 252 * (squared * squared));
}

Pixel Reference::pixel(std::uint32_t x, std::uint32_t y) {
    const std::uint32_t side = scene_.lattice.side(), samples = side * side;
    const Sample first = sample(x * side, y * side);
    if (!scene_.palette) return {first.count};

    const LightTables& tables = light_tables();
    std::array<std::uint32_t, 3> sums{};
    for (std::uint32_t i = 0; i < samples; ++i) {
        const std::uint32_t column = x * side + i % side, row = y * side + i / side;
        const Sample own = i == 0 ? first : sample(column, row);
        const bool is_inside = own.count == scene_.limit;
        const Colour colour =
            is_inside ? scene_.inside : lit_from_the_side(palette_colour(own, column, row), own, column, row);
        const std::uint32_t kept = is_inside ? 256 : light(own, column, row);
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
