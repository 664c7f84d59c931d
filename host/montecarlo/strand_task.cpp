#include "montecarlo/strand_task.hpp"

#include <algorithm>

namespace lockstep::montecarlo {

std::vector<StrandTask::Part> StrandTask::Order::parts_of(runtime::Range range) const {
    std::vector<Part> parts;
    for (std::uint64_t at = range.first; at < range.end(); at += parts.back().batch.strands) {
        const auto count = static_cast<std::uint32_t>(std::min(strands - at % strands, range.end() - at));
        parts.push_back(
            {static_cast<std::uint32_t>(at / strands), {first_sample + at % strands * strand_length, count, length}});
    }
    return parts;
}

StrandTask::StrandTask(const Request& request, const runtime::Seat& seat)
    : request_(request), model_(make_model(request)),
      sampler_(seat.device != nullptr ? make_device_sampler(model_, request.method, *seat.device)
                                      : make_reference_sampler(model_)) {}

StrandTask::Reply StrandTask::operator()(const Order& order, runtime::Range range,
                                         const runtime::Progress& /*progress*/) {
    Reply reply;
    for (const auto& [replicate, batch] : order.parts_of(range)) {
        Points& points = replicates_.try_emplace(replicate, Points{request_.seed}).first->second;
        if (request_.method == Method::sobol && !points.sobol)
            points.sobol.emplace(model_.dimensions(), request_.seed, replicate);
        points.edges = order.edges;
        Sums& sums = reply.emplace_back();
        sums.strands = sampler_->run(points, batch, order.keep_values ? &sums.values : nullptr);
    }
    return reply;
}

}  // namespace lockstep::montecarlo
