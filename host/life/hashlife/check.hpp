#pragma once

#include "life/algorithm.hpp"
#include "life/run_check.hpp"

namespace lockstep::life::hashlife {

/// Checks a run that HashLife had a part in. The serial reference takes all of it if it can. Otherwise that takes
/// patches at both ends, and the device's cell engine follows HashLife from the start for some seconds.
runtime::Verification check_hashed_run(const Stages& stages, const Algorithm& algorithm,
                                       const runtime::Execution& execution);

}  // namespace lockstep::life::hashlife
