#pragma once

#include "runtime/stopwatch.hpp"

#include <optional>

namespace lockstep::cli {

/// A bar with the time left, on standard error. It appears only on a terminal, and only once work has taken a while.
class ProgressBar {
public:
    explicit ProgressBar(bool wanted);
    ~ProgressBar() { clear(); }
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;

    /// A share below the last one starts a new job.
    void show(double done);
    void clear();

private:
    bool enabled_;
    bool visible_ = false;
    double last_done_ = 0;
    double first_done_ = 0;  ///< when `running_` started, which is after the kernels are built
    std::optional<runtime::Stopwatch> running_;
    runtime::Stopwatch since_drawn_;
};

}  // namespace lockstep::cli
