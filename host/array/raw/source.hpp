#pragma once
// A user's file of OpenCL C with its headers, and the places in them that messages point to.

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>

namespace lockstep::array::raw {

/// Something wrong with a kernel, found by running it.
struct Finding {
    std::string kind;  ///< one word for programs: "race"
    std::string message;
    std::string file;
    std::size_t line = 0;
};

class Source {
public:
    static constexpr std::size_t max_file_bytes = std::size_t{16} << 20, max_bytes = std::size_t{64} << 20;

    /// Gives a header's text, or nothing if there is no such file.
    using Reader = std::function<std::optional<std::string>(const std::filesystem::path&)>;
    static std::optional<std::string> read_from_disk(const std::filesystem::path& path);

    /// A header is looked for beside the file that includes it, and then in `folders`.
    Source(const std::string& path, std::string_view text, std::span<const std::filesystem::path> folders = {},
           const Reader& read = read_from_disk);

    /// What messages call the file.
    [[nodiscard]] const std::string& name() const { return name_; }
    /// The file with its headers pasted in, so that no driver's cache can miss a change in one. `#line` marks keep the
    /// driver's messages pointing at the user's files. An include that was not found stays, for it may be switched off.
    [[nodiscard]] const std::string& text() const { return text_; }

    [[nodiscard]] bool has_file(const std::string& file) const { return files_.contains(file); }
    /// A line of one of the files, indented and ended, with a mark under `column` unless that is 0. Empty if there is
    /// no such line.
    [[nodiscard]] std::string quote(const std::string& file, std::size_t line, std::size_t column = 0) const;
    /// A finding that points to the line that declares a function, or else to the file's first.
    [[nodiscard]] Finding at_function(std::string_view function, std::string kind, std::string message) const;
    /// Whether the text has that word before a parenthesis.
    [[nodiscard]] bool calls(std::string_view function) const;

    /// A compiler's log with each message as FILE:LINE:COLUMN, above the line that it is about. `built` is the
    /// whole text that the compiler got, for one that ignores `#line`.
    [[nodiscard]] std::string explain(std::string_view log, std::string_view built = {}) const;

private:
    class Paster;

    std::string name_, text_;
    std::map<std::string, std::string> files_;  ///< their texts, by their names
};

}  // namespace lockstep::array::raw
