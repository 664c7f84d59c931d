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
    std::string only;  ///< run the checks whose names contain this
};

/// Probes the device's arithmetic, and runs every kernel of its shape against the reference. A check that throws has
/// failed, and the others still run.
std::vector<CheckResult> selftest(const SelftestRequest& request, runtime::Device& device,
                                  const runtime::Progress& progress);

}  // namespace lockstep::diagnostics
