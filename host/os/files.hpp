#pragma once
// What Lockstep needs of files beyond <filesystem>. A failure is a std::error_code, which compares with std::errc.

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <system_error>
#include <vector>

namespace lockstep::os {

/// An open file, with a buffer, so that small reads and writes are cheap. No child process inherits it.
class File {
public:
    enum class Mode {
        read,
        overwrite,
        create,  ///< for writing a file that must not exist yet
        /// For writing a file without a name, which not even a killed process leaves behind. The path is its folder.
        /// Not every system or file system has such files.
        nameless,
    };

    /// Standard input, which stays open when the File goes.
    static File standard_input();
    /// A path of the file that standard input reads, if a shell has opened one for it.
    static std::filesystem::path standard_input_path();

    [[nodiscard]] std::error_code open(const std::filesystem::path& path, Mode mode);
    [[nodiscard]] bool is_open() const { return stream_ != nullptr; }

    /// Fills `target`, or as much of it as the file still has, and adds the number of bytes to `done`.
    [[nodiscard]] std::error_code read(std::span<char> target, std::size_t& done) const;
    [[nodiscard]] std::error_code write(std::string_view bytes) const;
    [[nodiscard]] std::error_code seek(std::uint64_t place) const;
    /// Gets all that was written onto the disk.
    [[nodiscard]] std::error_code sync() const;
    /// Links a `nameless` file into its folder.
    [[nodiscard]] std::error_code give_name(const std::filesystem::path& name) const;
    void set_permissions(std::filesystem::perms permissions) const;
    /// Writes out the buffer, and reports a failure that the destructor would ignore.
    [[nodiscard]] std::error_code close();

    /// The system's descriptor or handle.
    [[nodiscard]] std::intptr_t native_handle() const;

private:
    struct Stream;
    struct Closer {
        void operator()(Stream* stream) const;
    };

    std::unique_ptr<Stream, Closer> stream_;
};

/// Whether a write failed because the disk, or the user's quota on it, is full.
bool is_disk_full(std::error_code failure);

enum class Access { write, read_and_write };

/// Why this user may not use the path in that way; no error if they may.
std::error_code access_error(const std::filesystem::path& path, Access access);

/// Renames a file over any other of that name. The failure is device_or_resource_busy if another program has that one
/// open, and the system therefore keeps it.
std::error_code replace_file(const std::filesystem::path& from, const std::filesystem::path& to);

/// The first `size` bytes of a file, read as they are touched. Null if the file cannot be mapped.
std::shared_ptr<const void> map_for_reading(const std::filesystem::path& path, std::size_t size);

/// Claims a name in a folder until the result is released or the process ends. It writes nothing, and no file need have
/// the name. The result is null on a `failure`, which is resource_unavailable_try_again if there is another claim.
std::shared_ptr<const void> lock_name(const std::filesystem::path& folder, const std::filesystem::path& name,
                                      std::error_code& failure);

/// Makes or finds a folder among the temporary files that only this user can use. Empty if someone else has the name.
std::filesystem::path private_folder(const std::string& name);

enum class UserFolder { cache, config };

/// The place of a program's folder `name` among this user's caches or settings. Empty if the user has no home.
std::filesystem::path user_folder(UserFolder kind, const std::filesystem::path& name);

/// The folders under which installed programs keep their data, in the order of searching.
std::vector<std::filesystem::path> shared_data_folders();

}  // namespace lockstep::os
