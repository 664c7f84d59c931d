#pragma once

#include "runtime/emulation/tokens.hpp"

namespace lockstep::runtime::emulation {

/// Does what C's preprocessor does (C99, 6.10), as far as Lockstep's kernels use it: they have no variadic macros and
/// no # operator, and their includes are resolved already. Pragmas stay. Throws SystemError for anything else.
Tokens preprocess(std::string_view source);

}  // namespace lockstep::runtime::emulation
