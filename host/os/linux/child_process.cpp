#include "os/process.hpp"

#include "lockstep/error.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>

namespace lockstep::os {
namespace {

using Clock = std::chrono::steady_clock;
using End = ChildResult::End;

/// Ends the messages of a child that did all its work. A driver that calls exit(0) has not.
constexpr std::string_view farewell = "\x04";

[[noreturn]] void be_child(int pipe, int output, const std::function<void(const Send&)>& work) noexcept {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const rlimit no_core_file{};
    setrlimit(RLIMIT_CORE, &no_core_file);
    const int nowhere = open("/dev/null", O_RDWR);
    dup2(nowhere, STDIN_FILENO);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(output, stream);
    struct sigaction by_default {};
    for (const int signal : {SIGSEGV, SIGBUS, SIGABRT, SIGILL}) sigaction(signal, &by_default, nullptr);
    work([pipe](const std::string& message) { dprintf(pipe, "%s\n", message.c_str()); });
    dprintf(pipe, "%s", farewell.data());
    _exit(0);
}

/// A driver's own helper process may keep the pipe open, so this also watches the child itself.
End read_until_ended(int pipe, pid_t child, const ChildLimits& limits, std::string& text) {
    std::array<char, 4096> block{};
    const auto seconds_since = [](Clock::time_point then) {
        return std::chrono::duration<double>(Clock::now() - then).count();
    };
    for (auto start = Clock::now(), heard = start;
         seconds_since(heard) < limits.silence_seconds && seconds_since(start) < limits.total_seconds;) {
        if (!limits.go_on(seconds_since(start) / limits.total_seconds)) return End::cancelled;
        pollfd wanted{pipe, POLLIN, 0};
        siginfo_t end{};
        waitid(P_PID, child, &end, WEXITED | WNOHANG | WNOWAIT);
        if (poll(&wanted, 1, 20) <= 0) {
            if (end.si_pid != 0) return End::crashed;
            continue;
        }
        heard = Clock::now();
        const ssize_t size = read(pipe, block.data(), block.size());
        if (size <= 0) return End::crashed;
        if (text.append(block.data(), size).ends_with(farewell)) return End::finished;
    }
    return End::hung;
}

/// A process that is stuck inside a kernel driver survives even SIGKILL, so this does not wait for ever.
int reap(pid_t child) {
    int status = 0;
    for (int naps = 0; waitpid(child, &status, WNOHANG) == 0 && naps < 1000; ++naps) {
        if (naps == 100) kill(child, SIGKILL);
        usleep(1000);
    }
    return status;
}

std::string end_of(int file) {
    std::array<char, 800> block{};
    const off_t start = std::max<off_t>(0, lseek(file, 0, SEEK_END) - std::ssize(block));
    return {block.data(),
            static_cast<std::size_t>(std::max<ssize_t>(0, pread(file, block.data(), block.size(), start)))};
}

}  // namespace

ChildResult run_in_child(const std::function<void(const Send&)>& work, const ChildLimits& limits) {
    std::array<int, 2> ends{};
    const int output = memfd_create("output", MFD_CLOEXEC);
    const pid_t child = output >= 0 && pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        throw SystemError("cannot start a process to try the drivers in: " + std::generic_category().message(errno));
    if (child == 0) be_child(ends[1], output, work);
    close(ends[1]);
    std::string text;
    ChildResult result{read_until_ended(ends[0], child, limits, text)};
    close(ends[0]);
    const int status = reap(child);
    result.last_output = end_of(output);
    close(output);
    if (result.end == End::crashed) {
        result.crash = WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
                                           : fmt::format("it exits with status {}", WEXITSTATUS(status));
    }
    if (const std::size_t end = text.rfind('\n'); end != std::string::npos) {
        text.resize(end);
        result.last_message = text.substr(text.rfind('\n') + 1);
    }
    return result;
}

}  // namespace lockstep::os
