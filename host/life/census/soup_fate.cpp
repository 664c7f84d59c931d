#include "life/census/soup_fate.hpp"

#include "io/error.hpp"
#include "life/algorithm.hpp"
#include "life/analysis/settling.hpp"
#include "life/census/growing_soup.hpp"
#include "life/hashlife/timeline.hpp"
#include "os/system.hpp"

#include <algorithm>
#include <future>

namespace lockstep::life::census {
namespace {

using analysis::Ash;
using analysis::Bounds;

/// How far a soup runs cell by cell, and the memory that HashLife then gets for it. Whatever the kernel can settle
/// within CENSUS_MAX_STEPS takes a fraction of that memory.
constexpr Bounds serial_bounds{.generations = 1 << 14, .work = 1 << 21};
constexpr std::uint64_t hashlife_bytes = std::uint64_t{256} << 20;
/// A soup that is not ash by then, and does not grow, is unresolved.
constexpr std::uint64_t last_generation = 1 << 17;

/// Catagolue's limits for notable soups of Conway's rule.
constexpr std::uint64_t least_messless = 500, least_methuselah = 25'000, least_megasized = 3000;

struct Settled {
    Ash ash;
    std::uint64_t lifespan = 0;
};

std::optional<Settled> settle_serially(analysis::Catalogue& catalogue, const analysis::CellList& soup,
                                       const runtime::Progress& progress) {
    analysis::Settling settling(catalogue, soup, serial_bounds);
    while (settling.advance(progress) && settling.growth().value_or(0) <= 0) {
    }
    const auto& ash = settling.ash();
    if (!ash) return std::nullopt;
    return Settled{*ash, ash->lifespan([&](std::uint64_t generation) { return settling.populations()[generation]; })};
}

/// Leaps to a generation in which the soup should be ash, and goes back from there to where it settled.
std::optional<Settled> settle_by_hashing(hashlife::HashLife& life, analysis::Catalogue& catalogue, const Cells& soup,
                                         std::uint64_t leap, const Bounds& bounds, const runtime::Progress& progress) {
    hashlife::Timeline timeline(life, 0, 9, progress);
    timeline.start(soup);
    const auto cells = timeline.cells(leap, bounds.population);
    if (!cells) return std::nullopt;
    analysis::Settling settling(catalogue, analysis::list_of(*cells), bounds);
    while (settling.advance(progress)) {
    }
    auto ash = settling.ash();
    if (!ash) return std::nullopt;
    ash->generation += leap;
    return Settled{*ash, ash->lifespan([&](std::uint64_t generation) {
                       return generation < leap ? timeline.at(generation) : settling.populations()[generation - leap];
                   })};
}

/// Whether the population after `last_generation` far exceeds any in as many generations before, which ash's cannot.
bool keeps_growing(hashlife::HashLife& life, const Cells& soup, const runtime::Progress& progress) {
    constexpr int stride_log = 7;
    hashlife::Timeline timeline(life, stride_log, 16, progress);
    timeline.start(soup);
    std::array<std::uint64_t, 2> most{};
    for (std::uint64_t generation = 0; generation < 2 * last_generation; generation += 1 << stride_log) {
        std::uint64_t& own = most.at(generation / last_generation);
        own = std::max(own, timeline.at(generation));
    }
    return most[1] > most[0] + most[0] / 3;
}

Lifespan exact_lifespan(const Recipe& recipe, Lifespan at_most) {
    analysis::Catalogue catalogue(recipe.table);
    hashlife::HashLife life(recipe.rule, 4 * hashlife_bytes);
    const auto settled =
        settle_by_hashing(life, catalogue, analysis::cells_of(recipe.soup(at_most.soup)), at_most.generations, {}, {});
    if (settled && settled->lifespan <= at_most.generations) return {at_most.soup, settled->lifespan};
    throw system_failure(
        "the device found soup {} settled by generation {}, and it is not; run `lockstep selftest` on it", at_most.soup,
        at_most.generations);
}

void count_settled(const Recipe& recipe, const analysis::Catalogue& catalogue, const Settled& settled,
                   std::uint64_t number, Tally& tally) {
    const auto& [ash, lifespan] = settled;
    std::uint64_t population = 0;  // in an even generation
    for (const auto& cluster : ash.clusters) {
        for (const std::string& apgcode : catalogue.apgcodes(cluster)) tally.objects[apgcode].add(number);
        population += cluster.orbit().at(static_cast<std::int64_t>(ash.generation % 2)).size();
    }
    tally.add_lifespan({number, lifespan});
    if (!recipe.may_be_notable(lifespan, population)) return;
    if (population == 0) tally.notable[fmt::format("messless_{}h", lifespan / 100)].add(number);
    if (lifespan >= least_methuselah) tally.notable[fmt::format("methuselah_{}k", lifespan / 1000)].add(number);
    if (population >= least_megasized) tally.notable[fmt::format("megasized_{}h", population / 100)].add(number);
}

}  // namespace

Recipe::Recipe(const Soups& soups)
    : seed(soups.seed), rule(parse_rule(soups.rule)), table(rule), placements(placements_of(soups.symmetry, seed)),
      apgsearch_origin(origin_in_apgsearch(soups.symmetry)) {}

analysis::CellList Recipe::soup(std::uint64_t number) const {
    return hash_soup(seed + std::to_string(number), placements);
}

bool Recipe::may_be_notable(std::uint64_t lifespan, std::uint64_t population) const {
    return (lifespan >= (population == 0 ? least_messless : least_methuselah) || population >= least_megasized) &&
           rule.name == "B3/S23";
}

void search_serially(const Recipe& recipe, analysis::Catalogue& catalogue, std::uint64_t number, Tally& tally,
                     const runtime::Progress& progress) {
    const analysis::CellList cells = recipe.soup(number);
    std::optional<Settled> settled = settle_serially(catalogue, cells, progress);
    Growth growth;
    if (!settled) {
        Cells soup;
        for (const Point cell : cells)
            soup.set({recipe.apgsearch_origin.x - cell.x, recipe.apgsearch_origin.y + cell.y}, 1);
        hashlife::HashLife life(recipe.rule, hashlife_bytes);
        try {
            growth = count_growing_soup(life, catalogue, recipe.rule, soup, progress);
            // A cluster that would grow on its own may yet run into another.
            if (!growth.explodes && (growth.objects.empty() || !keeps_growing(life, soup, progress))) {
                settled = settle_by_hashing(life, catalogue, soup, last_generation, {.generations = 0, .work = 1 << 25},
                                            progress);
            }
        } catch (const OutOfNodes&) {  // NOLINT(bugprone-empty-catch): what was found within the bound stands
        }
    }
    ++tally.soups;
    if (settled) {
        count_settled(recipe, catalogue, *settled, number, tally);
    } else if (!growth.objects.empty()) {
        for (const auto& [apgcode, count] : growth.objects) tally.objects[apgcode].add(number, count);
    } else {
        tally.unresolved.push_back(number);
    }
}

void measure_lifespans(const Recipe& recipe, Tally& tally, const runtime::Progress& progress) {
    std::vector<Lifespan>& left = tally.unmeasured;
    for (;;) {
        std::erase_if(left, [&](const Lifespan& at_most) { return !tally.would_list(at_most); });
        if (left.empty()) return;
        progress.report(0);
        const auto end =
            left.begin() + static_cast<std::ptrdiff_t>(std::min<std::size_t>({left.size(), os::usable_cores(), 8}));
        std::ranges::partial_sort(left, end, &Lifespan::outlasts);
        std::vector<std::future<Lifespan>> measured;
        for (const Lifespan& at_most : std::span(left.begin(), end))
            measured.push_back(std::async(std::launch::async, exact_lifespan, std::cref(recipe), at_most));
        for (auto& lifespan : measured) tally.add_lifespan(lifespan.get());
        left.erase(left.begin(), end);
    }
}

}  // namespace lockstep::life::census
