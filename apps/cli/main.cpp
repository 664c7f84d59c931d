#include "cli/command_line.hpp"
#include "cli/device_report.hpp"
#include "cli/interrupts.hpp"
#include "cli/kernel/child.hpp"
#include "cli/ranks.hpp"
#include "cli/terminal.hpp"
#include "diagnostics/driver_probe.hpp"
#include "lockstep/error.hpp"
#include "os/console.hpp"
#include "runtime/user_folders.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace lockstep::cli {
namespace {

Exit run(std::vector<std::string> words) {
    std::vector commands{demo_command(), devices_command()};
    commands.insert(commands.end(), all_jobs().begin(), all_jobs().end());
    commands.insert(commands.end(),
                    {rows_command(), kernel_command(), doctor_command(), selftest_command(), bench_command(),
                     report_command(), tune_command(), launch_command(), explore_command()});
    Exit status = Exit::done;
    if (const auto invocation = parse_command_line(commands, std::move(words))) {
        Terminal terminal(invocation->values);
        status = run_command(*invocation->command, {invocation->values, terminal});
    }
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
        throw SystemError("cannot write to standard output: " + std::generic_category().message(errno));
    return status;
}

Exit fail(const std::exception& error) {
    exit_silently_on_interrupt();
    const ErrorKind kind = diagnostic_of(error).kind;
    const std::string message =
        kind == ErrorKind::cancelled ? interrupt_message() : worded(message_of(error), as_option);
    os::print_error("error: " + message + "\n");
    return static_cast<Exit>(status_of(kind));
}

/// If doctor, report or kernel started this process, does their work and never returns.
void serve_if_child(const std::vector<std::string>& words) {
    if (words.size() < 2) return;
    const auto work = words[0] == report_word               ? report_as_child
                      : words[0] == kernel_word             ? kernel_as_child
                      : words[0] == diagnostics::probe_word ? diagnostics::probe_as_child
                                                            : nullptr;
    if (work == nullptr) return;
    os::crash_by_default();
    os::serve_parent([&](const os::Send& send) { work(std::span(words).subspan(1), send); });
}

Exit run_and_report(int count, char** given) noexcept {
    try {
        std::vector<std::string> words = os::start_program(count, given);
        if (words.empty() && os::started_by_double_click()) words = {"explore"};
        serve_if_child(words);
        runtime::give_pocl_a_writable_cache();
        handle_interrupts();
        const Launcher launcher = Launcher::from_environment();
        if (launcher.rank != 0) exit_silently_on_interrupt();
        if (launcher.ranks > 1 && !join_ranks(launcher)) return Exit::done;
        if (launcher.rank == 0) return run(words);

        const SavingTime saving(
            std::ranges::any_of(words, [](std::string_view word) { return word.starts_with("--checkpoint"); }));
        runtime::serve_rank(*ranks(), interrupted);
        return Exit::done;
    } catch (const std::exception& error) {
        return fail(error);
    }
}

}  // namespace
}  // namespace lockstep::cli

int main(int argc, char** argv) {
    const auto status = lockstep::cli::run_and_report(argc, argv);
    lockstep::cli::leave_ranks();  // after any message, because this waits for all ranks
    if (argc == 1 && status != lockstep::cli::Exit::interrupted && lockstep::os::started_by_double_click()) {
        lockstep::os::print_error("Press Enter to close this window.\n");
        std::getchar();
    }
    return static_cast<int>(status);
}
