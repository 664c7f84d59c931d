#pragma once

#include "montecarlo/hit_counter.hpp"
#include "montecarlo/pi.hpp"
#include "runtime/scheduler/worker.hpp"

namespace lockstep::montecarlo {

/// Counts the hits in ranges of Philox's points, or of xoroshiro's streams, for the scheduler.
class HitTask {
public:
    static constexpr std::string_view name = "pi";
    using Setup = PiRequest;
    using Result = std::uint64_t;

    /// Only xoroshiro needs arguments.
    struct Arguments {
        std::uint64_t draws = 0;   ///< from each stream
        std::uint64_t longer = 0;  ///< the streams before this one draw one more
    };

    HitTask(const PiRequest& request, runtime::Worker& worker);

    [[nodiscard]] runtime::RangeLimits limits() const;
    std::uint64_t run(const Arguments& arguments, runtime::Range range, const runtime::Progress& progress);

private:
    std::unique_ptr<PhiloxCounter> philox_;
    std::unique_ptr<XoroshiroCounter> xoroshiro_;
    std::uint64_t parallel_streams_ = 1;
};

}  // namespace lockstep::montecarlo
