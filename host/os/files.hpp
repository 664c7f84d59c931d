#pragma once
// What Lockstep needs of files beyond <filesystem> and <cstdio>. A function that fails leaves the cause in errno.

#include <cstdio>
#include <filesystem>
#include <memory>

namespace lockstep::os {

enum class Access { write, read_and_write };

/// Whether this user may.
bool may_access(const std::filesystem::path& path, Access access);

/// Opens a file for writing that no child process inherits. A `new_file` must not exist yet.
std::FILE* open_for_writing(const std::filesystem::path& path, bool new_file);

/// A file in `folder` that has no name, so that not even a killed process leaves it behind. Null if the system or the
/// file system has no such files.
std::FILE* open_nameless(const std::filesystem::path& folder);
bool give_name(std::FILE* nameless, const std::filesystem::path& name);

void set_permissions(std::FILE* file, std::filesystem::perms permissions);

/// Gets what was flushed onto the disk.
bool sync(std::FILE* file);

/// The first `size` bytes of a file, read as they are touched. Null if it cannot be mapped.
std::shared_ptr<const void> map_for_reading(const std::filesystem::path& path, std::size_t size);

/// Claims a name in a folder until the result is released or the process ends. It writes nothing, and no file need have
/// the name. Null on failure, with EAGAIN if there is another claim.
std::shared_ptr<const void> lock_name(const std::filesystem::path& folder, const std::string& name);

/// Makes or finds a folder among the temporary files that only this user can use. Empty if someone else has the name.
std::filesystem::path private_folder(const std::string& name);

}  // namespace lockstep::os
