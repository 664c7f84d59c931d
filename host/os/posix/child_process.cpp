#include "os/process.hpp"

#include "lockstep/error.hpp"
#include "os/child_messages.hpp"
#include "os/posix/extensions.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <thread>
#include <utility>

namespace lockstep::os {
namespace {

using Clock = std::chrono::steady_clock;
using End = ChildResult::End;

/// The descriptor on which a child sends its messages. A driver may print to the standard ones.
constexpr int to_parent = 3;

std::string last_cause() {
    return std::generic_category().message(errno);
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    return pointers;
}

/// Starts a program whose descriptors from 0 on are `streams`, where -1 is /dev/null. Gives -1, and errno, on failure.
pid_t spawn(std::vector<std::string> command, const std::vector<int>& streams, const Variables& changes = {},
            const posix_spawnattr_t* attributes = nullptr) {
    std::vector<std::string> variables;
    for (const std::string& name : environment_names())
        if (!changes.contains(name)) variables.push_back(name + "=" + environment(name.c_str()));
    for (const auto& [name, value] : changes)
        if (value) variables.push_back(name + "=" + *value);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    // Descriptor 0 comes last, because a stream has that number if this program was started without standard input.
    for (int turn = 1, count = static_cast<int>(streams.size()); turn <= count; ++turn) {
        if (const int target = turn % count; streams[target] < 0)
            posix_spawn_file_actions_addopen(&actions, target, "/dev/null", O_RDWR, 0);
        else
            posix_spawn_file_actions_adddup2(&actions, streams[target], target);
    }
    pid_t process = -1;
    const int failure = posix_spawnp(&process, command.front().c_str(), &actions, attributes,
                                     pointers_to(command).data(), pointers_to(variables).data());
    posix_spawn_file_actions_destroy(&actions);
    errno = failure;
    return failure == 0 ? process : -1;
}

/// A driver's own helper process may keep the socket open, so this also watches the child itself.
End read_until_ended(int socket, pid_t child, const ChildLimits& limits, std::string& text) {
    std::array<char, 4096> block{};
    for (auto start = Clock::now(), heard = start;
         seconds_since(heard) < limits.silence_seconds && seconds_since(start) < limits.total_seconds;) {
        if (!limits.go_on(seconds_since(start) / limits.total_seconds)) return End::cancelled;
        pollfd wanted{socket, POLLIN, 0};
        siginfo_t end{};
        waitid(P_PID, child, &end, WEXITED | WNOHANG | WNOWAIT);
        if (poll(&wanted, 1, 20) <= 0) {
            if (end.si_pid != 0) return End::crashed;
            continue;
        }
        heard = Clock::now();
        const ssize_t size = read(socket, block.data(), block.size());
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

}  // namespace

/// A child's connection to this process, and a file in memory for what it prints. The connection is a socket and not a
/// pipe, because writing to a socket can be told not to raise SIGPIPE.
struct Channel {
    explicit Channel(std::string_view child) {
        std::array<int, 2> ends{};
        if (printed < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
            const std::string cause = last_cause();
            close(printed);
            throw SystemError(fmt::format("cannot start {}: {}", child, cause));
        }
        ours = ends[0];
        theirs = ends[1];
    }
    ~Channel() {
        for (const int descriptor : {printed, ours, theirs})
            if (descriptor >= 0) close(descriptor);
    }
    Channel(const Channel&) = delete;
    Channel& operator=(const Channel&) = delete;

    /// At most `size` bytes of what the child printed, from its start or from its end.
    [[nodiscard]] std::string excerpt(off_t size, bool from_end) const {
        std::string text(size, '\0');
        const off_t start = from_end ? std::max<off_t>(0, lseek(printed, 0, SEEK_END) - size) : 0;
        return text.substr(0, std::max<ssize_t>(0, pread(printed, text.data(), size, start)));
    }

    int printed = open_scratch_file(), ours = -1, theirs = -1;
};

ChildResult run_child(std::vector<std::string> arguments, const Variables& changes, const ChildLimits& limits,
                      const File* output) {
    constexpr std::string_view name = "a process to try the drivers in";
    Channel channel(name);
    arguments.insert(arguments.begin(), program_path());
    const int out = output != nullptr ? static_cast<int>(output->native_handle()) : channel.printed;
    const pid_t child = spawn(std::move(arguments), {-1, out, channel.printed, channel.theirs}, changes);
    if (child < 0) throw SystemError(fmt::format("cannot start {}: {}", name, last_cause()));
    close(std::exchange(channel.theirs, -1));
    std::string text;
    ChildResult result{read_until_ended(channel.ours, child, limits, text)};
    close(std::exchange(channel.ours, -1));
    const int status = reap(child);
    result.last_output = channel.excerpt(800, true);
    if (result.end == End::crashed) {
        result.crash = WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
                                           : fmt::format("it exits with status {}", WEXITSTATUS(status));
    }
    result.last_message = last_message_in(text);
    return result;
}

void interrupt_self() {
    kill(getpid(), SIGTERM);
}

void serve_parent(const std::function<void(const Send&)>& work) {
    die_with_parent();
    if (pollfd parent{to_parent, 0, 0}; poll(&parent, 1, 0) != 0)  // it died before that call, or there never was one
        throw InputError(without_parent);
    fcntl(to_parent, F_SETFD, FD_CLOEXEC);
    const rlimit no_core_file{};
    setrlimit(RLIMIT_CORE, &no_core_file);
    work([](const std::string& message) { dprintf(to_parent, "%s\n", message.c_str()); });
    dprintf(to_parent, "%s", farewell.data());
    exit_at_once(0);
}

void exit_at_once(int status) {
    _exit(status);
}

struct FilterProcess::Running : Channel {
    using Channel::Channel;

    /// Ends the program's input, and gives its exit status.
    int wait() {
        close(std::exchange(ours, -1));
        int status = 0;
        while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
        }
        return status;
    }

    pid_t process = -1;
};

FilterProcess::FilterProcess(std::vector<std::string> command, const File& output, std::string output_name)
    : name_(command.front()), output_name_(std::move(output_name)), running_(std::make_unique<Running>(name_)) {
    command.emplace_back("/dev/stdout");
    running_->process =
        spawn(std::move(command), {running_->theirs, static_cast<int>(output.native_handle()), running_->printed});
    if (running_->process < 0)
        throw SystemError(fmt::format("{} needs {}, which cannot be started: {}; install it, or choose another format",
                                      output_name_, name_, last_cause()));
    close(std::exchange(running_->theirs, -1));
}

FilterProcess::~FilterProcess() {
    if (running_->ours < 0) return;
    kill(running_->process, SIGKILL);
    running_->wait();
}

void FilterProcess::write(std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t sent = send(running_->ours, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (sent >= 0) {
            bytes.remove_prefix(sent);
        } else if (errno != EINTR) {
            finish();
            throw SystemError(fmt::format("cannot write {}: {} stopped reading", output_name_, name_));
        }
    }
}

void FilterProcess::finish() {
    if (running_->wait() == 0) return;
    const std::string message = running_->excerpt(400, false);
    throw SystemError(fmt::format("cannot write {}: {} failed: {}", output_name_, name_,
                                  message.substr(0, message.find_first_of("\r\n"))));
}

bool open_in_browser(std::string address) {
    const std::string opener = browser_opener();
    if (opener.empty()) return false;

    // The browser must not inherit blocked signals, write to the terminal, or die with the program's Ctrl-C.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSID);
    const pid_t process = spawn({opener, std::move(address)}, {-1, -1, -1}, {}, &attributes);
    posix_spawnattr_destroy(&attributes);
    if (process >= 0) std::thread([process] { waitpid(process, nullptr, 0); }).detach();
    return process >= 0;
}

}  // namespace lockstep::os
