#pragma once

namespace lockstep::cli {

/// Takes over Ctrl-C, SIGTERM and SIGHUP. Call it before any other thread starts.
///
/// A job stops at its next progress report. If the program is somewhere that cannot stop, such as a driver's compiler,
/// it removes its unfinished files and exits within a second all the same.
void handle_interrupts();

[[nodiscard]] bool interrupted();

/// Lets the program take as long as it needs after the first signal, to save its work. A second one still ends it.
void wait_for_saving_when_interrupted();

}  // namespace lockstep::cli
