#pragma once

#include <functional>

namespace lockstep {

/// Called about ten times a second, on the calling thread, with the share of the job that is done (0 to 1).
/// Returning false stops the job, which then throws `Cancelled`.
using ProgressCallback = std::function<bool(double done)>;

}  // namespace lockstep
