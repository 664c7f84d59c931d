#include "os/process.hpp"

#include "os/posix/extensions.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <thread>

namespace lockstep::os {

std::int64_t process_id() {
    return getpid();
}

std::vector<std::string> start_program(int count, char** words) {
    return {words + 1, words + count};
}

bool started_by_double_click() {
    return false;
}

void nap(std::chrono::duration<double> time) {
    std::this_thread::sleep_for(time);
}

bool errors_go_to_a_terminal() {
    return isatty(STDERR_FILENO) != 0;
}

std::optional<std::string> find_environment(const char* name) {
    const char* const value = std::getenv(name);
    return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

std::vector<std::string> environment_names() {
    std::vector<std::string> names;
    for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
        const std::string_view text(*entry);
        names.emplace_back(text.substr(0, text.find('=')));
    }
    return names;
}

void set_environment(const char* name, const std::string& value) {
    setenv(name, value.c_str(), 1);
}

const char* temporary_folder_variable() {
    return "TMPDIR";
}

std::string plain_search_path() {
    return "/usr/bin:/bin";
}

Library::Library(const std::filesystem::path& name, bool global)
    : handle(dlopen(name.c_str(), global ? RTLD_NOW | RTLD_GLOBAL : RTLD_LAZY | RTLD_LOCAL)) {
    if (handle == nullptr)
        error = dlerror();
    else
        path = file_of_library(handle);
    is_missing = error.starts_with(name.string() + ": cannot open shared object file: No such");
}

bool has_opencl_loader() {
    return true;
}

std::filesystem::path Library::defining(const char* symbol) {
    Dl_info found{};
    return dladdr(dlsym(RTLD_DEFAULT, symbol), &found) != 0 ? found.dli_fname : "";
}

void* Library::symbol(const char* name) const {
    return dlsym(handle, name);
}

void make_listener_exclusive(std::intptr_t socket) {
    const int yes = 1;
    setsockopt(static_cast<int>(socket), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    fcntl(static_cast<int>(socket), F_SETFD, FD_CLOEXEC);
}

std::error_code last_socket_error() {
    return {errno, std::generic_category()};
}

}  // namespace lockstep::os
