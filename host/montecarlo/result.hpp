#pragma once

#include "montecarlo/coverage.hpp"
#include "montecarlo/distribution.hpp"
#include "runtime/job.hpp"

namespace lockstep::montecarlo {

/// The shares of the value's variance that an input causes alone, and with all its interactions.
struct SobolIndex {
    std::string name;                 ///< the input's name, or a correlated group's names with commas between
    std::vector<std::string> inputs;  ///< the names of the inputs in the group
    double first_order = 0, first_order_error = 0, total = 0, total_error = 0;  ///< the errors are standard errors
};

/// What one case gives: the answer for one output in one row.
struct Result {
    enum class Stop { samples, tolerance, time, cancelled, digits };

    double estimate = 0;
    double standard_error = 0;
    std::array<double, 2> interval{};  ///< 95%
    std::uint64_t samples = 0;         ///< the samples in the estimate, and those on which VEGAS adapted
    Stop stop = Stop::samples;
    /// The distribution's sd and quantiles are NaN with an infinite interval, over which a value has no distribution.
    Distribution distribution;
    runtime::Report report;  ///< within a study, the report has only the warnings
    std::optional<Coverage> coverage;
    std::vector<SobolIndex> budget;
    std::uint64_t budget_samples = 0;  ///< each takes two evaluations, and one more for each index
};

/// The results for one combination of a sweep's constants.
struct Row {
    std::vector<double> constants;  ///< the values of the swept constants
    std::vector<Result> outputs;
    /// The correlation matrix of several outputs, row by row, from their first 2^20 samples at most. NaN for an output
    /// that does not vary.
    std::vector<double> correlation;
};

/// The results of all a request's cases.
struct Study {
    std::vector<std::string> swept, outputs;  ///< the names of the swept constants, and of the outputs
    std::vector<Row> rows;
    runtime::Report report;
};

}  // namespace lockstep::montecarlo
