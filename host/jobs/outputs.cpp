#include "jobs/outputs.hpp"

#include "io/error.hpp"
#include "io/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::jobs {

void check_distinct(std::span<const std::string> paths) {
    for (std::size_t i = 0; i < paths.size(); ++i) {
        std::error_code absent;
        const bool is_device = std::filesystem::is_character_file(paths[i], absent);  // a null device takes any number
        for (const std::string& earlier : paths.first(i)) {
            if (earlier == paths[i]) throw input_error("'{}' is named as an output twice; drop one", earlier);
            if (!is_device && io::is_same_file(earlier, paths[i])) {
                throw input_error(
                    "'{}' and '{}' are one file, and each would overwrite the other; give one of them another name",
                    earlier, paths[i]);
            }
        }
    }
}

void refuse_to_replace(const std::filesystem::path& input) {
    throw input_error(
        "'{}' is an input of this job, and the output would not hold all that it does; give the output another name",
        input.string());
}

Outputs::Outputs(std::span<const std::string> paths, const std::vector<std::string_view>& formats,
                 FrontEnd* with_memory) {
    const auto format_of = [&](const std::string& path) {
        const std::string extension = std::filesystem::path(path).extension().string();
        std::string format = io::lower_case(extension.empty() ? "" : extension.substr(1));
        if (std::ranges::find(formats, format) == formats.end())
            throw input_error("cannot tell what to write to '{}'; end its name in .{}", path,
                              fmt::join(formats, " or ."));
        return format;
    };
    check_distinct(paths);
    for (const std::string& path : paths) entries_.emplace_back(format_of(path), path);
    if (with_memory == nullptr) return;
    for (auto& [name, bytes] : with_memory->memory_outputs) entries_.emplace_back(format_of(name), name, bytes);
}

void Outputs::lock() {
    for (const Entry& entry : entries_)
        if (!entry.file.is_in_memory()) locks_.emplace_back(entry.file.path());
}

void Outputs::spare(const std::filesystem::path& input) const {
    for (const Entry& entry : entries_)
        if (!entry.file.is_in_memory() && io::is_same_file(entry.file.path(), input)) refuse_to_replace(input);
}

bool Outputs::has(std::string_view format) const {
    return std::ranges::find(entries_, format, &Entry::format) != entries_.end();
}

std::vector<std::string> Outputs::commit() {
    for (Entry& entry : entries_) entry.file.close();
    std::vector<std::string> names;
    for (Entry& entry : entries_) {
        entry.file.commit();
        if (!entry.file.is_in_memory()) names.push_back(entry.file.path().string());
    }
    return names;
}

}  // namespace lockstep::jobs
