#pragma once

#include "life/algorithm.hpp"
#include "life/pattern.hpp"
#include "runtime/job.hpp"

namespace lockstep::life {

/// The generations at each end of a long run that are checked.
inline constexpr std::uint64_t sampled_generations = 32;
/// A rule of a longer range has fewer generations checked, so that a patch depends on as many cells.
inline std::uint64_t sampled_generations_of(const Rule& rule) {
    return std::max<std::uint64_t>(sampled_generations / rule.range, 1);
}

/// A device's cells in one run: at its ends, and at most `sampled_generations` from each.
struct Stages {
    const Pattern &start, &early, &late, &end;
};

/// Compares a whole run with the reference, if that takes a few seconds at most. Otherwise it compares patches of
/// `early` and of `end` with what the reference makes of the stage before. For a run in which HashLife had a part,
/// `hashed_by` is the algorithm; the target's cell engine then also follows HashLife from the start for some seconds.
runtime::Verification check_run(const Stages& stages, const runtime::Execution& execution,
                                const std::optional<Algorithm>& hashed_by = {});

}  // namespace lockstep::life
