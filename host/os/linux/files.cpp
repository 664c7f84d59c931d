#include "os/files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace lockstep::os {

namespace fs = std::filesystem;

bool may_access(const fs::path& path, Access access) {
    return ::access(path.c_str(), access == Access::write ? W_OK : R_OK | W_OK) == 0;
}

std::FILE* open_for_writing(const fs::path& path, bool new_file) {
    return std::fopen(path.c_str(), new_file ? "wbxe" : "wbe");
}

std::FILE* open_nameless(const fs::path& folder) {
    const int file = open((folder / ".").c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
    return file >= 0 ? fdopen(file, "wb") : nullptr;
}

bool give_name(std::FILE* nameless, const fs::path& name) {
    const std::string own = "/proc/self/fd/" + std::to_string(fileno(nameless));
    return linkat(AT_FDCWD, own.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

void set_permissions(std::FILE* file, fs::perms permissions) {
    fchmod(fileno(file), static_cast<mode_t>(permissions & fs::perms::all));
}

bool sync(std::FILE* file) {
    return fsync(fileno(file)) == 0 || errno == EINVAL;
}

std::shared_ptr<const void> map_for_reading(const fs::path& path, std::size_t size) {
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (file < 0) return nullptr;
    void* const address = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (address == MAP_FAILED) return nullptr;
    return std::shared_ptr<void>(address, [size](void* mapped) { munmap(mapped, size); });
}

// The claim is a lock on one byte of the folder. A folder opens only for reading, and so takes only shared locks: each
// claimant takes one, and then asks whether anyone else has.
std::shared_ptr<const void> lock_name(const fs::path& folder, const std::string& name) {
    const std::shared_ptr<DIR> opened(opendir(folder.c_str()), [](DIR* stream) {
        const int cause = errno;
        if (stream != nullptr) closedir(stream);
        errno = cause;
    });
    if (!opened) return nullptr;
    std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a, which unlike std::hash is the same in every build
    for (const char letter : name) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
    struct flock byte {
        .l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(hash >> 2), .l_len = 1, .l_pid = 0
    };
    if (fcntl(dirfd(opened.get()), F_OFD_SETLK, &byte) != 0) return nullptr;
    byte.l_type = F_WRLCK;
    if (fcntl(dirfd(opened.get()), F_OFD_GETLK, &byte) != 0) return nullptr;
    if (byte.l_type == F_UNLCK) return opened;
    errno = EAGAIN;
    return nullptr;
}

fs::path private_folder(const std::string& name) {
    std::error_code ignored;
    const fs::path folder = fs::temp_directory_path(ignored) / (name + "-" + std::to_string(geteuid()));
    mkdir(folder.c_str(), S_IRWXU);
    struct stat facts {};
    const bool own =
        lstat(folder.c_str(), &facts) == 0 && facts.st_uid == geteuid() && facts.st_mode == (S_IFDIR | S_IRWXU);
    return own ? folder : fs::path();
}

}  // namespace lockstep::os
