#pragma once

#include <string>
#include <vector>

namespace lockstep::runtime {

/// The names of the environment variables that are set and may change what a driver's compiler makes, sorted.
std::vector<std::string> build_variables();

}  // namespace lockstep::runtime
