#include "montecarlo/sampling_task.hpp"

#include <algorithm>

namespace lockstep::montecarlo {

std::vector<SamplingTask::Part> SamplingTask::Arguments::parts_of(runtime::Range range) const {
    std::vector<Part> parts;
    for (std::uint64_t at = range.first; at < range.end(); at += parts.back().batch.chunks) {
        const auto count = static_cast<std::uint32_t>(std::min(chunks - at % chunks, range.end() - at));
        parts.push_back(
            {static_cast<std::uint32_t>(at / chunks), {first_sample + at % chunks * chunk_length, count, length}});
    }
    return parts;
}

SamplingTask::SamplingTask(const Request& request, runtime::Worker& worker)
    : request_(request), model_(make_model(request)),
      sampler_(worker.device() != nullptr ? make_device_sampler(model_, request.method, *worker.device())
                                          : make_reference_sampler(model_)) {}

SamplingTask::Result SamplingTask::run(const Arguments& arguments, runtime::Range range,
                                       const runtime::Progress& /*progress*/) {
    const std::vector<Part> parts = arguments.parts_of(range);
    Result result;
    for (auto part = parts.begin(); part != parts.end();) {
        const Batch batch = part->batch;
        const auto end = std::find_if(part, parts.end(), [&](const Part& other) { return other.batch != batch; });
        const auto alike = replicates(part->replicate, static_cast<std::size_t>(end - part), arguments);
        std::ranges::move(sampler_->run(alike, batch, arguments.keep), std::back_inserter(result));
        part = end;
    }
    return result;
}

std::span<const PointSource> SamplingTask::replicates(std::size_t first, std::size_t count,
                                                      const Arguments& arguments) {
    for (auto next = static_cast<std::uint32_t>(replicates_.size()); next < first + count; ++next) {
        PointSource& points = replicates_.emplace_back(PointSource{request_.seed});
        if (request_.method == Method::sobol) points.sobol.emplace(model_.dimensions(), request_.seed, next);
    }
    const auto wanted = std::span(replicates_).subspan(first, count);
    for (PointSource& points : wanted) points.edges = arguments.edges;
    return wanted;
}

}  // namespace lockstep::montecarlo
