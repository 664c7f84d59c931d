#pragma once

#include <filesystem>
#include <memory>

namespace lockstep::io {

/// Keeps this machine's other jobs away from a file or a folder, until it is destroyed or the process dies. It writes
/// nothing. A file is locked by its name, so it need not exist and may be replaced. A folder must be made first.
/// A device or a pipe takes any number of jobs.
class FileLock {
public:
    /// Throws InputError if another job, in this process or any other, has the path locked.
    explicit FileLock(const std::filesystem::path& path);

private:
    std::shared_ptr<const void> claim_;
};

}  // namespace lockstep::io
