#pragma once

#include "montecarlo/sampler.hpp"
#include "runtime/scheduler/worker.hpp"

namespace lockstep::montecarlo {

/// A model's replicates, each scrambled when it is first needed.
class Replicates {
public:
    explicit Replicates(const Model& model) : model_(model) {}

    /// `count` replicates from `first` on, which are valid until the next call.
    std::span<PointSource> get(std::size_t first, std::size_t count, const std::vector<double>& edges,
                               const std::vector<double>& settings);

private:
    const Model& model_;
    std::vector<PointSource> all_;
};

/// Sums ranges of an integral's chunks for the scheduler. A range runs through the same chunks of one replicate after
/// another.
class SamplingTask {
public:
    static constexpr std::string_view name = "mc";
    using Setup = ModelDefinition;

    /// The part of a range that lies in one replicate.
    struct Part {
        std::uint32_t replicate;
        Batch batch;
    };

    struct Arguments {
        std::vector<double> edges, settings;  ///< as in `PointSource`
        std::uint64_t first_sample = 0;       ///< of each replicate's chunks
        std::uint64_t chunks = 0;             ///< in each replicate
        std::uint32_t length = 0, stride = 0;
        Keep keep;

        [[nodiscard]] std::vector<Part> parts_of(runtime::Range range) const;

        void serialize(auto& archive) { archive(edges, settings, first_sample, chunks, length, stride, keep); }
    };

    using Result = std::vector<BatchResult>;  ///< for each column of each part

    SamplingTask(const ModelDefinition& definition, runtime::Worker& worker);

    [[nodiscard]] runtime::RangeLimits limits() const { return {sampler_->parallel_chunks(), sampler_->max_chunks()}; }
    Result run(const Arguments& arguments, runtime::Range range, const runtime::Progress& progress);

private:
    Model model_;
    std::unique_ptr<Sampler> sampler_;
    Replicates replicates_;
};

}  // namespace lockstep::montecarlo
