#include "os/console.hpp"
#include "os/process.hpp"

#include <dlfcn.h>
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
// The drivers call this sigaction in place of the C library's, and it leaves out their one-shot handlers of crashes.
// LLVM installs such a handler in the middle of a build. While it runs the signal has its default action, so that an
// abort, or a second thread's crash, would end the process without a word.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] int sigaction(int signal, const struct sigaction* action,
                                                        struct sigaction* previous) noexcept {
    static const auto real = reinterpret_cast<decltype(&sigaction)>(dlsym(RTLD_NEXT, "sigaction"));
    const bool is_one_shot = action != nullptr && (static_cast<unsigned>(action->sa_flags) & SA_RESETHAND) != 0;
    const bool is_crash = std::ranges::count(lockstep::os::crash_signals, signal) != 0;
    return real(signal, is_one_shot && is_crash ? nullptr : action, previous);
}
#endif
