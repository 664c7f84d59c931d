#pragma once
// Tries drivers in a child process.

#include "os/process.hpp"

#include <filesystem>
#include <string>
#include <vector>

namespace lockstep::diagnostics {

struct ProbedDevice {
    std::string name, vendor, platform;
    std::vector<std::string> identities;
    bool gpu = false;
    bool tried = false;
    std::string problem;  ///< why it cannot run a kernel
    std::vector<std::string> arithmetic_faults;
};

struct Probe {
    using End = os::ChildResult::End;
    enum class Stage { loading, listing, running };

    End end = End::finished;
    Stage stage = Stage::loading;  ///< the last that was begun
    std::string crash;             ///< how it ended: "Segmentation fault"
    std::string output;            ///< the end of what the driver printed, on one line
    std::string load_error;        ///< from dlerror
    std::string library_path;      ///< what was really loaded
    std::string choice_error;      ///< why LOCKSTEP_DEVICE names none of the devices
    std::vector<std::string> platforms, problems;
    std::vector<ProbedDevice> devices;
};

/// What a probe leaves out of the user's set-up, to see whether that is the cause of a failure.
struct Omissions {
    std::vector<std::string> variables;
    bool pocl_cache = false;
};

/// Loads one driver alone, lists its devices, and on each runs small kernels, one of which no cache has.
Probe probe_driver(const std::string& library, double max_seconds, const Omissions& omissions = {});

/// Lists the devices as every other command does, and runs the kernel on those that are not among the `known`.
Probe probe_all_drivers(const std::vector<ProbedDevice>& known, double max_seconds);

/// The ICD loader that this process has linked.
struct Loader {
    std::filesystem::path library;
    std::filesystem::path vendors_folder;  ///< built into it; where it looks for .icd files unless told otherwise
};

Loader find_loader();

}  // namespace lockstep::diagnostics
