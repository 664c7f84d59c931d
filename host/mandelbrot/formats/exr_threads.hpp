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
        if (users_ == 0) is_ours_ = Imf::globalThreadCount() == 0 && os::usable_cores() > 1;
        if (users_ == 0 && is_ours_) Imf::setGlobalThreadCount(std::min(static_cast<int>(os::usable_cores()), most));
        ++users_;
    }
    ~ExrThreads() {
        const std::scoped_lock lock(mutex_);
        if (--users_ == 0 && is_ours_) Imf::setGlobalThreadCount(0);
    }
    ExrThreads(const ExrThreads&) = delete;
    ExrThreads& operator=(const ExrThreads&) = delete;

private:
    static constexpr int most = 8;  ///< each holds two blocks of rows

    static inline std::mutex mutex_;
    static inline int users_ = 0;
    static inline bool is_ours_ = false;
};

}  // namespace lockstep::mandelbrot
