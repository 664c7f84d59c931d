#pragma once

#include "montecarlo/moments.hpp"
#include "montecarlo/sampling_task.hpp"
#include "runtime/scheduler/scheduler.hpp"
#include "runtime/verifier.hpp"

namespace lockstep::montecarlo {

/// The time and the verification of a whole job, which may have several accumulators, one after another.
struct JobRecord {
    explicit JobRecord(const runtime::Execution& execution) : clock(execution), verifier(execution, clock, "sample") {}

    runtime::ComputeClock clock;
    runtime::Verifier verifier;
    std::uint64_t samples = 0;
};

/// Accumulates the moments of ranges of samples, which it has the scheduler draw. Refuses values that are not finite,
/// and verifies on request.
class Accumulator {
public:
    /// A callback that gets some of a replicate's values, from the sample `first` on. A replicate's values come in
    /// order.
    using Observer = std::function<void(std::size_t replicate, std::uint64_t first, std::span<const double>)>;

    /// What becomes of the values, beside their moments.
    struct Uses {
        std::vector<double>* kept = nullptr;  ///< the values are appended here, unless the device keeps them
        Observer observer;
    };

    /// An observer holds this many values at most.
    static constexpr std::uint64_t max_values = 1U << 20;

    Accumulator(const Model& model, const runtime::Execution& execution, JobRecord& record);

    /// Starts on a case. The replicates that it returns are valid until the next call.
    std::span<PointSource> start(const Case& chosen, std::size_t replicates);

    /// Tells how many of each replicate's first samples the distribution may take. A GPU draws them all at once, for
    /// the early stages to use as they go, and keeps their values.
    void expect(std::span<const PointSource> replicates, std::uint64_t each);

    /// Adds each replicate's samples from `first`, a multiple of the chunk length, up to `end` to its trees, of which
    /// it has one for each column, or none. `should_continue` is told the samples of each launch. Returns false if it
    /// said to stop early.
    bool accumulate(std::span<const PointSource> replicates, std::uint64_t first, std::uint64_t end,
                    std::span<MomentTree> trees, const Uses& uses,
                    const std::function<bool(std::uint64_t)>& should_continue);

    /// The quantiles and histogram of the samples that `accumulate` kept. `values` has the samples that came to the
    /// host.
    Distribution distribution(std::vector<double> values, const std::vector<double>& probabilities);

    /// The time so far, without builds and verification.
    [[nodiscard]] double seconds() const { return record_.clock.seconds(); }

private:
    bool draw(std::span<const PointSource> replicates, const SamplingTask::Arguments& arguments,
              std::span<MomentTree> trees, const Uses& uses, const std::function<bool(std::uint64_t)>& should_continue);
    void add(const PointSource& points, const Batch& batch, std::span<const BatchResult> columns,
             std::span<MomentTree> trees);
    [[noreturn]] void explain_non_finite(const PointSource& points, const Batch& chunk, std::size_t column) const;
    void verify(const PointSource& points, const Batch& batch, std::span<const BatchResult> columns);
    void add_early(std::span<const PointSource> replicates, const Batch& batch, std::span<MomentTree> trees,
                   std::vector<double>* values);

    const Model& model_;
    const runtime::Execution& execution_;
    JobRecord& record_;
    runtime::Verifier& verifier_;
    Replicates replicates_;
    std::unique_ptr<Sampler> reference_;
    std::optional<runtime::Scheduler<SamplingTask>> scheduler_;  ///< a scheduler that was stopped early is replaced
    std::optional<EarlySamples> early_;
    std::uint32_t early_values_ = 0;  ///< how many of each replicate's values the distribution takes
};

}  // namespace lockstep::montecarlo
