#pragma once

#include "mandelbrot/fractal.hpp"

#include <functional>
#include <span>

namespace lockstep::mandelbrot {

/// The table that colours the samples outside the set, and how a count finds its place in it.
struct Palette {
    static constexpr int cycle_bits = 12;
    static constexpr std::size_t cycle_length = std::size_t{1} << cycle_bits;
    static constexpr std::size_t segment_count = 8;

    /// A piece of a histogram equalisation: between two counts above the base, a fitted cycle turns by `slope` more
    /// places for each count.
    struct Segment {
        float from = 0, to = 0, slope = 0;
    };

    enum class Kind {
        fitted,  ///< a cycle, which turns with about the logarithm of (count - base) * rate, plus the segments
        even,    ///< a cycle, which turns by `step` for each 256th of a count
        ramp,    ///< steps that each start at a count
    };

    Kind kind = Kind::fitted;
    std::vector<Colour> colours;  ///< `cycle_length` of them, or one for each step of a ramp
    std::uint32_t base = 0;
    float rate = 1;
    std::array<Segment, segment_count> segments;
    std::uint64_t step = 0, phase = 0;      ///< in 2^-64ths of a turn
    std::vector<std::int64_t> ramp_starts;  ///< in 256ths of a count; the first is 0
    /// An even palette may follow the distance. It then starts at `first_place`, and turns by `rate` places for each
    /// unit of the transfer. `distance_or_count` follows the count above `most_nearness`.
    Transfer transfer = Transfer::count;
    float first_place = 0, most_nearness = 0;

    void serialize(auto& archive) {
        archive(kind, colours, base, rate, segments, step, phase, ramp_starts, transfer, first_place, most_nearness);
    }
};

/// The lowest and the highest count of a picture's pixels that escape.
struct CountRange {
    std::uint32_t least = 0, most = 0;
};

/// The quantiles of the counts of a view's samples that escape.
struct Quantiles {
    std::uint32_t least = 0;
    std::array<std::uint32_t, Palette::segment_count + 1> upper{};  ///< quantiles, from the median up

    /// The quantiles of counts that are in rising order.
    static Quantiles of(std::span<const std::uint32_t> counts);
};

/// The built-in palettes. The first is the default.
std::vector<std::string> palette_names();

/// Whether the palette is the one ramp among the built-in cycles.
bool is_classic(const Colouring& colouring);
/// Whether the palette depends on the quantiles of the counts.
bool is_fitted(const Colouring& colouring);

/// The colouring's `cycle`, or one that suits its transfer.
double cycle_of(const Colouring& colouring);

/// The palette of a valid colouring. `limit` is the iteration limit, over which the classic ramp is spread. Only the
/// transfer `stretched` needs `range`.
Palette make_palette(const Colouring& colouring, std::uint32_t limit, const Quantiles& quantiles,
                     CountRange range = {});

/// Adds steps to a ramp, so that from the level `first` up to `end` it has the colours of `cycle` at `place_at(level)`,
/// which must never fall. A level is a 256th of a count.
void extend_ramp(Palette& ramp, const Palette& cycle, std::int64_t first, std::int64_t end,
                 const std::function<double(std::int64_t)>& place_at);

/// Evenly spaced colours of a built-in palette.
std::vector<Colour> keys_of(const std::string& palette);

/// Conversions between sRGB bytes and 16-bit linear light, in which samples are averaged.
struct LightTables {
    std::array<std::uint16_t, 256> to_linear;
    std::array<std::uint8_t, 65536> from_linear;
};

const LightTables& light_tables();

}  // namespace lockstep::mandelbrot
