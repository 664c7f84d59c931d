#pragma once

#include "montecarlo/model.hpp"
#include "montecarlo/moments.hpp"

#include <span>

namespace lockstep::montecarlo {

/// An answer with its error bar.
struct Estimate {
    double value = 0;
    double standard_error = 0;
    double half_width = 0;     ///< of the 95% interval
    Moments samples;           ///< the moments of all weighted values
    std::string doubt;         ///< why the error bar cannot be trusted; empty if it can
    bool at_rounding = false;  ///< no more samples can lower the error
};

/// Whether the formula can jump.
bool has_steps(const formula::Formula& integrand);

/// The estimate from the moments of independent samples, or of several independent replicates of equal size.
Estimate estimate_from(const Model& model, const Case& chosen, std::span<const MomentTree> replicates);

}  // namespace lockstep::montecarlo
