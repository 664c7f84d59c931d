#pragma once

#include "montecarlo/integrate.hpp"
#include "runtime/scheduler/worker.hpp"

namespace lockstep::montecarlo {

/// Sums ranges of an integral's chunks for the scheduler. A range runs through the same chunks of one replicate after
/// another.
class SamplingTask {
public:
    static constexpr std::string_view name = "mc";
    using Setup = Request;

    /// The part of a range that lies in one replicate.
    struct Part {
        std::uint32_t replicate;
        Batch batch;
    };

    struct Arguments {
        std::vector<double> edges;       ///< as in `PointSource`
        std::uint64_t first_sample = 0;  ///< of each replicate's chunks
        std::uint64_t chunks = 0;        ///< in each replicate
        std::uint32_t length = 0;
        Keep keep;

        [[nodiscard]] std::vector<Part> parts_of(runtime::Range range) const;

        void serialize(auto& archive) { archive(edges, first_sample, chunks, length, keep); }
    };

    using Result = std::vector<BatchResult>;  ///< for each part

    SamplingTask(const Request& request, runtime::Worker& worker);

    [[nodiscard]] runtime::RangeLimits limits() const { return {sampler_->parallel_chunks(), sampler_->max_chunks()}; }
    Result run(const Arguments& arguments, runtime::Range range, const runtime::Progress& progress);

private:
    std::span<const PointSource> replicates(std::size_t first, std::size_t count, const Arguments& arguments);

    const Request& request_;
    Model model_;
    std::unique_ptr<Sampler> sampler_;
    std::vector<PointSource> replicates_;
};

}  // namespace lockstep::montecarlo
