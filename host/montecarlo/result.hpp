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

/// The law of propagation of uncertainty: JCGM 100:2008 (the GUM), sections 5 and 6 and annex G.
struct FirstOrder {
    /// A vector has its elements' value and uncertainty, and the root of the sum of their squared sensitivities.
    struct Input {
        std::string name;
        double value = 0, standard_uncertainty = 0, degrees_of_freedom = 0;
        double sensitivity = 0, contribution = 0;  ///< the contribution is |sensitivity| times the uncertainty
    };

    double value = 0, standard_uncertainty = 0, degrees_of_freedom = 0, coverage_factor = 0, expanded_uncertainty = 0;
    double covariance = 0;  ///< what the inputs' correlations add to the variance
    std::vector<Input> inputs;
    std::vector<double> correlation;  ///< with each output, if there are several
    /// How far the ends of its interval are from Monte Carlo's, and whether that is within the numerical tolerance.
    std::array<double, 2> distances{};
    double tolerance = 0;
    bool validated = false;
};

/// The derivative of an estimate by a constant.
struct Derivative {
    std::string name;
    double estimate = 0, standard_error = 0;
    double step = 0;  ///< of the central differences, or 0 if each sample was differentiated
};

/// What one case gives: the answer for one output in one row.
struct Result {
    enum class Stop { samples, tolerance, time, cancelled, digits };

    double estimate = 0;
    double standard_error = 0;
    std::array<double, 2> interval{};  ///< 95%
    std::uint64_t samples = 0;         ///< the samples in the estimate, and those on which VEGAS adapted
    std::uint64_t training = 0;        ///< those on which VEGAS adapted
    Stop stop = Stop::samples;
    /// The distribution's sd and quantiles are NaN with an infinite interval, over which a value has no distribution.
    Distribution distribution;
    runtime::Report report;  ///< within a study, the report has only the warnings
    std::optional<Coverage> coverage;
    std::vector<SobolIndex> budget;
    std::uint64_t budget_samples = 0;  ///< each takes two evaluations, and one more for each index
    std::optional<FirstOrder> first_order;
    std::vector<Derivative> derivatives;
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
