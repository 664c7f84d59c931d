#pragma once

#include "life/census/tally.hpp"

namespace lockstep::life::census {

/// A census in the format of apgsearch's log of a haul. As there, the table includes the notable soups.
std::string haul_log(const Soups& soups, const Tally& tally);

}  // namespace lockstep::life::census
