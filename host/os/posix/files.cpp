#include "os/files.hpp"

#include "os/c_stream.hpp"
#include "os/posix/extensions.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

namespace lockstep::os {

namespace fs = std::filesystem;

fs::path File::standard_input_path() {
    return "/dev/stdin";
}

std::error_code File::open(const fs::path& path, Mode mode) {
    std::FILE* opened = nullptr;
    if (mode != Mode::nameless)
        opened = std::fopen(path.c_str(), mode == Mode::read ? "rbe" : mode == Mode::create ? "wbxe" : "wbe");
    else if (const int file = open_nameless(path); file >= 0)
        opened = fdopen(file, "wb");
    if (opened != nullptr) stream_.reset(reinterpret_cast<Stream*>(opened));
    return errno_unless(opened != nullptr);
}

std::error_code File::seek(std::uint64_t place) const {
    return errno_unless(fseeko(c_stream(stream_), static_cast<off_t>(place), SEEK_SET) == 0);
}

std::error_code File::sync() const {
    return errno_unless(std::fflush(c_stream(stream_)) == 0 &&
                        (fsync(fileno(c_stream(stream_))) == 0 || errno == EINVAL));
}

void File::set_permissions(fs::perms permissions) const {
    fchmod(fileno(c_stream(stream_)), static_cast<mode_t>(permissions & fs::perms::all));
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

std::error_code replace_file(const fs::path& from, const fs::path& to) {
    return errno_unless(std::rename(from.c_str(), to.c_str()) == 0);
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

std::vector<fs::path> shared_data_folders() {
    return {"/usr/local/share", "/usr/share"};
}

}  // namespace lockstep::os
