#include "runtime/launch_loop.hpp"

#include <deque>

namespace lockstep::runtime {

void LaunchLoop::run(Device& device, Pacer pacer) const {
    const std::size_t most_queued = device.info().type == DeviceType::cpu ? 1 : 2;
    const ComputeClock clock(&device);
    std::deque<Launched> queued;
    for (double before = 0;;) {
        queued.push_back(launch(pacer.size()));
        if (!queued.back().unfinished) return;
        if (queued.size() < most_queued) continue;
        const std::uint32_t unfinished = queued.front().unfinished->get().front();  // NOLINT(*-optional-access)
        if (unfinished == 0) return;
        const double now = clock.seconds();
        pacer.record(queued.front().size, now - std::exchange(before, now));
        queued.pop_front();
        report(unfinished);
    }
}

}  // namespace lockstep::runtime
