#include "life/growth_watch.hpp"

#include "io/text.hpp"
#include "os/system.hpp"
#include "runtime/device.hpp"

#include <fmt/core.h>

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

GrowthWatch::GrowthWatch(const Universe& universe, std::uint64_t generations, const runtime::Device* device)
    : first_(universe.generation()), generations_(generations),
      memory_(std::max<std::uint64_t>(os::memory_limit(), device != nullptr ? device->info().global_memory_bytes : 0)) {
}

std::optional<std::string> GrowthWatch::objection(Universe& universe) {
    // A forecast needs an area that has grown faster than its side for long, and must be far past the memory.
    constexpr double least_exponent = 1.5, least_tiles = 1024, least_excess = 4;
    const std::uint64_t done = universe.generation() - first_;
    const auto now = static_cast<double>(done);
    if (!universe.automaton().grid.is_plane() || done == 0 || universe.hashed_generations() > done / 2 ||
        (!samples_.empty() && now < 2 * samples_.back().generations) || done > generations_ / 2)
        return std::nullopt;
    const double tiles = std::max(tiles_held(universe), 1.0);
    samples_.push_back({now, tiles});
    if (samples_.size() < 3 || tiles < least_tiles) return std::nullopt;

    double exponent = 2;
    for (std::size_t i = samples_.size() - 2; i < samples_.size(); ++i) {
        const Sample &from = samples_[i - 1], &to = samples_[i];
        exponent = std::min(exponent, std::log(to.tiles / from.tiles) / std::log(to.generations / from.generations));
    }
    if (exponent < least_exponent) return std::nullopt;
    const double bytes = 2 * tiles * static_cast<double>(Cells(universe.automaton().rule.states).tile_bytes());
    const double lasting = now * std::pow(least_excess * static_cast<double>(memory_) / bytes, 1 / exponent);
    if (lasting >= static_cast<double>(generations_)) return std::nullopt;
    return fmt::format("stopped at generation {}: under {} the pattern explodes, and at this rate it would fill the "
                       "memory within {} generations; run fewer, or on a bounded --grid WxH{}",
                       universe.generation(), universe.automaton().name(),
                       io::with_commas(static_cast<std::uint64_t>(lasting)),
                       universe.automaton().rule.range == 1 ? ", or a regular pattern with --algorithm hashlife" : "");
}

}  // namespace lockstep::life
