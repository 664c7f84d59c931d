#include "mandelbrot/zoom/compositor.hpp"

#include "formula/elementary.hpp"
#include "mandelbrot/palette.hpp"

#include <algorithm>
#include <cmath>
#include <future>
#include <numbers>
#include <thread>

namespace lockstep::mandelbrot::zoom {
namespace {

constexpr int depth_bits = 24;  // after the point
constexpr int weight_bits = 5, whole = 1 << weight_bits;
constexpr int channel_bits = 21;
constexpr std::uint64_t ones = 1 | std::uint64_t{1} << channel_bits | std::uint64_t{1} << 2 * channel_bits;
constexpr std::uint64_t channels = 0xffff * ones;
/// A ring is loaded twice: from this level up while it is near the middle, and whole when it nears the edge.
constexpr int inner_level = 2;

int level_to_load(int finest) {
    return finest < inner_level ? 0 : inner_level;
}

std::int64_t fixed(double octaves) {
    return std::llround(std::ldexp(octaves, depth_bits));
}

std::uint64_t blend(std::uint64_t a, std::uint64_t b, std::uint64_t weight) {
    return (a * (whole - weight) + b * weight + whole / 2 * ones) >> weight_bits & channels;
}

std::vector<std::uint64_t> halved(const std::vector<std::uint64_t>& fine, std::size_t fine_columns) {
    std::vector<std::uint64_t> coarse;
    coarse.reserve(fine.size() / 4);
    for (std::size_t row = 0; row < fine.size(); row += 2 * fine_columns) {
        for (std::size_t i = row, j = row + fine_columns; i < row + fine_columns; i += 2, j += 2)
            coarse.push_back((fine[i] + fine[i + 1] + fine[j] + fine[j + 1] + 2 * ones) >> 2 & channels);
    }
    return coarse;
}

/// Calls `work(first, end)` on parts of 0 to `count`, a thread for each.
template <class Work>
void in_parallel(std::size_t count, const Work& work) {
    const std::size_t threads =
        std::clamp<std::size_t>(count >> 16, 1, std::max(std::thread::hardware_concurrency(), 1U));
    std::vector<std::future<void>> others;
    for (std::size_t i = 1; i < threads; ++i)
        others.push_back(std::async(std::launch::async, work, count * i / threads, count * (i + 1) / threads));
    work(0, count / threads);
    for (auto& other : others) other.get();
}

}  // namespace

Compositor::Compositor(const View& view, const ExponentialMap& map, const RingStore& store)
    : map_(map), store_(store), places_(std::size_t{view.width} * view.height) {
    using formula::elementary;
    using formula::Operation;
    const double width = view.width, height = view.height;
    in_parallel(places_.size(), [&](std::size_t first, std::size_t end) {
        for (std::size_t i = first; i < end; ++i) {
            const std::size_t row = i / view.width, column = i % view.width;
            const double right = static_cast<double>(column) - width / 2, up = height / 2 - static_cast<double>(row);
            const double turns = elementary(Operation::atan2, up, right) / (2 * std::numbers::pi);
            const double squared = std::max(right * right + up * up, 1.0) / (height * height);
            places_[i] = {static_cast<std::uint32_t>(std::llround(std::ldexp(turns, 32))),
                          static_cast<std::int32_t>(fixed(-elementary(Operation::log2, squared) / 2))};
        }
    });
}

std::uint64_t Compositor::bytes_needed(const View& view, const ExponentialMap& map, double remaining) {
    std::uint64_t bytes = sizeof(Polar) * view.width * view.height;
    for (std::uint32_t ring = map.first_ring(remaining); ring <= map.last_ring(remaining); ++ring) {
        const int loaded = level_to_load(map.finest_level(ring, remaining));
        for (int level = std::max(loaded, map.rendered_level(ring)); level <= map.last_level(); ++level)
            bytes += sizeof(Light) * map.columns(level) * map.rows(level);
    }
    const Ring largest = map.ring(0);  // while it is being loaded
    return bytes + (sizeof(io::Rgb) + sizeof(Light)) * largest.columns * largest.rows;
}

Compositor::Levels Compositor::load(std::uint32_t ring, int finest) const {
    const io::Picture picture = store_.load(ring);
    const auto& to_linear = light_tables().to_linear;
    const auto light = [&](std::size_t i) { return Light{to_linear[static_cast<std::uint8_t>(picture.samples[i])]}; };
    const int painted = map_.last_painted_level(ring);
    Levels levels(map_.last_level() + 1);
    std::size_t first = 0;
    for (int level = map_.rendered_level(ring); level <= painted; ++level) {
        const std::size_t end = first + 3 * std::size_t{map_.columns(level)} * map_.rows(level);
        if (level >= finest || level == painted) {
            levels[level].reserve((end - first) / 3);
            for (std::size_t i = first; i < end; i += 3)
                levels[level].push_back(light(i) | light(i + 1) << channel_bits | light(i + 2) << 2 * channel_bits);
        }
        first = end;
    }
    for (int level = painted; level < map_.last_level(); ++level) {
        levels[level + 1] = halved(levels[level], map_.columns(level));
        if (level < finest) levels[level] = std::vector<Light>();
    }
    return levels;
}

std::vector<Compositor::MipLevel> Compositor::mip_levels_for(double remaining) {
    const std::uint32_t first = map_.first_ring(remaining);
    rings_.erase(rings_.begin(), rings_.lower_bound(first));
    std::vector<MipLevel> mip_levels;
    for (int level = 0; level <= map_.last_level(); ++level)
        mip_levels.push_back({map_.columns(level), map_.rows(level)});
    for (std::uint32_t ring = first; ring <= map_.last_ring(remaining); ++ring) {
        const int finest = map_.finest_level(ring, remaining);
        Levels& levels = rings_[ring];
        if (levels.empty() || levels[finest].empty()) levels = load(ring, level_to_load(finest));
        for (int level = finest; level <= map_.last_level(); ++level) {
            for (std::size_t row = 0; row < levels[level].size(); row += map_.columns(level))
                mip_levels[level].rows.push_back(&levels[level][row]);
        }
    }
    return mip_levels;
}

/// `depth` counts from the first ring's outer edge. Samples lie in the middles of their cells.
Compositor::Light Compositor::MipLevel::at(std::uint32_t angle, std::int64_t depth) const {
    const std::int64_t x = (angle * columns >> (32 - weight_bits)) + whole / 2;
    const std::int64_t y = (depth * rows_a_ring >> (depth_bits - weight_bits)) - whole / 2;
    const std::int64_t after = x >> weight_bits;
    const std::int64_t left = after == 0 ? columns - 1 : after - 1, right = after == columns ? 0 : after;
    const Light *outer = rows[y >> weight_bits], *inner = rows[(y >> weight_bits) + 1];
    return blend(blend(outer[left], outer[right], x & (whole - 1)), blend(inner[left], inner[right], x & (whole - 1)),
                 y & (whole - 1));
}

void Compositor::compose(double remaining, std::span<io::Rgb> pixels) {
    const std::vector<MipLevel> mip_levels = mip_levels_for(remaining);
    const std::int64_t unit_depth = fixed(map_.depth(remaining) - map_.first_ring(remaining));
    const std::int64_t unit_level = fixed(map_.unit_level()), last_level = fixed(map_.last_level());
    const auto& from_linear = light_tables().from_linear;
    in_parallel(places_.size(), [&](std::size_t first, std::size_t end) {
        for (std::size_t i = first; i < end; ++i) {
            const auto [angle, depth] = places_[i];
            const std::int64_t level = std::clamp<std::int64_t>(unit_level + depth, 0, last_level);
            const MipLevel* mip_level = &mip_levels[level >> depth_bits];
            Light light = mip_level[0].at(angle, unit_depth + depth);
            if (const std::int64_t weight = level >> (depth_bits - weight_bits) & (whole - 1); weight != 0)
                light = blend(light, mip_level[1].at(angle, unit_depth + depth), weight);
            pixels[i] = {from_linear[light & 0xffff], from_linear[light >> channel_bits & 0xffff],
                         from_linear[light >> 2 * channel_bits]};
        }
    });
}

}  // namespace lockstep::mandelbrot::zoom
