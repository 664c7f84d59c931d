#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

namespace lockstep::io {

/// Bytes, and whatever keeps them alive.
struct SharedBytes {
    std::string_view bytes;
    std::shared_ptr<const void> owner;

    static SharedBytes of(std::string contents) {
        const auto kept = std::make_shared<const std::string>(std::move(contents));
        return {*kept, kept};
    }
};

/// The contents of a file, which are read as they are touched and so may exceed the memory. A pipe, or standard
/// input for "-", is read at once. Replacing the file by a rename, as OutputFile does, leaves them as they were.
SharedBytes map_file(const std::filesystem::path& path);

}  // namespace lockstep::io
