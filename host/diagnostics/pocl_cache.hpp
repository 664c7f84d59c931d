#pragma once

#include "diagnostics/finding.hpp"

namespace lockstep::diagnostics {

/// Looks for emptied files in PoCL's cache, as a full disk or a power cut leaves them. PoCL aborts the job that needs
/// one, and no other.
void examine_pocl_cache(Findings& findings);

/// The advice that mends emptied files, or any other damage to that cache.
std::string delete_pocl_cache();

}  // namespace lockstep::diagnostics
