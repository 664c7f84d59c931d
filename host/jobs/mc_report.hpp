#pragma once

#include "jobs/json.hpp"
#include "montecarlo/compiled_request.hpp"
#include "montecarlo/result.hpp"

namespace lockstep::jobs {

/// A study as one printable page, which needs no other file and carries the study's `record`.
std::string report_of(const montecarlo::CompiledRequest& compiled, const montecarlo::Study& study, const Json& record);

}  // namespace lockstep::jobs
