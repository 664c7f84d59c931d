#include "runtime/user_folders.hpp"

#include "os/files.hpp"
#include "os/process.hpp"

namespace lockstep::runtime {
namespace {

namespace fs = std::filesystem;

fs::path own_folder(const char* override_variable, os::UserFolder kind) {
    if (const auto chosen = os::find_environment(override_variable)) return *chosen;
    return os::user_folder(kind, "lockstep");
}

/// Whether `folder` could be created and written, judged by its nearest ancestor that exists.
bool could_write(fs::path folder) {
    std::error_code ignored;
    while (!fs::exists(folder, ignored) && folder.has_relative_path()) folder = folder.parent_path();
    return fs::is_directory(folder, ignored) && !os::access_error(folder, os::Access::write);
}

}  // namespace

fs::path cache_folder() {
    return own_folder("LOCKSTEP_CACHE_DIR", os::UserFolder::cache);
}

fs::path config_folder() {
    return own_folder("LOCKSTEP_CONFIG_DIR", os::UserFolder::config);
}

fs::path pocl_cache_folder() {
    const fs::path chosen = os::environment("POCL_CACHE_DIR");
    return chosen.empty() ? os::user_folder(os::UserFolder::cache, "pocl/kcache") : chosen;
}

void give_pocl_a_writable_cache() {
    if (!os::environment("POCL_CACHE_DIR").empty()) return;
    if (could_write(pocl_cache_folder())) return;
    // PoCL loads code from there, so a folder that someone else prepared will not do.
    if (const fs::path folder = os::private_folder("lockstep-pocl"); !folder.empty())
        os::set_environment("POCL_CACHE_DIR", folder.string());
}

}  // namespace lockstep::runtime
