#pragma once
// A job, declared once. The command line, its help, lockstep_run and Python all draw on this: a new option is one row
// of `options`, and its use in `run`.

#include "jobs/arguments.hpp"

namespace lockstep::jobs {

enum class Exit { done = 0, check_failed = 1, bad_input = 2, system_failed = 3, interrupted = 130 };

struct Option {
    enum class Times { optional, required, repeatable };

    std::string name;  ///< "size"; in capitals if the command line takes it by its position: "PATTERN"
    std::string form;  ///< of its value, as in "WxH"; empty for a switch and for a positional one
    std::string help;
    Times times = Times::optional;

    [[nodiscard]] bool is_positional() const { return name.front() <= 'Z'; }
    [[nodiscard]] bool is_switch() const { return form.empty() && !is_positional(); }
};

struct Command {
    std::string name;
    std::string summary;
    std::vector<Option> options;
    Exit (*run)(const Arguments&) = nullptr;
    bool splits = false;  ///< over several devices or ranks
};

/// The library's jobs.
std::span<const Command> all_jobs();

/// Runs a command, unless it is given several devices or ranks and cannot be split.
Exit run_command(const Command& command, const Arguments& arguments);

/// The same command, for a job that several devices or ranks can share.
Command splittable(Command command);

/// `own`, followed by the options of every command, of every one that uses a device, or of every one that runs a job.
std::vector<Option> with_common_options(std::vector<Option> own);
std::vector<Option> with_device_options(std::vector<Option> own);
std::vector<Option> with_job_options(std::vector<Option> own);

Option output_option(const std::string& help);
Option show_source_option();

Command census_command();
Command life_command();
Command locate_command();
Command mandelbrot_command();
Command map_command();
Command mc_command();
Command pi_command();
Command stencil_command();
Command zoom_command();

}  // namespace lockstep::jobs
