#pragma once
// This process, its libraries and signals, and other processes.

#include "os/files.hpp"

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

namespace lockstep::os {

/// The number of this process, which is never 0. Where a caller of the library can fork, its child gets another.
std::int64_t process_id();
std::filesystem::path program_path();
bool errors_go_to_a_terminal();

/// Makes the standard streams carry plain bytes, which a terminal shows as UTF-8. Takes the arguments of `main`, and
/// gives those after the program's name, in UTF-8.
std::vector<std::string> start_program(int count, char** words);
/// Whether the program has a terminal window of its own, which closes when it ends.
bool started_by_double_click();

/// Ends the process without running any library's code, where a driver might wait for its kernel.
[[noreturn]] void exit_at_once(int status);

/// Sleeps, and wakes as punctually as the system can. Windows' ordinary sleep takes at least 16 ms.
void nap(std::chrono::duration<double> time);

std::optional<std::string> find_environment(const char* name);
/// An environment variable's value; empty if it is not set.
inline std::string environment(const char* name) {
    return find_environment(name).value_or("");
}
std::vector<std::string> environment_names();
/// Sets an environment variable. No other thread may be running.
void set_environment(const char* name, const std::string& value);
/// The name of the variable that says where temporary files go.
const char* temporary_folder_variable();
/// A value for PATH that finds the system's own programs, and no others.
std::string plain_search_path();

/// A shared library, which stays loaded until the process ends.
struct Library {
    /// The symbols of a `global` library serve the libraries that are loaded later.
    Library(const std::filesystem::path& name, bool global);
    /// The loaded file that defines a symbol; empty if none does.
    static std::filesystem::path defining(const char* symbol);

    [[nodiscard]] void* symbol(const char* name) const;

    void* handle = nullptr;
    std::filesystem::path path;  ///< of the file that was really loaded
    std::string error;           ///< why the library would not load; empty if it did
    bool is_missing = false;     ///< whether the reason is that there is no such file
};

/// Whether OpenCL's functions may be called. Windows has their library only once a display driver has brought it.
bool has_opencl_loader();

/// Takes over Ctrl-C and the requests to terminate, before any other thread starts. The first of them runs `respond` on
/// a thread of its own. That may call `await_ctrl_c`, which tells whether another Ctrl-C came within the time.
void on_interrupt(void (*respond)());
bool await_ctrl_c(std::chrono::milliseconds time);
/// Sends this process a request to terminate.
void interrupt_self();
/// Calls `respond` at an abort, an illegal instruction, or an access to memory that is out of bounds. `respond` must
/// not return.
void on_crash(void (*respond)(bool is_bad_access));
/// Lets those end the process, in place of any handler, such as a sanitizer's.
void crash_by_default();

/// Keeps other processes from sharing a listening socket's port or inheriting it, and lets a restarted server take it.
void make_listener_exclusive(std::intptr_t socket);
/// Why this thread's last call on a socket failed.
std::error_code last_socket_error();

/// Asks the desktop to show an address, without waiting for it. False if there is no desktop to ask, as over SSH.
bool open_in_browser(std::string address);

/// Another program, started without a shell, that reads what is written here and writes a file.
class FilterProcess {
public:
    /// A name that leads the program to `output` is added as its last argument. `output_name` is for messages.
    FilterProcess(std::vector<std::string> command, const File& output, std::string output_name);
    /// Kills the program if it was not finished.
    ~FilterProcess();
    FilterProcess(const FilterProcess&) = delete;
    FilterProcess& operator=(const FilterProcess&) = delete;

    void write(std::string_view bytes);
    /// Ends the program's input and waits for it. Throws SystemError, with the program's own message, if it failed.
    void finish();

private:
    struct Running;

    std::string name_, output_name_;
    std::unique_ptr<Running> running_;
};

struct ChildLimits {
    double silence_seconds = 1e9;  ///< between two messages
    double total_seconds = 1e9;
    /// A callback that gets the share of `total_seconds` that has passed, and cancels by returning false.
    std::function<bool(double)> go_on = [](double) { return true; };
};

struct ChildResult {
    enum class End { finished, crashed, hung, cancelled };

    End end = End::finished;
    std::string crash;         ///< how a crashed child ended: "Segmentation fault"
    std::string last_message;  ///< empty if the child sent none
    std::string last_output;   ///< the end of what the child printed
};

/// Sends one line of text to the parent. A child sends all that it knows before each step that may be its last.
using Send = std::function<void(const std::string&)>;

/// New values for environment variables, by name. No value unsets the variable.
using Variables = std::map<std::string, std::optional<std::string>>;

/// Starts this program again with `arguments`, so that a driver can crash or hang without harm, and waits for it.
/// The program's `main` must recognise the arguments, and call `serve_parent`.
/// Given an `output`, the child's standard output goes there, and not into `last_output`.
ChildResult run_child(std::vector<std::string> arguments, const Variables& changes, const ChildLimits& limits,
                      const File* output = nullptr);

/// The child's side of `run_child`: does the work, and ends the process. The child also ends if its parent dies.
[[noreturn]] void serve_parent(const std::function<void(const Send&)>& work);

}  // namespace lockstep::os
