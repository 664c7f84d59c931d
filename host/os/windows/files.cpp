#include "os/files.hpp"

#include "os/c_stream.hpp"
#include "os/process.hpp"
#include "os/windows/win32.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <io.h>

namespace lockstep::os {

namespace fs = std::filesystem;

namespace {

/// As on other systems, having a file open keeps nobody else from using, renaming or removing it.
Handle open_shared(const fs::path& path, DWORD access, DWORD disposition, DWORD flags = FILE_ATTRIBUTE_NORMAL) {
    return owned(CreateFileW(path.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                             disposition, flags, nullptr));
}

bool is_folder(const fs::path& path) {
    std::error_code absent;
    return fs::is_directory(path, absent);
}

/// Windows does not replace a file that is open, such as a job's own input. But if those who have it open allow that,
/// it can be renamed, and goes once they have closed it.
bool replace_open_file(const fs::path& from, const fs::path& to) {
    const fs::path aside = fs::path(from) += ".old";
    if (MoveFileExW(to.c_str(), aside.c_str(), 0) == 0) return false;
    if (MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_WRITE_THROUGH) == 0) {
        MoveFileExW(aside.c_str(), to.c_str(), 0);
        return false;
    }
    open_shared(aside, DELETE, OPEN_EXISTING, FILE_FLAG_DELETE_ON_CLOSE);
    return true;
}

}  // namespace

fs::path File::standard_input_path() {
    return path_of_handle(GetStdHandle(STD_INPUT_HANDLE));
}

std::error_code File::open(const fs::path& path, Mode mode) {
    if (mode == Mode::nameless) return make_error_code(std::errc::operation_not_supported);
    const bool reads = mode == Mode::read;
    const DWORD writing = mode == Mode::create ? CREATE_NEW : CREATE_ALWAYS;
    Handle file = open_shared(path, reads ? GENERIC_READ : GENERIC_WRITE, reads ? OPEN_EXISTING : writing);
    if (!file) {
        const std::error_code failure = portable_error();
        return is_folder(path) ? make_error_code(std::errc::is_a_directory) : failure;
    }
    const int descriptor = _open_osfhandle(reinterpret_cast<std::intptr_t>(file.get()), _O_BINARY | _O_NOINHERIT);
    if (descriptor < 0) return errno_unless(false);
    static_cast<void>(file.release());
    std::FILE* const opened = _fdopen(descriptor, reads ? "rb" : "wb");
    if (opened == nullptr) {
        _close(descriptor);
        return make_error_code(std::errc::too_many_files_open);
    }
    stream_.reset(reinterpret_cast<Stream*>(opened));
    return {};
}

std::error_code File::seek(std::uint64_t place) const {
    return errno_unless(_fseeki64(c_stream(stream_), static_cast<std::int64_t>(place), SEEK_SET) == 0);
}

std::error_code File::sync() const {
    if (std::fflush(c_stream(stream_)) != 0) return errno_unless(false);
    const bool synced = FlushFileBuffers(reinterpret_cast<HANDLE>(native_handle())) != 0;
    return synced || GetLastError() == ERROR_INVALID_FUNCTION ? std::error_code() : portable_error();
}

std::error_code File::give_name(const fs::path& /*name*/) const {
    return make_error_code(std::errc::operation_not_supported);
}

// A file takes its folder's access rights.
void File::set_permissions(fs::perms /*permissions*/) const {}

std::intptr_t File::native_handle() const {
    return _get_osfhandle(_fileno(c_stream(stream_)));
}

bool is_disk_full(std::error_code failure) {
    return failure == std::errc::no_space_on_device;
}

std::error_code access_error(const fs::path& path, Access access) {
    const DWORD rights = FILE_WRITE_DATA | (access == Access::write ? 0 : FILE_READ_DATA);
    return open_shared(path, rights, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS) ? std::error_code() : portable_error();
}

// Virus scanners and indexers open each new file for a moment, so a refusal counts only if it lasts.
std::error_code replace_file(const fs::path& from, const fs::path& to) {
    for (int attempt = 0; attempt < 20; ++attempt) {
        if (MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH) != 0) return {};
        const DWORD cause = GetLastError();
        if (cause != ERROR_ACCESS_DENIED && cause != ERROR_SHARING_VIOLATION) return portable_error(cause);
        if (is_folder(to)) return make_error_code(std::errc::is_a_directory);
        if (replace_open_file(from, to)) return {};
        Sleep(100);
    }
    return make_error_code(std::errc::device_or_resource_busy);
}

std::shared_ptr<const void> map_for_reading(const fs::path& path, std::size_t size) {
    // The file is closed after the view, because one that is to go at its closing stays if it is still mapped.
    const std::shared_ptr<void> file = open_shared(path, GENERIC_READ, OPEN_EXISTING);
    if (!file) return nullptr;
    const Handle mapping = owned(CreateFileMappingW(file.get(), nullptr, PAGE_READONLY, 0, 0, nullptr));
    void* const address = mapping ? MapViewOfFile(mapping.get(), FILE_MAP_READ, 0, 0, size) : nullptr;
    if (address == nullptr) return nullptr;
    return std::shared_ptr<void>(address, [file](void* mapped) { UnmapViewOfFile(mapped); });
}

// The claim is a named event, which exists as long as a process has it open. It holds only on this machine.
std::shared_ptr<const void> lock_name(const fs::path& folder, const fs::path& name, std::error_code& failure) {
    const Handle opened = open_shared(folder, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    BY_HANDLE_FILE_INFORMATION facts{};
    if (!opened || GetFileInformationByHandle(opened.get(), &facts) == 0) {
        failure = portable_error();
        return nullptr;
    }
    std::wstring upper_case = name.native();
    CharUpperBuffW(upper_case.data(), static_cast<DWORD>(upper_case.size()));
    const std::wstring event = to_utf16(fmt::format("Global\\lockstep-{:x}-{:x}-{:x}-", facts.dwVolumeSerialNumber,
                                                    facts.nFileIndexHigh, facts.nFileIndexLow)) +
                               upper_case.substr(0, 200);
    Handle claim = owned(CreateEventW(nullptr, TRUE, FALSE, event.c_str()));
    const DWORD cause = GetLastError();
    if (cause == ERROR_ALREADY_EXISTS || cause == ERROR_ACCESS_DENIED) {  // the latter for another user's
        failure = make_error_code(std::errc::resource_unavailable_try_again);
        return nullptr;
    }
    failure = claim ? std::error_code() : portable_error(cause);
    return claim;
}

// Each user has a temporary folder of their own.
fs::path private_folder(const std::string& name) {
    std::error_code failure;
    const fs::path folder = fs::temp_directory_path(failure) / name;
    if (!failure) fs::create_directory(folder, failure);
    return failure ? fs::path() : folder;
}

fs::path user_folder(UserFolder kind, const fs::path& name) {
    const fs::path base = environment(kind == UserFolder::cache ? "LOCALAPPDATA" : "APPDATA");
    return base.empty() ? base : (base / name).make_preferred();
}

std::vector<fs::path> shared_data_folders() {
    const fs::path programs = environment("ProgramFiles");
    return programs.empty() ? std::vector<fs::path>() : std::vector{programs};
}

}  // namespace lockstep::os
