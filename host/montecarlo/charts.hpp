#pragma once

#include "io/chart.hpp"
#include "montecarlo/result.hpp"

namespace lockstep::montecarlo {

/// For each output, one below the other: the plot of a sweep, else the bars of a budget, else the histogram.
io::Chart chart_of(const Study& study, const std::string& title);

}  // namespace lockstep::montecarlo
