#pragma once
// Reals from integers, for a device that lacks them or gets them wrong. Kernels are written once, in `float` and
// `double`. For such a device their text is rewritten: `a * b + 1.0` becomes
//
//     soft_add_f64(soft_multiply_f64(a, b), 0x3ff0000000000000UL)
//
// on `ulong`s, with the functions of kernels/common/soft. Other devices get the kernel as it is.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::runtime::emulation {

struct Emulated {
    bool floats = false, doubles = false;
    bool in_words = false;  ///< of 32 bits, as suits a GPU
};

/// Runs the kernel `ask` of a source, and gives the numbers that it leaves in its one buffer.
using AskDriver = std::function<std::vector<int>(const std::string& source, std::size_t count)>;

/// An assembled source without those types; the same source if it has none of them. The macros are expanded here, so
/// the driver is asked for those of its own that kernels test.
std::string emulate_reals(const std::string& source, Emulated emulated, const AskDriver& ask);

}  // namespace lockstep::runtime::emulation
