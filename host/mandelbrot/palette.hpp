#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::mandelbrot {

/// sRGB, with red in the low byte and 0 in the high one.
using Colour = std::uint32_t;

/// The table that colours the samples outside the set: a cycle or a ramp.
struct Palette {
    static constexpr std::size_t cycle_length = 1024;

    /// A cycle of `cycle_length` colours, or one for each step of a ramp.
    std::vector<Colour> colours;
    /// For a ramp, the count at which each step starts, in 256ths. The first is 0. Empty for a cycle.
    std::vector<std::int64_t> ramp_starts;

    [[nodiscard]] bool cyclic() const { return ramp_starts.empty(); }
};

/// The first is the default.
std::vector<std::string> palette_names();

/// `limit` is the iteration limit, over which a ramp is spread.
Palette make_palette(std::string_view name, std::uint32_t limit);

/// Between sRGB bytes and 16-bit linear light, in which samples are averaged.
struct LightTables {
    std::array<std::uint16_t, 256> to_linear;
    std::array<std::uint8_t, 65536> from_linear;
};

const LightTables& light_tables();

}  // namespace lockstep::mandelbrot
