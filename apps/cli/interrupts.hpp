#pragma once

#include <string>

namespace lockstep::cli {

/// Takes over Ctrl-C, SIGTERM, SIGHUP and crashes. Call it before any other thread starts.
///
/// A job stops at its next progress report. If the program is somewhere that cannot stop, such as a driver's compiler,
/// it removes its unfinished files and exits within a second all the same.
void handle_interrupts();

[[nodiscard]] bool interrupted();

/// What to say after an interrupt, and from now on the `advice` that follows it.
[[nodiscard]] std::string interrupt_message();
void advise_on_interrupt(std::string advice);

/// From now on such an exit prints nothing: another rank speaks for the job, or its error has been printed.
void exit_silently_on_interrupt();

/// Ends the program from any thread, with a message unless that is empty, and leaves no unfinished file.
[[noreturn]] void fail_at_once(const std::string& message);

/// On a CPU a user's kernel runs inside the program. From now on an access out of bounds prints `message`, removes the
/// unfinished files and exits with the status of a failed device. An empty message restores the usual one.
void report_crashes_as(const std::string& message);

/// While one lives, the program may take as long as it needs after a signal, to save its work.
/// Another Ctrl-C, a second or more later, still ends it.
class SavingTime {
public:
    explicit SavingTime(bool needed);
    ~SavingTime();
    SavingTime(const SavingTime&) = delete;
    SavingTime& operator=(const SavingTime&) = delete;
};

}  // namespace lockstep::cli
