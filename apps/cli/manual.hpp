#pragma once
// The program's description of itself for other programs, made from its table of commands.

#include "cli/commands.hpp"

namespace lockstep::cli {

inline constexpr const char* program_summary =
    "Lockstep runs data-parallel work on any OpenCL device, with the same bits on every one.";

/// lockstep(1), in roff.
std::string man_page(std::span<const Command> commands, std::string_view version);

/// A script for bash to source.
std::string bash_completion(std::span<const Command> commands);

}  // namespace lockstep::cli
