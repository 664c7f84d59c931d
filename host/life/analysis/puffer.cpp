#include "life/analysis/puffer.hpp"

#include <algorithm>
#include <numeric>

namespace lockstep::life::analysis {
namespace {

/// A generation as the objects that are periodic on their own, and the rest.
struct EngineAndDebris {
    CellList engine;
    std::vector<Catalogue::Cluster> debris;

    EngineAndDebris(Catalogue& catalogue, CellList cells) : engine(std::move(cells)) {
        constexpr std::uint64_t longest_period = 128;
        // Some oscillators, such as the pentadecathlon, have phases that fall into distant pieces.
        for (const int distance : {2, 8}) {
            std::vector<Point> rest;
            for (const CellList& part : parts_of(engine, engine, distance)) {
                if (auto cluster = catalogue.find(part, longest_period))
                    debris.push_back(std::move(*cluster));
                else
                    rest.insert(rest.end(), part.begin(), part.end());
            }
            engine = in_order(std::move(rest));
        }
    }

    /// The objects right beside the engine are its own escorts and exhaust.
    [[nodiscard]] bool has_clear_way(const Puffer& puffer) const {
        const std::int64_t margin = 16 + std::max(std::abs(puffer.displacement.x), std::abs(puffer.displacement.y));
        const Box box = box_of(engine).grown(margin, margin);
        const Track track(box, puffer.displacement, static_cast<std::int64_t>(puffer.period));
        return std::ranges::none_of(debris, [&](const Catalogue::Cluster& object) {
            return !Track(box.grown(8, 8)).meets(Track(object.box())) && track.meets(object.track());
        });
    }
};

/// Whether `before` comes back further on, `period` generations after `start`. It steps the plane up to there.
std::optional<Puffer> puffer_of_period(Catalogue& catalogue, const EngineAndDebris& before, SerialPlane& plane,
                                       std::uint64_t start, std::uint64_t period, const runtime::Progress& progress) {
    for (; plane.generation() < start + period; plane.step()) {
        if (plane.generation() % 32 == 0) progress.report(1);
    }
    const EngineAndDebris after(catalogue, plane.cells());
    if (after.engine.size() != before.engine.size()) return std::nullopt;
    Puffer puffer{period, {after.engine[0].x - before.engine[0].x, after.engine[0].y - before.engine[0].y}};
    if (puffer.displacement == Point{} || after.engine != moved(before.engine, puffer.displacement) ||
        !after.has_clear_way(puffer))
        return std::nullopt;
    puffer.emits = catalogue.gains(before.debris, after.debris);
    return puffer.emits.empty() ? std::nullopt : std::optional(puffer);
}

}  // namespace

std::optional<Puffer> find_puffer(Catalogue& catalogue, const SerialPlane& plane, std::uint64_t growth_period,
                                  const runtime::Progress& progress) {
    const EngineAndDebris before(catalogue, plane.cells());
    if (before.engine.empty()) return std::nullopt;
    SerialPlane later = plane;
    std::optional<Puffer> puffer;
    for (std::uint64_t turns = 1; turns <= 4 && !puffer; turns *= 2)
        puffer = puffer_of_period(catalogue, before, later, plane.generation(), turns * growth_period, progress);
    if (!puffer) return std::nullopt;

    // Oscillators among the debris make the population's period a multiple of the engine's.
    std::uint64_t common = std::gcd(puffer->period, std::gcd(puffer->displacement.x, puffer->displacement.y));
    for (const auto& [apgcode, count] : puffer->emits) common = std::gcd(common, count);
    later = plane;
    for (std::uint64_t parts = common; parts > 1; --parts) {
        if (common % parts != 0) continue;
        if (auto shorter =
                puffer_of_period(catalogue, before, later, plane.generation(), puffer->period / parts, progress))
            return shorter;
    }
    return puffer;
}

}  // namespace lockstep::life::analysis
