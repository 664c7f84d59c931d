#include "os/files.hpp"

#include "os/c_stream.hpp"
#include "os/posix/extensions.hpp"
#include "os/process.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace lockstep::os {

namespace fs = std::filesystem;

int open_nameless(const fs::path& folder) {
    return open((folder / ".").c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
}

int open_scratch_file() {
    return memfd_create("scratch", MFD_CLOEXEC);
}

std::error_code File::give_name(const fs::path& name) const {
    const std::string own = "/proc/self/fd/" + std::to_string(native_handle());
    return errno_unless(linkat(AT_FDCWD, own.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0);
}

// The claim is a lock on one byte of the folder. A folder opens only for reading, and so takes only shared locks: each
// claimant takes one, and then asks whether anyone else has.
std::shared_ptr<const void> lock_name(const fs::path& folder, const fs::path& name, std::error_code& failure) {
    DIR* const stream = opendir(folder.c_str());
    failure = errno_unless(stream != nullptr);
    if (failure) return nullptr;
    const std::shared_ptr<DIR> opened(stream, closedir);
    std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a, which unlike std::hash is the same in every build
    for (const char letter : name.native()) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
    struct flock byte {
        .l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(hash >> 2), .l_len = 1, .l_pid = 0
    };
    const bool taken = fcntl(dirfd(stream), F_OFD_SETLK, &byte) == 0;
    byte.l_type = F_WRLCK;
    failure = errno_unless(taken && fcntl(dirfd(stream), F_OFD_GETLK, &byte) == 0);
    if (!failure && byte.l_type != F_UNLCK) failure = std::make_error_code(std::errc::resource_unavailable_try_again);
    return failure ? nullptr : opened;
}

// By the XDG Base Directory Specification.
fs::path user_folder(UserFolder kind, const fs::path& name) {
    const bool is_cache = kind == UserFolder::cache;
    const fs::path base = environment(is_cache ? "XDG_CACHE_HOME" : "XDG_CONFIG_HOME"), home = environment("HOME");
    if (!base.empty()) return base / name;
    return home.empty() ? fs::path() : home / (is_cache ? ".cache" : ".config") / name;
}

}  // namespace lockstep::os
