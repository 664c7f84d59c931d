#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace lockstep::io {

/// A file, or standard input for "-", read once from start to end.
class InputFile {
public:
    explicit InputFile(const std::filesystem::path& path);
    /// Reads bytes that are already in memory and outlive the object.
    InputFile(std::string name, std::string_view bytes) : name_(std::move(name)), ahead_(bytes) {}

    /// What messages call it.
    [[nodiscard]] const std::string& name() const { return name_; }

    /// Whether the unread part starts with `prefix`. Nothing is consumed.
    bool starts_with(std::string_view prefix);

    /// Fills `target`, or as much of it as the file still has, and returns that size.
    std::size_t read(std::span<char> target);

    /// All that is unread; an error if that is more than `max_bytes`.
    std::string read_rest(std::size_t max_bytes);

private:
    std::string name_;
    std::shared_ptr<std::FILE> file_;
    std::shared_ptr<std::string> peeked_;
    std::string_view ahead_;  ///< comes before what is left in `file_`
};

std::string read_file(const std::filesystem::path& path, std::size_t max_bytes);

}  // namespace lockstep::io
