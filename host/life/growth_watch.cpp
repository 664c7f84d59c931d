#include "life/growth_watch.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "os/system.hpp"

#include <algorithm>
#include <cmath>

namespace lockstep::life {
namespace {

/// Larger than Life holds the whole of the bounding box.
double tiles_held(Universe& universe) {
    if (universe.automaton().rule.range == 1) return static_cast<double>(universe.tiles());
    const Box box = universe.count().box.value_or(Box{});
    return static_cast<double>(box.width()) * static_cast<double>(box.height()) / (Cells::tile_side * Cells::tile_side);
}

}  // namespace

GrowthWatch::GrowthWatch(const Universe& universe, std::uint64_t generations, runtime::Target target)
    : first_(universe.generation()), generations_(generations),
      memory_(std::max<std::uint64_t>(os::memory_limit(), target.memory_bytes())) {}

std::optional<SystemError> GrowthWatch::objection(Universe& universe) {
    // A forecast needs an area that has grown much faster than its side while the generations doubled twice, and must
    // be far past the memory. A run that has been quick so far can go on for a better one.
    constexpr double least_exponent = 1.5, least_tiles = 256, least_excess = 4, least_seconds = 1;
    const std::uint64_t done = universe.generation() - first_;
    const auto now = static_cast<double>(done);
    if (!universe.automaton().grid.is_plane() || done == 0 || done > generations_ / 2 ||
        (!samples_.empty() && now < 1.2 * samples_.back().generations))
        return std::nullopt;
    const double tiles = std::max(tiles_held(universe), 1.0);
    samples_.push_back({now, tiles});
    // HashLife's memory does not follow the area, and has a limit of its own.
    if (tiles < least_tiles || universe.clock().seconds() < least_seconds || universe.is_hashing()) return std::nullopt;

    double exponent = 2;
    auto to = samples_.rbegin();
    for (int doubling = 0; doubling < 2; ++doubling) {
        const auto from = std::find_if(
            to, samples_.rend(), [&](const Sample& earlier) { return 2 * earlier.generations <= to->generations; });
        if (from == samples_.rend()) return std::nullopt;
        exponent =
            std::min(exponent, std::log(to->tiles / from->tiles) / std::log(to->generations / from->generations));
        to = from;
    }
    if (exponent < least_exponent) return std::nullopt;
    const double bytes = 2 * tiles * static_cast<double>(Cells(universe.automaton().rule.states).tile_bytes());
    const double lasting = now * std::pow(least_excess * static_cast<double>(memory_) / bytes, 1 / exponent);
    if (lasting >= static_cast<double>(generations_)) return std::nullopt;
    return system_failure(
        "stopped at generation {}: under {} the pattern explodes, and at this rate it would fill the memory within {} "
        "generations; run fewer, or on a bounded [:grid=WxH:]{}",
        universe.generation(), universe.automaton().name(), io::with_commas(static_cast<std::uint64_t>(lasting)),
        universe.automaton().rule.range == 1 ? format_message(", or a regular pattern with [:algorithm=hashlife:]")
                                             : "");
}

}  // namespace lockstep::life
