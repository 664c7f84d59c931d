#pragma once

#include "cli/arguments.hpp"

#include <string>
#include <vector>

namespace lockstep::cli {

enum class Exit { done = 0, check_failed = 1, bad_input = 2, system_failed = 3, interrupted = 130 };

struct Option {
    enum class Times { optional, required, repeatable };

    std::string name;         ///< "--size", "-o,--output", or "PATTERN" for a positional argument
    std::string placeholder;  ///< for its value; empty for a flag and for a positional argument
    std::string help;
    Times times = Times::optional;
};

struct Command {
    std::string name;
    std::string summary;
    std::vector<Option> options;
    std::vector<std::string> examples;  ///< what follows "lockstep NAME "
    Exit (*run)(const Arguments&) = nullptr;
    bool splits = false;  ///< over several devices or ranks
};

/// The same command, for a job that several devices or ranks can share.
Command splittable(Command command);

/// `own`, followed by the options of every command, of every one that uses a device, or of every one that runs a job.
std::vector<Option> with_common_options(std::vector<Option> own);
std::vector<Option> with_device_options(std::vector<Option> own);
std::vector<Option> with_job_options(std::vector<Option> own);

Option output_option(const std::string& help);

Command bench_command();
Command census_command();
Command demo_command();
Command devices_command();
Command doctor_command();
Command explore_command();
Command launch_command();
Command life_command();
Command mandelbrot_command();
Command map_command();
Command mc_command();
Command pi_command();
Command report_command();
Command rows_command();
Command stencil_command();
Command selftest_command();
Command tune_command();
Command locate_command();
Command zoom_command();

}  // namespace lockstep::cli
