#pragma once

#include "runtime/device.hpp"
#include "runtime/job.hpp"

namespace lockstep::diagnostics {

struct TunedParameter {
    std::string name;
    unsigned default_value = 0, chosen = 0;
    double gain = 1;  ///< the chosen value's speed divided by the default's
};

struct TuneResult {
    std::vector<TunedParameter> parameters;
    std::vector<std::string> rejected;  ///< candidates that gave a wrong result or an error, with the reason
    bool complete = true;               ///< false if time ran out
};

/// Tries each parameter's values in turn, starting from the defaults, and leaves the winners set in `device`.
/// `only` restricts it to the parameters whose names contain that text.
TuneResult tune(runtime::Device& device, std::string_view only, double max_seconds, const runtime::Progress& progress);

}  // namespace lockstep::diagnostics
