#pragma once
// Oclgrind is an OpenCL driver that interprets a kernel and logs its mistakes.

#include "array/raw/source.hpp"
#include "os/process.hpp"

namespace lockstep::array::raw {

/// The environment in which a process has Oclgrind for its only driver. This writes into `folder`, and Oclgrind then
/// writes its `log`. Throws SystemError, with the way to install it, if Oclgrind is not on the PATH.
os::Variables oclgrind_environment(const std::filesystem::path& folder, const std::filesystem::path& log,
                                   bool finds_unset_values);

/// Where a kernel's array lay on the simulated device.
struct SimulatedArray {
    std::string name;
    std::uint64_t address = 0, bytes = 0, element_bytes = 1;
};

struct OclgrindLog {
    std::vector<Finding> findings;  ///< one for each kind of mistake on each line
    std::string failure;            ///< why Oclgrind itself gave up; empty if it did not
    bool is_cut_short = false;      ///< it stopped logging, after too many mistakes
};

OclgrindLog read_oclgrind_log(std::string_view log, const Source& source, std::span<const SimulatedArray> arrays);

}  // namespace lockstep::array::raw
