#include "io/file_lock.hpp"

#include "io/error.hpp"
#include "io/output_file.hpp"
#include "os/files.hpp"

#include <cerrno>
#include <random>
#include <thread>

namespace lockstep::io {

FileLock::FileLock(const std::filesystem::path& path) {
    const std::filesystem::path target = resolved(path);
    std::error_code absent;
    if (std::filesystem::is_other(path, absent)) return;
    const bool is_folder = std::filesystem::is_directory(target, absent);
    // Two jobs that ask at the same instant are both turned away, so each asks again after a random pause.
    for (int attempt = 0; attempt < 5; ++attempt) {
        claim_ = is_folder ? os::lock_name(target, ".") : os::lock_name(target.parent_path(), target.filename());
        if (claim_) return;
        if (const int cause = errno; cause != EAGAIN) {
            throw input_error("cannot write {}: {}; {}choose another place", path.string(),
                              std::generic_category().message(cause), cause == ENOENT ? "create its folder, or " : "");
        }
        std::this_thread::sleep_for(std::chrono::microseconds(std::random_device()() % 10'000));
    }
    throw input_error("{} is in use by another run; wait for that to end, or choose another name", path.string());
}

}  // namespace lockstep::io
