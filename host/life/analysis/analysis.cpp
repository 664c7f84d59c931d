#include "life/analysis/analysis.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "life/analysis/apgcode.hpp"
#include "life/analysis/gun.hpp"
#include "life/analysis/puffer.hpp"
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
        if (cluster.orbit().moves() != of_ships) continue;
        const std::int64_t factor = period / std::gcd(common, period);
        if (factor > std::numeric_limits<std::int64_t>::max() / common) return std::nullopt;
        common *= factor;
    }
    return common;
}

void measure_heat(Analysis& analysis, const Ash& ash) {
    double heat = 0;
    std::size_t cells = 0, stator = 0;
    for (const auto& cluster : ash.clusters) {
        const Orbit& orbit = cluster.orbit();
        const auto common = [](const CellList& a, const CellList& b) {
            CellList both;
            std::ranges::set_intersection(a, b, std::back_inserter(both), ReadingOrder());
            return both;
        };
        CellList always = orbit.phases.front();
        std::size_t deaths = 0;  // in a period there are as many births
        for (std::int64_t time = 0; time < orbit.period(); ++time) {
            deaths += orbit.phases[time].size() - common(orbit.phases[time], orbit.at(time + 1)).size();
            always = common(always, orbit.phases[time]);
        }
        heat += 2 * static_cast<double>(deaths) / static_cast<double>(orbit.period());
        cells += orbit.envelope().size();
        stator += always.size();
    }
    analysis.heat = heat;
    analysis.volatility = static_cast<double>(cells - stator) / static_cast<double>(cells);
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
    if (analysis.kind == Kind::oscillator) measure_heat(analysis, ash);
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

/// The kind `grows`, if the population has risen linearly (degree 1) or quadratically (2) for the later half of the
/// run.
std::optional<Analysis> growth_of(const std::vector<std::uint32_t>& populations, unsigned degree) {
    const std::uint64_t count = populations.size(), half = count / 2;
    const std::uint64_t longest = std::min(count / 8, Bounds::max_period);
    const auto late = [&](std::uint64_t generation) -> std::int64_t { return populations[count - half + generation]; };
    const auto period = period_of_growth(late, degree, longest, half - (degree + 1) * longest);
    if (!period) return std::nullopt;
    const std::int64_t gain = late(*period) - late(0), next_gain = late(2 * *period) - late(*period);
    if (degree == 1 ? gain <= 0 : next_gain <= gain) return std::nullopt;
    return Analysis{.kind = Kind::grows,
                    .generation = count - 1,
                    .period = period,
                    .growth = degree == 1 ? std::optional(gain) : std::nullopt};
}

/// A gun, a puffer, a rake or quadratic growth. Other linear growth may yet end, as when a stream meets a far eater.
std::optional<Analysis> find_endless(Catalogue& catalogue, const Settling& settling,
                                     const runtime::Progress& progress) {
    const SerialPlane& plane = settling.plane();
    if (const auto gun = settling.growth().value_or(0) > 0 ? find_gun(catalogue, plane, progress) : std::nullopt) {
        return Analysis{.kind = Kind::gun,
                        .generation = plane.generation(),
                        .period = gun->period,
                        .emits = commonest_first(gun->emits),
                        .ash = gun->box,
                        .growth = gun->growth};
    }
    const auto linear = growth_of(settling.populations(), 1);
    if (!linear) return plane.generation() < Bounds::max_period ? std::nullopt : growth_of(settling.populations(), 2);
    const auto puffer = find_puffer(catalogue, plane, linear->period.value_or(1), progress);
    if (!puffer) return std::nullopt;
    const auto is_ship = [](const auto& entry) { return entry.first.starts_with("xq"); };
    return Analysis{.kind = std::ranges::all_of(puffer->emits, is_ship) ? Kind::rake : Kind::puffer,
                    .generation = plane.generation(),
                    .period = puffer->period,
                    .displacement = puffer->displacement,
                    .emits = commonest_first(puffer->emits),
                    .growth = linear->growth.value_or(0) * static_cast<std::int64_t>(puffer->period) /
                              static_cast<std::int64_t>(linear->period.value_or(1))};
}

/// As Life's players write it, such as "c/12 diagonal" or "(2, 1)c/6".
std::string speed_of(Point displacement, std::uint64_t period) {
    const auto [less, more] = std::minmax<std::uint64_t>(
        {static_cast<std::uint64_t>(std::abs(displacement.x)), static_cast<std::uint64_t>(std::abs(displacement.y))});
    const std::uint64_t common = std::gcd(std::gcd(less, more), period);
    const std::string over = period == common ? "c" : fmt::format("c/{}", period / common);
    if (less != 0 && less != more) return fmt::format("({}, {}){}", more / common, less / common, over);
    return (more == common ? "" : std::to_string(more / common)) + over + (less == 0 ? " orthogonal" : " diagonal");
}

Analysis analyze_cells(const RuleTable& rule, const CellList& cells, std::uint64_t generations,
                       const runtime::Progress& progress) {
    Catalogue catalogue(rule);
    Settling settling(catalogue, cells, {generations, std::max<std::uint64_t>(1'000'000, 4 * cells.size())});
    while (settling.advance(progress)) {
        const double done = static_cast<double>(settling.plane().generation()) / static_cast<double>(generations);
        if (auto endless = find_endless(catalogue, settling, progress.part(done, done))) return std::move(*endless);
    }
    const auto& ash = settling.ash();
    if (!ash) {
        Analysis unsettled;
        for (const unsigned degree : {2, 1}) {
            if (settling.plane().generation() >= 256)
                unsettled = growth_of(settling.populations(), degree).value_or(unsettled);
        }
        unsettled.generation = std::min(generations, settling.plane().generation());
        return unsettled;
    }
    const std::uint64_t lifespan = ash->lifespan([&](std::uint64_t at) { return settling.populations()[at]; });
    Analysis analysis{.generation = first_generation_of(*ash, {rule, cells}, lifespan, progress), .lifespan = lifespan};
    describe_ash(analysis, *ash, catalogue);
    return analysis;
}

}  // namespace

