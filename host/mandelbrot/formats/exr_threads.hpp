#pragma once

#include "os/system.hpp"

#include <ImfThreading.h>

#include <algorithm>
#include <mutex>

namespace lockstep::mandelbrot {

/// While one lives, OpenEXR deflates and inflates on several cores, which is most of a file's time. Its pool belongs to
/// the whole process: a host program's own is left alone, and ours ends with the last file, so that no thread is left
/// to be lost in a fork.
class ExrThreads {
public:
    ExrThreads() {
        const std::scoped_lock lock(mutex_);
        if (users_++ != 0) return;
        is_ours_ = Imf::globalThreadCount() == 0 && os::usable_cores() > 1;
        if (is_ours_) start_threads();
    }
    ~ExrThreads() {
        const std::scoped_lock lock(mutex_);
        if (--users_ == 0 && is_ours_) Imf::setGlobalThreadCount(0);
    }
    ExrThreads(const ExrThreads&) = delete;
    ExrThreads& operator=(const ExrThreads&) = delete;

private:
    /// One at a time, since the pool does not survive a failure in the middle of its first threads.
    static void start_threads() try {
        constexpr std::size_t most = 8;  // each holds two blocks of rows
        for (std::size_t count = 1; count <= std::min(os::usable_cores(), most); ++count)
            Imf::setGlobalThreadCount(static_cast<int>(count));
    } catch (const std::exception&) {
        return;  // those that the system has allowed will do
    }

    static inline std::mutex mutex_;
    static inline int users_ = 0;
    static inline bool is_ours_ = false;
};

}  // namespace lockstep::mandelbrot
