#pragma once

#include "montecarlo/coverage.hpp"
#include "montecarlo/distribution.hpp"
#include "runtime/job.hpp"

namespace lockstep::montecarlo {

/// The shares of the value's variance that an input causes alone, and with all its interactions.
struct SobolIndex {
    std::string name;                 ///< of a group of correlated inputs, theirs with commas between
    std::vector<std::string> inputs;  ///< in the group
    double first_order = 0, first_order_error = 0, total = 0, total_error = 0;  ///< the errors are standard errors
};

/// Of one output, in one row.
struct Result {
    enum class Stop { samples, tolerance, time, cancelled, digits };

    double estimate = 0;
    double standard_error = 0;
    std::array<double, 2> interval{};  ///< 95%
    std::uint64_t samples = 0;         ///< in the estimate, and those on which VEGAS adapted
    Stop stop = Stop::samples;
    /// Its sd and quantiles are NaN with an infinite interval, over which a value has no distribution.
    Distribution distribution;
    runtime::Report report;  ///< within a study it has only the warnings
    std::optional<Coverage> coverage;
    std::vector<SobolIndex> budget;
    std::uint64_t budget_samples = 0;  ///< each takes two evaluations, and one more for each index
};

struct Row {
    std::vector<double> constants;  ///< the swept ones
    std::vector<Result> outputs;
    /// Of several outputs, row by row, from their first 2^20 samples at most. NaN for one that does not vary.
    std::vector<double> correlation;
};

/// All that a request asks for.
struct Study {
    std::vector<std::string> swept, outputs;  ///< their names
    std::vector<Row> rows;
    runtime::Report report;
};

}  // namespace lockstep::montecarlo
