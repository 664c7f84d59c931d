#pragma once

#include "diagnostics/machine.hpp"

namespace lockstep::diagnostics {

struct Driver {
    std::string listed_in;  ///< an .icd file, or the variable that names the library
    std::string library;
};

/// The drivers that `loader` will try, by the rules of ocl-icd. What is wrong with their list goes to `findings`.
std::vector<Driver> registered_drivers(const std::filesystem::path& root, const Loader& loader, Findings& findings);

}  // namespace lockstep::diagnostics
