#pragma once

#include "runtime/emulation/emulation.hpp"
#include "runtime/emulation/tokens.hpp"

namespace lockstep::runtime::emulation {

/// Reads a preprocessed kernel, and writes it again with each operation as `Operations` has it. It knows the part of
/// OpenCL C that Lockstep's kernels use, and throws SystemError for the rest.
std::string rewrite(Tokens tokens, Emulated emulated);

}  // namespace lockstep::runtime::emulation
