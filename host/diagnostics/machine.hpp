#pragma once

#include "diagnostics/driver_probe.hpp"
#include "diagnostics/finding.hpp"

#include <filesystem>
#include <optional>

namespace lockstep::diagnostics {

/// The ICD loader that this process has linked.
struct Loader {
    std::filesystem::path library;
    std::filesystem::path
        vendors_folder;  ///< built into the loader, which looks there for .icd files unless told otherwise
};

Loader find_loader();

/// What the drivers turned out to be.
struct DriverSurvey {
    std::vector<std::string> libraries;  ///< the libraries that .icd files name
    std::vector<ProbedDevice> devices;
};

/// Compares the hardware, the device files and the installed libraries under `root` with what the drivers offer.
void examine_machine(const std::filesystem::path& root, const DriverSurvey& drivers, Findings& findings);

/// A folder's entries in order; an empty list if the folder does not exist. A folder that cannot be read adds a
/// finding, and gives no list.
std::optional<std::vector<std::filesystem::path>> entries_of(const std::filesystem::path& folder,
                                                             Finding::Severity severity, Findings& findings);

}  // namespace lockstep::diagnostics
