#include "runtime/user_folders.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

namespace lockstep::runtime {
namespace {

namespace fs = std::filesystem;

fs::path xdg_folder(const char* variable, const char* under_home, const char* leaf) {
    if (const fs::path base = environment(variable); !base.empty()) return base / leaf;
    const fs::path home = environment("HOME");
    return home.empty() ? fs::path() : home / under_home / leaf;
}

fs::path own_folder(const char* override_variable, const char* xdg_variable, const char* under_home) {
    if (const char* chosen = std::getenv(override_variable)) return chosen;
    return xdg_folder(xdg_variable, under_home, "lockstep");
}

/// Whether `folder` could be created and written, judged by its nearest ancestor that exists.
bool could_write(fs::path folder) {
    while (access(folder.c_str(), F_OK) != 0 && folder.has_relative_path()) folder = folder.parent_path();
    std::error_code ignored;
    return fs::is_directory(folder, ignored) && access(folder.c_str(), W_OK) == 0;
}

}  // namespace

std::string environment(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

fs::path cache_folder() {
    return own_folder("LOCKSTEP_CACHE_DIR", "XDG_CACHE_HOME", ".cache");
}

fs::path config_folder() {
    return own_folder("LOCKSTEP_CONFIG_DIR", "XDG_CONFIG_HOME", ".config");
}

void give_pocl_a_writable_cache() {
    if (!environment("POCL_CACHE_DIR").empty()) return;
    if (could_write(xdg_folder("XDG_CACHE_HOME", ".cache", "pocl/kcache"))) return;
    std::error_code ignored;
    const fs::path folder = fs::temp_directory_path(ignored) / ("lockstep-pocl-" + std::to_string(geteuid()));
    mkdir(folder.c_str(), S_IRWXU);
    // PoCL loads code from there, so a folder that someone else prepared will not do.
    struct stat facts {};
    if (lstat(folder.c_str(), &facts) == 0 && facts.st_uid == geteuid() && facts.st_mode == (S_IFDIR | S_IRWXU))
        setenv("POCL_CACHE_DIR", folder.c_str(), 1);
}

}  // namespace lockstep::runtime
