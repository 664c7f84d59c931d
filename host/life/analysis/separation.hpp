#pragma once

#include "life/analysis/orbit.hpp"

#include <string>

namespace lockstep::life::analysis {

/// The apgcodes of the objects that make up an orbit, as Catagolue counts them. A pseudo-object, such as the bi-block,
/// is split into parts that each do alone what they do together. The answer does not depend on the orbit's phase or
/// orientation, nor on which other objects it includes.
std::vector<std::string> separate(const RuleTable& rule, const Orbit& orbit);

}  // namespace lockstep::life::analysis
