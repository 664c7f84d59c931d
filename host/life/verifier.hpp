#pragma once

#include "life/pattern.hpp"
#include "runtime/job.hpp"

namespace lockstep::life {

/// The generations at the end of a long run that are checked.
inline constexpr std::uint64_t sampled_generations = 32;

/// Compares a device's run from `start` to `end` with the reference. If that takes more than a few seconds, it
/// compares patches of `end` with what the reference makes of `late`, the device's own cells a little earlier.
runtime::Verification verify(const Pattern& start, const Pattern& late, const Pattern& end,
                             const runtime::Progress& progress);

}  // namespace lockstep::life
