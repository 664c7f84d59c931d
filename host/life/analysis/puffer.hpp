#pragma once

#include "life/analysis/catalogue.hpp"
#include "runtime/job.hpp"

#include <map>

namespace lockstep::life::analysis {

/// A pattern that moves, and leaves objects behind. It is a rake if those are all ships.
struct Puffer {
    std::uint64_t period = 0;
    Point displacement;
    std::map<std::string, std::uint64_t> emits;  ///< the objects of one period, by apgcode
};

/// Whether all but a pattern's still lifes, oscillators and ships comes back further on, with none of those in its way.
/// `growth_period` is that of its population, which may be a half or a quarter of its own, or a multiple.
std::optional<Puffer> find_puffer(Catalogue& catalogue, const SerialPlane& plane, std::uint64_t growth_period,
                                  const runtime::Progress& progress);

}  // namespace lockstep::life::analysis
