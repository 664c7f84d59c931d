#pragma once

#include "cli/commands.hpp"

namespace lockstep::cli {

struct Invocation {
    const Command* command;
    Arguments::Values values;
};

/// Finds the command and its arguments in the words after the program's name. Gives nothing if it has printed help,
/// the version or the like instead. Throws InputError for bad usage.
std::optional<Invocation> parse_command_line(std::span<const Command> commands, std::vector<std::string> words);

const char* program_version();

}  // namespace lockstep::cli
