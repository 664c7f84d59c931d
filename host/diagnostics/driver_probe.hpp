#pragma once
// Tries drivers in a child process, where they can crash or hang without harm. The calling process must not have used
// OpenCL yet: the child is a fork of it, and the loader reads its list of drivers only once.

#include <string>
#include <vector>

namespace lockstep::diagnostics {

struct ProbedDevice {
    std::string name, vendor, platform;
    std::vector<std::string> identities;
    bool gpu = false;
    bool tried = false;
    std::string problem;  ///< why it cannot run a kernel
};

struct Probe {
    enum class End { finished, crashed, hung };
    enum class Stage { loading, listing, running };

    End end = End::finished;
    Stage stage = Stage::loading;  ///< the last that was begun
    std::string crash;             ///< how it ended: "Segmentation fault"
    std::string load_error;        ///< from dlerror
    std::string library_path;      ///< what was really loaded
    std::vector<std::string> platforms, problems;
    std::vector<ProbedDevice> devices;
};

/// Loads one driver alone, lists its devices, and runs a small kernel on each.
Probe probe_driver(const std::string& library, double max_seconds);

/// Lists the devices as any program would, with all drivers loaded together.
Probe probe_all_drivers(double max_seconds);

}  // namespace lockstep::diagnostics
