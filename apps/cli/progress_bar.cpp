#include "cli/progress_bar.hpp"

#include "jobs/figures.hpp"
#include "os/process.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lockstep::cli {

ProgressBar::ProgressBar(bool wanted) : enabled_(wanted && os::errors_go_to_a_terminal()) {}

void ProgressBar::show(double done) {
    if (!enabled_) return;
    const bool new_job = !running_ || done < last_done_ - 0.5;
    if (new_job) running_.emplace();
    if (new_job || done <= first_done_) {
        first_done_ = done;
        advancing_ = {};
    }
    last_done_ = done;
    if (running_->seconds() < 0.4 || since_drawn_.seconds() < 0.1) return;
    since_drawn_ = {};
    visible_ = true;

    constexpr int width = 40;
    const int filled = std::clamp(static_cast<int>(done * width), 0, width);
    const std::string time = done > first_done_ && done < 1
                                 ? rough_duration(advancing_.seconds() * (1 - done) / (done - first_done_)) + " left"
                                 : rough_duration(running_->seconds()) + " so far";
    // The cursor goes back to the start, so that any message overwrites the bar.
    fmt::print(stderr, "[{:#<{}}{:.<{}}] {:3}%  {}\033[K\r", "", filled, "", width - filled,
               static_cast<int>(100 * done), time);
}

void ProgressBar::clear() {
    if (visible_) std::fputs("\033[K", stderr);
    visible_ = false;
    running_.reset();
}

}  // namespace lockstep::cli
