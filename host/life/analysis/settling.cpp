#include "life/analysis/settling.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace lockstep::life::analysis {
namespace {

/// The shortest period of the changes comes from the failure function of Knuth, Morris and Pratt.
std::optional<std::int64_t> periodic_growth(std::span<const std::uint32_t> populations) {
    const auto change = [&](std::size_t i) { return populations[i + 1] - populations[i]; };
    const std::size_t count = populations.size() - 1;
    std::vector<std::size_t> borders(count);
    for (std::size_t i = 1, border = 0; i < count; ++i) {
        while (border != 0 && change(i) != change(border)) border = borders[border - 1];
        if (change(i) == change(border)) ++border;
        borders[i] = border;
    }
    const std::size_t period = count - borders.back();
    if (2 * period > count) return std::nullopt;
    return std::int64_t{populations[period]} - populations[0];
}

/// The clusters have been apart for `watched` generations.
bool any_will_meet(const std::vector<Catalogue::Cluster>& clusters, std::int64_t watched) {
    for (const auto& ship : clusters) {
        if (!ship.orbit().moves()) continue;
        const Track track = ship.track();
        for (const auto& other : clusters) {
            const bool seen_to_stay_apart = track.keeps_pace_with(other.entry->track) &&
                                            std::lcm(ship.orbit().period(), other.orbit().period()) <= watched;
            if (!seen_to_stay_apart && track.meets(other.track())) return true;
        }
    }
    return false;
}

}  // namespace

/// Runs the ash's population backwards, for as long as the pattern's was the same.
std::uint64_t Ash::lifespan(const PopulationAt& population) const {
    std::map<std::size_t, std::vector<std::uint64_t>> cycles;  // by period
    for (const auto& cluster : clusters) {
        const auto& phases = cluster.orbit().phases;
        auto& cycle = cycles.try_emplace(phases.size(), phases.size()).first->second;
        for (std::size_t i = 0; i < phases.size(); ++i) cycle[i] += phases[i].size();
    }
    for (std::uint64_t back = 1; back <= generation; ++back) {
        std::uint64_t expected = 0;
        for (const auto& [period, cycle] : cycles) expected += cycle[(period - back % period) % period];
        if (population(generation - back) != expected) return generation - back + 1;
    }
    return 0;
}

Settling::Settling(Catalogue& catalogue, const CellList& cells, const Bounds& bounds)
    : catalogue_(catalogue), bounds_(bounds),
      plane_(catalogue.rule(), cells), populations_{static_cast<std::uint32_t>(cells.size())} {}

bool Settling::advance(const runtime::Progress& progress) {
    const std::uint64_t start = plane_.generation();
    const bool is_last = start == bounds_.generations;
    const std::uint64_t length =
        is_last ? Bounds::max_period
                : std::min(std::clamp<std::uint64_t>(start / 4, 32, Bounds::max_period), bounds_.generations - start);
    const CellList cells = plane_.cells();
    plane_.restart_envelope();
    while (plane_.generation() < start + length) {
        plane_.step();
        populations_.push_back(static_cast<std::uint32_t>(plane_.population()));
        if (plane_.population() > bounds_.population || plane_.tiles() > Bounds::max_tiles ||
            plane_.work() > bounds_.work)
            return false;
        if (plane_.generation() % 32 == 0)
            progress.report(static_cast<double>(start) / static_cast<double>(bounds_.generations + 1));
    }
    growth_ = periodic_growth(std::span(populations_).last(length + 1));
    // A gun's population has the common multiple of its own period and its ships'.
    if (!growth_ && length == Bounds::max_period && start > length)
        growth_ = periodic_growth(std::span(populations_).last(std::min(start * 3 / 4, 16 * length)));
    // Ash with several long periods has no short period of its own, and is found only in the longest stretches.
    if (growth_ == 0 || length == Bounds::max_period) ash_ = ash_of(cells, start);
    return !ash_ && !is_last;
}

std::optional<Ash> Settling::ash_of(const CellList& cells, std::uint64_t generation) {
    const std::uint64_t watched = plane_.generation() - generation;
    Ash ash{generation};
    for (const CellList& part : parts_of(cells, plane_.envelope(), 2)) {
        auto cluster = catalogue_.find(part, watched);
        if (!cluster) return std::nullopt;
        ash.clusters.push_back(std::move(*cluster));
    }
    if (any_will_meet(ash.clusters, static_cast<std::int64_t>(watched))) return std::nullopt;
    return ash;
}

}  // namespace lockstep::life::analysis
