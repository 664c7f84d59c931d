#include "cli/command_line.hpp"
#include "cli/interrupts.hpp"
#include "cli/ranks.hpp"
#include "cli/session.hpp"
#include "lockstep/error.hpp"
#include "runtime/user_folders.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace lockstep::cli {
namespace {

Exit run(std::vector<std::string> words) {
    const std::array commands{demo_command(),   devices_command(),  mandelbrot_command(), locate_command(),
                              zoom_command(),   pi_command(),       mc_command(),         life_command(),
                              census_command(), map_command(),      stencil_command(),    rows_command(),
                              doctor_command(), selftest_command(), bench_command(),      report_command(),
                              tune_command(),   launch_command(),   explore_command()};
    const auto invocation = parse_command_line(commands, std::move(words));
    if (invocation) check_splitting(*invocation->command, invocation->arguments);
    const Exit status = invocation ? invocation->command->run(invocation->arguments) : Exit::done;
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
        throw SystemError("cannot write to standard output: " + std::generic_category().message(errno));
    return status;
}

Exit fail(const char* message, Exit status) {
    exit_silently_on_interrupt();
    std::fprintf(stderr, "error: %s\n", message);
    return status;
}

Exit run_and_report(int count, char** words) noexcept {
    try {
        runtime::give_pocl_a_writable_cache();
        handle_interrupts();
        const Launcher launcher = Launcher::from_environment();
        if (launcher.rank != 0) exit_silently_on_interrupt();
        if (launcher.ranks > 1 && !join_ranks(launcher)) return Exit::done;
        if (launcher.rank == 0) return run({words + 1, words + count});

        const SavingTime saving(
            std::any_of(words, words + count, [](std::string_view word) { return word.starts_with("--checkpoint"); }));
        runtime::serve_rank(*ranks(), interrupted);
        return Exit::done;
    } catch (const InputError& error) {
        return fail(error.what(), Exit::bad_input);
    } catch (const VerificationError& error) {
        return fail(error.what(), Exit::check_failed);
    } catch (const Cancelled&) {
        return fail(interrupt_message().c_str(), Exit::interrupted);
    } catch (const std::bad_alloc&) {
        return fail("out of memory; free some, or try a smaller job", Exit::system_failed);
    } catch (const std::exception& error) {
        return fail(error.what(), Exit::system_failed);
    }
}

}  // namespace
}  // namespace lockstep::cli

int main(int argc, char** argv) {
    const auto status = lockstep::cli::run_and_report(argc, argv);
    lockstep::cli::leave_ranks();  // after any message, because this waits for all ranks
    return static_cast<int>(status);
}
