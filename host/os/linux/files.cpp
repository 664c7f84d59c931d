#include "os/files.hpp"

#include "os/process.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

namespace lockstep::os {

namespace fs = std::filesystem;

namespace {

std::error_code errno_unless(bool succeeded) {
    return {succeeded ? 0 : errno, std::generic_category()};
}

/// A File's stream is the C library's.
std::FILE* c_stream(const auto& stream) {
    return reinterpret_cast<std::FILE*>(std::to_address(stream));
}

}  // namespace

void File::Closer::operator()(Stream* stream) const {
    if (c_stream(stream) != stdin) std::fclose(c_stream(stream));
}

File File::standard_input() {
    File file;
    file.stream_.reset(reinterpret_cast<Stream*>(stdin));
    return file;
}

fs::path File::standard_input_path() {
    return "/dev/stdin";
}

std::error_code File::open(const fs::path& path, Mode mode) {
    std::FILE* opened = nullptr;
    if (mode != Mode::nameless)
        opened = std::fopen(path.c_str(), mode == Mode::read ? "rbe" : mode == Mode::create ? "wbxe" : "wbe");
    else if (const int file = ::open((path / ".").c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, DEFFILEMODE); file >= 0)
        opened = fdopen(file, "wb");
    if (opened != nullptr) stream_.reset(reinterpret_cast<Stream*>(opened));
    return errno_unless(opened != nullptr);
}

std::error_code File::read(std::span<char> target, std::size_t& done) const {
    done += std::fread(target.data(), 1, target.size(), c_stream(stream_));
    return errno_unless(std::ferror(c_stream(stream_)) == 0);
}

std::error_code File::write(std::string_view bytes) const {
    return errno_unless(bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), c_stream(stream_)) == bytes.size());
}

std::error_code File::seek(std::uint64_t place) const {
    return errno_unless(fseeko(c_stream(stream_), static_cast<off_t>(place), SEEK_SET) == 0);
}

std::error_code File::sync() const {
    return errno_unless(std::fflush(c_stream(stream_)) == 0 &&
                        (fsync(fileno(c_stream(stream_))) == 0 || errno == EINVAL));
}

std::error_code File::give_name(const fs::path& name) const {
    const std::string own = "/proc/self/fd/" + std::to_string(native_handle());
    return errno_unless(linkat(AT_FDCWD, own.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0);
}

void File::set_permissions(fs::perms permissions) const {
    fchmod(fileno(c_stream(stream_)), static_cast<mode_t>(permissions & fs::perms::all));
}

std::error_code File::close() {
    return errno_unless(std::fclose(c_stream(stream_.release())) == 0);
}

std::intptr_t File::native_handle() const {
    return fileno(c_stream(stream_));
}

bool is_disk_full(std::error_code failure) {
    return failure.value() == ENOSPC || failure.value() == EDQUOT;
}

std::error_code access_error(const fs::path& path, Access access) {
    return errno_unless(::access(path.c_str(), access == Access::write ? W_OK : R_OK | W_OK) == 0);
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

fs::path private_folder(const std::string& name) {
    std::error_code ignored;
    const fs::path folder = fs::temp_directory_path(ignored) / (name + "-" + std::to_string(geteuid()));
    mkdir(folder.c_str(), S_IRWXU);
    struct stat facts {};
    const bool own =
        lstat(folder.c_str(), &facts) == 0 && facts.st_uid == geteuid() && facts.st_mode == (S_IFDIR | S_IRWXU);
    return own ? folder : fs::path();
}

// By the XDG Base Directory Specification.
fs::path user_folder(UserFolder kind, const fs::path& name) {
    const bool is_cache = kind == UserFolder::cache;
    const fs::path base = environment(is_cache ? "XDG_CACHE_HOME" : "XDG_CONFIG_HOME"), home = environment("HOME");
    if (!base.empty()) return base / name;
    return home.empty() ? fs::path() : home / (is_cache ? ".cache" : ".config") / name;
}

std::vector<fs::path> shared_data_folders() {
    return {"/usr/local/share", "/usr/share"};
}

}  // namespace lockstep::os
