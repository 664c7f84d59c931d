#pragma once

#include "life/census/tally.hpp"
#include "runtime/job.hpp"

#include <functional>

namespace lockstep::life::census {

struct Request {
    static constexpr std::uint64_t max_soup = 1'000'000'000'000'000'000;

    Soups soups;
    std::uint64_t first = 0, count = 0;
    Tally done;  ///< what an earlier run has counted of the first soups

    /// A callback that gets the tally of the first soups at intervals, and when the run ends or is cancelled.
    std::function<void(const Tally&)> save;
    double save_every_seconds = 60;
    /// A callback that is told of the first soup that is unresolved.
    std::function<void(const std::string&)> warn;

    /// Gives the rule and the symmetry their usual spellings. Throws InputError if the census cannot be taken.
    void normalize();
};

struct Result {
    Tally tally;  ///< includes what an earlier run had counted
    runtime::Report report;
};

/// Runs each soup until it settles or is seen to grow for ever, and counts its objects. Throws InputError if the rule's
/// soups explode.
Result take_census(Request request, const runtime::Execution& execution);

}  // namespace lockstep::life::census
