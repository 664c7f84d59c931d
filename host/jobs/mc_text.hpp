#pragma once

#include "jobs/figures.hpp"
#include "montecarlo/request.hpp"
#include "montecarlo/result.hpp"

namespace lockstep::jobs {

/// The sentences and tables of a study, for the terminal and for the report. A table's first row is its heading.
struct StudyWords {
    using Lines = std::vector<std::string>;

    const montecarlo::Request& request;
    const montecarlo::Labels& labels;
    const montecarlo::Study& study;
    std::string plus_minus = "+-";

    /// These are of an output of a study without a sweep. The first line is the one to report.
    [[nodiscard]] Lines result(std::size_t output) const;
    [[nodiscard]] Lines first_order_result(std::size_t output) const;
    [[nodiscard]] Lines derivatives(std::size_t output) const;
    /// The last column of these two is a bar of #, for a share from 0 to 1.
    [[nodiscard]] Table first_order_budget(std::size_t output) const;
    [[nodiscard]] Table sobol_indices(std::size_t output) const;
    [[nodiscard]] Table correlations(bool first_order) const;

    [[nodiscard]] Table sweep() const;
    /// How many samples there were, and why.
    [[nodiscard]] std::string effort() const;

    /// All of it for the terminal. It ends in a line with the speed.
    [[nodiscard]] std::string text() const;
};

}  // namespace lockstep::jobs
