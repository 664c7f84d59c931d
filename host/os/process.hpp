#pragma once
// This process, its libraries and signals, and other processes.

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace lockstep::os {

/// Never 0, and another in a forked child.
std::int64_t process_id();
std::filesystem::path program_path();
bool errors_go_to_a_terminal();

/// Empty if it is not set.
std::string environment(const char* name);
std::vector<std::string> environment_names();
/// Nothing unsets it. No other thread may be running.
void set_environment(const char* name, const std::optional<std::string>& value);

/// Loaded for good.
struct Library {
    /// The symbols of a `global` one serve those that are loaded later.
    Library(const std::string& name, bool global);
    /// The loaded file that defines a symbol; empty if none does.
    static std::filesystem::path defining(const char* symbol);

    [[nodiscard]] void* symbol(const char* name) const;

    void* handle = nullptr;
    std::filesystem::path path;  ///< what was really loaded
    std::string error;           ///< empty unless it would not load
};

/// Takes over Ctrl-C and the requests to terminate, before any other thread starts. The first of them runs `respond` on
/// a thread of its own. That may call `await_ctrl_c`, which tells whether another Ctrl-C came within the time.
void on_interrupt(void (*respond)());
bool await_ctrl_c(std::chrono::milliseconds time);
/// Sends this process such a request.
void interrupt_self();
/// For an abort, an illegal instruction, or an access to memory that is out of bounds. `respond` must not return.
void on_crash(void (*respond)(bool is_bad_access));

/// Keeps other processes from sharing a listening socket's port or inheriting it, and lets a restarted server take it.
void make_listener_exclusive(std::intptr_t socket);

/// Asks the desktop to show an address, without waiting for it. False if there is no desktop to ask, as over SSH.
bool open_in_browser(std::string address);

/// Another program, started without a shell, that reads what is written here and has `output` as its standard output.
class FilterProcess {
public:
    /// `output_name` is for messages.
    FilterProcess(std::vector<std::string> command, std::FILE* output, std::string output_name);
    /// Kills the program if it was not finished.
    ~FilterProcess();
    FilterProcess(const FilterProcess&) = delete;
    FilterProcess& operator=(const FilterProcess&) = delete;

    void write(std::string_view bytes);
    /// Ends its input and waits for it. Throws with its own message if it failed.
    void finish();

private:
    int wait();

    std::string name_;
    std::string output_name_;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> messages_;
    int input_ = -1;
    int process_ = -1;
};

struct ChildLimits {
    double silence_seconds = 1e9;  ///< between two messages
    double total_seconds = 1e9;
    /// Is told the share of `total_seconds` that has passed, and cancels by returning false.
    std::function<bool(double)> go_on = [](double) { return true; };
};

struct ChildResult {
    enum class End { finished, crashed, hung, cancelled };

    End end = End::finished;
    std::string crash;         ///< how it ended: "Segmentation fault"
    std::string last_message;  ///< empty if it sent none
    std::string last_output;   ///< the end of what it printed
};

/// Sends one line of text to the parent. A child sends all that it knows before each step that may be its last.
using Send = std::function<void(const std::string&)>;

/// Runs work in a copy of this process, where a driver can crash or hang without harm. This
/// process must not have used OpenCL yet, because the loader reads its list of drivers only once.
ChildResult run_in_child(const std::function<void(const Send&)>& work, const ChildLimits& limits);

}  // namespace lockstep::os
