#pragma once
// The results of `lockstep mc` for programs: as JSON and as CSV.

#include "io/output_file.hpp"
#include "jobs/json.hpp"
#include "montecarlo/request.hpp"
#include "montecarlo/result.hpp"

namespace lockstep::jobs {

/// Throws InputError for a swept constant whose name a row has for something else.
void check_swept_names(const std::vector<std::string>& names);

Json study_json(const montecarlo::Request& request, const montecarlo::Labels& labels, const montecarlo::Study& study);

/// A line for each row and output, and with a budget for each of their inputs.
void write_study_csv(const montecarlo::Request& request, const montecarlo::Study& study, io::OutputFile& file);

}  // namespace lockstep::jobs
