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

    /// Gives the rule and the symmetry their usual spellings. Throws InputError if the census cannot be taken.
    void normalize();
};

struct Result {
    Tally tally;  ///< includes what an earlier run had counted
    runtime::Report report;
};

/// Runs each soup until it settles, and counts the objects that it leaves. A soup that has not settled within the
/// standard `analysis::Bounds` is unresolved.
Result take_census(Request request, const runtime::Execution& execution);

}  // namespace lockstep::life::census
