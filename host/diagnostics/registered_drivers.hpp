#pragma once

#include "diagnostics/machine.hpp"

namespace lockstep::diagnostics {

struct Driver {
    std::string listed_in;  ///< the .icd file, registry key or variable that names the library
    std::string library;
    std::string removal;  ///< how to stop the loader from trying it: "remove /etc/OpenCL/vendors/a.icd"
};

/// The drivers that `loader` will try. What is wrong with their list goes to `findings`.
std::vector<Driver> registered_drivers(const std::filesystem::path& root, const Loader& loader, Findings& findings);

}  // namespace lockstep::diagnostics
