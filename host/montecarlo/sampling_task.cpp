#include "montecarlo/sampling_task.hpp"

#include <algorithm>

namespace lockstep::montecarlo {

std::vector<SamplingTask::Part> SamplingTask::Arguments::parts_of(runtime::Range range) const {
    std::vector<Part> parts;
    for (std::uint64_t at = range.first; at < range.end(); at += parts.back().batch.chunks) {
        const auto count = static_cast<std::uint32_t>(std::min(chunks - at % chunks, range.end() - at));
        parts.push_back(
            {static_cast<std::uint32_t>(at / chunks), {first_sample + at % chunks * stride, count, length, stride}});
    }
    return parts;
}

SamplingTask::SamplingTask(const ModelDefinition& definition, runtime::Worker& worker)
    : model_(definition), sampler_(worker.target().is_reference()
                                       ? make_reference_sampler(model_, true)
                                       : make_device_sampler(model_, definition.method, worker.target().device())),
      replicates_(model_) {}

SamplingTask::Result SamplingTask::run(const Arguments& arguments, runtime::Range range,
                                       const runtime::Progress& /*progress*/) {
    const std::vector<Part> parts = arguments.parts_of(range);
    Result result;
    for (auto part = parts.begin(); part != parts.end();) {
        const Batch batch = part->batch;
        const auto end = std::find_if(part, parts.end(), [&](const Part& other) { return other.batch != batch; });
        const auto alike =
            replicates_.get(part->replicate, static_cast<std::size_t>(end - part), arguments.edges, arguments.settings);
        std::ranges::move(sampler_->run(alike, batch, arguments.keep), std::back_inserter(result));
        part = end;
    }
    return result;
}

std::span<PointSource> Replicates::get(std::size_t first, std::size_t count, const std::vector<double>& edges,
                                       const std::vector<double>& settings) {
    const ModelDefinition& definition = model_.definition();
    for (auto next = static_cast<std::uint32_t>(all_.size()); next < first + count; ++next) {
        PointSource& points = all_.emplace_back(PointSource{definition.seed});
        if (definition.method == Method::sobol) points.sobol.emplace(model_.dimensions(), definition.seed, next);
    }
    const auto wanted = std::span(all_).subspan(first, count);
    for (PointSource& points : wanted) {
        points.edges = edges;
        points.settings = settings;
    }
    return wanted;
}

}  // namespace lockstep::montecarlo
