#pragma once

#include "montecarlo/moments.hpp"
#include "montecarlo/sampling_task.hpp"
#include "runtime/scheduler/scheduler.hpp"
#include "runtime/verifier.hpp"

namespace lockstep::montecarlo {

/// Accumulates the moments of ranges of samples, which it has the scheduler draw. Refuses values that are not finite,
/// and verifies on request.
class Accumulator {
public:
    Accumulator(const Request& request, const Model& model, const runtime::Execution& execution);

    /// Tells how many of each replicate's first samples the distribution may take. A GPU draws them all at once, for
    /// the early stages to use as they go, and keeps their values.
    void expect(std::span<const PointSource> replicates, std::uint64_t each);

    /// Adds each replicate's samples from `first`, a multiple of the chunk length, up to `end` to its tree, and
    /// appends their values to `values` unless that is null or the device keeps them. `should_continue` is told the
    /// samples of each launch. Returns false if it said to stop early.
    bool accumulate(std::span<const PointSource> replicates, std::uint64_t first, std::uint64_t end,
                    std::span<MomentTree> trees, std::vector<double>* values,
                    const std::function<bool(std::uint64_t)>& should_continue);

    /// That of the values which `accumulate` was asked for. `values` has those that came to the host.
    Distribution distribution(std::vector<double> values, const std::vector<double>& probabilities);

    /// The time so far, without builds and verification.
    [[nodiscard]] double seconds() const { return clock_.seconds(); }
    [[nodiscard]] runtime::Report report() const;

private:
    void add(const PointSource& points, const Batch& batch, const BatchResult& sums, MomentTree& tree);
    [[noreturn]] void explain_non_finite(const PointSource& points, const Batch& chunk) const;
    void verify(const PointSource& points, const Batch& batch, const BatchResult& drawn);
    void add_early(std::span<const PointSource> replicates, const Batch& batch, std::span<MomentTree> trees,
                   std::vector<double>* values);

    const Model& model_;
    Method method_;
    runtime::Device* lone_device_;  ///< null for the reference, and for several
    runtime::ComputeClock clock_;
    runtime::Verifier verifier_;
    std::unique_ptr<Sampler> reference_;
    runtime::Scheduler<SamplingTask> scheduler_;
    std::uint64_t samples_ = 0;
    std::optional<EarlySamples> early_;
    std::uint32_t early_values_ = 0;  ///< of each replicate, that the distribution takes
};

}  // namespace lockstep::montecarlo
