#pragma once

#include "io/file_lock.hpp"
#include "io/output_file.hpp"
#include "jobs/arguments.hpp"

#include <list>
#include <string>
#include <vector>

namespace lockstep::jobs {

/// Throws InputError if two of the names that a command will write to lead to one file or folder.
void check_distinct(std::span<const std::string> paths);

/// Throws InputError for an input that an output would replace with less than it holds.
[[noreturn]] void refuse_to_replace(const std::filesystem::path& input);

/// A command's output files. They are opened before any computing, and appear together or not at all.
class Outputs {
public:
    struct Entry {
        std::string format;  ///< the extension, in lower case and without its dot
        io::OutputFile file;

        Entry(std::string extension, auto&... target) : format(std::move(extension)), file(target...) {}
    };

    Outputs() = default;
    Outputs(std::span<const std::string> paths, const std::vector<std::string_view>& formats,
            FrontEnd* with_memory = nullptr);
    /// The files of the option `output`, and then the front end's outputs in memory.
    Outputs(const Arguments& arguments, const std::vector<std::string_view>& formats)
        : Outputs(arguments.all("output"), formats, &arguments.front_end) {}

    /// Keeps other jobs from the files for as long as this lives.
    void lock();

    /// Refuses to go on if one of them would replace this input.
    void spare(const std::filesystem::path& input) const;

    [[nodiscard]] bool has(std::string_view format) const;
    [[nodiscard]] auto begin() { return entries_.begin(); }
    [[nodiscard]] auto end() { return entries_.end(); }

    /// Returns the names of those that are not in memory.
    std::vector<std::string> commit();

private:
    std::vector<io::FileLock> locks_;
    std::list<Entry> entries_;
};

}  // namespace lockstep::jobs
