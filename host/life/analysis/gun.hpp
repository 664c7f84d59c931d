#pragma once

#include "life/analysis/catalogue.hpp"
#include "runtime/job.hpp"

#include <map>

namespace lockstep::life::analysis {

/// A periodic pattern that emits ships.
struct Gun {
    std::uint64_t period = 0;
    Box box;                                     ///< around all but the ships
    std::map<std::string, std::uint64_t> emits;  ///< the ships of one period, by apgcode
    std::int64_t growth = 0;                     ///< the cells that it gains in a period
};

/// Whether a pattern is periodic but for ships that leave it for good. Its streams must have passed every place where
/// two of them could cross.
std::optional<Gun> find_gun(Catalogue& catalogue, SerialPlane plane, const runtime::Progress& progress);

}  // namespace lockstep::life::analysis
