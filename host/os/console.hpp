#pragma once
// Like the signals, this is the program's alone, since the library prints nothing.

#include <string_view>

namespace lockstep::os {

/// Writes to standard error in one piece, without a lock, and ignores any failure.
void print_error(std::string_view text) noexcept;

}  // namespace lockstep::os
