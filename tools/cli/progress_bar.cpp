#include "cli/progress_bar.hpp"

#include "cli/report.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

namespace lockstep::cli {

ProgressBar::ProgressBar(bool wanted) : enabled_(wanted && isatty(STDERR_FILENO) != 0) {}

void ProgressBar::show(double done) {
    if (!enabled_) return;
    if (!running_ || done < last_done_ - 0.5) {
        running_.emplace();
        first_done_ = done;
    }
    last_done_ = done;
    const double elapsed = running_->seconds();
    if (elapsed < 0.4 || since_drawn_.seconds() < 0.1) return;
    since_drawn_ = {};
    visible_ = true;

    constexpr int width = 40;
    const int filled = std::clamp(static_cast<int>(done * width), 0, width);
    const bool estimable = done > first_done_ && done < 1;
    const std::string left = estimable ? rough_duration(elapsed * (1 - done) / (done - first_done_)) + " left" : "";
    // The cursor goes back to the start, so that any message overwrites the bar.
    fmt::print(stderr, "[{:#<{}}{:.<{}}] {:3}%  {}\033[K\r", "", filled, "", width - filled,
               static_cast<int>(100 * done), left);
}

void ProgressBar::clear() {
    if (visible_) std::fputs("\033[K", stderr);
    visible_ = false;
    running_.reset();
}

}  // namespace lockstep::cli
