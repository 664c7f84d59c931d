#pragma once

#include <filesystem>

namespace lockstep::runtime {

/// Where compiled kernels go: LOCKSTEP_CACHE_DIR, else the XDG cache folder. Empty for no cache.
std::filesystem::path cache_folder();

/// Where tuning results go: LOCKSTEP_CONFIG_DIR, else the XDG configuration folder. Empty if there is no home.
std::filesystem::path config_folder();

/// Where PoCL keeps what it has built.
std::filesystem::path pocl_cache_folder();

/// PoCL lists no device when it cannot write its own cache. Where that is so, this points it at a private folder
/// among the temporary files. It changes the environment: a program calls it before it starts any thread.
void give_pocl_a_writable_cache();

}  // namespace lockstep::runtime
