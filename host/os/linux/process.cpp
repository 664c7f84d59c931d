#include "os/process.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdlib>

namespace lockstep::os {

std::int64_t process_id() {
    return getpid();
}

std::filesystem::path program_path() {
    std::error_code no_proc;
    const std::filesystem::path path = std::filesystem::read_symlink("/proc/self/exe", no_proc);
    return no_proc ? std::filesystem::canonical(reinterpret_cast<const char*>(getauxval(AT_EXECFN))) : path;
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

void set_environment(const char* name, const std::string& value) {
    setenv(name, value.c_str(), 1);
}

std::string plain_search_path() {
    return "/usr/bin:/bin";
}

Library::Library(const std::filesystem::path& name, bool global)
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

}  // namespace lockstep::os
