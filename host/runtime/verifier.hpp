#pragma once

#include "runtime/job.hpp"

namespace lockstep::runtime {

/// Compares a job's results with the serial reference's, off the job's clock. A workload chooses what to compare, since
/// only it knows what can be computed on its own: a pixel, a run of samples, a patch with its light cone.
///
///     Verifier verifier(execution, clock, "pixel");
///     verifier.check(1, [&] { return got == expected() ? "" : "pixel (3, 4) differs"; });
///     report.verification = verifier.result(pixels);
class Verifier {
public:
    /// `noun` is a literal that names one unit of the job.
    Verifier(const Execution& execution, ComputeClock& clock, std::string_view noun)
        : enabled_(execution.compares()), clock_(clock), noun_(noun) {}

    /// False if the job is not verified, if the reference itself runs it, and once a difference is found.
    [[nodiscard]] bool active() const { return enabled_ && difference_.empty(); }
    [[nodiscard]] std::uint64_t checked() const { return checked_; }

    /// If the verifier is active, calls `compare`, which describes the first difference among so many `units`, or gives
    /// "".
    template <class Compare>
    void check(std::uint64_t units, Compare&& compare) {
        off_the_clock([&] {
            difference_ = compare();
            checked_ += units;
        });
    }

    /// If the verifier is active, calls `work`, which only verifying needs.
    template <class Work>
    void off_the_clock(Work&& work) {
        if (active()) clock_.excluding(work);
    }

    /// For a workload that words its own share: takes what `compare` found, unless a difference came before it.
    template <class Compare>
    [[nodiscard]] std::optional<Verification> result_of(Compare&& compare) {
        if (!enabled_) return std::nullopt;
        Verification found;
        clock_.excluding([&] { found = compare(); });
        if (!difference_.empty()) found.difference = difference_;
        return found;
    }

    /// The verification of a job of `total` units. Nothing if the job is not verified.
    [[nodiscard]] std::optional<Verification> result(std::uint64_t total) const;

private:
    bool enabled_;
    ComputeClock& clock_;
    std::string_view noun_;
    std::uint64_t checked_ = 0;
    std::string difference_;
};

}  // namespace lockstep::runtime
