#include "os/console.hpp"
#include "os/process.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <thread>

namespace lockstep::os {
namespace {

sigset_t interrupt_signals;
constexpr std::array crash_signals{SIGSEGV, SIGBUS, SIGABRT, SIGILL};

}  // namespace

// The signals are blocked and awaited, not handled, because PoCL's LLVM installs handlers of its own.
void on_interrupt(void (*respond)()) {
    sigemptyset(&interrupt_signals);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction inherited {};
        sigaction(signal, nullptr, &inherited);
        if (signal != SIGHUP || inherited.sa_handler != SIG_IGN)
            sigaddset(&interrupt_signals, signal);  // as under nohup
    }
    // A file size limit then fails the write, which is reported, and does not kill the program.
    sigset_t blocked = interrupt_signals;
    sigaddset(&blocked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
    std::thread([respond] {
        while (sigwaitinfo(&interrupt_signals, nullptr) < 0) {
        }
        respond();
    }).detach();
}

bool await_ctrl_c(std::chrono::milliseconds time) {
    const timespec limit{time.count() / 1000, time.count() % 1000 * 1'000'000};
    return sigtimedwait(&interrupt_signals, nullptr, &limit) == SIGINT;
}

void print_error(std::string_view text) noexcept {
    for (ssize_t done = 0; done >= 0 && !text.empty(); text.remove_prefix(std::max<ssize_t>(done, 0)))
        done = write(STDERR_FILENO, text.data(), text.size());
}

void crash_by_default() {
    for (const int signal : crash_signals) std::signal(signal, SIG_DFL);
}

void on_crash(void (*respond)(bool)) {
    static void (*response)(bool) = nullptr;
    response = respond;
    for (const int signal : crash_signals)
        std::signal(signal, [](int which) { response(which == SIGSEGV || which == SIGBUS); });
}

}  // namespace lockstep::os

#ifndef __SANITIZE_ADDRESS__
// PoCL's LLVM takes SIGABRT over in the middle of a build. Its handler puts ours back and returns, whereupon the C
// library's abort would end the process without a word. This one, which the drivers call in its place, raises it again.
extern "C" [[gnu::visibility("default")]] void abort() noexcept {
    std::raise(SIGABRT);
    std::raise(SIGABRT);
    _exit(128 + SIGABRT);
}
#endif
