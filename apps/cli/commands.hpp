#pragma once
// The commands that only the program has. The library's jobs are in host/jobs/.

#include "jobs/command.hpp"

namespace lockstep::cli {

using namespace jobs;

Command bench_command();
Command demo_command();
Command devices_command();
Command doctor_command();
Command explore_command();
Command kernel_command();
Command launch_command();
Command report_command();
Command rows_command();
Command selftest_command();
Command tune_command();

/// What follows "lockstep NAME " in each example of the help.
std::span<const std::string_view> examples_of(const Command& command);

/// The option's names on the command line: "--size", "-o,--output", or "PATTERN".
inline std::string flags_of(const Option& option) {
    if (option.is_positional()) return option.name;
    const std::string letter = option.name == "output"    ? "-o,"
                               : option.name == "define"  ? "-D,"
                               : option.name == "include" ? "-I,"
                                                          : "";
    return letter + "--" + option.name;
}

}  // namespace lockstep::cli
