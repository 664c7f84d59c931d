#pragma once

#include "io/chart.hpp"
#include "montecarlo/result.hpp"

namespace lockstep::montecarlo {

/// The plot of a sweep; or else an output's histogram, and then the bars of its budget if it has one.
std::vector<io::Chart> charts_of(const Study& study, std::size_t output, const std::string& title);

/// The last of those for each output, one below the other.
io::Chart chart_of(const Study& study, const std::string& title);

}  // namespace lockstep::montecarlo
