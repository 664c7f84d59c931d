#pragma once
// A soup that grows for ever leaves ever more objects, so its counts depend on when they are taken. Catagolue's are
// from the generation at which apgsearch stops, and the same generation is found here.

#include "life/analysis/catalogue.hpp"
#include "life/hashlife/hashlife.hpp"

#include <map>

namespace lockstep::life::census {

using ObjectCounts = std::map<std::string, std::uint64_t>;

struct Growth {
    bool explodes = false;  ///< it passed a bound on its population, or on the work of counting it
    ObjectCounts objects;   ///< with a `yl` or `zz_` code for each that grows; empty if none does
};

/// Counts a soup that lies as in apgsearch. Throws OutOfNodes if `life` is full.
Growth count_growing_soup(hashlife::HashLife& life, analysis::Catalogue& catalogue, const Rule& rule, const Cells& soup,
                          const runtime::Progress& progress);

}  // namespace lockstep::life::census
