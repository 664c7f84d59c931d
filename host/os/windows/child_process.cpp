#include "lockstep/error.hpp"
#include "os/child_messages.hpp"
#include "os/process.hpp"
#include "os/windows/win32.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <random>

namespace lockstep::os {
namespace {

using End = ChildResult::End;

/// Holds the handle on which a child sends its messages. A driver may print to the standard ones.
constexpr const char* to_parent = "LOCKSTEP_PARENT_PIPE";

/// As CommandLineToArgvW reads it: backslashes count double only before a quote.
std::wstring command_line_of(const std::vector<std::string>& words) {
    std::string line;
    for (const std::string& word : words) {
        line += line.empty() ? "\"" : " \"";
        std::size_t backslashes = 0;
        for (const char letter : word) {
            if (letter == '"') line.append(backslashes + 1, '\\');
            backslashes = letter == '\\' ? backslashes + 1 : 0;
            line += letter;
        }
        line.append(backslashes, '\\') += '"';
    }
    return to_utf16(line);
}

/// Windows wants the variables in order, and their names in either case are the same.
std::wstring environment_block(const Variables& changes) {
    const auto before = [](const std::string& a, const std::string& b) { return _stricmp(a.c_str(), b.c_str()) < 0; };
    std::map<std::string, std::optional<std::string>, decltype(before)> all(changes.begin(), changes.end());
    for (const std::string& name : environment_names()) all.try_emplace(name, environment(name.c_str()));
    std::string block;
    for (const auto& [name, value] : all)
        if (value) block += name + "=" + *value + '\0';
    return to_utf16(block + '\0');
}

/// Beside this program or on PATH. Windows' own search would try the current folder too.
std::filesystem::path find_program(const std::string& name) {
    const std::wstring folders = program_path().parent_path().native() + L";" + to_utf16(environment("PATH"));
    return text_from([&](wchar_t* text, DWORD size) {
        return SearchPathW(folders.c_str(), to_utf16(name).c_str(), L".exe", size, text, nullptr);
    });
}

bool write_all(HANDLE pipe, std::string_view bytes) {
    for (DWORD sent = 0; !bytes.empty(); bytes.remove_prefix(sent)) {
        const auto size = static_cast<DWORD>(std::min<std::size_t>(bytes.size(), 1 << 20));
        if (WriteFile(pipe, bytes.data(), size, &sent, nullptr) == 0) return false;
    }
    return true;
}

}  // namespace

/// Another process, with a pipe between it and this one, and a file for what it prints. It is killed when this object
/// goes or this process dies.
class ChildProcess {
public:
    enum class Pipe { is_its_input, carries_its_messages };

    /// False, with GetLastError, if it cannot be started.
    bool start(const std::filesystem::path& program, const std::vector<std::string>& words, Pipe use, Variables changes,
               const File* output = nullptr) {
        HANDLE reading = nullptr, writing = nullptr;
        if (CreatePipe(&reading, &writing, nullptr, 1 << 20) == 0) return false;
        const bool is_input = use == Pipe::is_its_input;
        const Handle theirs(is_input ? reading : writing);
        pipe.reset(is_input ? writing : reading);
        const std::wstring name = text_from([](wchar_t* text, DWORD size) { return GetTempPathW(size, text); }) +
                                  to_utf16(fmt::format("lockstep-{}-{:08x}.txt", process_id(), std::random_device()()));
        printed_ = owned(CreateFileW(name.c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr, CREATE_NEW,
                                     FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, nullptr));
        if (!printed_) return false;
        if (!is_input) changes[to_parent] = std::to_string(reinterpret_cast<std::uintptr_t>(theirs.get()));
        return create(program, command_line_of(words), environment_block(changes), theirs.get(), is_input, output);
    }

    /// The exit status, or nothing if it still runs after that time.
    [[nodiscard]] std::optional<DWORD> wait(DWORD milliseconds) const {
        DWORD status = 0;
        if (WaitForSingleObject(process_.get(), milliseconds) != WAIT_OBJECT_0) return std::nullopt;
        GetExitCodeProcess(process_.get(), &status);
        return status;
    }

    /// A process that is stuck inside a kernel driver survives this, so it does not wait for ever.
    void kill() const {
        TerminateProcess(process_.get(), 1);
        static_cast<void>(wait(1000));
    }

    /// At most `size` bytes of what it printed, from the start or from the end.
    [[nodiscard]] std::string excerpt(DWORD size, bool from_end) const {
        std::string text(size, '\0');
        OVERLAPPED place{};
        place.Offset = from_end ? std::max(GetFileSize(printed_.get(), nullptr), size) - size : 0;
        if (ReadFile(printed_.get(), text.data(), size, &size, &place) == 0) size = 0;
        return text.substr(0, size);
    }

