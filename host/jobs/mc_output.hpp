#pragma once
// What `lockstep mc` prints and writes.

#include "io/output_file.hpp"
#include "jobs/json.hpp"
#include "montecarlo/request.hpp"
#include "montecarlo/result.hpp"

namespace lockstep::jobs {

/// Throws InputError for a swept constant whose name a row has for something else.
void check_swept_names(const std::vector<std::string>& names);

Json study_json(const montecarlo::Request& request, const montecarlo::Study& study);

/// It ends in a line with the speed.
std::string study_text(const montecarlo::Request& request, const montecarlo::Study& study);

/// A line for each row and output, and with a budget for each of their inputs.
void write_study_csv(const montecarlo::Request& request, const montecarlo::Study& study, io::OutputFile& file);

}  // namespace lockstep::jobs
