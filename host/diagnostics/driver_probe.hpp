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
    std::string problem;  ///< why the device cannot run a kernel
    std::vector<std::string> arithmetic_faults;
};

/// What a child found out, and how it ended.
struct Probe {
    using End = os::ChildResult::End;
    enum class Stage { loading, listing, running };

    End end = End::finished;
    Stage stage = Stage::loading;  ///< the last stage that the child began
    std::string crash;             ///< how a crashed child ended: "Segmentation fault"
    std::string output;            ///< the end of what the driver printed, on one line
    std::string load_error;        ///< the system's reason why the library would not load
    bool is_missing = false;       ///< whether that reason is that there is no such file
    std::string library_path;      ///< the file that was really loaded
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

/// Lists the devices as every other command does, and runs the kernels on the devices that are not `known`.
Probe probe_all_drivers(const std::vector<ProbedDevice>& known, double max_seconds);

/// A probe's child is this program, started with this word first. `main` gives the other words to `probe_as_child`.
inline constexpr std::string_view probe_word = "--probe-child";
void probe_as_child(std::span<const std::string> words, const os::Send& send);

}  // namespace lockstep::diagnostics
