#pragma once

#include "os/files.hpp"

#include <string>

namespace lockstep::io {

/// A file, or standard input for "-", read once from start to end.
class InputFile {
public:
    explicit InputFile(const std::filesystem::path& path);
    /// Reads bytes that are already in memory and outlive the object.
    InputFile(std::string name, std::string_view bytes) : name_(std::move(name)), ahead_(bytes) {}

    /// What messages call the file.
    [[nodiscard]] const std::string& name() const { return name_; }

    /// Whether the unread part starts with `prefix`. Nothing is consumed.
    bool starts_with(std::string_view prefix);

    /// Fills `target`, or as much of it as the file still has, and returns that size.
    std::size_t read(std::span<char> target);

    /// The unread bytes. Throws InputError if they are more than `max_bytes`.
    std::string read_rest(std::size_t max_bytes);

private:
    std::string name_;
    os::File file_;
    std::shared_ptr<std::string> peeked_;
    std::string_view ahead_;  ///< bytes in memory, which come before what is left in `file_`
};

std::string read_file(const std::filesystem::path& path, std::size_t max_bytes);

}  // namespace lockstep::io
