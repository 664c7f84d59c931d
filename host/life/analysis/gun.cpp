#include "life/analysis/gun.hpp"

#include "life/analysis/settling.hpp"

#include <algorithm>

namespace lockstep::life::analysis {
namespace {

constexpr std::uint64_t max_period_of_emitted_ship = 128;

/// A generation as the ships that are on their own, and the rest.
struct Peeled {
    std::vector<Catalogue::Cluster> ships;
    CellList rest;

    Peeled(Catalogue& catalogue, const CellList& cells) {
        for (const CellList& part : parts_of(cells, cells, 2)) {
            const auto cluster = catalogue.find(part, max_period_of_emitted_ship);
            if (cluster && cluster->orbit().moves())
                ships.push_back(*cluster);
            else
                rest.insert(rest.end(), part.begin(), part.end());
        }
        rest = in_order(std::move(rest));
    }
};

CellList cells_within(CellList cells, const Box& box) {
    std::erase_if(cells, [&](Point cell) { return !box.contains(cell); });
    return cells;
}

/// The box around `core` beyond which no two streams cross, once a ship has left it.
std::optional<Box> box_of_crossings(const std::vector<Catalogue::Cluster>& ships, const Box& core) {
    const auto outside = [&](const Box& box) {
        std::vector<Track> tracks;
        for (const auto& ship : ships) {
            if (!box.contains(ship.box())) tracks.push_back(ship.track());
        }
        return tracks;
    };
    constexpr std::int64_t margin = 32;
    const std::vector<Track> left = outside(core.grown(margin, margin));
    const bool are_parallel = std::ranges::all_of(left, [&](const Track& own) { return own.keeps_pace_with(left[0]); });
    // Orthogonal and diagonal paths from within a box cross no further from it than its two sides together.
    const std::int64_t reach = margin + (are_parallel ? 0 : core.width() + core.height());
    const Box near = core.grown(reach, reach);
    return outside(near).empty() ? std::nullopt : std::optional(near);
}

/// Whether the ships that are not within `inside` keep clear of `core`, of each other, and of the lanes that later
/// ships will fill.
bool all_leave(const std::vector<Catalogue::Cluster>& ships, const Box& core, const Box& inside) {
    std::vector<Track> outside;
    for (const auto& ship : ships) {
        if (inside.contains(ship.box())) continue;
        const Track track = ship.track();
        const auto collides = [&](const Track& other) {
            return !track.keeps_pace_with(other) &&
                   (track.meets(other) || track.nears_line_of(other) || other.nears_line_of(track));
        };
        if (track.meets(Track(core)) || std::ranges::any_of(outside, collides)) return false;
        outside.push_back(track);
    }
    return true;
}

}  // namespace

std::optional<Gun> find_gun(Catalogue& catalogue, SerialPlane plane, const runtime::Progress& progress) {
    const CellList cells = plane.cells();
    const Peeled before(catalogue, cells);
    if (before.rest.empty() || before.ships.empty()) return std::nullopt;
    Gun gun{0, box_of(before.rest)};
    const auto crossings = box_of_crossings(before.ships, gun.box);
    if (!crossings) return std::nullopt;
    const Box& near = *crossings;
    const CellList periodic = cells_within(cells, near);
    do {
        if (++gun.period > Bounds::max_period) return std::nullopt;
        if (gun.period % 32 == 0) progress.report(1);
        plane.step();
    } while (!std::ranges::all_of(periodic, [&](Point cell) { return plane.is_alive(cell); }) ||
             cells_within(plane.cells(), near) != periodic);

    const Peeled after(catalogue, plane.cells());
    if (after.rest != before.rest || box_of_crossings(after.ships, gun.box) != near ||
        !all_leave(after.ships, gun.box, near))
        return std::nullopt;
    gun.emits = catalogue.gains(before.ships, after.ships);
    gun.growth = static_cast<std::int64_t>(plane.population() - cells.size());
    return gun.emits.empty() ? std::nullopt : std::optional(gun);
}

}  // namespace lockstep::life::analysis
