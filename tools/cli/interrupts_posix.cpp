#include "cli/interrupts.hpp"

#include "cli/command.hpp"
#include "io/output_file.hpp"

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace lockstep::cli {
namespace {

std::atomic<bool> signalled = false;
std::atomic<bool> patient = false;

// The signals are blocked and awaited, not handled, because PoCL's LLVM installs handlers of its own.
void await_signal(sigset_t signals) {
    while (sigwaitinfo(&signals, nullptr) < 0) {
    }
    signalled = true;
    const timespec grace{0, 600'000'000};
    while (sigtimedwait(&signals, nullptr, &grace) < 0 && patient) {
    }
    io::OutputFile::abandon_all();
    std::fputs("error: interrupted\n", stderr);
    std::_Exit(static_cast<int>(Exit::interrupted));
}

}  // namespace

void handle_interrupts() {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction inherited {};
        sigaction(signal, nullptr, &inherited);
        if (signal != SIGHUP || inherited.sa_handler != SIG_IGN) sigaddset(&signals, signal);  // as under nohup
    }
    // A file size limit then fails the write, which is reported, and does not kill the program.
    sigset_t blocked = signals;
    sigaddset(&blocked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
    std::thread(await_signal, signals).detach();
}

bool interrupted() {
    return signalled;
}

void wait_for_saving_when_interrupted() {
    patient = true;
}

}  // namespace lockstep::cli
