#pragma once

#include "montecarlo/moments.hpp"
#include "montecarlo/sampler.hpp"
#include "runtime/pacer.hpp"

namespace lockstep::montecarlo {

/// Runs ranges of samples in paced launches, refuses values that are not finite, and verifies on request.
class Sweeper {
public:
    Sweeper(const Model& model, Method method, const runtime::Execution& execution);

    /// Adds the samples from `first`, a multiple of the strand length, up to `end`, and appends their values to
    /// `values` unless that is null. `go_on` is told the samples of each launch. Returns false if it said to stop
    /// early.
    bool sweep(const Points& points, std::uint64_t first, std::uint64_t end, MomentTree& tree,
               std::vector<double>* values, const std::function<bool(std::uint64_t)>& go_on);

    /// The time so far, without builds and verification.
    [[nodiscard]] double seconds() const { return clock_.seconds(); }
    [[nodiscard]] runtime::Report report() const;

private:
    [[noreturn]] void explain_non_finite(const Points& points, const Batch& strand) const;
    void verify(const Points& points, const Batch& batch, std::span<const Strand> strands,
                std::span<const double> values);

    const Model& model_;
    bool verifying_;
    runtime::ComputeClock clock_;
    std::unique_ptr<Sampler> reference_, sampler_;
    std::uint64_t least_strands_;
    runtime::Pacer pacer_;  ///< of strands
    std::uint64_t samples_ = 0, verified_ = 0;
    std::string difference_;
};

}  // namespace lockstep::montecarlo