std::string_view to_string(Kind kind) {
    constexpr std::array names{"dies",    "still life", "oscillator", "spaceship", "gun",
                               "settles", "unresolved", "puffer",     "rake",      "grows"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string Analysis::summary() const {
    const std::string every = period ? io::with_commas(*period) : "above 2^63";
    const std::string from = io::with_commas(generation);
    const Point by = displacement.value_or(Point{});
    switch (kind) {
    case Kind::dies: return fmt::format("{} generation {}", is_past ? "had died by" : "dies at", from);
    case Kind::still_life: return "a still life";
    case Kind::oscillator:
        return fmt::format("an oscillator of period {}, with heat {:.2f} and volatility {:.2f}", every,
                           heat.value_or(0), volatility.value_or(0));
    case Kind::puffer:
    case Kind::rake:
        return fmt::format("a {} of period {}, which moves by ({}, {}), at {}, and gains {} cells a period",
                           to_string(kind), every, by.x, by.y, speed_of(by, period.value_or(1)), growth.value_or(0));
    case Kind::grows:
        return growth ? fmt::format("grows by {} cells every {} generations", *growth, every)
                      : fmt::format("grows quadratically, with period {}", every);
    case Kind::spaceship: return fmt::format("a spaceship of period {}, which moves by ({}, {})", every, by.x, by.y);
    case Kind::gun:
        return fmt::format("a gun of period {}, which emits {} a period", every, io::counted(total_of(emits), "ship"));
    case Kind::settles:
        return fmt::format("{} generation {} into {}", is_past ? "had settled by" : "settles at", from,
                           io::counted(total_of(census), "object"));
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
    analysis.is_past = analysis.generation == 0 && pattern.generation != 0;
    analysis.generation += pattern.generation;
    if (analysis.lifespan) *analysis.lifespan += pattern.generation;
    analysis.seconds = stopwatch.seconds();
    return analysis;
}

}  // namespace lockstep::life::analysis
