#include "os/process.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <thread>

namespace lockstep::os {

std::int64_t process_id() {
    return getpid();
}

std::filesystem::path program_path() {
    return std::filesystem::read_symlink("/proc/self/exe");
}

bool errors_go_to_a_terminal() {
    return isatty(STDERR_FILENO) != 0;
}

std::string environment(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

std::vector<std::string> environment_names() {
    std::vector<std::string> names;
    for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
        const std::string_view text(*entry);
        names.emplace_back(text.substr(0, text.find('=')));
    }
    return names;
}

void set_environment(const char* name, const std::optional<std::string>& value) {
    value ? setenv(name, value->c_str(), 1) : unsetenv(name);
}

Library::Library(const std::string& name, bool global)
    : handle(dlopen(name.c_str(), global ? RTLD_NOW | RTLD_GLOBAL : RTLD_LAZY | RTLD_LOCAL)) {
    if (handle == nullptr)
        error = dlerror();
    else if (link_map* loaded = nullptr; dlinfo(handle, RTLD_DI_LINKMAP, &loaded) == 0)
        path = std::filesystem::weakly_canonical(loaded->l_name);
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

bool open_in_browser(std::string address) {
    // Without a display, xdg-open would take the terminal over with a text browser.
    if ((environment("DISPLAY") + environment("WAYLAND_DISPLAY") + environment("BROWSER")).empty()) return false;

    // The browser must not inherit blocked signals, write to the terminal, or die with the program's Ctrl-C.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSID);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
        posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);

    std::string opener = "xdg-open";
    const std::array<char*, 3> words{opener.data(), address.data(), nullptr};
    pid_t process = -1;
    const int failure = posix_spawnp(&process, opener.c_str(), &actions, &attributes, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (failure != 0) return false;
    std::thread([process] { waitpid(process, nullptr, 0); }).detach();
    return true;
}

}  // namespace lockstep::os
