#pragma once

#include "formula/formula.hpp"

namespace lockstep::formula {

/// Keeps the true value of each integer that may lose it, as `Options::on_lost_integer` describes. A formula without
/// such integers comes back unchanged.
Formula with_shadows(Formula formula, const Options& options);

}  // namespace lockstep::formula
