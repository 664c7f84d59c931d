#pragma once

#include "os/files.hpp"

#include <functional>

namespace lockstep::io {

/// A file that is written whole or not at all. The bytes go to a hidden file beside it, which `commit` renames;
/// without that, nothing is left and an existing file is untouched. A device or a pipe is written directly.
class OutputFile {
public:
    /// Throws at once if the file cannot be written.
    explicit OutputFile(std::filesystem::path path);
    /// Writes into `memory`, which starts empty. `name` is for messages.
    OutputFile(std::filesystem::path name, std::string& memory) : path_(std::move(name)), memory_(&memory) {}
    ~OutputFile();
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

    [[nodiscard]] bool is_in_memory() const { return memory_ != nullptr; }

    /// The open file, for handing to another program. Throws InputError if the output is in memory.
    [[nodiscard]] const os::File& on_disk() const;

    /// Throws SystemError unless the disk has room for that many bytes.
    void require_space(std::uint64_t bytes) const;

    /// Makes the next write go to the byte `place`. Returns false for a pipe or a device, which cannot seek.
    [[nodiscard]] bool seek(std::uint64_t place);

    void write(std::string_view bytes);
    template <class T>
    void write_array(std::span<T> values) {
        write({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
    }

    /// Gets the bytes onto the disk. Closing several files before committing any makes them succeed or fail together.
    void close();
    void commit();

    /// Removes the hidden file of every output that is not committed, and blocks all others for good.
    /// For a program that must exit while other threads still write.
    static void abandon_all();

private:
    void take_hidden_name(const std::function<std::error_code(const std::filesystem::path&)>& create);
    /// Throws for a failed write, and so does every later call: a library's destructor may swallow the first error.
    void check(std::error_code failure);

    std::filesystem::path path_;
    std::filesystem::path target_;  ///< `path_` with links followed; empty when writing directly
    std::filesystem::path hidden_;  ///< empty while the file has no name, and once it is committed
    os::File file_;
    std::error_code failure_;
    std::string* memory_ = nullptr;
    std::size_t place_in_memory_ = 0;
};

/// Throws, with a remedy, if `failure` is an error from writing `path`.
void check_writing(const std::filesystem::path& path, std::error_code failure);

/// A path's absolute name, without links, dots or a final slash. The file need not exist yet.
std::filesystem::path resolved(const std::filesystem::path& path);

/// Whether two names lead to one file or folder, which need not exist yet.
bool is_same_file(const std::filesystem::path& first, const std::filesystem::path& second);

/// Makes a folder and its parents, unless they are there. Throws InputError if it cannot.
void make_folder(const std::filesystem::path& path);

}  // namespace lockstep::io
