#pragma once
// What the files of this folder need beyond POSIX. Each system's own folder defines it.

#include <filesystem>
#include <string>

namespace lockstep::os {

/// The descriptor of a new file without a name, for writing; -1 if the folder cannot have one.
int open_nameless(const std::filesystem::path& folder);
/// The descriptor of an empty file that goes when it is closed, or -1.
int open_scratch_file();

/// The file of a library that `dlopen` has loaded.
std::filesystem::path file_of_library(void* handle);

/// Has the system kill this process when its parent dies.
void die_with_parent();

/// The program that shows an address in the user's browser. Empty if there is no desktop.
std::string browser_opener();

}  // namespace lockstep::os
