#pragma once

#include "life/pattern.hpp"
#include "runtime/job.hpp"

namespace lockstep::life {

/// The generations at each end of a long run that are checked.
inline constexpr std::uint64_t sampled_generations = 32;
/// Fewer for a longer range, so that a patch depends on as many cells.
inline std::uint64_t sampled_generations_of(const Rule& rule) {
    return std::max<std::uint64_t>(sampled_generations / rule.range, 1);
}

/// A device's cells in one run: at its ends, and at most `sampled_generations` from each.
struct Stages {
    const Pattern &start, &early, &late, &end;
};

/// Compares a run with the reference. Nothing if that would take more than a few seconds.
std::optional<runtime::Verification> check_whole_run(const Pattern& start, const Pattern& end,
                                                     const runtime::Progress& progress);

/// The same, but for a longer run it compares patches of `early` and of
/// `end` with what the reference makes of the stage before.
runtime::Verification check_run(const Stages& stages, const runtime::Progress& progress);

}  // namespace lockstep::life
