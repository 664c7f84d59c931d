#include "io/file_lock.hpp"

#include "io/error.hpp"
#include "io/output_file.hpp"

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
        std::error_code failure;
        claim_ = os::lock_name(is_folder ? target : target.parent_path(), is_folder ? "." : target.filename(), failure);
        if (claim_) return;
        if (failure != std::errc::resource_unavailable_try_again) check_writing(path, failure);
        std::this_thread::sleep_for(std::chrono::microseconds(std::random_device()() % 10'000));
    }
    throw input_error("{} is in use by another run; wait for that to end, or choose another name", path.string());
}

}  // namespace lockstep::io
