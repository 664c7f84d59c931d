#include "life/analysis/analysis.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "life/analysis/apgcode.hpp"
#include "life/analysis/gun.hpp"
#include "life/analysis/settling.hpp"

#include <algorithm>
#include <numeric>

namespace lockstep::life::analysis {
namespace {

std::vector<ObjectCount> commonest_first(const std::map<std::string, std::uint64_t>& counts) {
    std::vector<ObjectCount> list;
    list.reserve(counts.size());
    for (const auto& [apgcode, count] : counts) list.push_back({apgcode, count});
    std::ranges::stable_sort(list, std::greater(), &ObjectCount::count);
    return list;
}

std::uint64_t total_of(const std::vector<ObjectCount>& counts) {
    std::uint64_t total = 0;
    for (const ObjectCount& entry : counts) total += entry.count;
    return total;
}

/// Runs the ash's population backwards, for as long as the pattern's was the same.
std::uint64_t lifespan_of(const Ash& ash, const std::vector<std::uint32_t>& populations) {
    std::map<std::size_t, std::vector<std::uint64_t>> cycles;  // by period
    for (const auto& cluster : ash.clusters) {
        const auto& phases = cluster.orbit().phases;
        auto& cycle = cycles.try_emplace(phases.size(), phases.size()).first->second;
        for (std::size_t i = 0; i < phases.size(); ++i) cycle[i] += phases[i].size();
    }
    for (std::uint64_t back = 1; back <= ash.generation; ++back) {
        std::uint64_t expected = 0;
        for (const auto& [period, cycle] : cycles) expected += cycle[(period - back % period) % period];
        if (populations[ash.generation - back] != expected) return ash.generation - back + 1;
    }
    return 0;
}

/// The population can be periodic a little before the cells are.
std::uint64_t first_generation_of(const Ash& ash, SerialPlane plane, std::uint64_t lifespan,
                                  const runtime::Progress& progress) {
    const auto is_there = [&](const Catalogue::Cluster& cluster) {
        const CellList cells = cluster.orbit().at(static_cast<std::int64_t>(plane.generation() - ash.generation));
        return std::ranges::all_of(moved(cells, cluster.corner), [&](Point cell) { return plane.is_alive(cell); });
    };
    for (; plane.generation() < lifespan || !std::ranges::all_of(ash.clusters, is_there); plane.step()) {
        if (plane.generation() % 32 == 0) progress.report(1);
    }
    return plane.generation();
}

std::optional<std::uint64_t> common_period(const Ash& ash, bool of_ships) {
    std::int64_t common = 1;
    for (const auto& cluster : ash.clusters) {
        const std::int64_t period = cluster.orbit().period();
        if (cluster.orbit().moves() == of_ships &&
            __builtin_mul_overflow(common, period / std::gcd(common, period), &common))
            return std::nullopt;
    }
    return common;
}

void describe_ash(Analysis& analysis, const Ash& ash, const Catalogue& catalogue) {
    std::map<std::string, std::uint64_t> counts;
    for (const auto& cluster : ash.clusters) {
        for (const std::string& code : catalogue.apgcodes(cluster)) ++counts[code];
        if (!cluster.orbit().moves()) analysis.ash = cluster.box().joined(analysis.ash.value_or(cluster.box()));
    }
    analysis.census = commonest_first(counts);
    analysis.kind = counts.empty() ? Kind::dies : Kind::settles;
    if (counts.empty()) return;
    analysis.period = common_period(ash, !analysis.ash);
    const auto& first = ash.clusters.front();
    const auto keeps_pace = [&](const auto& cluster) { return cluster.track().keeps_pace_with(first.track()); };
    if (analysis.generation != 0 || !std::ranges::all_of(ash.clusters, keeps_pace)) return;
    analysis.kind = first.orbit().moves()   ? Kind::spaceship
                    : analysis.period == 1U ? Kind::still_life
                                            : Kind::oscillator;
    if (!first.orbit().moves() || !analysis.period) return;
    const auto turns = static_cast<std::int64_t>(*analysis.period) / first.orbit().period();
    analysis.displacement = {turns * first.orbit().displacement.x, turns * first.orbit().displacement.y};
}

/// The marks and trails of a History or Super form have no effect on them.
CellList live_cells_of(const Pattern& pattern) {
    constexpr unsigned boundary = 6;
    std::vector<Point> cells;
    pattern.cells.for_each([&](Point cell, unsigned state) {
        if (state == boundary) {
            throw input_error("an analysis cannot follow the boundary cell (state 6) at ({}, {}), which kills its "
                              "neighbours under {}; erase such cells",
                              cell.x, cell.y, pattern.automaton.name());
        }
        if (state % 2 == 1) cells.push_back(cell);
    });
    return in_order(std::move(cells));
}

Analysis analyze_cells(const RuleTable& rule, const CellList& cells, std::uint64_t generations,
                       const runtime::Progress& progress) {
    Catalogue catalogue(rule);
    Settling settling(catalogue, cells, {generations, std::max<std::uint64_t>(1'000'000, 4 * cells.size())});
    while (settling.advance(progress)) {
        if (settling.growth().value_or(0) <= 0) continue;
        const double done = static_cast<double>(settling.plane().generation()) / static_cast<double>(generations);
        if (const auto gun = find_gun(catalogue, settling.plane(), progress.part(done, done))) {
            return {.kind = Kind::gun,
                    .generation = settling.plane().generation(),
                    .period = gun->period,
                    .emits = commonest_first(gun->emits),
                    .ash = gun->box};
        }
    }
    const auto& ash = settling.ash();
    if (!ash) return {.generation = std::min(generations, settling.plane().generation())};
    const std::uint64_t lifespan = lifespan_of(*ash, settling.populations());
    Analysis analysis{.generation = first_generation_of(*ash, {rule, cells}, lifespan, progress), .lifespan = lifespan};
    describe_ash(analysis, *ash, catalogue);
    return analysis;
}

}  // namespace

std::string_view to_string(Kind kind) {
    constexpr std::array names{"dies", "still life", "oscillator", "spaceship", "gun", "settles", "unresolved"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string Analysis::summary() const {
    const std::string every = period ? io::with_commas(*period) : "above 2^63";
    const std::string from = io::with_commas(generation);
    const Point by = displacement.value_or(Point{});
    switch (kind) {
    case Kind::dies: return fmt::format("dies at generation {}", from);
    case Kind::still_life: return "a still life";
    case Kind::oscillator: return fmt::format("an oscillator of period {}", every);
    case Kind::spaceship: return fmt::format("a spaceship of period {}, which moves by ({}, {})", every, by.x, by.y);
    case Kind::gun:
        return fmt::format("a gun of period {}, which emits {} a period", every, io::counted(total_of(emits), "ship"));
    case Kind::settles:
        return fmt::format("settles at generation {} into {}", from, io::counted(total_of(census), "object"));
    case Kind::unresolved: break;
    }
    return fmt::format("unresolved: it has not settled by generation {}", from);
}

Analysis analyze(const Start& start, std::uint64_t generations, const runtime::Progress& progress) {
    const runtime::Stopwatch stopwatch;
    const Pattern& pattern = start.pattern;
    const Rule& rule = pattern.automaton.rule.base ? *pattern.automaton.rule.base : pattern.automaton.rule;
    check_rule(rule, "an analysis");
    if (!pattern.automaton.grid.is_plane()) {
        throw input_error("an analysis needs the unbounded plane, and {} has a bounded grid; choose the plane as the "
                          "grid ([:grid=plane:])",
                          pattern.automaton.name());
    }
    if (generations > Analysis::max_generations)
        throw input_error("an analysis cannot follow {} generations; the limit is 1e8", generations);
    const Population population = start.soup ? start.soup->width * start.soup->height : pattern.count().population;
    if (population > Analysis::max_population) {
        throw input_error("an analysis cannot start from {} cells; the limit is {}", io::with_commas(population.str()),
                          io::with_commas(Analysis::max_population));
    }
    pattern.check_generations(generations + Bounds::max_period);
    Pattern expanded = pattern;
    expanded.expand();
    if (start.soup) expanded.cells = soup_cells(*start.soup, pattern.automaton, {});
    Analysis analysis = analyze_cells(RuleTable(rule), live_cells_of(expanded), generations, progress);
    for (auto* const list : {&analysis.census, &analysis.emits}) {
        for (ObjectCount& object : *list) object.name = common_name(rule, object.apgcode);
    }
    analysis.generation += pattern.generation;
    if (analysis.lifespan) *analysis.lifespan += pattern.generation;
    analysis.seconds = stopwatch.seconds();
    return analysis;
}

}  // namespace lockstep::life::analysis
