#pragma once
// What doctor knows of one operating system. linux/ and windows/ each define it.

#include "diagnostics/driver_probe.hpp"
#include "diagnostics/finding.hpp"

#include <filesystem>

namespace lockstep::diagnostics {

/// How a system's drivers are chosen and repaired.
struct SystemHabits {
    const char* install_a_driver;
    const char* choose_one_driver;
    /// Whether a process can make the loader use one driver alone. If not, a driver is only loaded alone, and its
    /// devices are tried together with all others.
    bool loader_hides_drivers;
};

extern const SystemHabits habits;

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

}  // namespace lockstep::diagnostics
