#pragma once

#include "runtime/device.hpp"
#include "runtime/job.hpp"
#include "runtime/pacer.hpp"

namespace lockstep::runtime {

/// Work of unknown length, done in paced launches that each count what they leave unfinished.
struct LaunchLoop {
    /// What a queued launch gives back.
    struct Launched {
        std::uint64_t size;  ///< the launch's length, in the pacer's units
        /// The count of unfinished work. Nothing if this launch is sure to be the last.
        std::optional<Download<std::uint32_t>> unfinished;
    };

    /// Queues a launch of at most `size`. It must be harmless when nothing is unfinished.
    std::function<Launched(std::uint64_t size)> launch;
    /// A callback that gets each count of unfinished work but the last, which is 0.
    std::function<void(std::uint32_t unfinished)> report;

    /// A GPU gets the next launch before the host waits for a count, so that it is never idle.
    void run(Device& device, Pacer pacer) const;
};

}  // namespace lockstep::runtime
