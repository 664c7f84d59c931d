#pragma once

#include "diagnostics/check.hpp"

namespace lockstep::diagnostics {

struct CheckResult {
    std::string name;
    Outcome outcome;
    double compute_seconds = 0;
};

struct SelftestRequest {
    bool tiny = false;
    std::string only;  ///< only the checks whose names contain this text run
    /// A callback that gets the results so far, and the name of the check that starts.
    std::function<void(const std::vector<CheckResult>&, const std::string&)> before_each;
};

/// Probes the device's arithmetic, and runs every kernel of its shape against the reference. A check that throws has
/// failed, and the others still run.
std::vector<CheckResult> selftest(const SelftestRequest& request, runtime::Device& device,
                                  const runtime::Progress& progress);

}  // namespace lockstep::diagnostics
