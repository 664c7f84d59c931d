#include "mandelbrot/palette.hpp"

#include "formula/elementary.hpp"
#include "mandelbrot/lattice.hpp"

#include <algorithm>
#include <cmath>

namespace lockstep::mandelbrot {
namespace {

/// A fitted palette treats the view's median count as this one, which puts about a turn below it.
constexpr double median_level = 30;
/// In deep views the finest detail often lies in a narrow range of high counts, which a logarithm would give one
/// colour. So the palette turns further from each of these quantiles to the next, though never fast enough to look like
/// noise.
constexpr std::array<std::size_t, Palette::segment_count + 1> upper_percents{50, 62, 72, 80, 86, 91, 95, 98, 99};
constexpr float segment_height = Palette::cycle_length / 8.0F, steepest_slope = Palette::cycle_length / 256.0F;

struct Gradient {
    std::string_view name;
    std::vector<std::uint32_t> stops;  ///< 0xRRGGBB, evenly spaced around the cycle
};

const std::vector<Gradient>& gradients() {
    static const std::vector<Gradient> all{
        {"dusk", {0x05061a, 0x070b2e, 0x10286b, 0x2670c4, 0x9fdcf2, 0xfffbe8, 0xffc247, 0xe0601e, 0x7c1a3e, 0x230a30}},
        {"ember", {0x060203, 0x1d0508, 0x5e0d12, 0xbf2f0e, 0xf98a14, 0xffe9a0, 0xf2b04a, 0xa5431c, 0x3c1012}},
        {"ocean", {0x020a14, 0x041c33, 0x07476b, 0x0f8a9d, 0x6fdccb, 0xf2fff5, 0x8fb8e8, 0x3a55a8, 0x141c52}},
        {"orchid", {0x0a0414, 0x1e0a3c, 0x56208a, 0xb03fa8, 0xff8fa8, 0xfff1d6, 0x8fe0c0, 0x24868f, 0x0f2a4a}},
        {"grey", {0x101010, 0x242424, 0x707070, 0xc8c8c8, 0xffffff, 0xc8c8c8, 0x707070, 0x242424}},
    };
    return all;
}

Colour pack(double red, double green, double blue) {
    const auto byte = [](double value) { return static_cast<Colour>(std::clamp(value, 0.0, 255.0)); };
    return byte(red) | byte(green) << 8 | byte(blue) << 16;
}

/// A Catmull-Rom spline through the stops, which leaves no visible kink at them.
Palette cycle_through(const std::vector<std::uint32_t>& stops) {
    Palette palette;
    for (std::size_t i = 0; i < Palette::cycle_length; ++i) {
        const std::size_t scaled = i * stops.size();
        const double t = static_cast<double>(scaled % Palette::cycle_length) / Palette::cycle_length;
        const auto channel = [&](int shift) {
            const auto stop = [&](std::size_t n) {
                const std::size_t index = (scaled / Palette::cycle_length + n + stops.size() - 1) % stops.size();
                return static_cast<double>(stops[index] >> shift & 255);
            };
            const double a = stop(0), b = stop(1), c = stop(2), d = stop(3);
            return 0.5 + b + 0.5 * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
        };
        palette.colours.push_back(pack(channel(16), channel(8), channel(0)));
    }
    return palette;
}

/// Eases from each colour to the next, as Kalles Fraktaler does.
Palette cycle_between(const std::vector<Colour>& keys) {
    Palette palette;
    for (std::size_t i = 0; i < Palette::cycle_length; ++i) {
        const std::size_t scaled = i * keys.size(), key = scaled / Palette::cycle_length;
        const double along = static_cast<double>(scaled % Palette::cycle_length) / Palette::cycle_length;
        const double t = (1 - direction(along / 2).re) / 2;
        const auto channel = [&](int shift) {
            return 0.5 + (1 - t) * (keys[key] >> shift & 255) + t * (keys[(key + 1) % keys.size()] >> shift & 255);
        };
        palette.colours.push_back(pack(channel(0), channel(8), channel(16)));
    }
    return palette;
}

/// The part of `turns` after the point, in 2^-64ths.
std::uint64_t fixed_point(double turns) {
    return static_cast<std::uint64_t>(std::ldexp(turns - std::floor(turns), 63)) << 1;
}

/// Finds each level at which the formula's colour changes, so that the table equals it whatever the limit.
Palette classic_ramp(std::uint32_t limit) {
    const std::int64_t end = std::int64_t{256} * limit;
    const auto colour_at = [&](std::int64_t level) {
        const double t = std::pow(static_cast<double>(level) / static_cast<double>(end), 0.45);
        return pack(40 + 200 * t, 25 + 170 * t, 70 + 120 * t);
    };
    Palette palette{Palette::Kind::ramp};
    for (std::int64_t start = 0; start < end;) {
        palette.ramp_starts.push_back(start);
        palette.colours.push_back(colour_at(start));
        std::int64_t changed = end;
        while (changed - start > 1) {
            const std::int64_t middle = (start + changed) / 2;
            (colour_at(middle) == palette.colours.back() ? start : changed) = middle;
        }
        start = changed;
    }
    return palette;
}

/// Kalles Fraktaler's palette has this many entries, and its transfers are scaled to them.
constexpr double kf_entries = 1024;

double transferred(Transfer transfer, double count) {
    using formula::Operation;
    const auto logarithm = [](double x) { return formula::elementary(Operation::log, x); };
    switch (transfer) {
    case Transfer::square_root: return std::sqrt(count);
    case Transfer::cube_root: return formula::elementary(Operation::cbrt, count);
    case Transfer::fourth_root: return std::sqrt(std::sqrt(count));
    case Transfer::logarithm: return logarithm(std::max(count, 1.0));
    case Transfer::log_log: return logarithm(1 + logarithm(1 + count));
    case Transfer::arctangent: return formula::elementary(Operation::atan, count);
    default: return count;
    }
}

/// A cycle that turns evenly with the colouring's transfer.
Palette following_transfer(Palette cycle, const Colouring& colouring, std::uint32_t limit, CountRange range) {
    const Transfer transfer = colouring.transfer;
    double length = cycle_of(colouring), phase = colouring.phase;
    if (transfer == Transfer::stretched) {
        length *= std::max(range.most - range.least, 1U) / kf_entries;
        phase -= range.least / length;
    }
    const double first_place = (phase - std::floor(phase)) * Palette::cycle_length;
    if (transfer != Transfer::count && transfer != Transfer::stretched && !is_by_distance(transfer)) {
        Palette ramp{Palette::Kind::ramp};
        extend_ramp(ramp, cycle, 0, std::int64_t{256} * limit, [&](std::int64_t level) {
            return first_place +
                   transferred(transfer, static_cast<double>(level) / 256) * Palette::cycle_length / length;
        });
        return ramp;
    }
    cycle.kind = Palette::Kind::even;
    cycle.step = fixed_point(1 / (256 * length));
    cycle.phase = fixed_point(phase);
    if (!is_by_distance(transfer)) return cycle;
    cycle.transfer = transfer;
    cycle.rate = static_cast<float>(Palette::cycle_length / length);
    cycle.first_place = static_cast<float>(first_place);
    cycle.most_nearness =
        static_cast<float>(transfer == Transfer::distance_or_count ? length / kf_entries : kf_entries);
    return cycle;
}

}  // namespace

void extend_ramp(Palette& ramp, const Palette& cycle, std::int64_t first, std::int64_t end,
                 const std::function<double(std::int64_t)>& place_at) {
    constexpr double most_steps = 1 << 20, least_stride = 4;
    const double stride = std::max((place_at(end) - place_at(first)) / most_steps, least_stride);
    for (std::int64_t start = first, length = 1; start < end;) {
        const double place = place_at(start);
        ramp.ramp_starts.push_back(start);
        ramp.colours.push_back(cycle.colours[static_cast<std::size_t>(place) % Palette::cycle_length]);
        // Neighbouring steps are about as long, so a step's length is sought from that of the last.
        const auto is_too_long = [&] { return place_at(std::min(start + length, end)) - place > stride; };
        while (start + length < end && !is_too_long()) length += length / 4 + 1;
        while (length > 1 && is_too_long()) length -= length / 4 + (length < 4 ? 1 : 0);
        start += length;
    }
}

std::vector<Colour> keys_of(const std::string& palette) {
    constexpr std::size_t count = 128;
    const Palette whole = make_palette({.palette = palette, .cycle = 1}, count, {});
    std::vector<Colour> keys;
    for (std::size_t i = 0; i < count; ++i) {
        const auto step = std::ranges::upper_bound(whole.ramp_starts, static_cast<std::int64_t>(256 * i));
        keys.push_back(whole.colours[whole.kind == Palette::Kind::ramp ? step - whole.ramp_starts.begin() - 1
                                                                       : i * Palette::cycle_length / count]);
    }
    return keys;
}

double cycle_of(const Colouring& colouring) {
    constexpr std::array<double, transfer_names.size()> usual{kf_entries, 32, 8,  4,   kf_entries, 256,
                                                              kf_entries, 10, 32, 0.5, 0.1,        4};
    return colouring.cycle.value_or(usual.at(static_cast<std::size_t>(colouring.transfer)));
}

Quantiles Quantiles::of(std::span<const std::uint32_t> counts) {
    Quantiles found{counts.front()};
    for (std::size_t i = 0; i < found.upper.size(); ++i)
        found.upper.at(i) = counts[counts.size() * upper_percents.at(i) / 100];
    return found;
}

std::vector<std::string> palette_names() {
    std::vector<std::string> names;
    for (const Gradient& gradient : gradients()) names.emplace_back(gradient.name);
    names.emplace_back("classic");
    return names;
}

bool is_classic(const Colouring& colouring) {
    return colouring.colours.empty() && colouring.palette == "classic";
}

bool is_fitted(const Colouring& colouring) {
    return !colouring.cycle && colouring.transfer == Transfer::count && !is_classic(colouring);
}

Palette make_palette(const Colouring& colouring, std::uint32_t limit, const Quantiles& quantiles, CountRange range) {
    if (is_classic(colouring)) return classic_ramp(limit);
    Palette palette = colouring.colours.empty()
                          ? cycle_through(std::ranges::find(gradients(), colouring.palette, &Gradient::name)->stops)
                          : cycle_between(colouring.colours);
    if (!is_fitted(colouring)) return following_transfer(std::move(palette), colouring, limit, range);
    const auto shift = static_cast<std::ptrdiff_t>(fixed_point(colouring.phase) >> (64 - Palette::cycle_bits));
    std::rotate(palette.colours.begin(), palette.colours.begin() + shift, palette.colours.end());
    // The preview may have missed the lowest counts, so the scale starts somewhat below its least.
    const std::uint32_t median = quantiles.upper[0], spread = median - quantiles.least;
    palette.base = quantiles.least - std::min(quantiles.least, spread / 4 + 2);
    palette.rate = static_cast<float>(median_level / std::max<double>(median - palette.base, median_level));
    for (std::size_t i = 0; i < Palette::segment_count; ++i) {
        const auto from = static_cast<float>(quantiles.upper.at(i) - palette.base);
        const auto to = static_cast<float>(quantiles.upper.at(i + 1) - palette.base);
        palette.segments.at(i) = {from, to, std::min(segment_height / std::max(to - from, 1.0F), steepest_slope)};
    }
    return palette;
}

const LightTables& light_tables() {
    static const LightTables tables = [] {
        const auto linear = [](double byte) {
            const double v = byte / 255;
            return std::lround(65535 * (v <= 0.04045 ? v / 12.92 : std::pow((v + 0.055) / 1.055, 2.4)));
        };
        LightTables result{};
        long light = 0;
        for (int byte = 0; byte < 256; ++byte) {
            result.to_linear.at(byte) = static_cast<std::uint16_t>(linear(byte));
            for (const long end = std::min(65536L, linear(byte + 0.5)); light < end; ++light)
                result.from_linear.at(light) = static_cast<std::uint8_t>(byte);
        }
        return result;
    }();
    return tables;
}

}  // namespace lockstep::mandelbrot
