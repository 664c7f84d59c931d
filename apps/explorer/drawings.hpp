#pragma once

#include "explorer/life_document.hpp"

#include <filesystem>

namespace lockstep::explorer {

/// Edited patterns on disk, so that they outlast their tab and the server. Each is a pattern file whose comment holds
/// the format's version and its origin. Any thread or process may use the folder.
class Drawings {
public:
    struct Entry {
        std::filesystem::path path;
        LifeDocument::Origin origin;
        std::filesystem::file_time_type time;
    };

    /// With an empty path it keeps nothing.
    explicit Drawings(std::filesystem::path folder) : folder_(std::move(folder)) {}

    /// The newest first.
    [[nodiscard]] std::vector<Entry> list() const;
    /// Writes a new file, and then removes `earlier`, which may be empty. So two tabs never overwrite each other's
    /// work. Returns the new file, or nothing for a pattern without cells.
    [[nodiscard]] std::filesystem::path replace(const std::filesystem::path& earlier, const life::Pattern& pattern,
                                                const LifeDocument::Origin& origin) const;

private:
    std::filesystem::path folder_;
};

}  // namespace lockstep::explorer
