#include "cli/outputs.hpp"

#include "io/text.hpp"
#include "lockstep/error.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::cli {

Outputs::Outputs(std::span<const std::string> paths, const std::vector<std::string_view>& formats) {
    for (const std::string& path : paths) {
        const std::string extension = std::filesystem::path(path).extension().string();
        const std::string format = io::lower_case(extension.empty() ? "" : extension.substr(1));
        if (std::ranges::find(formats, format) == formats.end()) {
            throw InputError(fmt::format("cannot tell what to write to '{}'; end its name in .{}", path,
                                         fmt::join(formats, " or .")));
        }
        if (std::ranges::count(paths, path) > 1)
            throw InputError(fmt::format("'{}' is named as an output twice; drop one", path));
        entries_.emplace_back(format, path);
    }
}

bool Outputs::has(std::string_view format) const {
    return std::ranges::find(entries_, format, &Entry::format) != entries_.end();
}

std::vector<std::string> Outputs::commit() {
    for (Entry& entry : entries_) entry.file.close();
    std::vector<std::string> names;
    for (Entry& entry : entries_) {
        entry.file.commit();
        names.push_back(entry.file.path().string());
    }
    return names;
}

}  // namespace lockstep::cli
