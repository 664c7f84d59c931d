#pragma once

#include "diagnostics/finding.hpp"

#include <filesystem>
#include <optional>

namespace lockstep::diagnostics {

/// A folder's entries in order; an empty list if the folder does not exist. A folder that cannot be read adds a
/// finding, and gives no list.
std::optional<std::vector<std::filesystem::path>> entries_of(const std::filesystem::path& folder,
                                                             Finding::Severity severity, Findings& findings);

}  // namespace lockstep::diagnostics
