#pragma once

#include "runtime/job.hpp"
#include "runtime/pacer.hpp"

#include <functional>

namespace lockstep::array {

/// Sizes the launches that evaluate a formula for each element. Only the clock can tell how long its loops run, so the
/// first launch just fills the device. Without loops nothing is timed, and a launch may take all that it is given.
class LoopPacer {
public:
    LoopPacer(runtime::Device& device, bool loops);

    /// The most elements for the next launch, a power of two.
    [[nodiscard]] std::uint64_t size() const;
    /// The elements that fill the device. A launch of fewer takes no less time.
    [[nodiscard]] std::uint64_t least() const { return least_; }

    /// Has `queue` launch a kernel on `elements`. Once a launch's worth is queued, it waits and reports `progress`.
    void launch(std::uint64_t elements, const runtime::Progress& progress, const std::function<void()>& queue);

private:
    runtime::Device& device_;
    bool loops_;
    std::uint64_t least_;
    runtime::Pacer pacer_;
    std::uint64_t queued_ = 0;                    ///< elements since the last wait
    std::optional<runtime::ComputeClock> clock_;  ///< since the first of them
};

}  // namespace lockstep::array
