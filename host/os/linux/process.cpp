#include "os/process.hpp"

#include "os/posix/extensions.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/prctl.h>

#include <csignal>

namespace lockstep::os {

std::filesystem::path program_path() {
    std::error_code no_proc;
    const std::filesystem::path path = std::filesystem::read_symlink("/proc/self/exe", no_proc);
    return no_proc ? std::filesystem::canonical(reinterpret_cast<const char*>(getauxval(AT_EXECFN))) : path;
}

std::filesystem::path file_of_library(void* handle) {
    link_map* loaded = nullptr;
    return dlinfo(handle, RTLD_DI_LINKMAP, &loaded) == 0 ? std::filesystem::weakly_canonical(loaded->l_name) : "";
}

void die_with_parent() {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

std::string browser_opener() {
    // Without a display, xdg-open would take the terminal over with a text browser.
    return (environment("DISPLAY") + environment("WAYLAND_DISPLAY") + environment("BROWSER")).empty() ? "" : "xdg-open";
}

}  // namespace lockstep::os
