#pragma once
// Forward-mode differentiation of a formula's tree: Wengert, "A simple automatic derivative evaluation program", CACM
// 7(8), 1964. Each real value that depends on a seeded variable gets a tangent, which takes the same way through
// selects, vectors and loops.

#include "formula/formula.hpp"

#include <map>

namespace lockstep::formula {

/// For each variable to differentiate by, the variable of the same shape that holds its tangent.
using Seeds = std::map<std::size_t, std::size_t>;

/// The derivative of a formula with a real result, along the seeds. A step counts as flat, and a kink as the mean of
/// its two sides.
Formula derivative(const Formula& formula, const Seeds& seeds);

struct Nearness {
    /// The reciprocal of how far the variables must move along the seeds, to first order, until they meet a step.
    Formula formula;
    /// No step is written, such as a comparison or `floor`. These are poles, behind which one may hide: x / abs(x).
    bool is_of_poles = false;
};

/// Nothing if no step can depend on the seeded variables.
std::optional<Nearness> nearness_of_step(const Formula& formula, const Seeds& seeds);

}  // namespace lockstep::formula
