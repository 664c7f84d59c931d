#pragma once

#include "formula/formula.hpp"

namespace lockstep::formula {

/// For each node, whether its integer may differ from the true value: an exact operation that may overflow, or a power
/// whose exponent may be negative.
std::vector<bool> may_lose_value(const Formula& formula);

}  // namespace lockstep::formula