    Handle pipe;

private:
    bool create(const std::filesystem::path& program, std::wstring line, std::wstring variables, HANDLE theirs,
                bool is_input, const File* output) {
        std::vector inherited{theirs, printed_.get()};
        if (output != nullptr) inherited.push_back(reinterpret_cast<HANDLE>(output->native_handle()));
        for (const HANDLE handle : inherited) SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
        SIZE_T size = 0;
        InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
        std::vector<std::byte> attributes(size);
        STARTUPINFOEXW start{};
        start.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data());
        InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &size);
        UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, inherited.data(),
                                  inherited.size() * sizeof(HANDLE), nullptr, nullptr);
        start.StartupInfo.cb = sizeof start;
        start.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
        start.StartupInfo.hStdInput = is_input ? theirs : nullptr;
        start.StartupInfo.hStdOutput = inherited.back();
        start.StartupInfo.hStdError = printed_.get();
        // Without this console, the child does not get its Ctrl-C.
        constexpr DWORD flags = CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT | DETACHED_PROCESS;
        PROCESS_INFORMATION started{};
        if (CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE, flags, variables.data(), nullptr,
                           &start.StartupInfo, &started) == 0)
            return false;
        DeleteProcThreadAttributeList(start.lpAttributeList);
        CloseHandle(started.hThread);
        process_.reset(started.hProcess);
        JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        SetInformationJobObject(job_.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits);
        AssignProcessToJobObject(job_.get(), process_.get());
        return true;
    }

    Handle printed_, process_, job_ = owned(CreateJobObjectW(nullptr, nullptr));
};

namespace {

/// A driver's own helper process may keep the pipe open, so this also watches the child itself.
End read_until_ended(const ChildProcess& child, const ChildLimits& limits, std::string& text) {
    using Clock = std::chrono::steady_clock;
    std::array<char, 4096> block{};
    bool has_ended = false;
    for (auto start = Clock::now(), heard = start;
         seconds_since(heard) < limits.silence_seconds && seconds_since(start) < limits.total_seconds;) {
        if (!limits.go_on(seconds_since(start) / limits.total_seconds)) return End::cancelled;
        DWORD size = 0;
        if (PeekNamedPipe(child.pipe.get(), nullptr, 0, nullptr, &size, nullptr) == 0) return End::crashed;
        if (size == 0) {
            if (has_ended) return End::crashed;
            has_ended = child.wait(20).has_value();
            continue;
        }
        heard = Clock::now();
        if (ReadFile(child.pipe.get(), block.data(), static_cast<DWORD>(block.size()), &size, nullptr) == 0)
            return End::crashed;
        if (text.append(block.data(), size).ends_with(farewell)) return End::finished;
    }
    return End::hung;
}

std::string describe_end(DWORD status) {
    switch (status) {
    case EXCEPTION_ACCESS_VIOLATION: return "Access violation";
    case EXCEPTION_ILLEGAL_INSTRUCTION: return "Illegal instruction";
    case EXCEPTION_STACK_OVERFLOW: return "Stack overflow";
    default:
        return status < 256 ? fmt::format("it exits with status {}", status) : fmt::format("exception {:#x}", status);
    }
}

}  // namespace

ChildResult run_child(std::vector<std::string> arguments, const Variables& changes, const ChildLimits& limits,
                      const File* output) {
    const std::filesystem::path program = program_path();
    arguments.insert(arguments.begin(), program.string());
    ChildProcess child;
    if (!child.start(program, arguments, ChildProcess::Pipe::carries_its_messages, changes, output))
        throw SystemError("cannot start a process to try the drivers in: " + error_text());
    std::string text;
    ChildResult result{read_until_ended(child, limits, text)};
    const std::optional<DWORD> status = child.wait(result.end == End::crashed ? 2000 : 100);
    if (!status) child.kill();
    if (result.end == End::crashed) result.crash = status ? describe_end(*status) : "Killed";
    result.last_output = child.excerpt(800, true);
    result.last_message = last_message_in(text);
    return result;
}

void serve_parent(const std::function<void(const Send&)>& work) {
    const auto pipe = reinterpret_cast<HANDLE>(std::strtoull(environment(to_parent).c_str(), nullptr, 10));
    if (GetFileType(pipe) != FILE_TYPE_PIPE) throw InputError(without_parent);
    SetHandleInformation(pipe, HANDLE_FLAG_INHERIT, 0);
    work([&](const std::string& message) { write_all(pipe, message + '\n'); });
    write_all(pipe, farewell);
    exit_at_once(0);
}

struct FilterProcess::Running : ChildProcess {};

FilterProcess::FilterProcess(std::vector<std::string> command, const File& output, std::string output_name)
    : name_(command.front()), output_name_(std::move(output_name)), running_(std::make_unique<Running>()) {
    command.push_back(to_utf8(path_of_handle(reinterpret_cast<HANDLE>(output.native_handle()))));
    const std::filesystem::path program = find_program(name_);
    if (program.empty() || !running_->start(program, command, ChildProcess::Pipe::is_its_input, {})) {
        const std::string cause = program.empty() ? "it is not on PATH" : error_text();
        throw SystemError(fmt::format("{} needs {}, which cannot be started: {}; install it, or choose another format",
                                      output_name_, name_, cause));
    }
}

FilterProcess::~FilterProcess() {
    if (running_->pipe) running_->kill();
}

void FilterProcess::write(std::string_view bytes) {
    if (write_all(running_->pipe.get(), bytes)) return;
    finish();
    throw SystemError(fmt::format("cannot write {}: {} stopped reading", output_name_, name_));
}

void FilterProcess::finish() {
    running_->pipe.reset();
    if (running_->wait(INFINITE) == 0U) return;
    const std::string message = running_->excerpt(400, false);
    throw SystemError(fmt::format("cannot write {}: {} failed: {}", output_name_, name_,
                                  message.substr(0, message.find_first_of("\r\n"))));
}

}  // namespace lockstep::os
