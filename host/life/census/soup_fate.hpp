#pragma once
// What becomes of one soup, found on the host. This defines a census's counts.

#include "life/analysis/catalogue.hpp"
#include "life/census/hash_soup.hpp"
#include "life/census/tally.hpp"
#include "runtime/job.hpp"

namespace lockstep::life::census {

/// What a search works out once from `Soups`.
struct Recipe {
    std::string seed;
    Rule rule;
    analysis::RuleTable table;
    std::vector<Placement> placements;
    Point apgsearch_origin;

    explicit Recipe(const Soups& soups);

    [[nodiscard]] analysis::CellList soup(std::uint64_t number) const;
    /// Whether a soup that settles may be among a tally's `notable`, given upper bounds on its lifespan and on its last
    /// population.
    [[nodiscard]] bool may_be_notable(std::uint64_t lifespan, std::uint64_t population) const;
};

/// The reference: runs soup `number` on the host's plane with all its ships, and adds it to `tally`. A soup that is
/// slow to settle there goes to HashLife. The bounds count cells and nodes, and never time.
void search_serially(const Recipe& recipe, analysis::Catalogue& catalogue, std::uint64_t number, Tally& tally,
                     const runtime::Progress& progress);

/// Finds the lifespans of as many of a tally's `unmeasured` soups as could be among its `longest`, and drops the rest.
void measure_lifespans(const Recipe& recipe, Tally& tally, const runtime::Progress& progress);

}  // namespace lockstep::life::census
