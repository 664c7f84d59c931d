#include "montecarlo/hit_task.hpp"

#include "runtime/device.hpp"

#include <algorithm>

namespace lockstep::montecarlo {

HitTask::HitTask(const PiRequest& request, runtime::Worker& worker) {
    const std::uint64_t seed = request.seed;
    const runtime::Target target = worker.target();
    if (request.generator == Generator::philox)
        philox_ = target.is_reference() ? make_reference_philox(seed) : make_device_philox(seed, target.device());
    else
        xoroshiro_ =
            target.is_reference() ? make_reference_xoroshiro(seed) : make_device_xoroshiro(seed, target.device());
    if (target.is_reference()) return;
    parallel_streams_ = std::uint64_t{target.device().info().compute_units} * (target.is_cpu() ? 64 : 512);
}

runtime::RangeLimits HitTask::limits() const {
    if (philox_) return {.least = 1U << 20, .most = PiRequest::max_samples, .paces_itself = true};
    return {.least = std::min<std::uint64_t>(parallel_streams_, XoroshiroCounter::max_batch),
            .most = XoroshiroCounter::max_batch,
            .paces_itself = true};
}

std::uint64_t HitTask::run(const Arguments& arguments, runtime::Range range, const runtime::Progress& progress) {
    if (philox_) return philox_->count(range.first, range.count, progress);
    const auto streams = static_cast<std::uint32_t>(range.count);
    const auto longer =
        static_cast<std::uint32_t>(std::clamp(arguments.longer, range.first, range.end()) - range.first);
    xoroshiro_->take_streams(range.first, streams);
    const std::uint64_t hits = xoroshiro_->count(streams, arguments.draws, progress);
    return hits + (longer == 0 ? 0 : xoroshiro_->count(longer, 1, progress.part(1, 1)));
}

}  // namespace lockstep::montecarlo
